package fill

import (
	"errors"
	"math"
	"reflect"

	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// errSlow is how a fast conversion leaves a batch to [tabular.Assign], which either
// can convert it or words the error.
var errSlow = errors.New("a value needs the slow way")

func (b *Builder) scalar(n *meta.Node, t reflect.Type, s scope, path string) Filler {
	fast, slow := b.direct(n, t, s), b.assigned(n, t, s, path)
	if fast == nil {
		return slow
	}
	return func(to Slots) error {
		if err := fast(to); !errors.Is(err, errSlow) {
			return err
		}
		return slow(to)
	}
}

// direct returns a filler that needs no boxing or reflection, or nil if there is none.
func (b *Builder) direct(n *meta.Node, t reflect.Type, s scope) Filler {
	src := b.sourceOf(n.Leaf, s)
	switch kind := t.Kind(); {
	case structs.IsSQLNull(t):
		return src.withValid(b.direct(n, t.Field(0).Type, s), t.Field(1).Offset)
	case tabular.NeedsAssign(n.RowType().Kind, t):
		return nil
	case kind == reflect.Bool && src.leaf.Kind == meta.Bool:
		return filler(src, src.bools())
	case kind == reflect.String:
		return filler(src, src.strings())
	case structs.IsBytes(t):
		return filler(src, copied(src.strings()))
	case structs.IsTime(t):
		return filler(src, src.times())
	}
	return src.number(t.Kind())
}

// filler returns nil for no values. The slots must have the layout of V.
func filler[V any](src source, get values[V]) Filler {
	if get == nil {
		return nil
	}
	return func(to Slots) error {
		values, err := get()
		if err != nil {
			return err
		}
		return spread(values, to, src.vector, src.leaf, src.scope)
	}
}

// withValid fills such a type as [sql.NullString], given the filler of its first field.
func (src source) withValid(fillValues Filler, offset uintptr) Filler {
	if fillValues == nil {
		return nil
	}
	var yes []bool
	fillValid := filler(src, func() ([]bool, error) {
		for len(yes) < src.vector.Values() {
			yes = append(yes, true)
		}
		return yes[:src.vector.Values()], nil
	})
	return all([]Filler{fillValues, func(to Slots) error { return fillValid(to.field(offset)) }})
}

func (src source) number(kind reflect.Kind) Filler {
	switch l := src.leaf; {
	case l.Kind == meta.Int && kind == reflect.Int64:
		return filler(src, src.words())
	case l.Kind == meta.Double && kind == reflect.Float64:
		return filler(src, src.doubles())
	case l.Kind == meta.Int:
		return integersAs(src, src.words(), kind)
	case l.Kind == meta.Uint:
		return integersAs(src, src.unsigned(), kind)
	case l.Kind == meta.Time:
		return integersAs(src, src.durations(), kind)
	case l.Kind == meta.Decimal && l.Scale == 0:
		return integersAs(src, src.unscaled(), kind)
	case l.Kind == meta.Decimal:
		return floatsAs(src, src.quotients(), kind)
	case l.Kind == meta.Double:
		return floatsAs(src, src.doubles(), kind)
	case l.Kind == meta.Float, l.Kind == meta.Float16:
		return floatsAs(src, src.floats(), kind)
	}
	return nil
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

type float interface{ float32 | float64 }

func integersAs[V integer](src source, get values[V], kind reflect.Kind) Filler {
	as := map[reflect.Kind]func(source, values[V]) Filler{
		reflect.Int: exactly[V, int], reflect.Int8: exactly[V, int8], reflect.Int16: exactly[V, int16],
		reflect.Int32: exactly[V, int32], reflect.Int64: exactly[V, int64],
		reflect.Uint: exactly[V, uint], reflect.Uint8: exactly[V, uint8], reflect.Uint16: exactly[V, uint16],
		reflect.Uint32: exactly[V, uint32], reflect.Uint64: exactly[V, uint64],
		reflect.Float32: rounded[V, float32], reflect.Float64: rounded[V, float64],
	}[kind]
	if as == nil {
		return nil
	}
	return as(src, get)
}

func floatsAs[V float](src source, get values[V], kind reflect.Kind) Filler {
	switch kind {
	case reflect.Float32:
		return rounded[V, float32](src, get)
	case reflect.Float64:
		return rounded[V, float64](src, get)
	}
	return nil
}

func exactly[V, W integer](src source, get values[V]) Filler {
	return filler(src, converted(get, func(to []W, from []V) error {
		for i, v := range from {
			w := W(v)
			if V(w) != v || (w < 0) != (v < 0) {
				return errSlow
			}
			to[i] = w
		}
		return nil
	}))
}

func rounded[V integer | float, W float](src source, get values[V]) Filler {
	return filler(src, converted(get, func(to []W, from []V) error {
		for i, v := range from {
			to[i] = W(float64(v))
			if math.Abs(float64(to[i])) >= math.MaxFloat32 && float64(to[i]) != float64(v) {
				return errSlow
			}
		}
		return nil
	}))
}
