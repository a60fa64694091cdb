package fill

import (
	"cmp"
	"reflect"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// given fills in the value that a table gives a column which is not in the file. Where the
// struct around it is null, so is the column.
func (b *Builder) given(n *meta.Node, t reflect.Type, s scope, path string) (Filler, error) {
	b.refusal = cmp.Or(b.refusal, n.Refusal)
	assign := func(to reflect.Value, _ inputformat.Partition) error {
		return tabular.StructOptions{Tag: TagKey, AllowMissing: b.Binder.AllowMissing}.Assign(to, n.Value)
	}
	fill, err := constant(inputformat.Partition{}, assign, path, t)
	if n.Value == nil || n.Def <= s.def {
		return fill, err
	}
	shape, _ := b.shapeOf(n, s, func() error { return nil })
	return all([]Filler{fill, zeroWhereNull(shape, t)}), err
}

func zeroWhereNull(shape *shape, t reflect.Type) Filler {
	return func(to Slots) error {
		present, _, err := shape.presence(to.n)
		for i, isThere := range present {
			if !isThere {
				to.value(t, i).SetZero()
			}
		}
		return err
	}
}

// constant fills every slot with one value. The usual types spare the reflection
// of [tabular.Constant], and as there, records share nothing that can change.
func constant(p inputformat.Partition, assign func(reflect.Value, inputformat.Partition) error, name string, t reflect.Type) (Filler, error) {
	c, err := bind.NewConstant(bind.Field{Name: name, Type: t}, p, assign)
	if err != nil {
		return nil, err
	}
	value := reflect.New(t).Elem()
	if err := c.Fill(value); err != nil {
		return nil, err
	}
	isNumber := value.CanInt() || value.CanUint() || value.CanFloat() || t.Kind() == reflect.Bool
	switch at := value.Addr().UnsafePointer(); {
	case t.Kind() == reflect.Pointer && !value.IsNil():
		fillTargets, err := constant(p, assign, name, t.Elem())
		return behind(t, fillTargets), err
	case t.Kind() == reflect.Pointer:
		return repeat[*struct{}](nil), nil
	case t.Kind() == reflect.String:
		return repeat(*(*string)(at)), nil
	case t == anyType && !isShared(value.Interface()):
		return repeat(*(*any)(at)), nil
	case structs.IsTime(t):
		return repeat(*(*time.Time)(at)), nil
	case isNumber && t.Size() == 8:
		return repeat(*(*uint64)(at)), nil
	case isNumber && t.Size() == 4:
		return repeat(*(*uint32)(at)), nil
	case isNumber && t.Size() == 2:
		return repeat(*(*uint16)(at)), nil
	case isNumber:
		return repeat(*(*uint8)(at)), nil
	}
	return func(to Slots) (err error) {
		for i := 0; i < to.n && err == nil; i++ {
			slot := to.value(t, i)
			slot.SetZero()
			err = c.Fill(slot)
		}
		return err
	}, nil
}

func repeat[V any](value V) Filler {
	return func(to Slots) error {
		for i := range to.n {
			*(*V)(to.at(i)) = value
		}
		return nil
	}
}

// isShared holds for a value of a row whose copies would share memory that can be changed.
func isShared(value any) bool {
	switch value.(type) {
	case []byte, []any, map[string]any, tabular.Row:
		return true
	}
	return false
}
