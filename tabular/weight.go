package tabular

import (
	"unsafe"

	"github.com/inputformat/inputformat/internal/batch"
)

// contentSize returns about the bytes that the rows take besides their own fields: strings, and the items of lists.
func (v *Vector) contentSize() int64 {
	const perItem = 16
	size := v.textSize()
	for _, child := range v.Children {
		if child != nil {
			size += child.contentSize()
		}
		if child != nil && len(v.Offsets) > 0 {
			size += perItem * int64(child.Len)
		}
	}
	return size
}

// weight returns about the bytes of the vector with its strings and boxed values, but without its dictionaries.
func (v *Vector) weight() int64 {
	const perVector, perValue = 256, 12
	size := perVector + v.textSize()
	if v.entries() > 0 || len(v.Offsets) > 0 {
		size += perValue * int64(v.Len)
	}
	for row := 0; row < v.Len && v.isBoxed(); row++ {
		size += weightOf(v.Values[v.entry(row)])
	}
	for _, child := range v.Children {
		if child != nil {
			size += child.weight()
		}
	}
	return size
}

// textSize returns the bytes of the rows' strings. A dictionary of short strings counts as none, which spares a look at each row.
func (v *Vector) textSize() int64 {
	const short = 48
	size := 0
	switch {
	case !v.isDictionary():
		for _, s := range v.Strings {
			size += len(s)
		}
	case len(v.Strings) > 0 && (v.Longest == 0 || v.Longest > short):
		for row, entry := range v.Index {
			size += len(v.Strings[entry]) * batch.OneIf(!v.isNull(row))
		}
	}
	return int64(size)
}

// weightOf is [Vector.weight] for a value of a [Row].
func weightOf(value any) int64 {
	size := int64(16)
	switch v := value.(type) {
	case string:
		size += int64(len(v))
	case []byte:
		size += int64(len(v))
	case []any:
		for _, item := range v {
			size += weightOf(item)
		}
	case map[string]any:
		for key, item := range v {
			size += weightOf(key) + weightOf(item)
		}
	case Row:
		size += weightOf(v.Values)
	}
	return size
}

// dictionaries remembers the dictionary of each column. A copy of a vector shares its dictionary, and so
// keeps that in memory after the scanner has moved on to the next.
type dictionaries struct {
	last     entriesID
	children []dictionaries
}

// An entriesID is equal for two vectors that share their entries.
type entriesID struct {
	words   *int64
	strings *string
	values  *any
	n       int
}

func (v *Vector) entriesID() entriesID {
	return entriesID{unsafe.SliceData(v.Words), unsafe.SliceData(v.Strings), unsafe.SliceData(v.Values), v.entries()}
}

// weighNew returns the bytes of the dictionaries that a vector has, and that the last vector did not have.
func (d *dictionaries) weighNew(v *Vector) (size int64) {
	if v.isDictionary() && v.entriesID() != d.last {
		d.last, size = v.entriesID(), 8*int64(len(v.Words))+16*int64(len(v.Strings)+len(v.Values))
		for _, s := range v.Strings {
			size += int64(len(s))
		}
	}
	for len(d.children) < len(v.Children) {
		d.children = append(d.children, dictionaries{})
	}
	for i, child := range v.Children {
		if child != nil {
			size += d.children[i].weighNew(child)
		}
	}
	return size
}
