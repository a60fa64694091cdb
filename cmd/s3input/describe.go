package main

import (
	"encoding/json"
	"fmt"
	"iter"

	"github.com/dustin/go-humanize/english"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/cmd/s3input/internal/schema"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

// A sketch says what an object is.
type sketch struct {
	kind   auto.Kind
	text   string
	member string        // of an archive, if the sketch is of that
	lines  []schema.Line // the columns, for people
	rows   *schema.Type  // nil if the object has no columns
	// unreadable names the columns that rows leaves out, since no field can take them.
	unreadable []string
}

// A depth says how far into each object a description looks.
type depth struct {
	records int   // of CSV and JSON
	bytes   int64 // that those records may take
	// A format with a schema has its rows looked at only to find the nulls.
	rows     int
	rowBytes int64 // how far into the file those rows may start
}

// described has one record for each object.
func described(f formats) auto.Format[sketch] {
	withCodec := func(kind auto.Kind, name string, src *inputformat.Source) sketch {
		return sketch{kind: kind, text: name + ", codec " + f.codecs.Detect(src.Object.URL, src.Head()).Name}
	}
	records := f.json
	if f.picks {
		records = inputformat.Map(f.picker, func(from *picked, record *json.RawMessage) error {
			*record = from.Record.Row.AppendJSON(nil)
			return nil
		})
	}
	return auto.Format[sketch]{
		Text: description[text.View]{inner: f.text, describe: func(src *inputformat.Source, _ iter.Seq[*text.View]) (sketch, error) {
			return withCodec(auto.Text, "text", src), nil
		}},
		CSV: description[csv.View]{f.csv, &f.depth.bytes, func(src *inputformat.Source, rows iter.Seq[*csv.View]) (sketch, error) {
			return infer(withCodec(auto.CSV, "CSV", src), *f.depth, rows, func(t *schema.Type, row *csv.View) (size int) {
				t.AddText(row.Names, row.Cells)
				for _, cell := range row.Cells {
					size += len(cell) + 1
				}
				return size
			}), nil
		}},
		JSON: description[json.RawMessage]{records, &f.depth.bytes, func(src *inputformat.Source, records iter.Seq[*json.RawMessage]) (sketch, error) {
			return infer(withCodec(auto.JSON, f.jsonName, src), *f.depth, records, func(t *schema.Type, record *json.RawMessage) int {
				t.AddJSON(*record)
				return len(*record)
			}), nil
		}},
		Parquet: f.typed(parquet.Files{}, auto.Parquet, "Parquet"), ORC: f.typed(orc.Files{}, auto.ORC, "ORC"), Avro: f.typed(avro.Files{}, auto.Avro, "Avro"),
		Delta: f.describedTable(f.delta, "in a Delta table"), Iceberg: f.describedTable(f.iceberg, "in an Iceberg table"),
		SequenceFile: description[seqfile.View]{inner: f.seqfile, describe: func(src *inputformat.Source, _ iter.Seq[*seqfile.View]) (sketch, error) {
			header, err := seqfile.ReadHeader(src.ReaderFrom(0, 0))
			return sketch{kind: auto.SequenceFile, text: fmt.Sprint(header)}, err
		}},
	}
}

// infer gives a sketch the type of the first records. add widens a type for one record, and returns the record's size.
func infer[T any](s sketch, d depth, records iter.Seq[*T], add func(*schema.Type, *T) int) sketch {
	s.rows = &schema.Type{}
	count, size := 0, int64(0)
	for record := range records {
		count, size = count+1, size+int64(add(s.rows, record))
		if count == d.records || size > d.bytes {
			break
		}
	}
	if count > 0 {
		s.text, s.lines = s.text+", "+english.Plural(count, "record", "")+" sampled", s.rows.Lines()
	}
	if name := s.rows.String(); count > 0 && name != string(tabular.KindStruct) {
		s.text += " (" + name + ")"
	}
	return s
}

// typed describes the objects of a format that has a schema.
func (f formats) typed(files tabular.Files, kind auto.Kind, text string) inputformat.Format[sketch] {
	counted := inputformat.Map(tabular.Count(files, f.choice), func(*struct{}, *tabular.Row) error { return nil })
	return description[tabular.Row]{readableRows{counted, files, f.depth}, &f.depth.rowBytes, func(src *inputformat.Source, rows iter.Seq[*tabular.Row]) (sketch, error) {
		columns, err := tabular.SchemaOf(files, src)
		readable, unreadable := schema.Readable(columns)
		s := sketch{kind: kind, text: text, rows: schema.Of(readable), unreadable: unreadable}
		if src.Object.Table.Format == "" { // a table's columns are shown once, with the table
			s.lines = columnLines(columns)
		}
		count := 0
		for row := range rows {
			s.rows.AddValue(*row)
			count++
			if count >= f.depth.rows {
				break
			}
		}
		return s, err
	}}
}

// readableRows is the format of rows that have all the columns that can be read. At a depth of no rows, it is the embedded format.
type readableRows struct {
	inputformat.Format[tabular.Row]
	files tabular.Files
	depth *depth
}

func (f readableRows) Open(src *inputformat.Source) (inputformat.Decoder[tabular.Row], error) {
	if f.depth.rows == 0 {
		return f.Format.Open(src)
	}
	columns, err := tabular.SchemaOf(f.files, src)
	if err != nil {
		return nil, err
	}
	var choice tabular.Choice
	if readable, unreadable := schema.Readable(columns); len(unreadable) > 0 {
		choice.Columns = tabular.Type{Fields: readable}.Names()
	}
	return tabular.Rows(f.files, choice).Open(src)
}

func columnLines(columns tabular.Schema) (lines []schema.Line) {
	for _, c := range columns {
		lines = append(lines, schema.Line{Name: c.Name, Type: c.Type.String()})
	}
	return lines
}

// describedTable describes the files of a table. Their tags are those of Parquet, whatever the files are.
func (f formats) describedTable(t tables, text string) inputformat.Format[sketch] {
	return formatOf(f, t, func(files tabular.Files, _ tabular.Choice) inputformat.Format[sketch] {
		return f.typed(notedFiles{files, f.noted}, auto.Parquet, text)
	})
}
