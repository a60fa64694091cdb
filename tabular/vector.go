package tabular

import (
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/batch"
)

// A Vector holds the values of one column for some rows. The values are in one of three slices, whose elements
// are called entries:
//
//	Words     bool             0 or 1
//	          int, uint        the number
//	          float32, float64 the bits, as from math.Float32bits and math.Float64bits
//	          decimal          the number without its point: 1230 for 12.30 at scale 2
//	          date             days since 1970
//	          timestamps, time a count of Type.Unit since 1970, or since midnight
//	Strings   string, bytes    the bytes
//	          uuid, interval   its 16 or 12 stored bytes
//	          decimal          the number without its point, highest byte first, in two's complement
//	Values    any kind         the value as a [Row] holds it, or nil for null. This is the slow way.
//
// Without an Index there is one entry for each row, and the entry of a null row is zero. With an
// Index the entries are a dictionary, so ["b", null, "b"] may be
//
//	Vector{Len: 3, Strings: {"a", "b"}, Index: {1, 0, 1}, Valid: {true, false, true}}
//
// A constant is a dictionary of one entry. A format must never change the entries of a dictionary that it has
// returned, since a condition tests them only once. Nor may it reuse the bytes of a string, since records keep them.
type Vector struct {
	Type Type
	Len  int // the number of rows
	// Valid is false for each row that is null. It may be empty if no row is null.
	Valid []bool

	Words   []int64
	Strings []string
	Values  []any
	// Index, unless it is empty, makes the entries a dictionary: the value of row i is the entry Index[i].
	Index []uint32
	// Longest is the length of a dictionary's longest string, or 0 if that is not known. It only saves time.
	Longest int

	// Children has a vector for each of Type.Fields. A child that was not requested may be nil. The children of a
	// struct have as many rows as the struct, and are null wherever the struct is null.
	Children []*Vector
	// Offsets are for a list or a map. The items of row i are the rows Offsets[i] to Offsets[i+1] of the
	// children. The first offset is 0, and the last is the children's Len.
	Offsets []int32
}

func (v *Vector) isNull(row int) bool { return len(v.Valid) > 0 && !v.Valid[row] }
func (v *Vector) isDictionary() bool  { return len(v.Index) > 0 }
func (v *Vector) isBoxed() bool       { return len(v.Values) > 0 }
func (v *Vector) entries() int        { return len(v.Words) + len(v.Strings) + len(v.Values) }

// entry returns the place of a row's entry.
func (v *Vector) entry(row int) int {
	if v.isDictionary() {
		return int(v.Index[row])
	}
	return row
}

// Slice sets v to the rows [start, end) of another vector, without copying the entries. v must be a zero Vector, or
// the result of an earlier Slice.
func (v *Vector) Slice(of *Vector, start, end int) {
	valid := span(of.Valid, start, end)
	isNullStruct := of.Type.Kind == KindStruct && len(valid) > 0 && !slices.Contains(valid, true)
	if isNullStruct && len(valid) <= len(nulls) { // so the struct's fields need no slicing
		*v = Vector{Type: of.Type, Len: len(valid), Valid: valid, Values: nulls[:len(valid)], Children: v.Children[:0]}
		return
	}
	children, offsets := v.childrenLike(of), v.Offsets[:0]
	*v = *of
	v.Len, v.Valid, v.Index, v.Children = end-start, valid, span(of.Index, start, end), children
	if !v.isDictionary() {
		v.Words, v.Strings, v.Values = span(of.Words, start, end), span(of.Strings, start, end), span(of.Values, start, end)
	}
	if len(of.Offsets) > 0 {
		for _, offset := range of.Offsets[start : end+1] {
			offsets = append(offsets, offset-of.Offsets[start])
		}
		start, end = int(of.Offsets[start]), int(of.Offsets[end])
	}
	v.Offsets = offsets
	for i, child := range children {
		if child != nil {
			child.Slice(of.Children[i], start, end)
		}
	}
}

// nulls are the Values of a slice whose rows are all null. Nothing writes to them.
var nulls [vectorRows]any

// span is s[start:end], or nothing for a slice that the vector does not use.
func span[E any](s []E, start, end int) []E {
	if len(s) == 0 || start == end {
		return nil
	}
	return s[start:end]
}

