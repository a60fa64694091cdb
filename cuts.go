package inputformat

import "iter"

// A cut parts a range of Whole data in two.
type cut struct{ split, rest Range }

// cutAt returns the cut of r at a checkpoint of it.
func (r Range) cutAt(rest Range) cut {
	r.Until, r.Hint.End = rest.Delivered, rest.Hint.Start
	r.Fingerprint, r.Layout = rest.Fingerprint, rest.Layout
	return cut{r, rest}
}

// nextCut returns the stored offsets between which a range is to be cut. They
// lie on a grid, so that they do not depend on where the indexing began.
func (r Range) nextCut(size int64) (from, before int64) {
	start, end := r.hinted()
	return start - start%size + size, end - int64((splitSlop-1)*float64(size))
}

func (r Range) canBeCut(size int64) bool {
	from, before := r.nextCut(size)
	return from < before
}

// cuts reads the reader's one range for as long as that can be cut further.
func (r *RecordReader[T]) cuts(size int64) iter.Seq[cut] {
	return func(yield func(cut) bool) {
		left := r.left.Ranges[0]
		for m := range r.marks() {
			from, before := left.nextCut(size)
			switch {
			case m.records < left.Delivered: // on the way to a checkpoint that had no hint
				left.Hint = r.hints.at(left.Delivered, []Range{left})
			case m.Offset >= before || r.cursor.Room() == 0:
				return
			case m.Offset >= from:
				rest := r.Rest().Ranges[0]
				if rest.Hint.Start != m.Offset { // its state is too large
					continue
				}
				if !yield(left.cutAt(rest)) {
					return
				}
				left = rest
			}
			if !left.canBeCut(size) {
				return
			}
		}
	}
}

// marks yields each mark once the reader is at the first record after it.
func (r *RecordReader[T]) marks() iter.Seq[*mark] {
	return func(yield func(*mark) bool) {
		var last *mark
		for r.Next() && r.src.EntrySpacing() > 0 {
			if r.hints.newest == last {
				continue
			}
			last = r.hints.newest
			if !yield(last) {
				return
			}
		}
	}
}
