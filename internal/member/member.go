// Package member gives the bytes of a file in an archive what the bytes of an object have: several readers, and access at
// random. A member can only be read from its top, so its first bytes are kept, and a second reader past those opens it again.
package member

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/recycle"
)

const (
	// keptSize holds all that a format reads twice, such as a header, so that a member is seldom opened again.
	keptSize = 1 << 20
	// pieceSize is how much a reader takes at a time.
	pieceSize = 128 << 10
)

var errSize = errors.New("the member has another size than was stated")

// An Archive is what a member lies in.
type Archive interface {
	Context() context.Context
	// Failure returns the error of a failed request. That is the true cause of any error that the archive's decoder reports afterwards.
	Failure() error
}

// Bytes are the bytes of one member. They are safe for concurrent use.
type Bytes struct {
	// Head is the member's first bytes, or all of a small member.
	Head []byte
	// Cancel ends the context.
	Cancel context.CancelFunc

	ctx     context.Context
	archive Archive
	size    int64
	open    func() (io.ReadCloser, error)
	reserve func(n int64) error
	failure atomic.Pointer[error]

	mu      sync.Mutex
	first   io.ReadCloser // stands after the head, until a reader takes it
	readers []*Reader

	whole func() ([]byte, error)
}

// Open reads the head of a member of some size. reserve takes so many more bytes from the budget.
func Open(archive Archive, size int64, open func() (io.ReadCloser, error), reserve func(n int64) error) (_ *Bytes, err error) {
	b := &Bytes{archive: archive, size: size, open: open, reserve: reserve}
	if err := reserve(min(size, keptSize+pieceSize)); err != nil {
		return nil, err
	}
	if b.first, err = open(); err != nil {
		return nil, err
	}
	b.ctx, b.Cancel = context.WithCancel(archive.Context())
	b.Head, b.whole = recycle.Get(int(min(size, keptSize))), sync.OnceValues(b.readWhole)
	if err := b.fill(b.first, b.Head, 0); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// fill reads the bytes at an offset. After the last byte it reads on to the end, which is where a checksum is tested.
func (b *Bytes) fill(r io.Reader, p []byte, offset int64) error {
	_, err := io.ReadFull(r, p)
	if err == nil && offset+int64(len(p)) == b.size {
		_, err = io.ReadFull(r, make([]byte, 1))
		if err == io.EOF {
			return nil
		}
		err = cmp.Or(err, errSize)
	}
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		err = errSize
	}
	if err != nil {
		return b.Fail(offset, err)
	}
	return nil
}

// Context is done once the member is cancelled.
func (b *Bytes) Context() context.Context { return b.ctx }

// Fail remembers the first error in reading the member.
func (b *Bytes) Fail(_ int64, err error) error {
	b.failure.CompareAndSwap(nil, &err)
	return err
}

// Failure returns the error of a read that has failed, or nil.
func (b *Bytes) Failure() error {
	if failure := b.failure.Load(); failure != nil {
		return cmp.Or(b.archive.Failure(), *failure)
	}
	return b.archive.Failure()
}

// streamAt returns the member's bytes from an offset past the head. Only a reader that goes on to the end may take the first stream.
func (b *Bytes) streamAt(offset int64, goesToEnd bool) (stream io.ReadCloser, err error) {
	b.mu.Lock()
	if goesToEnd {
		stream, b.first = b.first, nil
	}
	b.mu.Unlock()
	if stream != nil {
		offset -= int64(len(b.Head))
	} else if stream, err = b.open(); err != nil {
		return nil, b.Fail(offset, err)
	}
	if _, err := io.CopyN(io.Discard, stream, offset); err != nil {
		return nil, b.Fail(offset, errors.Join(err, stream.Close()))
	}
	return stream, nil
}

func (b *Bytes) readWhole() ([]byte, error) {
	if err := b.reserve(b.size); err != nil {
		return nil, b.Fail(0, err)
	}
	stream, err := b.streamAt(int64(len(b.Head)), true)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	whole := make([]byte, b.size)
	n := copy(whole, b.Head)
	return whole, b.fill(stream, whole[n:], int64(n))
}

// Borrow returns some bytes without a copy. For any past the head, it first reads all of the member into memory.
func (b *Bytes) Borrow(start, end int64) (data []byte, giveBack func(), err error) {
	data = b.Head
	if end > int64(len(data)) && b.size > int64(len(data)) {
		data, err = b.whole()
	}
	if err == nil && (start < 0 || start > end || end > b.size) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, func() {}, err
	}
	return data[start:end:end], func() {}, nil
}

// ReadAt implements [io.ReaderAt], at the cost of Borrow.
func (b *Bytes) ReadAt(p []byte, offset int64) (int, error) {
	data, _, err := b.Borrow(min(offset, b.size), min(offset+int64(len(p)), b.size))
	if err == nil && len(data) < len(p) {
		err = io.EOF
	}
	return copy(p, data), err
}

// Close closes the member's readers. Nothing may use its bytes afterwards.
func (b *Bytes) Close() {
	b.Cancel()
	for _, r := range b.readers {
		r.Close()
	}
	if b.first != nil {
		_ = b.first.Close() // it has only read
	}
	recycle.Put(b.Head)
}

// A Reader reads a member from some offset on. Its methods are those of the root package's RangeReader, which documents them.
type Reader struct {
	*Bytes
	goesToEnd bool
	stream    io.ReadCloser // what follows the head; opened when needed
	piece     []byte        // its memory
	unread    []byte
	taken     int64 // the offset of the end of unread
	err       error
}

// Reader returns a reader that stands at start, and is likely to read up to goal.
func (b *Bytes) Reader(start, goal int64) *Reader {
	r := &Reader{Bytes: b, goesToEnd: goal >= b.size, taken: start}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.readers = append(b.readers, r)
	return r
}

// Size returns the size of the member.
func (r *Reader) Size() int64 { return r.size }

// Offset returns the position of the next byte.
func (r *Reader) Offset() int64 { return r.taken - int64(len(r.unread)) }

// Next returns the next bytes without copying them, or io.EOF.
func (r *Reader) Next() (piece []byte, _ error) {
	if len(r.unread) > 0 {
		piece, r.unread = r.unread, nil
		return piece, nil
	}
	if r.err == nil {
		piece, r.err = r.nextPiece()
	}
	if r.err != nil {
		return nil, r.err
	}
	r.taken += int64(len(piece))
	return piece, nil
}

func (r *Reader) nextPiece() (piece []byte, err error) {
	switch n := int64(len(r.Head)); {
	case r.taken >= r.size:
		return nil, io.EOF
	case r.taken < n:
		return r.Head[r.taken:n:n], nil
	case r.ctx.Err() != nil:
		return nil, r.ctx.Err()
	case r.stream == nil:
		if r.stream, err = r.streamAt(r.taken, r.goesToEnd); err != nil {
			return nil, err
		}
		r.piece = recycle.Get(pieceSize)
	}
	piece = r.piece[:min(pieceSize, r.size-r.taken)]
	return piece, r.fill(r.stream, piece, r.taken)
}

// Unread gives back the end of what Next has returned.
func (r *Reader) Unread(rest []byte) { r.unread = rest }

// Want does nothing, since a member is not read ahead.
func (*Reader) Want(int64) {}

// Begin does nothing, likewise.
func (*Reader) Begin() {}

// Close frees the reader's buffer.
func (r *Reader) Close() {
	if r.stream != nil {
		_ = r.stream.Close() // it has only read
	}
	recycle.Put(r.piece)
	r.stream, r.piece, r.unread, r.err = nil, nil, nil, fs.ErrClosed
}
