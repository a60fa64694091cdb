// Package columns decodes Avro's records to the vectors of package tabular. twmb/avro only parses the schema.
// The tests of package avro compare our values with that library's, and also read files from fastavro and Polars.
//
// Avro stores a record's fields one after another, with no marks between them. So a [Decoder] goes through
// every field of every record: it appends a wanted field to its column, and skips any other.
package columns

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/twmb/avro"

	"github.com/inputformat/inputformat/tabular"
)

// A Schema is the schema of a file. It is safe for concurrent use.
type Schema struct{ root *node }

// Columns returns the fields of the file's records.
func (s *Schema) Columns() tabular.Schema { return s.root.Fields }

// HasNoBytes reports whether a record is stored in no bytes, as one with no fields is.
func (s *Schema) HasNoBytes() bool { return s.root.hasNoBytes }

// Parse reads a schema. A schema that is not a record becomes the one column, "value".
func Parse(text []byte) (*Schema, error) {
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
	b := nodeBuilder{named: map[string]*node{}}
	return &Schema{b.node(library.Root(), "")}, nil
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
// defaults, aliases and names of fields that are not valid, and the library would refuse those.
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
		if logical, _ := s["logicalType"].(string); times[logical].Kind == "" {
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
