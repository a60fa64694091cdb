// Package tojsonl writes JSON Lines, for package sink. Package jsonl reads them.
package tojsonl

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/textio"
)

// Format writes each T as a line of JSON, which jsonl.Structs[T] reads back. Only a struct can have partitions.
// For records that are JSON already, T is [json.RawMessage].
//
// The tag options omitempty, omitzero and string work as in encoding/json. Unlike there, times are in UTC,
// a duration is text such as "1h30m0s", and a float that is not finite is a string such as "NaN".
type Format[T any] struct{}

// Encoding implements [sink.Format].
func (Format[T]) Encoding(partitionBy []string, _ sink.Compression) (sink.Encoding[T], error) {
	const tag = "json"
	record, err := column.Of(reflect.TypeFor[T](), tag)
	if len(partitionBy) > 0 {
		record, _, err = column.OfStruct(reflect.TypeFor[T](), tag, partitionBy)
	}
	return sink.Encoding[T]{Extension: ".jsonl", Tag: tag, Append: func(rows []byte, r *T) ([]byte, error) {
		rows, err := appendValue(rows, record, reflect.ValueOf(r).Elem())
		return append(rows, '\n'), err
	}}, err
}

func appendValue(b []byte, c *column.Column, v reflect.Value) ([]byte, error) {
	v, err := c.Plain(v)
	switch {
	case err != nil:
		return b, err
	case !v.IsValid():
		return append(b, "null"...), nil
	case c.Kind == tabular.KindString:
		return textio.AppendJSONString(b, v.String()), nil
	case c.Kind == tabular.KindStruct:
		return appendStruct(b, c, v)
	case c.Kind == tabular.KindList:
		return appendList(b, c.Fields[0], v)
	case c.Kind == tabular.KindMap:
		return appendMap(b, c.Fields[0], c.Fields[1], v)
	case isBare(c, v):
		return c.AppendText(b, v)
	}
	b, err = c.AppendText(append(b, '"'), v) // such text has nothing to escape
	return append(b, '"'), err
}

// isBare reports whether a plain value is written without quotes.
func isBare(c *column.Column, v reflect.Value) bool {
	switch c.Kind {
	case column.KindJSON:
		return true
	case tabular.KindInt, tabular.KindUint, tabular.KindBool:
	case tabular.KindFloat32, tabular.KindFloat64:
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return false
		}
	case tabular.KindDecimal:
		if !json.Valid([]byte(v.String())) { // such as .5 or 007
			return false
		}
	default:
		return false
	}
	return !slices.Contains(c.Options, "string")
}

func appendStruct(b []byte, c *column.Column, v reflect.Value) (_ []byte, err error) {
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

func isOmitted(c *column.Column, field reflect.Value) bool {
	switch kind := field.Kind(); {
	case len(c.Options) == 0:
		return false
	case slices.Contains(c.Options, "omitzero") && (!field.IsValid() || field.IsZero()):
		return true
	case !slices.Contains(c.Options, "omitempty"), kind == reflect.Struct:
		return false
	case kind == reflect.Slice, kind == reflect.Map, kind == reflect.Array:
		return field.Len() == 0
	}
	return !field.IsValid() || field.IsZero()
}

func appendList(b []byte, item *column.Column, v reflect.Value) (_ []byte, err error) {
	b = append(b, '[')
	for i := 0; i < v.Len() && err == nil; i++ {
		b, err = appendValue(b, item, v.Index(i))
		b = append(b, ',')
	}
	return closeWith(b, ']'), err
}

func appendMap(b []byte, key, value *column.Column, v reflect.Value) ([]byte, error) {
	b = append(b, '{')
	for _, entry := range column.Entries(v) {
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
