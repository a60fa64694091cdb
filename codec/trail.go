package codec

import (
	"bufio"
	"errors"
	"math"
	"slices"

	"github.com/inputformat/inputformat"
)

// A Point is a place from which a codec can decode without the bytes before it. The zero Point is
// the start of the object.
type Point struct {
	inputformat.Entry
	Decoded int64 // how many bytes the data before it decodes to
}

// usualRatio spaces points by decoded bytes, which are what a replay costs.
const usualRatio = 8

var errState = errors.New("the state to go on from is not this codec's")

// A trail is where a decoder begins, and takes the points that it passes. One is due
// on each line of a grid. For an index it is the first there, and so depends on the data alone.
//
// Where no point is wanted, the trail is nil.
type trail struct {
	src   *inputformat.Source
	from  Point
	found func(Point)

	input   *input
	in      *bufio.Reader // over input
	decoded int64         // by the Reads that have returned
	due     int64
}

func newTrail(src *inputformat.Source, r *inputformat.RangeReader, from Point, found func(Point)) *trail {
	t := &trail{src: src, from: from, found: found, input: &input{from: r, earlier: slices.Clone(from.Before)}, decoded: from.Decoded}
	t.passed(from)
	return t
}

// passed makes the next point due. However fine the grid, the states of those that are
// found ahead take no more than twice the memory of their text.
func (t *trail) passed(p Point) {
	t.due = math.MaxInt64
	if spacing := t.src.EntrySpacing() * usualRatio; spacing > 0 {
		after := p.Decoded + int64(len(p.State)/2)
		t.due = after - after%spacing + spacing
	}
}

// state returns what mark was given at the point where the decoder begins, unless that is the top.
func (t *trail) state() (state []byte, isMidway bool) {
	if t == nil {
		return nil, false
	}
	return t.from.State, t.from.Offset > 0
}

// place returns the offsets of the next byte that the decoder takes, and of the next that it gives.
func (t *trail) place() (stored, decoded int64) {
	if t == nil {
		return 0, 0
	}
	return t.input.offset() - int64(t.in.Buffered()), t.decoded
}

// isDue reports whether a point is wanted so many bytes after the last Read.
func (t *trail) isDue(ahead int64) bool { return t != nil && t.decoded+ahead >= t.due }

// mark notes that a point is due where the input stands, so many bytes after the last Read.
func (t *trail) mark(ahead int64, state []byte) {
	stored, decoded := t.place()
	t.found(t.point(stored, decoded+ahead, state))
}

// point returns one that lies about where the input stands, and makes the next one due.
func (t *trail) point(stored, decoded int64, state []byte) Point {
	p := Point{inputformat.Entry{Offset: stored, State: state, Before: t.input.before(stored)}, decoded}
	t.passed(p)
	return p
}

// maxPeek is more than any decoder looks ahead.
const maxPeek = 3 << 10

// input passes stored bytes on, and keeps those that a key may be made of.
type input struct {
	from    *inputformat.RangeReader
	earlier []byte // the last few before piece
	piece   []byte
	used    int // of it
}

func (in *input) Read(p []byte) (n int, err error) {
	if in.used == len(in.piece) {
		const kept = inputformat.KeySize + maxPeek
		in.earlier = append(in.earlier, last(in.piece, kept)...)
		in.earlier = in.earlier[:copy(in.earlier, last(in.earlier, kept))]
		if len(p) > inputSize { // a whole block
			in.from.Want(int64(len(p)))
		}
		in.piece, err = in.from.Next()
		in.used = 0
	}
	n = copy(p, in.piece[in.used:])
	in.used += n
	return n, err
}

func (in *input) offset() int64 { return in.from.Offset() - int64(len(in.piece)-in.used) }

// before returns the bytes that end at an offset.
func (in *input) before(offset int64) []byte {
	end := in.used - int(in.offset()-offset) // in piece
	ofPiece := last(in.piece[:max(end, 0)], inputformat.KeySize)
	earlier := in.earlier[:max(0, len(in.earlier)+min(end, 0))]
	return slices.Concat(last(earlier, inputformat.KeySize-len(ofPiece)), ofPiece)
}

func last(b []byte, n int) []byte { return b[max(0, len(b)-n):] }
