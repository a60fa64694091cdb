// Package auto chooses a format for each object, so that one input can hold
// several:
//
//	in, err := s3input.New(ctx, auto.Structs[Order](), "s3://lake/orders/")
//
// Parquet and SequenceFiles are known by their first bytes. Next the ending
// decides, also under a codec's: .csv, .tsv and .psv; .json, .jsonl and .ndjson;
// .parquet and .parq; .txt and .log. Any other object is JSON if its first bytes
// show JSON that is not one value a line, and otherwise text.
//
// Looking for a table around an object costs requests. So where there is a format
// for text, only objects whose ending says Parquet are checked for being part of one.
package auto

import (
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
)

// A Kind is what an object is taken for.
type Kind string

// The kinds that can be told apart.
const (
	Text         Kind = "text"
	CSV          Kind = "csv"
	JSON         Kind = "json"
	Parquet      Kind = "parquet"
	SequenceFile Kind = "seqfile"
)

var kindsByExtension = map[string]Kind{
	".csv": CSV, ".tsv": CSV, ".psv": CSV, ".json": JSON, ".jsonl": JSON, ".ndjson": JSON,
	".parquet": Parquet, ".parq": Parquet, ".txt": Text, ".log": Text,
}

// A Format reads each kind of object with a format of its own. An object of a
// kind that has none is an error. [inputformat.Map] gives them one type of record.
type Format[T any] struct {
	Text, CSV, JSON, Parquet, SequenceFile inputformat.Format[T]

	// Assume, if set, is the kind of all that is neither Parquet nor a SequenceFile.
	Assume Kind
	// Codecs must be those of the formats.
	Codecs codec.Set
}

// Structs returns the format that fills a struct from CSV, JSON or Parquet, by
// each one's tags.
func Structs[T any]() Format[T] {
	return Format[T]{CSV: csv.Structs[T]{}, JSON: jsonl.Values[T]{}, Parquet: parquet.Structs[T]{}}
}

// For returns the format of a kind, or nil.
func (f Format[T]) For(kind Kind) inputformat.Format[T] {
	switch kind {
	case Text:
		return f.Text
	case CSV:
		return f.CSV
	case JSON:
		return f.JSON
	case Parquet:
		return f.Parquet
	case SequenceFile:
		return f.SequenceFile
	}
	return nil
}

// Detect returns the kind of an object, from its name alone if head is nil. With
// no format for text, JSON Lines count as JSON whatever they are called.
func (f Format[T]) Detect(o inputformat.Object, head []byte) Kind {
	named := kindsByExtension[f.Codecs.InnerExtension(o.URL)]
	switch {
	case seqfile.Detect(head):
		return SequenceFile
	case parquet.Detect(head), named == Parquet:
		return Parquet
	case f.Assume != "":
		return f.Assume
	case named != "" && (named != Text || f.Text != nil):
		return named
	case head == nil:
		return Text
	}
	shape, isJSON := jsonShape(f.Codecs, o, head)
	if isJSON && (shape != jsonl.Lines || f.Text == nil) {
		return JSON
	}
	return Text
}

// Layout implements [inputformat.Format].
func (f Format[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	kind := f.Detect(o, head)
	layout := f.layoutAs(kind, o, head)
	if head != nil {
		return layout
	}
	// Whatever the name says, the first bytes may yet show one of these.
	asParquet, asSequenceFile := f.layoutAs(Parquet, o, nil), f.layoutAs(SequenceFile, o, nil)
	switch {
	case layout.Screen != nil:
	case asSequenceFile.Screen != nil:
		layout.Screen = asSequenceFile.Screen
	case f.For(kind) == nil:
		layout.Screen = asParquet.Screen
	}
	if layout.Survey != nil || asParquet.Survey != nil || asSequenceFile.Survey != nil {
		layout.Survey = f.survey
	}
	return layout
}

func (f Format[T]) layoutAs(kind Kind, o inputformat.Object, head []byte) inputformat.Layout {
	if format := f.For(kind); format != nil {
		return format.Layout(o, head)
	}
	return inputformat.Layout{}
}

func (f Format[T]) survey(src *inputformat.Source) (lacks map[string]error, _ error) {
	survey := f.layoutAs(f.Detect(src.Object, src.Head()), src.Object, src.Head()).Survey
	if survey == nil {
		return nil, nil
	}
	return survey(src)
}

// Open implements [inputformat.Format].
func (f Format[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	kind := f.Detect(src.Object, src.Head())
	if format := f.For(kind); format != nil {
		return format.Open(src)
	}
	err := fmt.Errorf("%w: this is taken for %s, for which there is no format", inputformat.ErrUnsupported, kind)
	if kind == Text {
		err = inputformat.Advise(err, inputformat.Remedy{When: "if it is CSV or JSON", Field: "Assume"})
	}
	return nil, err
}
