package avro

import (
	"errors"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro/internal/columns"
	"github.com/inputformat/inputformat/codec"
)

const (
	// firstWindow holds all of a usual block, so that its checksum is verified before its first record.
	firstWindow = 128 << 10
	// maxEmpty bounds the records of no bytes in a block, for which the file would show nothing but a number.
	maxEmpty = 1 << 24
)

// records decodes one block after another, through a window on its decompressed bytes. It
// belongs to one goroutine.
type records struct {
	*file
	columns *columns.Decoder
	inflate inflater
	budget  codec.Budget        // for inflate
	grow    func(n int64) error // claims the window

	left     int64         // records of the block
	more     io.ReadCloser // its bytes after the window; nil at their end
	window   []byte        // the unread part of buf
	buf      []byte
	inflated int64 // bytes of the block so far
}

// begin starts on a block.
func (r *records) begin(b block, stored io.Reader) (err error) {
	r.close()
	r.left, r.window, r.inflated = b.count, nil, 0
	if b.count > maxEmpty && r.schema.HasNoBytes() {
		return fmt.Errorf("%w: a block has more than %d records of no bytes", inputformat.ErrTooLarge, maxEmpty)
	}
	if b.count == 0 && b.size == 0 {
		return nil
	}
	if b.stored != nil && (r.codec == "null" || r.codec == "") {
		r.window, r.inflated = b.stored, b.size
		return nil
	}
	r.more, err = r.inflate(stored, b.size, r.budget)
	if err != nil {
		r.more = nil
		return r.damaged(err)
	}
	return r.refill()
}

// refill moves the window on, and widens it if one record fills it.
func (r *records) refill() error {
	buf := r.buf
	if len(r.window) == len(buf) {
		size := min(max(2*int64(len(buf)), firstWindow), r.src.MaxRecord())
		if size == int64(len(buf)) {
			return r.src.TooLong("a record, unless it is damaged,")
		}
		if err := r.grow(size); err != nil {
			return err
		}
		buf = make([]byte, size)
	}
	kept := copy(buf, r.window)
	r.buf, r.window = buf, buf[:kept]
	for len(r.window) < len(buf) {
		n, err := r.more.Read(buf[len(r.window):])
		r.window, r.inflated = buf[:len(r.window)+n], r.inflated+int64(n)
		if err == io.EOF {
			r.close()
			break
		} else if err != nil {
			return r.damaged(err)
		}
	}
	return nil
}

// decode appends the block's next records to the columns: at least one, and up to n or until their weight is enough.
func (r *records) decode(n int, enough int64) error {
	for {
		before := r.columns.Len()
		rest, err := r.columns.Decode(r.window, int(min(r.left, int64(n))), enough)
		added := r.columns.Len() - before
		r.window, r.left = rest, r.left-int64(added)
		switch {
		case errors.Is(err, columns.ErrMalformed) && (r.more == nil || !errors.Is(err, columns.ErrShort)):
			return corrupt("%v", err)
		case !errors.Is(err, columns.ErrShort):
			return err
		}
		if err := r.refill(); err != nil || added > 0 { // the record goes on past the window
			return err
		}
		if before == 0 { // so that the part of the record is not weighed twice
			r.columns.Reset()
		}
	}
}

// position returns how many of the block's decompressed bytes are read.
func (r *records) position() int64 { return r.inflated - int64(len(r.window)) }

// end checks that the block has no more than its records.
func (r *records) end() error {
	if len(r.window) == 0 && r.more != nil {
		if err := r.refill(); err != nil {
			return err
		}
	}
	if len(r.window) > 0 {
		return corrupt("a block has bytes after its last record")
	}
	return nil
}

func (r *records) close() {
	if r.more != nil {
		_ = r.more.Close() // it has only read
		r.more = nil
	}
}
