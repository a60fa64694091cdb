package textio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

const never = math.MaxInt64

var errState = fmt.Errorf("%w: its hint does not fit the text", inputformat.ErrBadSplit)

// A way leads into a text midway. An entry is the last of the way's points before a record,
// and how much text lies between the two:
//
//	points    ▼                  ▼             ▼
//	text      ──────────────────────────────────────────
//	records   ▲    ▲     ▲    ▲     ▲   ▲    ▲    ▲
//	entries        ✓                ✓             ✓
//
//	state = the way's name, the point's offset in the text, the record's, the format's state, the point's
type way struct {
	name string // of all that decodes the text
	// reopen returns the text from a point on.
	reopen func(codec.Point, *inputformat.RangeReader) (codec.Reader, error)
	// isKeyed says that points have the bytes before them. Or else whoever knows the head could make up a window.
	isKeyed bool
	// If spacing is set, the text is as stored, and every byte of it is a point.
	spacing int64
	// unnumbered is the decoded bytes that come before the offset 0 of the text.
	unnumbered int64

	due    atomic.Int64
	mu     sync.Mutex // the codec may run ahead on another goroutine
	points []codec.Point
}

// Only where no record ends are there so many points, over so much text. One takes the place of the last then.
const manyPoints, farAhead = 256, 32 << 20

// openWay opens the first layer of text at the top of an object.
func openWay(src *inputformat.Source, c *codec.Codec) (*way, codec.Reader, error) {
	w := &way{name: c.Name, isKeyed: c.Access() == inputformat.Whole}
	if c == codec.None {
		w.spacing = src.EntrySpacing()
	}
	w.reopen = func(from codec.Point, r *inputformat.RangeReader) (codec.Reader, error) {
		return c.OpenAt(src, r, from, w.add)
	}
	w.restart(0)
	in, err := w.reopen(codec.Point{}, src.Reader())
	return w, in, err
}

func (w *way) restart(offset int64) {
	w.points = nil
	w.due.Store(never)
	if w.spacing > 0 {
		w.due.Store(max(1, (offset+w.spacing-1)/w.spacing) * w.spacing)
	}
}

func (w *way) add(p codec.Point) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if n := len(w.points); n >= manyPoints && w.points[n-1].Decoded-w.points[0].Decoded > farAhead {
		w.points = w.points[:n-1]
	}
	w.points = append(w.points, p)
	w.due.Store(w.points[0].Decoded)
}

// take returns the last point before an offset that is past due.
func (w *way) take(offset int64) (p codec.Point) {
	if w.spacing > 0 {
		w.restart(offset)
		return codec.Point{Entry: inputformat.Entry{Offset: offset}, Decoded: offset}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	passed := slices.IndexFunc(w.points, func(p codec.Point) bool { return p.Decoded >= offset })
	if passed < 0 {
		p = w.points[len(w.points)-1]
		w.restart(offset)
		return p
	}
	p = w.points[passed-1]
	clear(w.points[:passed])
	w.points = w.points[passed:]
	w.due.Store(w.points[0].Decoded)
	return p
}

// Enter does the text's part of [inputformat.MidwayDecoder.Enter]. If m.From is set, Enter moves to
// that restart point, and returns the offset and the state that were passed to [Reader.Mark] there.
// Chunks that were read before are then invalid.
//
// Use Enter only on a reader from [Open], and only in a format whose records are all anchored at 0.
// It returns [errors.ErrUnsupported] if the text cannot be entered midway.
func (r *Reader) Enter(m inputformat.Midway) (offset int64, state []byte, err error) {
	if r.way == nil {
		return 0, nil, errors.ErrUnsupported
	}
	if m.From != nil {
		offset, state, err = r.moveTo(*m.From, m.Reader)
	}
	if err == nil {
		r.mark = m.Mark
	}
	return offset, state, err
}

// Due returns the offset in the text past which [Reader.Mark] makes the next restart point. It is
// safe for concurrent use.
func (r *Reader) Due() int64 {
	if r.mark == nil {
		return never
	}
	return r.way.due.Load() - r.way.unnumbered
}

// Mark makes a restart point at an offset in the text, if the offset is past [Reader.Due]. state
// holds whatever the format needs to go on from there. Call Mark from the decoder's Next, before
// reading each record. Another goroutine may be reading the text meanwhile.
//
// The state is encrypted in the range's hint. With no codec, or with a codec that can be split, the
// key is derived from the object's head alone.
func (r *Reader) Mark(offset int64, state []byte) {
	if offset > r.Due() {
		r.mark(r.entryAt(offset, state))
	}
}

func (r *Reader) entryAt(offset int64, state []byte) inputformat.Entry {
	w := r.way
	p := w.take(offset + w.unnumbered)
	all := appendField(nil, []byte(w.name))
	all = binary.AppendUvarint(binary.AppendUvarint(all, uint64(p.Decoded)), uint64(offset))
	p.State = append(appendField(all, state), p.State...)
	return p.Entry
}

func (r *Reader) moveTo(e inputformat.Entry, stored *inputformat.RangeReader) (offset int64, state []byte, err error) {
	w, f := r.way, fields{rest: e.State}
	name, decoded, offset, state := f.bytes(), f.number(), f.number(), f.bytes()
	between := offset + w.unnumbered - decoded
	switch {
	case string(name) != w.name, w.isKeyed && int64(len(e.Before)) < min(e.Offset, inputformat.KeySize):
		return 0, nil, errors.ErrUnsupported
	case f.isBroken || between < 0:
		return 0, nil, errState
	}
	r.in.Close()
	r.in, r.pending, r.err = nil, nil, nil
	w.restart(offset + w.unnumbered)
	e.State = f.rest
	in, err := w.reopen(codec.Point{Entry: e, Decoded: decoded}, stored)
	if err != nil {
		r.err = err
		return 0, nil, err
	}
	r.in = in
	return offset, state, r.pass(between)
}

// pass reads over n bytes, which must be there.
func (r *Reader) pass(n int64) error {
	for n > 0 {
		text, err := r.peek(1)
		if err == io.EOF {
			return errState
		}
		if err != nil {
			return err
		}
		some := min(n, int64(len(text)))
		r.discard(int(some))
		n -= some
	}
	return nil
}

func appendField(b, field []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(field))), field...)
}

// fields reads what entryAt has joined.
type fields struct {
	rest     []byte
	isBroken bool
}

func (f *fields) number() int64 {
	value, n := binary.Uvarint(f.rest)
	if n <= 0 || value > never/2 {
		f.isBroken = true
		return 0
	}
	f.rest = f.rest[n:]
	return int64(value)
}

func (f *fields) bytes() (field []byte) {
	n := f.number()
	if n > int64(len(f.rest)) {
		f.isBroken = true
		return nil
	}
	field, f.rest = f.rest[:n], f.rest[n:]
	return field
}
