package table

import (
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inputformat/inputformat/tabular"
)

// A rowSet is the rows of one data file that some deletes name.
type rowSet struct {
	positions []*roaring64.Bitmap // nil unless some deletes go by position
	keys      []deletedKeys
}

// A marker finds the rows of a set among the rows of a vector.
type marker struct {
	rowSet
	mappers []*mapper // for each set of keys
	rows    []any
}

func newMarker(set rowSet, mapperOf func([]Field) *mapper) marker {
	m := marker{rowSet: set}
	for _, keys := range set.keys {
		m.mappers = append(m.mappers, mapperOf(keys.fields))
	}
	return m
}

// mark sets the flags of the rows that are in the set. The vector's first row has the given number in the file.
func (m *marker) mark(flags []bool, to bool, first int64, stored *tabular.Vector) error {
	for _, positions := range m.positions {
		rows := positions.Iterator()
		rows.AdvanceIfNeeded(uint64(first))
		for rows.HasNext() && rows.PeekNext() < uint64(first)+uint64(len(flags)) {
			flags[rows.Next()-uint64(first)] = to
		}
	}
	for i, keys := range m.keys {
		mapped, err := m.mappers[i].apply(stored)
		if err != nil {
			return err
		}
		m.rows = mapped.AppendValues(m.rows[:0])
		for row, key := range m.rows {
			if flags[row] != to && keys.has(key) {
				flags[row] = to
			}
		}
	}
	return nil
}
