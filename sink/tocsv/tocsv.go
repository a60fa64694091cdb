// Package tocsv writes CSV, for package sink. Package csv reads it.
package tocsv

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/tabular"
)

// Format writes each struct T as a row, which csv.Structs[T] reads back. Each file has a header,
// and is quoted as RFC 4180 says. The files are for programs: text such as =1+1 stays as it is,
// though a spreadsheet would compute it.
//
// Numbers and bools are written as in Go, and a whole float ends in ".0". A tabular.Decimal has all
// its digits. Times and dates are in ISO 8601, and a time.Time is in UTC. A []byte or a
// json.RawMessage is in base64. A type's MarshalCSV comes before its MarshalText. Other slices,
// maps, nested structs and fields of type any are refused. Package sink has the rules that all
// formats share.
//
// A null is an empty cell, and an empty string is "". CSV has no true null, so csv.Structs reads an
// empty string back as nil in a pointer, unless EmptyIsNull is set. If an embedded struct may be
// nil, csv.Structs needs pointers for that struct's fields.
type Format[T any] struct{}

// Encoding implements [sink.Format].
func (Format[T]) Encoding(partitionBy []string, _ sink.Compression) (sink.Encoding[T], error) {
	const tag = "csv"
	record, _, err := column.OfStruct(reflect.TypeFor[T](), tag, partitionBy)
	if err != nil {
		return sink.Encoding[T]{}, err
	}
	var header []byte
	for _, c := range record.Fields {
		if c.Kind.IsNested() {
			return sink.Encoding[T]{}, c.Blame(fmt.Errorf(`%w: a cell of CSV holds no %s; give a struct the tag csv:",inline", or leave the field out with csv:"-"`, inputformat.ErrUnsupported, c.Kind))
		}
		header = append(appendString(header, c.Name), ',')
	}
	return sink.Encoding[T]{Extension: ".csv", Tag: tag, Header: endLine(header), Append: func(rows []byte, r *T) ([]byte, error) {
		return appendRow(rows, record, column.Value(r))
	}}, nil
}

func appendRow(b []byte, record *column.Column, v column.Value) ([]byte, error) {
	v, err := record.Record(v)
	if err != nil {
		return b, err
	}
	start := len(b)
	for _, c := range record.Fields {
		cell, err := c.Plain(c.Field(v))
		switch {
		case err != nil || cell == nil:
		case c.Kind == tabular.KindString:
			b = appendString(b, column.Text(cell))
		default:
			b, err = c.AppendText(b, cell)
		}
		if err != nil {
			return b, c.Blame(err)
		}
		b = append(b, ',')
	}
	if len(b) == start+1 { // readers would pass over an empty line
		b = append(b[:start], `"",`...)
	}
	return endLine(b), nil
}

// endLine puts a line feed in the place of the last comma.
func endLine(b []byte) []byte { return append(b[:len(b)-1], '\n') }

// appendString also quotes what a reader could take for another separator, a comment, or spaces to trim.
func appendString(b []byte, s string) []byte {
	if s != "" && !strings.ContainsAny(s, "\",\r\n\t;|") && s[0] != '#' && s[0] != ' ' && s[len(s)-1] != ' ' {
		return append(b, s...)
	}
	return append(append(append(b, '"'), strings.ReplaceAll(s, `"`, `""`)...), '"')
}
