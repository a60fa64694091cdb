// Package auto chooses a format for each object, so that one input can hold
// several:
//
//	in, err := s3input.New(ctx, auto.Structs[Order](), "s3://lake/orders/")
//
// The first of these rules that applies decides an object's [Kind]:
//
//  1. A path is a table if it is a table's root, or names an Iceberg metadata file. This package does not link
//     package iceberg, so to read Iceberg tables, set [Format.Iceberg].
//  2. Parquet, ORC, Avro, SequenceFiles and archives are known by their first bytes.
//  3. [Format.Assume] decides, if it is set. But an object named .parquet or .parq is always taken for Parquet.
//  4. The name's ending decides, also before a codec's ending as in a.csv.gz: .csv, .tsv and .psv; .json, .jsonl and
//     .ndjson; .parquet and .parq; .orc; .avro; .txt and .log.
//  5. The object is JSON if its decompressed text starts like a JSON object or an array of objects. It must then be
//     JSON to its end.
//  6. Otherwise the object is text. Binary data is refused.
//
// The same rules decide the kind of each member of a zip or a tar. Package archive says which members are read.
//
// Side files, such as Athena's .csv.metadata, are left out. Package sidefile lists them.
package auto

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/archive"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/textio"
)

// A Format holds one format for each kind of object. An object whose kind has a nil format is
// [inputformat.ErrUnsupported]. All the formats must have one type of record: use [inputformat.Map] to convert them.
type Format[T any] struct {
	Text, CSV, JSON, Parquet, SequenceFile, Avro, ORC inputformat.Format[T]
	// Delta and Iceberg read tables. Use formats of the packages delta and iceberg.
	Delta, Iceberg inputformat.Format[T]

	// Assume, if set, is the kind of every object that is not Parquet, ORC, Avro, a SequenceFile or an archive.
	Assume Kind
	// Codecs decompress an object to detect its kind. They must be the same as the Codecs of the formats above.
	Codecs codec.Set
	// Members chooses among the members of archives, as [archive.Format.Members] does.
	Members []string
}

// Structs returns a format that fills a struct from CSV, JSON, Parquet, ORC, Avro or a Delta table. Fields find their
// columns by the same rules in each format, and the tags of any one format serve for all; see docs/reference/structs.md.
func Structs[T any]() Format[T] {
	return Format[T]{
		CSV: csv.Structs[T]{}, JSON: jsonl.Structs[T]{}, Parquet: parquet.Structs[T]{}, ORC: orc.Structs[T]{}, Avro: avro.Structs[T]{}, Delta: delta.Structs[T]{},
	}
}

// Rows returns a format that reads rows of any schema from CSV, JSON, Parquet, ORC, Avro or a Delta table. The types
// of a row's values depend on its object's format: 7 is a string from CSV, and an int64 from JSON. The zero choice
// reads all the columns of each object.
func Rows(choice tabular.Choice) Format[tabular.Row] {
	cells := csv.Rows{Columns: choice.Columns, Optional: choice.Optional, Partitions: choice.Partitions}
	return Format[tabular.Row]{
		CSV: inputformat.Map(cells, func(from *csv.Row, to *tabular.Row) error {
			*to = from.Tabular()
			return nil
		}),
		JSON:    jsonl.Rows{Columns: choice.Columns, Views: jsonl.Views{Optional: choice.Optional, Partitions: choice.Partitions}},
		Parquet: parquet.Rows(choice), ORC: orc.Rows(choice), Avro: avro.Rows(choice), Delta: delta.Rows{Columns: choice.Columns, Optional: choice.Optional},
	}
}

// For returns the format that reads a kind of object, or nil if f has none.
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
	case Avro:
		return f.Avro
	case ORC:
		return f.ORC
	case Archive:
		return archive.Format[T]{Inner: f, Members: f.Members, Codecs: f.Codecs}
	case Delta:
		return f.Delta
	case Iceberg:
		return f.Iceberg
	}
	return nil
}

