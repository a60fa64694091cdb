package fill

import (
	"reflect"
	"unsafe"

	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

func (b *Builder) pointer(n *meta.Node, t reflect.Type, s scope, path string) (Filler, error) {
	var fillTargets Filler
	shape, err := b.shapeOf(n, s, func() (err error) {
		fillTargets, err = b.build(n, t.Elem(), s.within(n), path)
		return err
	})
	slice := reflect.SliceOf(t.Elem())
	return func(to Slots) error {
		present, count, err := shape.presence(to.n)
		if err != nil {
			return err
		}
		targets, next := allocate(slice, count), 0
		for i, isThere := range present {
			var target unsafe.Pointer
			if isThere {
				target, next = targets.at(next), next+1
			}
			*(*unsafe.Pointer)(to.at(i)) = target
		}
		return fillTargets(targets)
	}, err
}

// sliceHeader is a slice of any type.
type sliceHeader struct {
	first    unsafe.Pointer
	len, cap int
}

func (b *Builder) list(n *meta.Node, t reflect.Type, s scope, path string) (Filler, error) {
	var fillItems Filler
	shape, err := b.shapeOf(n, s, func() (err error) {
		fillItems, err = b.build(n.Children[0], t.Elem(), items(n), path)
		return err
	})
	empty := allocate(t, 0).first
	return func(to Slots) error {
		lengths, sum, err := shape.lengthsOf(to.n)
		if err != nil {
			return err
		}
		all, next := allocate(t, sum), 0
		for i, length := range lengths {
			var list sliceHeader
			if size := int(length); size > 0 { // with no room to append into its neighbour
				list, next = sliceHeader{all.at(next), size, size}, next+size
			} else if length != null {
				list.first = empty
			}
			*(*sliceHeader)(to.at(i)) = list
		}
		return fillItems(all)
	}, err
}

func (b *Builder) mapping(n *meta.Node, t reflect.Type, s scope, path string) (Filler, error) {
	var fillKeys, fillValues Filler
	shape, err := b.shapeOf(n, s, func() (err error) {
		fillKeys, err = b.keys(n.Children[0], t.Key(), items(n), path)
		if err == nil {
			fillValues, err = b.build(n.Children[1], t.Elem(), items(n), path)
		}
		return err
	})
	keySlice, valueSlice, makeMap := reflect.SliceOf(t.Key()), reflect.SliceOf(t.Elem()), mapMaker(t)
	return func(to Slots) error {
		lengths, sum, err := shape.lengthsOf(to.n)
		if err != nil {
			return err
		}
		keys, values := allocate(keySlice, sum), allocate(valueSlice, sum)
		if err := fillKeys(keys); err != nil {
			return err
		}
		if err := fillValues(values); err != nil {
			return err
		}
		next := 0
		for i, length := range lengths {
			var m unsafe.Pointer
			if length != null {
				m, next = makeMap(keys, values, next, int(length)), next+int(length)
			}
			*(*unsafe.Pointer)(to.at(i)) = m // a map is a pointer
		}
		return nil
	}, err
}

// keys gives a key of another kind than the map's by way of its text.
func (b *Builder) keys(n *meta.Node, t reflect.Type, s scope, path string) (Filler, error) {
	isDirect := map[meta.Kind]bool{meta.String: t.Kind() == reflect.String, meta.Bytes: t.Kind() == reflect.Array}
	for _, kind := range []meta.Kind{meta.Bool, meta.Int, meta.Uint, meta.Date, meta.Timestamp, meta.LocalTimestamp, meta.Int96} {
		isDirect[kind] = t.Kind() != reflect.String && t.Kind() != reflect.Interface
	}
	if n.Shape == meta.Scalar && isDirect[n.Leaf.Kind] {
		return b.build(n, t, s, path)
	}
	return b.through(n, s, path, func(to Slots, i int, key any) error {
		return tabular.Assign(to.value(t, i), tabular.Text(key))
	}), nil
}

// mapMaker returns the function that makes a map of n entries from the first on. The
// usual types need no reflection.
func mapMaker(t reflect.Type) func(keys, values Slots, first, n int) unsafe.Pointer {
	switch t {
	case reflect.TypeFor[map[string]string]():
		return makeMap[string]
	case reflect.TypeFor[map[string]any]():
		return makeMap[any]
	case reflect.TypeFor[map[string]int]():
		return makeMap[int]
	case reflect.TypeFor[map[string]int64]():
		return makeMap[int64]
	case reflect.TypeFor[map[string]float64]():
		return makeMap[float64]
	}
	return func(keys, values Slots, first, n int) unsafe.Pointer {
		m := reflect.MakeMapWithSize(t, n)
		for i := first; i < first+n; i++ {
			m.SetMapIndex(keys.value(t.Key(), i), values.value(t.Elem(), i))
		}
		return m.UnsafePointer()
	}
}

func makeMap[V any](keys, values Slots, first, n int) unsafe.Pointer {
	m := make(map[string]V, n)
	for i := first; i < first+n; i++ {
		m[*(*string)(keys.at(i))] = *(*V)(values.at(i))
	}
	return *(*unsafe.Pointer)(unsafe.Pointer(&m))
}
