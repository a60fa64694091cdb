// Package column reads the pages of a Parquet column, and hands out its rows as they are stored.
//
//	chunk ──▶ page header, page ──▶ decompressed page ──▶ queue of levels and values ──▶ Stored
//
// All that it allocates is claimed from the budget first.
package column

// Stored is some whole rows of a leaf. Each entry has levels, and a value if its
// definition level is the leaf's highest.
type Stored struct {
	Len int     // entries
	Def []uint8 // empty if the column cannot be null
	Rep []uint8 // empty if it is in no list

	// The values, in one of the two classes of package encoding. The strings stay
	// valid, and the slices only until the column moves on.
	Words   []int64
	Strings []string
	// Index, unless it is empty, has the place of each value, and Words or Strings are then a dictionary.
	Index   []uint32
	Longest int // of the dictionary's strings
}

// Values returns the number of entries that have a value.
func (s *Stored) Values() int {
	if len(s.Index) > 0 {
		return len(s.Index)
	}
	return len(s.Words) + len(s.Strings)
}

// AppendIndexed appends the values at some places of a dictionary. It appends nothing for an empty dictionary.
func AppendIndexed[V any](to, dictionary []V, index []uint32) []V {
	if len(dictionary) > 0 {
		added := extend(&to, len(index))
		for i, place := range index {
			added[i] = dictionary[place]
		}
	}
	return to
}

// empty keeps the memory of the slices.
func (s *Stored) empty() {
	*s = Stored{Def: s.Def[:0], Rep: s.Rep[:0], Words: s.Words[:0], Strings: s.Strings[:0], Index: s.Index[:0]}
}
