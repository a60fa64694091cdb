// Package values turns Avro's records into rows and structs. The bytes are decoded by
// twmb/avro, into a Go type that is made for the purpose, the wire type:
//
//	bytes ──▶ wire type ──▶ row, or the user's struct
//
// A wire type has only the fields that are wanted, so the others are skipped. As far as
// it can, it has the layout of the user's struct, which is then one copy away.
package values

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"sync"

	"github.com/twmb/avro"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sparktime"
)

// maxExpanded bounds a wire type. A short schema whose records each hold the one before
// twice would make one of any size.
const maxExpanded = 10_000

// A Schema is that of a file. It is safe for concurrent use.
type Schema struct {
	Root    *Node // a record
	library *avro.Schema
	several func() *avro.Schema
	gain    int64
}

// Parse reads a schema. One that is not a record becomes the one column, "value".
func Parse(text []byte, calendar sparktime.Calendar) (*Schema, error) {
	var given any
	decoder := json.NewDecoder(bytes.NewReader(withoutNaN(text)))
	decoder.UseNumber()
	if err := decoder.Decode(&given); err != nil {
		return nil, err
	}
	if top, _ := given.(map[string]any); top["type"] != "record" && top["type"] != "error" {
		given = map[string]any{"type": "record", "name": "the row", "fields": []any{map[string]any{"name": "value", "type": given}}}
	}
	plain, _ := json.Marshal(essentials(given)) // it came from JSON
	library, err := avro.Parse(string(plain), anyNames)
	if err != nil {
		return nil, err
	}
	b := nodeBuilder{calendar: calendar, known: map[string]*Node{}, mostFree: 1}
	s := &Schema{Root: b.node(library.Root(), ""), library: library, several: sync.OnceValue(func() *avro.Schema { return severalOf(library) })}
	for name, n := range b.known {
		if n.free == maxExpanded {
			return nil, fmt.Errorf("%w: the record %.100q holds %d or more values that take no bytes", inputformat.ErrTooLarge, name, maxExpanded)
		}
	}
	s.gain = (perValue + perContainer) * int64(1+b.mostFree)
	return s, nil
}

var stringOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// withoutNaN makes JSON of what Python writes for such defaults.
func withoutNaN(text []byte) []byte {
	if json.Valid(text) {
		return text
	}
	return stringOrNaN.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[0] != '"' {
			return []byte("null")
		}
		return token
	})
}

var anyNames = avro.WithLaxNames(nil)

// The library is shown these attributes under other names, so that it does not act on them.
const nameProp, logicalProp = "x-name", "x-logical"

// essentials returns a schema without what a reader has no use for. Writers let through
// defaults and aliases that are not valid. Fields get names that fit a Go tag.
func essentials(schema any) any {
	switch s := schema.(type) {
	case []any:
		for i := range s {
			s[i] = essentials(s[i])
		}
	case map[string]any:
		for _, key := range []string{"default", "aliases", "doc"} {
			delete(s, key)
		}
		for _, key := range []string{"type", "items", "values"} {
			if inner, found := s[key]; found {
				s[key] = essentials(inner)
			}
		}
		if s["namespace"] == nil {
			delete(s, "namespace")
		}
		if s["name"] == "" { // as Polars writes it
			s["name"] = "no name"
		}
		if logical, _ := s["logicalType"].(string); times[logical].kind == "" {
			s[logicalProp] = logical
			delete(s, "logicalType")
		}
		fields, _ := s["fields"].([]any)
		for i := range fields {
			f, _ := fields[i].(map[string]any)
			fields[i] = map[string]any{"name": fmt.Sprint("f", i), "type": essentials(f["type"]), nameProp: f["name"], "field-id": f["field-id"]}
		}
	}
	return schema
}