// Layout implements [inputformat.Format].
func (f Format[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	var layout inputformat.Layout
	switch kind := f.kindByHead(o, head); {
	case kind != "":
		layout = f.layoutAs(kind, o, head)
	case f.Text == nil:
		layout = f.layoutAs(JSON, o, head)
	case f.JSON == nil || head == nil:
		layout = f.layoutAs(Text, o, head)
	default:
		layout = f.textOrJSON(o, head)
	}
	if (len(layout.Strict) > 0 || f.Assume == Text) && f.overridesGuess(o, head) {
		guessed := f.guessing().Layout(o, head).StricterSettings()
		layout.Strict = map[string][]string{layout.Settings: append(layout.StricterSettings()[1:], guessed[len(guessed)-1])}
	}
	if head != nil || o.Table.Format != "" {
		return layout
	}
	// Whatever the name says, the first bytes may yet show one of these.
	asSequenceFile, asJSON := f.layoutAs(SequenceFile, o, nil), f.layoutAs(JSON, o, nil).Schema
	layout.Screen = firstOf(layout.Screen, asSequenceFile.Screen, sidefile.Screen)
	schema, isUnnamed := &layout.Schema, kindsByExtension[f.Codecs.InnerExtension(o.URL)] == ""
	schema.HasOptional = schema.HasOptional || asSequenceFile.Schema.HasOptional
	schema.AppliesWhere = schema.AppliesWhere || isUnnamed && asJSON.AppliesWhere
	for _, kind := range [...]Kind{Parquet, ORC, Avro} {
		typed := f.layoutAs(kind, o, nil).Schema
		schema.HasOptional, schema.AppliesWhere = schema.HasOptional || typed.HasOptional, schema.AppliesWhere || isUnnamed && typed.AppliesWhere
	}
	if schema.Lacks != nil || schema.HasOptional || schema.AppliesWhere {
		schema.Lacks, schema.IsUntyped = f.lacking, schema.IsUntyped || isUnnamed && f.Assume == "" && asJSON.IsUntyped
	}
	if layout.Table.List == nil { // else the object is assumed to be a table
		layout.Table = f.table(o.URL)
	}
	return layout
}

func (f Format[T]) layoutAs(kind Kind, o inputformat.Object, head []byte) inputformat.Layout {
	if format := f.For(kind); format != nil {
		return format.Layout(o, head)
	}
	return inputformat.Layout{}
}

// textOrJSON is the layout of an object whose kind shows only in its decoded text.
// A checkpoint that was made under one of the two goes on under that.
func (f Format[T]) textOrJSON(o inputformat.Object, head []byte) inputformat.Layout {
	asText, asJSON := f.Text.Layout(o, head), f.JSON.Layout(o, head)
	strict := map[string][]string{}
	maps.Copy(strict, asText.Strict)
	maps.Copy(strict, asJSON.Strict)
	return inputformat.Layout{
		Strict: strict, Schema: inputformat.Schema{Lacks: f.lacking, AppliesWhere: true},
		Access: asText.Access, Lends: asText.Lends || asJSON.Lends, Examine: f.examine,
		Settings: asText.Settings + " or " + asJSON.Settings,
		Formerly: slices.Concat([]string{asText.Settings}, asText.Formerly, asJSON.Formerly),
	}
}

func (f Format[T]) examine(src *inputformat.Source) (inputformat.Access, error) {
	kind, err := f.Detect(src)
	layout := f.layoutAs(kind, src.Object, src.Head())
	if err != nil || layout.Access != inputformat.Splittable || layout.Examine == nil {
		return layout.Access, err
	}
	return layout.Examine(src)
}

type screen = func(*inputformat.Screening, inputformat.Object) inputformat.Test

func firstOf(a, b, c screen) screen {
	return func(s *inputformat.Screening, o inputformat.Object) inputformat.Test {
		for _, screen := range [...]screen{a, b, c} {
			if screen == nil {
				continue
			}
			if test := screen(s, o); test != nil {
				return test
			}
		}
		return nil
	}
}

// lacking implements [inputformat.Schema.Lacks], as the format of the object's kind does.
func (f Format[T]) lacking(src *inputformat.Source, tested []string) (map[string]error, error) {
	kind, err := f.Detect(src)
	if err != nil && !errors.Is(err, inputformat.ErrUnsupported) {
		return nil, err
	}
	switch schema := f.layoutAs(kind, src.Object, src.Head()).Schema; {
	case len(tested) == 0 && err != nil:
		return nil, io.EOF
	case len(tested) == 0 && !schema.HasOptional && !schema.IsCompared:
		return nil, nil
	case schema.Lacks != nil && (len(tested) == 0 || schema.AppliesWhere):
		return schema.Lacks(src, tested)
	}
	if top, err := textio.Peek(src, f.Codecs, 1); err == nil && len(top) == 0 {
		return nil, io.EOF
	}
	return nil, inputformat.ErrUntestable
}

// Open implements [inputformat.Format].
func (f Format[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	kind, err := f.Detect(src)
	if err != nil {
		return nil, err
	}
	if err := f.checkGuess(src, kind); err != nil {
		return nil, err
	}
	format := f.For(kind)
	if format == nil {
		return nil, f.errNoFormat(kind)
	}
	if src.Object.Where != "" && !format.Layout(src.Object, src.Head()).Schema.AppliesWhere {
		return nil, inputformat.ErrUntestable
	}
	decoder, err := format.Open(src)
	if err == nil && kind == JSON && f.Text != nil && f.kindByHead(src.Object, src.Head()) == "" {
		decoder = guessedJSON[T]{decoder}
	}
	return decoder, err
}

func (f Format[T]) errNoFormat(kind Kind) error {
	err := fmt.Errorf("%w: this is taken for %s, for which there is no format", inputformat.ErrUnsupported, kind)
	switch {
	case kind == Text:
		return inputformat.Advise(err, inputformat.Remedy{When: "if it is CSV or JSON", Field: "Assume"})
	case f.Text != nil && (kind == CSV || kind == JSON):
		return inputformat.Advise(err, inputformat.Remedy{When: "to read its lines as they are", Field: "Assume", Value: Text})
	}
	return err
}

// guessedJSON owns up to the guess when it proves wrong.
type guessedJSON[T any] struct{ inputformat.Decoder[T] }

func (d guessedJSON[T]) Enter(m inputformat.Midway) error { return m.Enter(d.Decoder) }

func (d guessedJSON[T]) Next(record *T) (int64, error) {
	anchor, err := d.Decoder.Next(record)
	if err != nil && errors.Is(err, jsonl.ErrNotJSON) {
		err = inputformat.Advise(err, inputformat.Remedy{When: "if it only looks like JSON", Field: "Assume", Value: Text})
	}
	return anchor, err
}
