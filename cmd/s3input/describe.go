package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

// A sketch says what an object is.
type sketch struct {
	text    string
	columns []parquet.Column // of a table; those of CSV have no type
}

// described has one record for each object.
func described(f formats) auto.Format[sketch] {
	withCodec := func(format string, src *inputformat.Source) sketch {
		return sketch{text: format + ", codec " + f.codecs.Detect(src.Object.URL, src.Head()).Name}
	}
	return auto.Format[sketch]{
		Text: description[text.View]{f.text, func(src *inputformat.Source, _ *text.View) (sketch, error) {
			return withCodec("text", src), nil
		}},
		CSV: description[csv.View]{f.csv, func(src *inputformat.Source, first *csv.View) (sketch, error) {
			s := withCodec("CSV", src)
			if len(first.Names) > 0 {
				s.text += fmt.Sprintf(", columns %q", first.Names)
			}
			for _, name := range first.Names {
				s.columns = append(s.columns, parquet.Column{Name: name})
			}
			return s, nil
		}},
		JSON: description[json.RawMessage]{f.json, func(src *inputformat.Source, _ *json.RawMessage) (sketch, error) {
			return withCodec("JSON", src), nil
		}},
		Parquet: description[parquet.Row]{f.parquet, func(src *inputformat.Source, _ *parquet.Row) (sketch, error) {
			columns, err := parquet.Schema(src)
			return sketch{"Parquet", columns}, err
		}},
		Avro:  typed(f.avro, "Avro", avro.Schema),
		Delta: typed(f.delta, "in a Delta table", delta.Schema), Iceberg: typed(f.iceberg, "in an Iceberg table", iceberg.Schema),
		SequenceFile: description[seqfile.View]{f.seqfile, func(src *inputformat.Source, _ *seqfile.View) (sketch, error) {
			header, err := seqfile.ReadHeader(src.ReaderFrom(0, 0))
			return sketch{text: fmt.Sprint(header)}, err
		}},
	}
}

// typed describes the objects of a format that has a schema.
func typed(f inputformat.Format[tabular.Row], text string, schema func(*inputformat.Source) ([]tabular.Column, error)) description[tabular.Row] {
	return description[tabular.Row]{f, func(src *inputformat.Source, _ *tabular.Row) (sketch, error) {
		s := sketch{text: text}
		columns, err := schema(src)
		for _, c := range columns {
			s.columns = append(s.columns, parquet.Column{Name: c.Name, Type: c.Type.String()})
		}
		return s, err
	}}
}

// description is a format whose one record says what the inner format makes of
// the object. describe gets the first record, which is zero if there is none.
type description[T any] struct {
	inner    inputformat.Format[T]
	describe func(src *inputformat.Source, first *T) (sketch, error)
}

// Layout keeps the plan as it would be, but reads nothing ahead.
func (d description[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	if head == nil {
		layout := d.inner.Layout(o, nil)
		layout.Compare = nil // objects that disagree are described all the same
		return layout
	}
	layout := d.inner.Layout(o, head)
	return inputformat.Layout{Access: inputformat.Sparse, Testable: layout.Testable, Table: layout.Table}
}

func (d description[T]) Open(src *inputformat.Source) (inputformat.Decoder[sketch], error) {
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
	var first T
	if _, err := decoder.Next(&first); err != nil && err != io.EOF {
		return sketch{}, err
	}
	what, err := d.describe(src, &first)
	layout := d.inner.Layout(src.Object, src.Head())
	if err == nil && layout.Access == inputformat.Splittable && layout.Examine != nil {
		layout.Access, err = layout.Examine(src)
	}
	if layout.Access == inputformat.Whole {
		what.text += ", not splittable without an index"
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
