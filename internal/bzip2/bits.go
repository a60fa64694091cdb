package bzip2

import (
	"encoding/binary"
	"errors"
	"io"
)

// bitReader reads bits, the highest of each byte first. Past the end it makes
// up zeros, so that its callers need to ask for the error only once.
type bitReader struct {
	bits  uint64 // the next ones, at the top
	count uint   // of those, how many are valid

	rest    []byte // of buf
	end     int64  // the offset in the data of the end of rest
	madeUp  uint   // bits
	r       io.Reader
	stopped error
	buf     [16 << 10]byte
}

func (b *bitReader) reset(r io.Reader, offset int64) {
	b.bits, b.count, b.rest, b.end, b.madeUp, b.r, b.stopped = 0, 0, nil, offset, 0, r, nil
}

// refill makes at least 56 bits valid.
func (b *bitReader) refill() {
	if len(b.rest) >= 8 {
		b.bits |= binary.BigEndian.Uint64(b.rest) >> b.count
		b.rest = b.rest[(63-b.count)/8:]
		b.count |= 56
		return
	}
	for ; b.count < 56; b.count += 8 {
		if len(b.rest) == 0 && b.stopped == nil {
			var n int
			n, b.stopped = io.ReadAtLeast(b.r, b.buf[:], 1)
			b.rest, b.end = b.buf[:n], b.end+int64(n)
		}
		if len(b.rest) == 0 {
			b.madeUp += 8
			continue
		}
		b.bits |= uint64(b.rest[0]) << (56 - b.count)
		b.rest = b.rest[1:]
	}
}

func (b *bitReader) peek(n uint) uint64 {
	if b.count < n {
		b.refill()
	}
	return b.bits >> (64 - n)
}

func (b *bitReader) take(n uint) uint64 {
	v := b.peek(n)
	b.bits <<= n
	b.count -= n
	return v
}

// position returns the place in the data of the next bit.
func (b *bitReader) position() int64 {
	return (b.end-int64(len(b.rest)))*8 + int64(b.madeUp) - int64(b.count)
}

func (b *bitReader) atEnd() bool {
	b.peek(8)
	return b.madeUp >= b.count && errors.Is(b.stopped, io.EOF) || b.err() != nil
}

// err says why a bit that has been taken was made up, if one was.
func (b *bitReader) err() error {
	switch {
	case b.madeUp <= b.count:
		return nil
	case errors.Is(b.stopped, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return b.stopped
}
