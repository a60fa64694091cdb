// Package column maps a Go type to the columns that a sink writes. It is the reverse of what docs/reference/structs.md
// says of reading, so that the struct which wrote a file reads the same values back.
package column

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/tabular"
)

// KindJSON is for a value that is JSON text already, such as a json.RawMessage.
const KindJSON tabular.Kind = "json"

// A Column is a record, or a field, item, key or value within one.
type Column struct {
	Name    string
	Options []string // of the field's tags
	Kind    tabular.Kind
	// Fields are the fields of a struct, the item of a list, or the key and the value of a map.
	Fields []*Column
	// Bits is the size of a number.
	Bits       int
	IsNullable bool

	declared, plain reflect.Type
	// The field lies at offset in its struct. Before that come the offsets of any embedded pointers that lead to that struct.
	pointers []uintptr
	offset   uintptr
	steps    []step
}

// Of returns the column of a whole record, in the format whose tags have some key.
func Of(t reflect.Type, tag string) (*Column, error) {
	c := new(Column)
	if err := cmp.Or(checkEmbedded(structs.PointedAt(t)), c.setType(t, tag, nil)); err != nil {
		return nil, fmt.Errorf("%w: %v cannot be written: %w", inputformat.ErrUnsupported, t, err)
	}
	return c, nil
}

// checkEmbedded refuses a record whose other fields would be lost, since it has the MarshalText of a type that it embeds.
func checkEmbedded(t reflect.Type) error {
	for i := 0; t.Kind() == reflect.Struct && t.NumField() > 1 && i < t.NumField(); i++ {
		f := t.Field(i)
		if own := structs.PointedAt(f.Type); f.Anonymous && (structs.Has[encoding.TextMarshaler](own) || structs.Has[json.Marshaler](own)) {
			return fmt.Errorf("the embedded %v would stand for the whole record; give that field a name", f.Type)
		}
	}
	return nil
}

// OfStruct is Of for a record that must be a struct, or a pointer to one. It leaves out some columns, and returns them in that order.
func OfStruct(t reflect.Type, tag string, partitionBy []string) (record *Column, partitions []*Column, _ error) {
	record, err := Of(t, tag)
	if err != nil {
		return nil, nil, err
	}
	if record.Kind != tabular.KindStruct {
		return nil, nil, fmt.Errorf("%w: %v has no columns, since it is not a plain struct", inputformat.ErrUnsupported, t)
	}
	for _, key := range partitionBy {
		i := bind.Find(record.names(), key)
		if i < 0 {
			return nil, nil, fmt.Errorf("%v has no column %q to partition by; it has %q", t, key, record.names())
		}
		partition := *record.Fields[i]
		partition.steps, partition.Fields = nil, nil
		if err := partition.setType(partition.declared, "", nil); err != nil { // a directory's name is in no format
			return nil, nil, partition.Blame(err)
		}
		partitions = append(partitions, &partition)
		record.Fields = slices.Delete(record.Fields, i, i+1)
	}
	if len(record.Fields) == 0 {
		return nil, nil, fmt.Errorf("all columns of %v are partitions, so its files would have none", t)
	}
	return record, partitions, nil
}

func (c *Column) names() (names []string) {
	for _, f := range c.Fields {
		names = append(names, f.Name)
	}
	return names
}

func (c *Column) setFields(t reflect.Type, tag string, outer []reflect.Type) error {
	for _, f := range bind.Fields(t, tag) {
		field := &Column{Name: f.Name, Options: f.Options, declared: f.Type}
		if len(f.Aliases) > 0 && strings.HasSuffix(f.Name, t.FieldByIndex(f.Index).Name) { // so only another format's tag names it
			field.Name = f.Aliases[0]
		}
		field.setPlace(t, f.Index)
		if slices.Contains(c.names(), field.Name) {
			return fmt.Errorf("two fields have the column %q", field.Name)
		}
		if err := field.setType(f.Type, tag, outer); err != nil {
			return field.Blame(err)
		}
		c.Fields = append(c.Fields, field)
	}
	if len(c.Fields) == 0 {
		return fmt.Errorf("%v has no exported field", t)
	}
	return nil
}

func (c *Column) setPlace(t reflect.Type, index []int) {
	for _, i := range index {
		if t.Kind() == reflect.Pointer {
			t, c.pointers, c.offset, c.IsNullable = t.Elem(), append(c.pointers, c.offset), 0, true
		}
		t, c.offset = t.Field(i).Type, c.offset+t.Field(i).Offset
	}
}

// Blame adds the column's name to an error about it. It returns nil for nil.
func (c *Column) Blame(err error) error {
	if err == nil || c.Name == "" {
		return err
	}
	return fmt.Errorf("column %q: %w", c.Name, err)
}
