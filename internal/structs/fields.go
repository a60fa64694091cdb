// Package structs is what the decoders of JSON and CSV share: it finds the fields of
// a struct, and the memory for their values.
package structs

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A Tag is what a format makes of a field's declaration.
type Tag struct {
	Name    string // or, if it is flattened, what the names within it start with
	Options []string

	IsLeftOut   bool
	IsFlattened bool // the fields of its struct count in its place
	IsExplicit  bool // so it outranks another of its name and depth
}

// A Field is a field of a struct, or of one that is flattened into it.
type Field struct {
	Tag
	Type  reflect.Type
	In    reflect.Type // the struct that declares it
	Index []int        // for [reflect.Value.FieldByIndex]

	// IsAmbiguous says that another of its name has the same rank.
	IsAmbiguous bool
	// IsPrivate says that it is unexported, or behind a pointer that is, and so cannot be set.
	IsPrivate bool

	// Offset is its place in the struct that [Field.Owner] returns.
	Offset uintptr
	hops   []hop
}

// A hop leads through a pointer to a flattened struct.
type hop struct {
	offset uintptr
	to     reflect.Type
}

// Fields returns the fields of a struct in their order. As in Go, one hides those of its
// name that lie deeper.
func Fields(t reflect.Type, tagOf func(reflect.StructField) Tag) (visible []Field) {
	all := Field{}.within(t, tagOf, nil)
	best, rivals := map[string]int{}, map[string]int{}
	for _, f := range all {
		rank, isKnown := best[f.Name]
		switch {
		case !isKnown || f.rank() < rank:
			best[f.Name], rivals[f.Name] = f.rank(), 0
		case f.rank() == rank:
			rivals[f.Name]++
		}
	}
	for _, f := range all {
		if f.rank() == best[f.Name] {
			f.IsAmbiguous = rivals[f.Name] > 0
			visible = append(visible, f)
		}
	}
	return visible
}

// Cached returns a function that lists the fields of each type once. They must not be modified.
func Cached(list func(reflect.Type) []Field) func(reflect.Type) []Field {
	var known sync.Map
	return func(t reflect.Type) []Field {
		fields, isKnown := known.Load(t)
		if !isKnown {
			fields, _ = known.LoadOrStore(t, list(t))
		}
		return fields.([]Field)
	}
}

// rank is lowest for the one that counts among fields of one name.
func (f Field) rank() int {
	if f.IsExplicit {
		return 2 * len(f.Index)
	}
	return 2*len(f.Index) + 1
}

// within returns all fields of t, which is the struct of f.
func (f Field) within(t reflect.Type, tagOf func(reflect.StructField) Tag, outer []reflect.Type) (all []Field) {
	if slices.Contains(outer, t) {
		return nil
	}
	outer = append(outer, t)
	for declared := range t.Fields() {
		inner := Field{
			Tag: tagOf(declared), Type: declared.Type, In: t, Index: slices.Concat(f.Index, declared.Index),
			IsPrivate: f.IsPrivate || !declared.IsExported(), Offset: f.Offset + declared.Offset, hops: f.hops,
		}
		inner.Name = f.Name + inner.Name
		isSeen := declared.IsExported() || declared.Anonymous && IsStruct(declared.Type)
		switch {
		case inner.IsLeftOut, !isSeen:
		case !inner.IsFlattened:
			all = append(all, inner)
		case inner.Type.Kind() == reflect.Pointer:
			inner.hops, inner.Offset = append(slices.Clip(f.hops), hop{inner.Offset, inner.Type.Elem()}), 0
			all = append(all, inner.within(inner.Type.Elem(), tagOf, outer)...)
		default:
			inner.IsPrivate = f.IsPrivate // its exported fields can be set all the same
			all = append(all, inner.within(inner.Type, tagOf, outer)...)
		}
	}
	return all
}

// IsStruct holds for a struct, and for a pointer to one.
func IsStruct(t reflect.Type) bool {
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct
}

// PointedAt returns the type behind any number of pointers.
func PointedAt(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// Has reports whether a variable of a type has the methods of I.
func Has[I any](t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) }

// IsIndirect reports whether the way to the field leads through a pointer.
func (f *Field) IsIndirect() bool { return len(f.hops) > 0 }

// Owner follows the pointers from a record to the field, and fills those that are nil.
func (f *Field) Owner(record unsafe.Pointer) unsafe.Pointer {
	for _, h := range f.hops {
		pointer := (*unsafe.Pointer)(unsafe.Add(record, h.offset))
		if *pointer == nil {
			*pointer = reflect.New(h.to).UnsafePointer()
		}
		record = *pointer
	}
	return record
}

// Missing returns how many bytes Owner would allocate for a record, which may be nil for a zero one.
func (f *Field) Missing(record unsafe.Pointer) (size int) {
	for _, h := range f.hops {
		if record != nil {
			record = *(*unsafe.Pointer)(unsafe.Add(record, h.offset))
		}
		if record == nil {
			size += int(h.to.Size())
		}
	}
	return size
}
