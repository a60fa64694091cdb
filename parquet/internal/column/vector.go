// Package column reads the pages of a Parquet column, and hands out its rows as vectors.
//
//	chunk ──▶ page header, page ──▶ decompressed page ──▶ queue of levels and values ──▶ vector
//
// All that it allocates is claimed from the budget first.
package column

import (
	"strings"

	"github.com/inputformat/inputformat/parquet/internal/meta"
)

// A Vector is some whole rows of a column. Each entry has levels, and a value if its
// definition level is the leaf's highest.
type Vector struct {
	Len int     // entries
	Def []uint8 // empty if the column cannot be null
	Rep []uint8 // empty if it is in no list

	// The values, in one of the two classes of package encoding. The strings stay
	// valid, and the slices only until the column moves on.
	Words   []int64
	Strings []string
}

// Values returns the number of entries that have one.
func (v *Vector) Values() int { return len(v.Words) + len(v.Strings) }

// Filter sets v to the rows of another vector that are marked, which are so many.
func (v *Vector) Filter(from *Vector, l *meta.Leaf, marks []bool, marked int) {
	*v = Vector{Def: v.Def[:0], Rep: v.Rep[:0], Words: v.Words[:0], Strings: v.Strings[:0]}
	row, value := -1, -1
	for i := range from.Len {
		if l.MaxRep == 0 || from.Rep[i] == 0 {
			row++
		}
		hasValue := l.MaxDef == 0 || from.Def[i] == l.MaxDef
		if hasValue {
			value++
		}
		if !marks[row] {
			continue
		}
		v.Len++
		if l.MaxDef > 0 {
			v.Def = append(v.Def, from.Def[i])
		}
		if l.MaxRep > 0 {
			v.Rep = append(v.Rep, from.Rep[i])
		}
		if hasValue && len(from.Words) > 0 {
			v.Words = append(v.Words, from.Words[value])
		} else if hasValue {
			v.Strings = append(v.Strings, from.Strings[value])
		}
	}
	if marked < len(marks)/8 { // a caller that keeps the few must not keep the many with them
		for i, s := range v.Strings {
			v.Strings[i] = strings.Clone(s)
		}
	}
}
