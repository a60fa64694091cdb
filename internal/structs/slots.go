package structs

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Slots are places for values of one type, at even steps in memory. So one column can be written to many structs:
//
//	[]Order   │ ID │ Kind │ Tags │ ID │ Kind │ Tags │ ID │ Kind │ Tags │
//	Kind's slots    ▲                  ▲                  ▲
//
// Nothing checks the type of what is written, nor that a slot's number is below Len.
type Slots struct {
	Len    int
	first  unsafe.Pointer
	stride uintptr
}

// SlotsOf returns the elements of a slice.
func SlotsOf[V any](slice []V) Slots {
	return Slots{len(slice), unsafe.Pointer(unsafe.SliceData(slice)), unsafe.Sizeof(*new(V))}
}

// SlotsIn is [SlotsOf] for a slice whose type is known only at run time.
func SlotsIn(slice reflect.Value) Slots {
	return Slots{slice.Len(), slice.UnsafePointer(), slice.Type().Elem().Size()}
}

// NewSlots allocates n zero elements of a slice type.
func NewSlots(slice reflect.Type, n int) Slots { return SlotsIn(reflect.MakeSlice(slice, n, n)) }

// At returns the address of a slot.
func (s Slots) At(i int) unsafe.Pointer { return unsafe.Add(s.first, uintptr(i)*s.stride) }

// Value returns a slot as a variable of its type.
func (s Slots) Value(t reflect.Type, i int) reflect.Value { return reflect.NewAt(t, s.At(i)).Elem() }

// From returns the slots from one on, which must exist.
func (s Slots) From(i int) Slots { return Slots{s.Len - i, s.At(i), s.stride} }

// Field returns the field at an offset within each slot.
func (s Slots) Field(offset uintptr) Slots {
	if s.Len > 0 {
		s.first = unsafe.Add(s.first, offset)
	}
	return s
}

// A SliceHeader is a slice of any type, as it lies in a slot. The zero value is a nil slice.
type SliceHeader struct {
	first    unsafe.Pointer
	len, cap int
}

// Slice returns the slots from start up to end as a slice. It is not nil, and has no room to append into its neighbour.
func (s Slots) Slice(start, end int) SliceHeader {
	switch {
	case start < 0 || end < start || end > s.Len:
		panic(fmt.Sprintf("the slots %d to %d of %d", start, end, s.Len))
	case start == end:
		return SliceHeader{first: unsafe.Pointer(&noElements)}
	}
	return SliceHeader{s.At(start), end - start, end - start}
}

var noElements struct{}

// A MapMaker returns a map of the keys and values in the slots from start up to end. A map is one pointer.
type MapMaker func(keys, values Slots, start, end int) unsafe.Pointer

// MapMakerFor returns the maker of a type of map. The usual types need no reflection.
func MapMakerFor(t reflect.Type) MapMaker {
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
	return func(keys, values Slots, start, end int) unsafe.Pointer {
		m := reflect.MakeMapWithSize(t, keys.Slice(start, end).len)
		for i := start; i < end; i++ {
			m.SetMapIndex(keys.Value(t.Key(), i), values.Value(t.Elem(), i))
		}
		return m.UnsafePointer()
	}
}

func makeMap[V any](keys, values Slots, start, end int) unsafe.Pointer {
	m := make(map[string]V, keys.Slice(start, end).len)
	for i := start; i < end; i++ {
		m[*(*string)(keys.At(i))] = *(*V)(values.At(i))
	}
	return *(*unsafe.Pointer)(unsafe.Pointer(&m))
}
