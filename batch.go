package inputformat

import (
	"unsafe"

	"github.com/inputformat/inputformat/internal/fault"
)

// A cutter can hold a frame back, for the next that asks.
type cutter struct {
	cut  func(*Frame) error
	blob *blob

	isHolding bool
	frame     Frame
	err       error
}

func (c *cutter) take(frame *Frame) error {
	if !c.isHolding {
		return c.cut(frame)
	}
	*frame, c.isHolding = c.frame, false
	return c.err
}

// hold reports whether the next frame is one for a batch. After a failed read it may be
// cut short, so it is left for the reader to refuse.
func (c *cutter) hold() bool {
	if !c.isHolding {
		c.isHolding = true
		c.err = c.cut(&c.frame)
	}
	return c.err == nil && c.blob.failed() == nil
}

// A batch is copies of some frames, and their records.
type batch[T any] struct {
	src    *Source
	large  *Claim // for a frame that is larger than a usual batch, or nil
	text   []byte
	pieces []Piece[T]
	decode func([]Piece[T])
	isLast bool // the cutter holds what no batch can take
}

func (b *batch[T]) fill(c *cutter, size int, done chan<- struct{}) {
	defer close(done)
	defer fault.Recover(&c.err)
	b.isLast = true
	for text, room := b.text, int64(recordMemory); c.hold(); {
		weight := c.frame.Weight + int64(unsafe.Sizeof(b.pieces[0]))
		if len(text) >= size || len(text)+len(c.frame.Bytes) > batchText || weight > room {
			b.isLast = len(b.pieces) == 0 && !b.takeLarge(c, weight)
			return
		}
		from := len(text)
		text, room = append(text, c.frame.Bytes...), room-weight
		b.add(c, text[from:])
	}
}

// takeLarge makes a batch of one frame, if memory for several such can be spared.
func (b *batch[T]) takeLarge(c *cutter, weight int64) bool {
	need := int64(len(c.frame.Bytes)) + weight
	claim := b.src.NewClaim()
	if need > claim.MaxScratch()/batchesPerCore || !claim.TryReserve(need) {
		return false
	}
	b.large = claim
	b.add(c, append([]byte(nil), c.frame.Bytes...))
	return true
}

// add takes the cutter's frame, with a copy of its bytes.
func (b *batch[T]) add(c *cutter, bytes []byte) {
	b.pieces = append(b.pieces, Piece[T]{Frame: c.frame})
	b.pieces[len(b.pieces)-1].Bytes = bytes[:len(bytes):len(bytes)]
	c.isHolding = false
}

func (b *batch[T]) decodeAll() {
	defer func() { _ = recover() }() // the decoder meets it again, in its turn
	b.decode(b.pieces)
}
