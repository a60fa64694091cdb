package column

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/tabular"
)

// A Value is the address of a variable, or nil for null. Only its column knows its type. Reflection would double the cost of writing.
type Value = unsafe.Pointer

// A step turns a value into a plainer one, as from a pointer to what it points to.
type step func(Value) (Value, error)

// Field returns the column's field in a plain struct, as it is declared. That is null behind an embedded pointer that is nil.
func (c *Column) Field(record Value) Value {
	for _, offset := range c.pointers {
		record = *(*Value)(unsafe.Add(record, offset))
		if record == nil {
			return nil
		}
	}
	return unsafe.Add(record, c.offset)
}

// Declared returns a result of Field that is not null.
func (c *Column) Declared(field Value) reflect.Value { return reflect.NewAt(c.declared, field).Elem() }

// Plain returns a value as the methods for the column's Kind take it. A string, a decimal and JSON are text in UTF-8.
func (c *Column) Plain(v Value) (_ Value, err error) {
	for i := 0; i < len(c.steps) && err == nil && v != nil; i++ {
		v, err = c.steps[i](v)
	}
	return v, err
}

// Record is Plain for a record that has columns, and so cannot be null.
func (c *Column) Record(v Value) (Value, error) {
	v, err := c.Plain(v)
	if err == nil && v == nil {
		return nil, errors.New("the record is nil")
	}
	return v, err
}

// Word returns the bits of a bool, a number or a time of day. Those of a signed integer are extended by its sign.
func (c *Column) Word(v Value) uint64 {
	var word uint64
	switch c.Bits {
	case 64:
		return *(*uint64)(v)
	case 32:
		word = uint64(*(*uint32)(v))
	case 16:
		word = uint64(*(*uint16)(v))
	default:
		word = uint64(*(*uint8)(v))
	}
	if unused := 64 - c.Bits; c.Kind == tabular.KindInt {
		return uint64(int64(word<<unused) >> unused)
	}
	return word
}

// Float returns a float of either size.
func (c *Column) Float(v Value) float64 {
	if c.Bits == 32 {
		return float64(*(*float32)(v))
	}
	return *(*float64)(v)
}

// Text returns a string, a decimal or JSON.
func Text(v Value) string { return *(*string)(v) }

// Bytes returns a value of kind bytes.
func (c *Column) Bytes(v Value) []byte {
	first, n, _ := c.Items(v)
	return unsafe.Slice((*byte)(first), n)
}

// Time returns a date or a timestamp in UTC. A date and a local time keep their calendar and clock, as they do in print.
func (c *Column) Time(v Value) time.Time {
	t := *(*time.Time)(v)
	if t.Location() != time.UTC && c.Kind != tabular.KindTimestamp {
		_, offset := t.Zone()
		t = t.Add(time.Duration(offset) * time.Second)
	}
	return t.UTC()
}

// Day returns the days from 1970 to a date.
func (c *Column) Day(v Value) int64 {
	const day = 24 * 60 * 60
	seconds := c.Time(v).Unix()
	return (seconds - (seconds%day+day)%day) / day
}

// Items returns where the n items of a list lie: item i is at first plus i times size.
func (c *Column) Items(v Value) (first Value, n, size int) {
	size = int(c.plain.Elem().Size())
	if c.plain.Kind() == reflect.Array {
		return v, c.plain.Len(), size
	}
	slice := *(*[]byte)(v)
	return Value(unsafe.SliceData(slice)), len(slice), size
}

// Entries returns copies of a map's keys and values, in the order of the keys.
func (c *Column) Entries(v Value) (entries [][2]Value) {
	m := reflect.NewAt(c.plain, v).Elem()
	keys := m.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		switch {
		case a.CanInt():
			return cmp.Compare(a.Int(), b.Int())
		case a.Kind() == reflect.String:
			return cmp.Compare(a.String(), b.String())
		}
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	})
	for _, key := range keys {
		entries = append(entries, [2]Value{copyOf(key), copyOf(m.MapIndex(key))})
	}
	return entries
}

func copyOf(v reflect.Value) Value {
	variable := reflect.New(v.Type())
	variable.Elem().Set(v)
	return variable.UnsafePointer()
}
