// Package tojsonl writes JSON Lines, for package sink. Package jsonl reads them.
package tojsonl

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/textio"
)

// Format writes each T as a line of JSON, which jsonl.Structs[T] reads back. Only a struct can have partitions.
// For records that are JSON already, T is [json.RawMessage].
//
// The tag options omitempty, omitzero and string work as in encoding/json. Unlike in encoding/json,
// a time.Time is in UTC, a duration is text such as "1h30m0s", a whole float ends in ".0", and a
// float that is not finite is a string such as "NaN".
//
// Times and dates are in ISO 8601, a tabular.Decimal has all its digits, and a []byte is in base64.
// Slices, maps and structs become nested JSON. A type's MarshalJSON comes before its MarshalText,
// and encoding/json writes a field of type any. Package sink has the rules that all formats share.
type Format[T any] struct{}

// Encoding implements [sink.Format].
func (Format[T]) Encoding(partitionBy []string, _ sink.Compression) (sink.Encoding[T], error) {
	const tag = "json"
	record, err := column.Of(reflect.TypeFor[T](), tag)
	if len(partitionBy) > 0 {
		record, _, err = column.OfStruct(reflect.TypeFor[T](), tag, partitionBy)
	}
	return sink.Encoding[T]{Extension: ".jsonl", Tag: tag, Append: func(rows []byte, r *T) ([]byte, error) {
		rows, err := appendValue(rows, record, column.Value(r))
		return append(rows, '\n'), err
	}}, err
}

func appendValue(b []byte, c *column.Column, v column.Value) ([]byte, error) {
	v, err := c.Plain(v)
	switch {
	case err != nil:
		return b, err
	case v == nil:
		return append(b, "null"...), nil
	case c.Kind == tabular.KindString:
		return textio.AppendJSONString(b, column.Text(v)), nil
	case c.Kind == tabular.KindStruct:
		return appendStruct(b, c, v)
	case c.Kind == tabular.KindList:
		return appendList(b, c, v)
	case c.Kind == tabular.KindMap:
		return appendMap(b, c, v)
	case isBare(c, v):
		return c.AppendText(b, v)
	}
	b, err = c.AppendText(append(b, '"'), v) // such text has nothing to escape
	return append(b, '"'), err
}

// isBare reports whether a plain value is written without quotes.
func isBare(c *column.Column, v column.Value) bool {
	switch c.Kind {
	case column.KindJSON:
		return true
	case tabular.KindInt, tabular.KindUint, tabular.KindBool:
	case tabular.KindFloat32, tabular.KindFloat64:
		if math.IsNaN(c.Float(v)) || math.IsInf(c.Float(v), 0) {
			return false
		}
	case tabular.KindDecimal:
		if !json.Valid([]byte(column.Text(v))) { // such as .5 or 007
			return false
		}
	default:
		return false
	}
	return !slices.Contains(c.Options, "string")
}

func appendStruct(b []byte, c *column.Column, v column.Value) (_ []byte, err error) {
	b = append(b, '{')
	for _, f := range c.Fields {
		field := f.Field(v)
		if isOmitted(f, field) {
			continue
		}
		b = append(textio.AppendJSONString(b, f.Name), ':')
		b, err = appendValue(b, f, field)
		if err != nil {
			return b, f.Blame(err)
		}
		b = append(b, ',')
	}
	return closeWith(b, '}'), nil
}

func isOmitted(c *column.Column, field column.Value) bool {
	omitsZero, omitsEmpty := slices.Contains(c.Options, "omitzero"), slices.Contains(c.Options, "omitempty")
	if field == nil || !omitsZero && !omitsEmpty {
		return omitsZero || omitsEmpty
	}
	switch v := c.Declared(field); v.Kind() {
	case reflect.Struct:
		return omitsZero && v.IsZero()
	case reflect.Slice, reflect.Map, reflect.Array:
		return omitsZero && v.IsZero() || omitsEmpty && v.Len() == 0
	default:
		return v.IsZero()
	}
}

func appendList(b []byte, c *column.Column, v column.Value) (_ []byte, err error) {
	b = append(b, '[')
	first, n, size := c.Items(v)
	for i := 0; i < n && err == nil; i++ {
		b, err = appendValue(b, c.Fields[0], unsafe.Add(first, i*size))
		b = append(b, ',')
	}
	return closeWith(b, ']'), err
}

func appendMap(b []byte, c *column.Column, v column.Value) ([]byte, error) {
	key, value := c.Fields[0], c.Fields[1]
	b = append(b, '{')
	for _, entry := range c.Entries(v) {
		name, err := appendValue(nil, key, entry[0])
		if err == nil && name[0] != '"' {
			name = textio.AppendJSONString(nil, name)
		}
		var valueErr error
		b, valueErr = appendValue(append(append(b, name...), ':'), value, entry[1])
		if err := errors.Join(err, valueErr); err != nil {
			return b, err
		}
		b = append(b, ',')
	}
	return closeWith(b, '}'), nil
}

// closeWith puts a bracket in the place of the comma after the last item, if there is an item.
func closeWith(b []byte, bracket byte) []byte {
	if b[len(b)-1] == ',' {
		b = b[:len(b)-1]
	}
	return append(b, bracket)
}
