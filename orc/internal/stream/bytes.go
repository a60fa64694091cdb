package stream

import (
	"encoding/binary"

	"github.com/inputformat/inputformat/internal/footprint"
	"github.com/inputformat/inputformat/internal/recycle"
	"github.com/inputformat/inputformat/orc/internal/meta"
)

// slack is spare room after a stream's bytes, so that the last few can be loaded as one word.
const slack = 8

var errShort = meta.Corrupt("a stream ends before its rows do")

// A Part is what a run of row groups needs of a stream.
type Part struct {
	// Extent begins with a chunk. The last values may lie past its end, and then cost a request of their own.
	meta.Extent
	// So many bytes of the first chunk, and then so many values, belong to earlier rows.
	Bytes, Values int64
}

// Bytes reads the bytes of a stream.
type Bytes struct {
	file *File
	// next is the offset of the next chunk. The bytes up to goal are being fetched, and the stream goes on to end.
	next, goal, end int64
	early           []*earlyChunk
	err             error

	memory footprint.Buffer
	data   []byte // in the memory
	at     int64  // in the data, or past its end if more was discarded than had been read
	values int64  // the memory of a [Runs] that reads these bytes
}

// Peek returns the next n bytes or more. They are valid until the next Peek.
func (b *Bytes) Peek(n int) ([]byte, error) {
	for n > 0 && int64(len(b.data))-b.at < int64(n) {
		if b.err == nil {
			b.err = b.readChunk(n)
		}
		if b.err != nil {
			return nil, b.err
		}
	}
	return b.data[min(b.at, int64(len(b.data))):], nil
}

// Discard passes over n bytes. If the stream has fewer, the next Peek fails.
func (b *Bytes) Discard(n int64) { b.at += n }

// Seek moves to a part of the stream.
func (b *Bytes) Seek(p Part) {
	for len(b.early) > 0 && b.err == nil {
		_, b.err = b.takeEarly()
	}
	b.next, b.goal, b.data, b.at = p.Start, p.End, b.data[:0], p.Bytes
}

// readChunk adds the next chunk to the data, of which so many bytes are wanted.
func (b *Bytes) readChunk(wanted int) error {
	defer b.beginEarly()
	add := func(chunk []byte) error { return b.add(chunk, wanted) }
	if len(b.early) > 0 {
		e, err := b.takeEarly()
		if err != nil {
			return err
		}
		b.next = e.End
		if e.data == nil {
			return b.file.read(e.chunk, add)
		}
		defer recycle.Put(e.data)
		return add(e.data)
	}
	if b.next >= b.end {
		return errShort
	}
	c, err := b.file.chunkAt(b.next, b.end)
	if err != nil {
		return err
	}
	b.next = c.End
	return b.file.read(c, add)
}

// add drops the bytes that were discarded, and puts a chunk after the others.
func (b *Bytes) add(chunk []byte, wanted int) error {
	dropped := min(b.at, int64(len(b.data)))
	kept := b.data[dropped:]
	b.at -= dropped
	size := len(kept) + len(chunk) + slack
	switch {
	case size > cap(b.data):
		var larger footprint.Buffer
		data, err := larger.Sized(b.file.Memory, max(size, min(2*size, wanted+len(chunk)+slack)))
		if err != nil {
			return err
		}
		kept = append(data[:0], kept...)
		b.memory.Free(b.file.Memory)
		b.memory = larger
	case dropped > 0:
		kept = append(b.data[:0], kept...)
	}
	b.data = kept
	b.data = append(b.data, chunk...)
	return nil
}

func (b *Bytes) free() {
	b.memory.Free(b.file.Memory)
	b.data = nil
	_ = b.file.Memory.Resize(&b.values, 0) // to shrink cannot fail
}

// take returns the next n bytes and discards them. The bytes are followed by [slack] within their capacity.
func (b *Bytes) take(n int) ([]byte, error) {
	data, err := b.Peek(n)
	if err != nil {
		return nil, err
	}
	b.at += int64(n)
	return data[:n], nil
}

// varint takes a number that has seven bits in each byte, the lowest first.
func (b *Bytes) varint() (uint64, error) {
	for wanted := 1; ; wanted++ {
		data, err := b.Peek(wanted)
		if err != nil {
			return 0, err
		}
		if value, n := binary.Uvarint(data); n > 0 {
			b.at += int64(n)
			return value, nil
		} else if n < 0 || wanted >= binary.MaxVarintLen64 {
			return 0, meta.Corrupt("a number has more than 64 bits")
		}
	}
}
