package tabular

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
)

// The files fill*.go put vectors into Go values, a column at a time. A binding looks at a column's type and at a Go
// type once, and makes a filler of the two. What lies behind a pointer or in a list is allocated for all the rows at
// once, and is filled as slots again. These files write through unsafe pointers, so each filler must be made for
// exactly the type of its slots.

// A filler writes each row of a vector to a slot. It writes every slot, so the slots need not be zero.
type filler func(to structs.Slots, v *Vector) error

// errSlow is how a fast filler leaves its rows to [Assign], which either can convert them or words the error.
var errSlow = errors.New("a value needs the slow way")

var anyType, rowType = reflect.TypeFor[any](), reflect.TypeFor[Row]()

// filler returns the filler of a Go type from a column, and the part of the column that it reads. name is the column's, for errors.
func (b *binding) filler(from Type, t reflect.Type, name string) (filler, Projection, error) {
	if from.Kind == KindVariant && t != anyType {
		return b.variants(t, name), Projection{}, nil
	}
	slow := b.slowFiller(t, name)
	fast, wanted, err := b.fastFiller(from, t, name)
	if fast == nil {
		return slow, from.Whole(), err
	}
	return func(to structs.Slots, v *Vector) error {
		if to.Len == 0 {
			return nil
		}
		if !v.isBoxed() {
			if err := fast(to, v); !errors.Is(err, errSlow) {
				return err
			}
		}
		return slow(to, v)
	}, wanted, err
}

// fastFiller returns a filler that needs no reflection for each row, or nil if there is none.
func (b *binding) fastFiller(from Type, t reflect.Type, name string) (filler, Projection, error) {
	switch kind := t.Kind(); {
	case t == anyType:
		return boxes(), from.Whole(), nil
	case from.Expand != nil, from.Kind == KindNull:
		return nil, nil, nil
	case kind == reflect.Pointer:
		return b.pointers(from, t, name)
	case structs.IsSQLNull(t):
		return b.sqlNulls(from, t, name)
	case from.Kind == KindStruct && kind == reflect.Struct && t != rowType && !structs.IsTime(t):
		return b.structs(from, t, name+".")
	case from.Kind == KindList && kind == reflect.Slice:
		return b.slices(from, t, name)
	case from.Kind == KindMap && kind == reflect.Map:
		return b.maps(from, t, name)
	}
	return scalars(from, t), Projection{}, nil
}

// boxes fills slots of type any with the values that a [Row] holds.
func boxes() filler {
	var values []any
	return func(to structs.Slots, v *Vector) error {
		values = v.AppendValues(values[:0])
		store(to, values, nil)
		return nil
	}
}

// slowFiller goes by way of the values that a [Row] holds, and so fills any type.
func (b *binding) slowFiller(t reflect.Type, name string) filler {
	options := StructOptions{Tag: b.binder.Key, AllowMissing: b.binder.AllowMissing}
	eachRow := assigning(t, name, func(to reflect.Value, value any, from *Type) error {
		if count, isCount := value.(int64); isCount && from.Unit > 0 {
			return from.assignCount(to, count)
		}
		return options.Assign(to, value)
	})
	var entry *any // of the last constant
	var fillConstant filler
	return func(to structs.Slots, v *Vector) (err error) {
		if !v.isDictionary() || len(v.Values) != 1 || len(v.Valid) > 0 {
			return eachRow(to, v)
		}
		if entry != &v.Values[0] {
			entry = &v.Values[0]
			assign := func(to reflect.Value, _ inputformat.Partition) error { return options.Assign(to, *entry) }
			if fillConstant, err = constants(t, name, inputformat.Partition{}, assign); err != nil {
				fillConstant = eachRow
			}
		}
		return fillConstant(to, v)
	}
}

// assigning returns the filler that hands each row's value to a function, with a variable that is zero.
func assigning(t reflect.Type, name string, assign func(to reflect.Value, value any, from *Type) error) filler {
	var values []any
	return func(to structs.Slots, v *Vector) error {
		values = v.AppendValues(values[:0])
		for i, value := range values[:to.Len] {
			slot := to.Value(t, i)
			slot.SetZero()
			if err := assign(slot, value, &v.Type); err != nil {
				return fmt.Errorf("%w: column %q: %w", inputformat.ErrUnsupported, name, err)
			}
		}
		return nil
	}
}

// constants fills every slot with one value, whatever the vector. The usual types spare the
// reflection of [bind.Constant]. As there, the records share nothing that can change.
func constants(t reflect.Type, name string, p inputformat.Partition, assign func(reflect.Value, inputformat.Partition) error) (filler, error) {
	c, err := bind.NewConstant(bind.Field{Name: name, Type: t}, p, assign)
	if err != nil {
		return nil, err
	}
	value := reflect.New(t).Elem()
	if err := c.Fill(value); err != nil {
		return nil, err
	}
	isBits := isNumber(value) || t.Kind() == reflect.Bool
	switch at := value.Addr().UnsafePointer(); {
	case t.Kind() == reflect.Pointer && !value.IsNil():
		fillTargets, err := constants(t.Elem(), name, p, assign)
		return behindPointers(t, fillTargets), err
	case t.Kind() == reflect.Pointer:
		return repeat[*struct{}](nil), nil
	case t.Kind() == reflect.String:
		return repeat(*(*string)(at)), nil
	case structs.IsTime(t):
		return repeat(*(*time.Time)(at)), nil
	case isBits && t.Size() == 8:
		return repeat(*(*uint64)(at)), nil
	case isBits && t.Size() == 4:
		return repeat(*(*uint32)(at)), nil
	case isBits && t.Size() == 1:
		return repeat(*(*uint8)(at)), nil
	}
	return func(to structs.Slots, _ *Vector) (err error) {
		for i := 0; i < to.Len && err == nil; i++ {
			slot := to.Value(t, i)
			slot.SetZero()
			err = c.Fill(slot)
		}
		return err
	}, nil
}

func repeat[V any](value V) filler {
	return func(to structs.Slots, _ *Vector) error {
		for i := range to.Len {
			*(*V)(to.At(i)) = value
		}
		return nil
	}
}
