package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/jsontext"
	"github.com/inputformat/inputformat/internal/printable"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

func (o *formatOptions) text(p presenter, codecs codec.Set) inputformat.Format[row] {
	overlong := map[string]text.Overlong{"truncate": text.Truncate, "skip": text.Drop}[o.overlong]
	format := text.Views{Delimiter: o.delimiter, Header: int(o.header), MaxLength: o.maxRecord, Overlong: overlong, Codecs: codecs}
	if p.output != described && !p.withPartitions {
		return format
	}
	return present(p, format, asText,
		func(b []byte, line *text.View) ([]byte, error) { return append(b, line.Bytes...), nil },
		func(src *inputformat.Source, _ *text.View) string { return withCodec("text", src, codecs) })
}

func withCodec(format string, src *inputformat.Source, codecs codec.Set) string {
	return format + ", codec " + codecs.Detect(src.Object.URL, src.Head()).Name
}

func (o *formatOptions) seqfile(p presenter) inputformat.Format[row] {
	return present(p, seqfile.Views{MaxLength: o.maxRecord}, asText, func(b []byte, pair *seqfile.View) ([]byte, error) {
		return pair.AppendText(b)
	}, func(src *inputformat.Source, _ *seqfile.View) string {
		header, _ := seqfile.ReadHeader(src.ReaderFrom(0, 0)) // it has been read once already
		return fmt.Sprint(header)
	})
}

func (o *formatOptions) table(p presenter, codecs codec.Set) (_ inputformat.Format[row], err error) {
	f, base := o.csv, map[string]csv.Rows{"hive": csv.Hive(), "redshift": csv.Redshift()}[o.dialect]
	f.Separator, f.Escape, f.Null = cmp.Or(f.Separator, base.Separator), cmp.Or(f.Escape, base.Escape), cmp.Or(f.Null, base.Null)
	f.NoHeader, f.NoQuotes = f.NoHeader || base.NoHeader, f.NoQuotes || base.NoQuotes && f.Quote == 0
	f.EmptyRows = cmp.Or(csv.EmptyRows(max(0, slices.Index(emptyRows, o.emptyRows))), base.EmptyRows)
	f.SkipLines, f.Columns, f.MaxLength, f.Codecs = int(o.header), o.columns, o.maxRecord, codecs
	if o.encoding != "" {
		if f.Encoding, err = htmlindex.Get(o.encoding); err != nil {
			return nil, fmt.Errorf("--encoding %q is unknown", o.encoding)
		}
		if name, _ := htmlindex.Name(f.Encoding); name == "utf-8" {
			f.Encoding = nil // whose decoder would replace bad bytes in silence
		}
	}
	return present(p, csv.Views(f), asJSON, func(b []byte, r *csv.View) ([]byte, error) {
		b = append(b, '{')
		for i, cell := range r.Cells {
			if b = append(jsontext.AppendString(b, r.Names[i]), ':'); cell == nil {
				b = append(b, "null,"...)
			} else {
				b = append(jsontext.AppendString(b, cell), ',')
			}
		}
		return append(b[:len(b)-1], '}'), nil
	}, func(src *inputformat.Source, first *csv.View) string {
		if first == nil {
			return withCodec("CSV", src, codecs)
		}
		return fmt.Sprintf("%s, columns %q", withCodec("CSV", src, codecs), first.Names)
	}), nil
}

// These words are in the order of their constants.
var (
	emptyRows  = []string{"fail", "keep", "skip"}
	jsonShapes = []string{"auto", "lines", "concatenated", "array", "field"}
)

func (o *formatOptions) json(p presenter, codecs codec.Set) inputformat.Format[row] {
	format := jsonl.Views{Shape: jsonl.Shape(max(0, slices.Index(jsonShapes, o.jsonShape))), Field: o.jsonField, MaxLength: o.maxRecord, Codecs: codecs}
	if o.skipBad {
		format.Reject = func(_ []byte, why *inputformat.Error) error {
			_, err := fmt.Fprintln(p.stderr, "s3input: skipped", printable.String(why.Error()))
			return err
		}
	}
	return present(p, format, asJSON, func(b []byte, value *json.RawMessage) ([]byte, error) {
		line := bytes.NewBuffer(b)
		err := json.Compact(line, *value)
		return line.Bytes(), err
	}, func(src *inputformat.Source, _ *json.RawMessage) string { return withCodec("JSON", src, codecs) })
}

func (o *formatOptions) parquet(p presenter) inputformat.Format[row] {
	return present(p, parquet.Rows{Columns: o.columns}, asJSON, func(_ []byte, r *parquet.Row) ([]byte, error) {
		return r.MarshalJSON()
	}, func(_ *inputformat.Source, first *parquet.Row) string {
		if first == nil {
			return "Parquet"
		}
		return fmt.Sprintf("Parquet, columns %q", first.Names)
	})
}
