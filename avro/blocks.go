package avro

import (
	"bytes"
	"io"

	"github.com/inputformat/inputformat/internal/syncmark"
)

// maxWhole is the largest block that is held whole. Most writers end theirs at 64 KiB,
// but some put all of a table in one.
const maxWhole = 1 << 20

// A block is some records as they are stored.
type block struct {
	anchor      int64
	count, size int64
	stored      []byte // nil if the block is larger than maxWhole, and still to be read from the cursor
}

// blocks cuts those of one range.
type blocks struct {
	*file
	in     syncmark.Cursor
	anchor int64 // of the next block; at least src.End once the range is done
	// countsRows says that the rows are numbered from the top of the file, so all are anchored at 0.
	countsRows bool
}

// enter moves past the range's first sync mark. The header's does not count: the records
// after it are anchored at 0.
func (b *blocks) enter() error {
	if b.src.Start > 0 && b.countsRows {
		b.anchor = b.src.End
		return nil
	}
	_, err := io.CopyN(io.Discard, &b.in, max(0, b.end-b.src.Start))
	if err == nil && b.src.Start > 0 {
		b.anchor, err = b.in.Find(b.sync[:], b.src.End)
	}
	if err == io.EOF {
		b.anchor, err = b.src.End, nil
	}
	return err
}

// next returns io.EOF at the end of the range. After a block that is not held whole, call
// finish once all its bytes are read.
func (b *blocks) next() (next block, err error) {
	next.anchor = b.anchor
	if b.anchor >= b.src.End || b.in.Left() == 0 {
		return next, io.EOF
	}
	next.count, err = readLong(&b.in)
	if err == nil {
		next.size, err = readLong(&b.in)
	}
	switch {
	case err != nil:
		return next, err
	case next.count < 0 || next.size < 0:
		return next, corrupt("a block has %d records in %d bytes", next.count, next.size)
	case next.size > b.in.Left()-syncSize:
		return next, syncmark.ErrTruncated
	}
	b.in.Want(next.size + syncSize)
	if next.size > maxWhole {
		return next, nil
	}
	marked, err := b.in.Take(int(next.size) + syncSize)
	if err != nil {
		return next, err
	}
	next.stored = marked[:next.size]
	return next, b.pass(marked[next.size:])
}

func (b *blocks) finish() error {
	sync, err := b.in.Take(syncSize)
	if err != nil {
		return err
	}
	return b.pass(sync)
}

// pass checks a mark even if it ends the range: the next range cannot find a damaged
// one, and would pass over its records in silence.
func (b *blocks) pass(sync []byte) error {
	if !bytes.Equal(sync, b.sync[:]) {
		return corrupt("a sync mark is not the header's")
	}
	if !b.countsRows {
		b.anchor = b.in.Offset() - syncSize
	}
	return nil
}

// open returns the stored bytes of a block.
func (b *blocks) open(of block) io.Reader {
	if of.stored != nil {
		return bytes.NewReader(of.stored)
	}
	return io.LimitReader(&b.in, of.size)
}
