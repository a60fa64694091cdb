// Package fill puts the vectors of a batch into Go values, a column at a time.
//
// A [Builder] looks at the schema and at a Go type once, and makes a [Filler] of them.
// That fills slots, which are places for values at even steps in memory:
//
//	[]Order   │ ID │ Kind │ Tags │ ID │ Kind │ Tags │ ID │ Kind │ Tags │
//	Kind's slots    ▲                  ▲                  ▲
//
// What lies behind a pointer or in a list is allocated for the whole batch at once,
// and is a row of slots again. Every slot is written, so they need not be zero.
//
// This is the one package that writes through unsafe pointers. Each filler is made for
// the type of its slots, and no count in the data is used before it is checked.
package fill

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// ErrLevels is the error for columns that disagree about the shape of their rows.
var ErrLevels = errors.New("its columns disagree on the lists and nulls in a row")

// A Filler fills each slot from the next value of a node, in the batch at hand.
type Filler func(to Slots) error

// Slots are places of one type.
type Slots struct {
	first  unsafe.Pointer
	stride uintptr
	n      int
}

// SlotsOf returns the elements of a slice.
func SlotsOf(slice reflect.Value) Slots {
	return Slots{slice.UnsafePointer(), slice.Type().Elem().Size(), slice.Len()}
}

func slotsOf[V any](slice []V) Slots {
	return Slots{unsafe.Pointer(unsafe.SliceData(slice)), unsafe.Sizeof(*new(V)), len(slice)}
}

// allocate returns n new slots for the elements of a slice type.
func allocate(slice reflect.Type, n int) Slots { return SlotsOf(reflect.MakeSlice(slice, n, n)) }

func (s Slots) at(i int) unsafe.Pointer { return unsafe.Add(s.first, uintptr(i)*s.stride) }

// field returns what lies at an offset within each.
func (s Slots) field(offset uintptr) Slots {
	if s.n > 0 {
		s.first = unsafe.Add(s.first, offset)
	}
	return s
}

func (s Slots) value(t reflect.Type, i int) reflect.Value { return reflect.NewAt(t, s.at(i)).Elem() }

// A scope says which entries of a column have a slot: those that have at least this
// definition level, and at most this repetition level. The zero scope is that of rows.
type scope struct{ def, rep uint8 }

// A Builder makes the fillers for one object.
type Builder struct {
	Calendar sparktime.Calendar
	Binder   bind.Binder

	// Columns are what the fillers read. The vectors must be set for each batch.
	Columns column.Set
	last    *meta.Leaf // the one that was asked for last, which is how shapeOf learns of it
	refusal error      // of the first node that cannot be read
}

func (b *Builder) vectorOf(l *meta.Leaf) *column.Vector {
	b.last = l
	return b.Columns.Vector(l)
}

var anyType, rowType = reflect.TypeFor[any](), reflect.TypeFor[tabular.Row]()

// build returns the filler of a node's values as a type. path is the node's, for errors.
func (b *Builder) build(n *meta.Node, t reflect.Type, s scope, path string) (Filler, error) {
	switch {
	case n.Shape == meta.Constant:
		return b.given(n, t, s, path)
	case t == anyType:
		return b.generic(n, s), nil
	case t.Kind() == reflect.Pointer:
		return b.pointer(n, t, s, path)
	case n.Shape == meta.Scalar && n.Convert == nil:
		return b.scalar(n, t, s, path), nil
	case n.Shape == meta.Struct && t.Kind() == reflect.Struct && t != rowType && !structs.IsTime(t):
		return b.structure(n, t, s, path+".")
	case n.Shape == meta.List && t.Kind() == reflect.Slice:
		return b.list(n, t, s, path)
	case n.Shape == meta.Map && t.Kind() == reflect.Map:
		return b.mapping(n, t, s, path)
	}
	return b.assigned(n, t, s, path), nil
}

// An UnfitError says that a value does not fit its field.
type UnfitError struct{ error }

func (e UnfitError) Unwrap() error { return e.error }

// assigned is the slow way, through the values of a row, for a type that has no other.
func (b *Builder) assigned(n *meta.Node, t reflect.Type, s scope, path string) Filler {
	var unit tabular.Unit
	if n.Shape == meta.Scalar {
		unit.Length = n.Leaf.DurationUnit
	}
	return b.through(n, s, path, func(to Slots, i int, value any) error {
		slot := to.value(t, i)
		slot.SetZero()
		return unit.Assign(slot, value)
	})
}

// through hands each value, as a row would hold it, to a function that fills its slot.
func (b *Builder) through(n *meta.Node, s scope, path string, store func(to Slots, i int, value any) error) Filler {
	generic := b.generic(n, s)
	var values []any
	return func(to Slots) error {
		if err := generic(slotsOf(resize(&values, to.n))); err != nil {
			return err
		}
		for i, value := range values {
			if err := store(to, i, value); err != nil {
				return UnfitError{fmt.Errorf("column %q: %w", path, err)}
			}
		}
		return nil
	}
}

// resize gives a slice that is used again and again a new length.
func resize[V any](s *[]V, n int) []V {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

// all joins fillers of the same slots.
func all(fillers []Filler) Filler {
	return func(to Slots) error {
		for _, fill := range fillers {
			if err := fill(to); err != nil {
				return err
			}
		}
		return nil
	}
}
