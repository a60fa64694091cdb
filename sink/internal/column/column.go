// Package column maps a Go type to the columns that a sink writes. It is the reverse of what docs/structs.md
// says of reading, so that the struct which wrote a file reads the same values back.
package column

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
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
	// Bits is the size of an integer.
	Bits       int
	IsNullable bool

	index []int // of the field in its struct
	steps []step
}

// A step turns a value into a plainer one, as from a pointer to what it points to. Null is the zero Value.
type step func(reflect.Value) (reflect.Value, error)

// Of returns the column of a whole record, in the format whose tags have some key.
func Of(t reflect.Type, tag string) (*Column, error) {
	c := new(Column)
	if err := c.setType(t, tag, nil); err != nil {
		return nil, fmt.Errorf("%w: %v cannot be written: %w", inputformat.ErrUnsupported, t, err)
	}
	return c, nil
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
		partitions = append(partitions, record.Fields[i])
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
		field := &Column{Name: f.Name, Options: f.Options, index: f.Index}
		if len(f.Aliases) > 0 && strings.HasSuffix(f.Name, t.FieldByIndex(f.Index).Name) { // so only another format's tag names it
			field.Name = f.Aliases[0]
		}
		for depth := 1; depth < len(f.Index); depth++ {
			field.IsNullable = field.IsNullable || t.FieldByIndex(f.Index[:depth]).Type.Kind() == reflect.Pointer
		}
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

// Blame adds the column's name to an error about it. It returns nil for nil.
func (c *Column) Blame(err error) error {
	if err == nil || c.Name == "" {
		return err
	}
	return fmt.Errorf("column %q: %w", c.Name, err)
}

// Field returns the column's field in a plain struct, as it is declared. That is the zero Value behind an embedded pointer that is nil.
func (c *Column) Field(record reflect.Value) reflect.Value {
	if len(c.index) == 1 {
		return record.Field(c.index[0])
	}
	field, _ := record.FieldByIndexErr(c.index)
	return field
}

// Plain returns a value of the column as the column's Kind has it, or the zero Value for null. v must be addressable.
//
//	bool, int, uint, float, time      a value of that reflect.Kind
//	string, decimal, json             a string, which is UTF-8
//	bytes                             a slice or an array of bytes
//	date and timestamps               a value for [Column.Time]
//	struct, list, map                 a struct, a slice or an array, a map
func (c *Column) Plain(v reflect.Value) (_ reflect.Value, err error) {
	for i := 0; i < len(c.steps) && err == nil && v.IsValid(); i++ {
		v, err = c.steps[i](v)
	}
	return v, err
}

// Record is Plain for a record that has columns, and so cannot be null.
func (c *Column) Record(v reflect.Value) (reflect.Value, error) {
	v, err := c.Plain(v)
	if err == nil && !v.IsValid() {
		return v, errors.New("the record is nil")
	}
	return v, err
}

// Time returns a plain date or timestamp in UTC. A date and a local time keep their calendar and clock, as they do in print.
func (c *Column) Time(v reflect.Value) time.Time {
	t := *(*time.Time)(unsafe.Pointer(v.UnsafeAddr()))
	if c.Kind != tabular.KindTimestamp && t.Location() != time.UTC {
		_, offset := t.Zone()
		t = t.Add(time.Duration(offset) * time.Second)
	}
	return t.UTC()
}

// Entries returns addressable copies of a plain map's keys and values, in the order of the keys.
func Entries(m reflect.Value) [][2]reflect.Value {
	entries := make([][2]reflect.Value, 0, m.Len())
	for key, value := range m.Seq2() {
		entries = append(entries, [2]reflect.Value{addressable(key), addressable(value)})
	}
	slices.SortFunc(entries, func(a, b [2]reflect.Value) int {
		switch key := a[0]; {
		case key.CanInt():
			return cmp.Compare(key.Int(), b[0].Int())
		case key.Kind() == reflect.String:
			return cmp.Compare(key.String(), b[0].String())
		}
		return cmp.Compare(fmt.Sprint(a[0]), fmt.Sprint(b[0]))
	})
	return entries
}

func addressable(v reflect.Value) reflect.Value {
	variable := reflect.New(v.Type()).Elem()
	variable.Set(v)
	return variable
}
