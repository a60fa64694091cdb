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

// A Field is a [tabular.Column] as a split carries it.
type Field struct {
	Name      string       `json:"name,omitempty"`
	Kind      tabular.Kind `json:"type"`
	Precision int          `json:"precision,omitempty"`
	Scale     int          `json:"scale,omitempty"`
	Fields    []Field      `json:"fields,omitempty"`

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

// Type returns that of a field, with no defaults.
func (f *Field) Type() tabular.Type {
	t := tabular.Type{Kind: f.Kind, Precision: f.Precision, Scale: f.Scale}
	for i := range f.Fields {
		t.Fields = append(t.Fields, tabular.Column{Name: f.Fields[i].Name, Type: f.Fields[i].Type()})
	}
	return t
}

// columns returns some fields for a file with some partition values.
func (s *Schema) columns(fields []Field, values map[string]any) (_ []tabular.Column, err error) {
	columns := make([]tabular.Column, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		columns[i], err = s.column(&fields[i], values)
	}
	return columns, err
}

var errParts = errors.New("has the wrong number of parts")

func (s *Schema) column(f *Field, values map[string]any) (c tabular.Column, err error) {
	c = tabular.Column{Name: f.Name, ID: f.ID, Stored: f.Stored, IsConstant: f.IsPartition}
	c.Type = tabular.Type{Kind: f.Kind, Precision: f.Precision, Scale: f.Scale}
	if f.Stored == nil && !s.ByID {
		c.Stored = []string{f.Name}
	}
	if f.Kind == tabular.KindList && len(f.Fields) != 1 || f.Kind == tabular.KindMap && len(f.Fields) != 2 {
		return c, fmt.Errorf("the column %q %w", f.Name, errParts)
	}
	c.Type.Fields, err = s.columns(f.Fields, values)
	if err != nil {
		return c, err
	}
	given := f.Default
	if value, found := values[s.Key(f)]; found && (s.ByID || f.IsPartition) {
		given = value
		c.Stored = c.Stored[:0] // in Iceberg, only a column with the field's id outranks the partition
	}
	c.Default, err = valueOf(c.Type, given)
	if err != nil {
		return c, fmt.Errorf("the value of the column %q: %w", f.Name, err)
	}
	return c, nil
}

// valueOf returns what a row holds for the Default of a field.
func valueOf(t tabular.Type, given any) (_ any, err error) {
	text, isText := given.(string)
	items, isList := given.([]any)
	entries, isObject := given.(map[string]any)
	switch {
	case given == nil:
		return nil, nil
	case isText && !t.Kind.IsNested():
		return t.Parse(text)
	case isList && t.Kind == tabular.KindList:
		items = slices.Clone(items)
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = valueOf(t.Fields[0].Type, items[i])
		}
		return items, err
	case isObject && t.Kind == tabular.KindMap:
		return mapOf(t, entries)
	case isObject && t.Kind == tabular.KindStruct:
		row := tabular.Row{Names: t.Names(), Values: make([]any, len(t.Fields))}
		for i := 0; i < len(t.Fields) && err == nil; i++ {
			row.Values[i] = t.Fields[i].Default
			if inner, found := entries[t.Fields[i].Name]; found {
				row.Values[i], err = valueOf(t.Fields[i].Type, inner)
			}
		}
		return row, err
	}
	return nil, fmt.Errorf("%.100v does not fit %.100v", given, t)
}

func mapOf(t tabular.Type, entries map[string]any) (any, error) {
	values := map[string]any{}
	for text, entry := range entries {
		key, keyErr := valueOf(t.Fields[0].Type, text)
		value, err := valueOf(t.Fields[1].Type, entry)
		if err := errors.Join(keyErr, err); err != nil {
			return nil, err
		}
		values[tabular.Text(key)] = value
	}
	return values, nil
}

// Check returns an error for a default that does not fit its field.
func (s *Schema) Check() error {
	_, err := s.columns(s.Fields, nil)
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
