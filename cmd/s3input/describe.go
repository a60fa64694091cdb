package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/dustin/go-humanize/english"
	"github.com/tidwall/gjson"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

const notSplittable = ", not splittable without an index"

// A sketch says what an object is.
type sketch struct {
	text    string
	columns []column // of a table; those of CSV have no type
}

// A column is a name, and a type for people.
type column struct{ Name, Type string }

// described has one record for each object.
func described(f formats) auto.Format[sketch] {
	withCodec := func(format string, src *inputformat.Source) sketch {
		return sketch{text: format + ", codec " + f.codecs.Detect(src.Object.URL, src.Head()).Name}
	}
	records := f.json
	if f.picks {
		records = inputformat.Map(f.picker, func(from *picked, record *json.RawMessage) error {
			*record = from.Record.Row.AppendJSON(nil)
			return nil
		})
	}
	return auto.Format[sketch]{
		Text: description[text.View]{f.text, func(src *inputformat.Source, _ iter.Seq[*text.View]) (sketch, error) {
			return withCodec("text", src), nil
		}},
		CSV: description[csv.View]{f.csv, func(src *inputformat.Source, rows iter.Seq[*csv.View]) (sketch, error) {
			s := withCodec("CSV", src)
			for first := range rows {
				s.text += fmt.Sprintf(", columns %q", first.Names)
				for _, name := range first.Names {
					s.columns = append(s.columns, column{Name: name})
				}
				break
			}
			return s, nil
		}},
		JSON: description[json.RawMessage]{records, func(src *inputformat.Source, records iter.Seq[*json.RawMessage]) (sketch, error) {
			s, size := withCodec(f.jsonName, src), 0
			var all jsonType
			for record := range records {
				all.add(gjson.ParseBytes(*record), 0)
				size += len(*record)
				if all.values == describedRecords || size > describedBytes {
					break
				}
			}
			if all.values > 0 {
				s.text += ", " + english.Plural(all.values, "record", "") + " sampled"
				s.columns = all.columns("")
			}
			if all.objects < all.values {
				s.text += " (" + all.String() + ")"
			}
			return s, nil
		}},
		Parquet: f.typed(parquet.Files{}, "Parquet"), ORC: f.typed(orc.Files{}, "ORC"), Avro: f.typed(avro.Files{}, "Avro"),
		Delta: f.described(f.delta, "in a Delta table"), Iceberg: f.described(f.iceberg, "in an Iceberg table"),
		SequenceFile: description[seqfile.View]{f.seqfile, func(src *inputformat.Source, _ iter.Seq[*seqfile.View]) (sketch, error) {
			header, err := seqfile.ReadHeader(src.ReaderFrom(0, 0))
			return sketch{text: fmt.Sprint(header)}, err
		}},
	}
}

// typed describes the objects of a format that has a schema.
func (f formats) typed(files tabular.Files, text string) description[struct{}] {
	return description[struct{}]{tabular.Count(files, f.choice), func(src *inputformat.Source, _ iter.Seq[*struct{}]) (sketch, error) {
		s := sketch{text: text}
		columns, err := tabular.SchemaOf(files, src)
		for _, c := range columns {
			s.columns = append(s.columns, column{Name: c.Name, Type: c.Type.String()})
		}
		return s, err
	}}
}

func (f formats) described(t tables, text string) inputformat.Format[sketch] {
	return formatOf(f, t, func(files tabular.Files, _ tabular.Choice) inputformat.Format[sketch] { return f.typed(files, text) })
}

// description is a format whose one record says what the inner format makes of
// the object. describe gets the records at its top, as far as they are sound.
type description[T any] struct {
	inner    inputformat.Format[T]
	describe func(src *inputformat.Source, records iter.Seq[*T]) (sketch, error)
}

// Layout keeps the plan as it would be, but reads nothing ahead.
func (d description[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	if head == nil {
		layout := d.inner.Layout(o, nil)
		layout.Schema.IsCompared = false // objects that disagree are described all the same
		return layout
	}
	layout := d.inner.Layout(o, head)
	return inputformat.Layout{Access: inputformat.Sparse, Schema: layout.Schema, Table: layout.Table}
}

func (d description[T]) Open(src *inputformat.Source) (inputformat.Decoder[sketch], error) {
	if _, isJSON := any(d).(description[json.RawMessage]); isJSON { // whose first record does not tell of the others
		src.End = min(src.Object.Size, describedBytes)
	}
	decoder, err := d.inner.Open(src)
	if err != nil {
		return nil, err
	}
	what, err := d.read(src, decoder)
	if err != nil {
		return nil, cmp.Or(err, decoder.Close())
	}
	return &oneRecord{decoder, what}, nil
}

func (d description[T]) read(src *inputformat.Source, decoder inputformat.Decoder[T]) (sketch, error) {
	var record T
	_, end := decoder.Next(&record)
	if end != nil && end != io.EOF {
		return sketch{}, end
	}
	what, err := d.describe(src, func(yield func(*T) bool) {
		for end == nil && yield(&record) {
			_, end = decoder.Next(&record)
		}
	})
	layout := d.inner.Layout(src.Object, src.Head())
	if err == nil && layout.Access == inputformat.Splittable && layout.Examine != nil {
		layout.Access, err = layout.Examine(src)
	}
	if layout.Access == inputformat.Whole {
		what.text += notSplittable
	}
	return what, err
}

type oneRecord struct {
	io.Closer
	sketch sketch
}

func (d *oneRecord) Next(record *sketch) (int64, error) {
	if d.sketch.text == "" {
		return 0, io.EOF
	}
	*record, d.sketch = d.sketch, sketch{}
	return 0, nil
}
