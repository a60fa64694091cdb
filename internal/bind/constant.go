package bind

import (
	"fmt"
	"reflect"
	"time"

	"github.com/inputformat/inputformat"
)

// A Constant fills one field with a partition's value, in record after record.
// It converts the value once, unless records would then share memory.
type Constant struct {
	field     Field
	partition inputformat.Partition
	assign    func(reflect.Value, inputformat.Partition) error
	value     reflect.Value // to copy, or to copy from behind its pointer; invalid if neither is safe
}

// NewConstant converts with assign, which is tabular.AssignPartition unless a format has
// ways of its own. It fails with a [Misfit] if the field cannot take the value.
func NewConstant(f Field, p inputformat.Partition, assign func(reflect.Value, inputformat.Partition) error) (*Constant, error) {
	c := &Constant{field: f, partition: p, assign: assign}
	value := reflect.New(f.Type).Elem()
	if err := c.convert(value); err != nil {
		return nil, err
	}
	if value.IsZero() || isFlat(f.Type) || f.Type.Kind() == reflect.Pointer && isFlat(f.Type.Elem()) {
		c.value = value
	}
	return c, nil
}

// Fill sets the field, which must be zero. record is the struct or a pointer to it.
// Nil pointers to embedded structs get one.
func (c *Constant) Fill(record reflect.Value) error {
	to, err := c.field.In(record)
	if err != nil {
		return Misfit(c.field, fmt.Errorf("partition %q: %w", c.partition.Key, err))
	}
	switch {
	case !c.value.IsValid():
		return c.convert(to)
	case to.Kind() == reflect.Pointer && !c.value.IsNil():
		to.Set(reflect.New(to.Type().Elem()))
		to.Elem().Set(c.value.Elem())
	default:
		to.Set(c.value)
	}
	return nil
}

func (c *Constant) convert(to reflect.Value) error {
	if err := c.assign(to, c.partition); err != nil {
		return Misfit(c.field, err)
	}
	return nil
}

// Misfit returns the error for a field that cannot take a partition's value. It is
// [inputformat.ErrUnsupported], whatever why is: the data is sound, so neither the
// object nor a record may be passed over.
func Misfit(f Field, why error) error {
	return fmt.Errorf("%w: field %q: %s", inputformat.ErrUnsupported, f.Name, why.Error())
}

// isFlat reports whether copies of a value share nothing that can be changed.
func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Chan, reflect.Func, reflect.UnsafePointer:
		return t == reflect.TypeFor[*time.Location]()
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isFlat(f.Type) {
				return false
			}
		}
	}
	return true
}