// childrenLike returns v's own children, with one for each child that another vector has.
func (v *Vector) childrenLike(other *Vector) []*Vector {
	children := batch.Resize(&v.Children, len(other.Children))
	for i, child := range other.Children {
		if child == nil {
			children[i] = nil
		} else if children[i] == nil {
			children[i] = new(Vector)
		}
	}
	return children
}

// copy sets v to the rows of another vector, and shares only what never changes. v must be zero, or have been set by copy or take.
func (v *Vector) copy(from *Vector) *Vector {
	if v.isDictionary() { // so its entries are not its own to overwrite
		v.Words, v.Strings, v.Values = nil, nil, nil
	}
	v.Type, v.Len, v.Longest = from.Type, from.Len, from.Longest
	v.Valid, v.Index, v.Offsets = append(v.Valid[:0], from.Valid...), append(v.Index[:0], from.Index...), append(v.Offsets[:0], from.Offsets...)
	if v.isDictionary() {
		v.Words, v.Strings, v.Values = from.Words, from.Strings, from.Values
	} else {
		v.Words, v.Strings, v.Values = append(v.Words[:0], from.Words...), append(v.Strings[:0], from.Strings...), append(v.Values[:0], from.Values...)
	}
	for i, child := range v.childrenLike(from) {
		if child != nil {
			child.copy(from.Children[i])
		}
	}
	return v
}

// take sets v to some rows of another vector. A dictionary stays a dictionary. v must be zero, or have been set by copy or take.
func (v *Vector) take(from *Vector, rows []uint32) {
	if v.isDictionary() { // so its entries are not its own to overwrite
		v.Words, v.Strings, v.Values = nil, nil, nil
	}
	v.Type, v.Len, v.Valid, v.Index = from.Type, len(rows), gather(v.Valid, from.Valid, rows), gather(v.Index, from.Index, rows)
	if v.isDictionary() {
		v.Words, v.Strings, v.Values, v.Longest = from.Words, from.Strings, from.Values, from.Longest
	} else {
		v.gatherEntries(from, rows)
	}
	v.Offsets = v.Offsets[:0]
	if len(from.Offsets) > 0 {
		rows = v.takeOffsets(from, rows)
	}
	for i, child := range v.childrenLike(from) {
		if child != nil {
			child.take(from.Children[i], rows)
		}
	}
}

// takeOffsets sets the offsets of some lists, and returns the rows of their items.
func (v *Vector) takeOffsets(from *Vector, rows []uint32) (items []uint32) {
	v.Offsets = append(v.Offsets, 0)
	for _, row := range rows {
		for item := from.Offsets[row]; item < from.Offsets[row+1]; item++ {
			items = append(items, uint32(item))
		}
		v.Offsets = append(v.Offsets, int32(len(items)))
	}
	return items
}

func (v *Vector) gatherEntries(from *Vector, places []uint32) {
	v.Words, v.Strings, v.Values = gather(v.Words, from.Words, places), gather(v.Strings, from.Strings, places), gather(v.Values, from.Values, places)
}

// expand sets v to the rows of a dictionary, with an entry for each row. A null row's string is
// empty, since the entry that its index names may be long.
func (v *Vector) expand(dictionary *Vector) {
	v.Type, v.Len, v.Valid = dictionary.Type, dictionary.Len, dictionary.Valid
	v.gatherEntries(dictionary, dictionary.Index)
	for row := 0; row < len(v.Valid) && len(v.Strings) > 0; row++ {
		if !v.Valid[row] {
			v.Strings[row] = ""
		}
	}
}

// gather returns the elements at some places, in the memory of to. It returns nothing for a slice that the vector does not use.
func gather[E any](to, from []E, places []uint32) []E {
	if len(from) == 0 {
		return to[:0]
	}
	to = batch.Resize(&to, len(places))
	for i, place := range places {
		to[i] = from[place]
	}
	return to
}

// cloneStrings gives each string of a vector that copy or take has set its own memory. A caller that keeps a few
// records then does not keep the page or the dictionary of all the other rows with them.
func (v *Vector) cloneStrings() {
	if v.isDictionary() && len(v.Strings) > 0 {
		dictionary := *v
		v.Words, v.Strings, v.Values, v.Index = nil, nil, nil, v.Index[:0]
		v.expand(&dictionary)
	}
	for i, s := range v.Strings {
		v.Strings[i] = strings.Clone(s)
	}
	for _, child := range v.Children {
		if child != nil {
			child.cloneStrings()
		}
	}
}
