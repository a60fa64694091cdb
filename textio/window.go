package textio

import (
	"github.com/inputformat/inputformat"
)

// A Window presents text as one contiguous slice, for parsers that need no anchors. It copies only
// the bytes that are still unread at the end of a chunk.
type Window struct {
	// Bytes is the unread text that is in the window. To consume n bytes, set Bytes to Bytes[n:].
	Bytes []byte

	text   *Reader // nil if the text comes from elsewhere
	next   func() ([]byte, error)
	claim  *inputformat.Claim // for joined
	joined []byte
	chunk  []byte // the last one
	used   int    // of it, which is where Bytes ends
	end    int64  // the place in the text of the end of Bytes
	err    error
}

// NewWindow returns a window that is empty until it is extended.
func NewWindow(in *Reader) *Window {
	var offset int64
	if len(in.pending) > 0 { // past any byte-order mark
		offset = max(0, in.pending[0].Offset)
	}
	w := WindowOver(in.src, offset, func() ([]byte, error) {
		chunk, err := in.Next()
		return chunk.Bytes, err
	})
	w.text = in
	return w
}

// WindowOver returns a window on the text that next supplies. offset is the window's first Offset.
// Each call of next returns either some bytes, which are valid until the next call, or an error.
func WindowOver(src *inputformat.Source, offset int64, next func() ([]byte, error)) *Window {
	return &Window{next: next, claim: src.NewClaim(), end: offset}
}

// Enter is [Reader.Enter] for a window from [NewWindow]. If m.From is set, the window's Offset is
// then the restart point's offset in the text.
func (w *Window) Enter(m inputformat.Midway) (state []byte, _ error) {
	offset, state, err := w.text.Enter(m)
	if err == nil && m.From != nil {
		w.Bytes, w.chunk, w.used, w.end, w.err = nil, nil, 0, offset, nil
	}
	return state, err
}

// Offset returns the place in the text of the next byte.
func (w *Window) Offset() int64 { return w.end - int64(len(w.Bytes)) }

// Extend makes Bytes at least n long, and invalidates earlier slices of Bytes. It returns io.EOF if
// the text ends first, or the error of the read or of the budget.
func (w *Window) Extend(n int) error {
	if len(w.Bytes) < n && len(w.Bytes) <= w.used { // it needs no copy any more
		w.Bytes = w.chunk[w.used-len(w.Bytes):]
		w.take(len(w.chunk) - w.used)
	}
	for isJoined := false; len(w.Bytes) < n; {
		if len(w.Bytes) > 0 && !isJoined {
			joined, err := w.claim.Grow(w.joined[:0], int64(n), int64(n))
			if err != nil {
				return err
			}
			joined = append(joined, w.Bytes...)
			w.joined, w.Bytes, isJoined = joined, joined, true
		}
		if w.used == len(w.chunk) && w.err == nil {
			w.chunk, w.err = w.next()
			w.used = 0
		}
		more := w.chunk[w.used:]
		switch {
		case len(more) == 0:
			return w.err
		case isJoined:
			more = more[:min(len(more), n-len(w.joined))]
			w.joined = append(w.joined, more...)
			w.Bytes = w.joined
		default:
			w.Bytes = more
		}
		w.take(len(more))
	}
	return nil
}

func (w *Window) take(n int) { w.used, w.end = w.used+n, w.end+int64(n) }

// TryExtend is like Extend, for text that the parser can do without, and reports whether it
// succeeded. It does not wait for memory. A later Extend returns any read error.
func (w *Window) TryExtend(n int) bool { return w.claim.TryReserve(int64(n)) && w.Extend(n) == nil }

// Sample is like [Reader.Sample], starting at the window's Offset.
func (w *Window) Sample(n int) (sample []byte, all bool, _ error) {
	err := w.Extend(n + 1)
	return sampleOf(w.Bytes, n, err)
}

// Read implements [io.Reader].
func (w *Window) Read(p []byte) (int, error) {
	err := w.Extend(1)
	n := copy(p, w.Bytes)
	w.Bytes = w.Bytes[n:]
	return n, err
}

// Close closes the text.
func (w *Window) Close() {
	if w.text != nil {
		w.text.Close()
	}
	w.claim.Release()
}
