package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A Schema is a table's columns, and how to find them in its files.
type Schema struct {
	Fields []Field `json:"fields"`
	ByID   bool    `json:"byId,omitempty"`
}

// A Field is a column of a table, as a split carries it.
type Field struct {
	Name      string       `json:"name,omitempty"`
	Kind      tabular.Kind `json:"type"`
	Precision int          `json:"precision,omitempty"`
	Scale     int          `json:"scale,omitempty"`
	Fields    []Field      `json:"fields,omitempty"`
	// Bits is the width of an integer. Only the planner knows it, since a new field would change the IDs of splits.
	Bits int `json:"-"`

	ID int `json:"id,omitempty"`
	// Stored are its names in files. Unless the schema goes by ids, the default is Name.
	Stored []string `json:"stored,omitempty"`
	// Default has the text of each scalar, in the lists and objects of JSON.
	Default any `json:"default,omitempty"`
	// IsPartition says that only a file's partition has its value.
	IsPartition bool `json:"partition,omitempty"`
}

// Key returns what a field's partition value goes by.
func (s *Schema) Key(f *Field) string {
	if s.ByID {
		return strconv.Itoa(f.ID)
	}
	return f.Name
}

// Type returns the type of a field.
func (f *Field) Type() tabular.Type {
	return tabular.Type{Kind: f.Kind, Precision: f.Precision, Scale: f.Scale, Bits: f.Bits, Fields: columnsOf(f.Fields)}
}

func columnsOf(fields []Field) (columns tabular.Schema) {
	for i := range fields {
		columns = append(columns, tabular.Column{Name: fields[i].Name, Type: fields[i].Type(), ID: fields[i].ID})
	}
	return columns
}

// partitionOf returns a field's value among those of a file's partition.
func (s *Schema) partitionOf(f *Field, partitions map[string]any) (_ any, isPartition bool) {
	value, found := partitions[s.Key(f)]
	return value, found && (s.ByID || f.IsPartition)
}

// defaultOf returns what a row holds for a field that its file lacks.
func (s *Schema) defaultOf(f *Field, partitions map[string]any) (any, error) {
	given, isPartition := s.partitionOf(f, partitions)
	if !isPartition {
		given = f.Default
	}
	value, err := s.valueOf(f, given, partitions)
	if err != nil {
		return nil, fmt.Errorf("the value of the column %q: %w", f.Name, err)
	}
	return value, nil
}

// valueOf returns what a row holds for a value that is given as [Field.Default] is.
func (s *Schema) valueOf(f *Field, given any, partitions map[string]any) (_ any, err error) {
	text, isText := given.(string)
	items, isList := given.([]any)
	entries, isObject := given.(map[string]any)
	switch {
	case given == nil:
		return nil, nil
	case isText && !f.Kind.IsNested():
		return f.Type().Parse(text)
	case isList && f.Kind == tabular.KindList:
		items = slices.Clone(items)
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = s.valueOf(&f.Fields[0], items[i], partitions)
		}
		return items, err
	case isObject && f.Kind == tabular.KindMap:
		return s.mapOf(f, entries)
	case isObject && f.Kind == tabular.KindStruct:
		row := tabular.Row{Names: f.Type().Names(), Values: make([]any, len(f.Fields))}
		for i := 0; i < len(f.Fields) && err == nil; i++ {
			if inner, found := entries[f.Fields[i].Name]; found {
				row.Values[i], err = s.valueOf(&f.Fields[i], inner, partitions)
			} else {
				row.Values[i], err = s.defaultOf(&f.Fields[i], partitions)
			}
		}
		return row, err
	}
	return nil, fmt.Errorf("%.100v does not fit %.100v", given, f.Type())
}

func (s *Schema) mapOf(f *Field, entries map[string]any) (any, error) {
	values := map[string]any{}
	for text, entry := range entries {
		key, keyErr := s.valueOf(&f.Fields[0], text, nil)
		value, err := s.valueOf(&f.Fields[1], entry, nil)
		if err := errors.Join(keyErr, err); err != nil {
			return nil, err
		}
		values[tabular.Text(key)] = value
	}
	return values, nil
}

// Check returns an error for a list or a map with the wrong number of parts, and for a default that does not fit its field.
func (s *Schema) Check() error { return s.check(s.Fields) }

func (s *Schema) check(fields []Field) (err error) {
	for i := 0; i < len(fields) && err == nil; i++ {
		f := &fields[i]
		if f.Kind == tabular.KindList && len(f.Fields) != 1 || f.Kind == tabular.KindMap && len(f.Fields) != 2 {
			return fmt.Errorf("the column %q has the wrong number of parts", f.Name)
		}
		if err = s.check(f.Fields); err == nil {
			_, err = s.defaultOf(f, nil)
		}
	}
	return err
}

// Text returns a scalar of a row as [tabular.Type.Parse] takes it.
func Text(value any) string {
	b, isBytes := value.([]byte)
	if !isBytes {
		return tabular.Text(value)
	}
	var text strings.Builder
	for _, c := range b {
		fmt.Fprintf(&text, `\x%02x`, c)
	}
	return text.String()
}

// maxDepth is how deep a schema's types may nest, as in a Parquet file.
const maxDepth = 100

// CheckDepth refuses the JSON of a schema that nests too deep, since parsing that takes quadratic time.
// It leaves any other fault to the parser.
func CheckDepth(schema []byte) error {
	const perStruct = 3 // {"fields":[{
	decoder := json.NewDecoder(bytes.NewReader(schema))
	for depth := 0; depth <= perStruct*(maxDepth+1); {
		switch token, err := decoder.Token(); {
		case err != nil:
			return nil
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
	return fmt.Errorf("%w: the table's schema nests more than %d levels deep", inputformat.ErrTooLarge, maxDepth)
}
