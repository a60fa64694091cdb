package csv

import (
	"slices"
)

// A helper makes records ahead of their turn, on a spare core. It leaves every row that has a fault
// to the decoder, which handles the row as a read on one core would. So errors and checkpoints have
// only one implementation. A helper gets one line for each frame if no cell can hold a line end,
// and otherwise a block: see blockDecoder.
type helper[T any] struct {
	*fitter
	builder[T]
	lends bool
	kept  [][]byte // the cells of records that are lent
}

func newHelper[T any](f *fitter, k recordType[T]) *helper[T] {
	return &helper[T]{fitter: f.clone(), builder: k.newBuilder(), lends: k.lends}
}

// begin starts a batch of at most so many rows. The records of the last are out of use.
func (h *helper[T]) begin(rows int) {
	h.builder.begin()
	if h.lends {
		h.kept = slices.Grow(h.kept[:0], rows*len(h.columns.names))
	}
}

// make makes a record of the row that was cut last.
func (h *helper[T]) make(row []byte, record *T) (isRecord bool, _ error) {
	cells, isRecord, err := h.accept(row)
	if !isRecord {
		return false, err
	}
	if h.lends {
		h.kept = append(h.kept, cells...)
		cells = slices.Clip(h.kept[len(h.kept)-len(cells):])
		h.cut.keepUnescaped()
	}
	return true, h.build(cells, record)
}
