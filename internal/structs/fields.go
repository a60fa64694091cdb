// Package structs is what all formats share to fill a user's struct: it finds the
// fields (fields.go), converts text into them (text.go), and allocates their values (arena.go).
package structs

import (
	"reflect"
	"slices"
	"sync"
)

// A Tag is what a format makes of a field's declaration.
type Tag struct {
	Name    string   // or, if the field is flattened, what the names within it start with
	Aliases []string // further names or prefixes, for when the data lacks the first
	Options []string

	IsLeftOut   bool
	IsFlattened bool // the fields of its struct count in its place
	IsExplicit  bool // the tag gives the name, so the field outranks another of its name and depth
}

// A Field is a field of a struct, or of a struct that is flattened into it.
type Field struct {
	Tag
	GoName string
	Type   reflect.Type
	In     reflect.Type // the struct that declares it
	Index  []int        // for [reflect.Value.FieldByIndex]
	// As in Go, a field hides the fields of its name that lie deeper. IsAmbiguous says that another has the same rank.
	IsHidden, IsAmbiguous bool
}

// Fields returns all fields of a struct, in their order.
func Fields(t reflect.Type, tagOf func(reflect.StructField) Tag) []Field {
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
	for i, f := range all {
		all[i].IsHidden, all[i].IsAmbiguous = f.rank() > best[f.Name], f.rank() == best[f.Name] && rivals[f.Name] > 0
	}
	return all
}

// Cached returns a function that calls find once for each key, such as a type. The results must not be modified.
func Cached[K comparable, V any](find func(K) V) func(K) V {
	var known sync.Map
	return func(key K) V {
		value, isKnown := known.Load(key)
		if !isKnown {
			value, _ = known.LoadOrStore(key, find(key))
		}
		return value.(V)
	}
}

// rank is lowest for the field that counts among fields of one name.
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
		inner := Field{Tag: tagOf(declared), GoName: declared.Name, Type: declared.Type, In: t, Index: slices.Concat(f.Index, declared.Index)}
		inner.Name, inner.Aliases = f.Name+inner.Name, f.prefixed(inner.Tag)[1:]
		isSeen := declared.IsExported() || declared.Anonymous && IsStruct(declared.Type)
		switch {
		case inner.IsLeftOut, !isSeen:
		case inner.IsFlattened:
			all = append(all, inner.within(PointedAt(inner.Type), tagOf, outer)...)
		default:
			all = append(all, inner)
		}
	}
	return all
}

// prefixed returns all names of an inner field, with each prefix that the flattened field f has.
func (f Field) prefixed(inner Tag) (names []string) {
	for _, start := range append([]string{f.Name}, f.Aliases...) {
		for _, name := range append([]string{inner.Name}, inner.Aliases...) {
			names = append(names, start+name)
		}
	}
	return names
}
