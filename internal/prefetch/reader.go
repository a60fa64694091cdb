package prefetch

import (
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/fetch"
)

// A Reader reads an object from some offset on, by requests that run ahead of it. Its
// methods are those of the root package's RangeReader, which documents them.
type Reader struct {
	blob   *Blob
	goal   int64         // how far to read ahead
	stream *fetch.Stream // what follows the blob's head; opened when needed
	buf    []byte        // taken from the stream and not yet returned
	taken  atomic.Int64  // the offset of the end of buf
	closed atomic.Bool
}

// Reader returns a reader that stands at start, and will read ahead to goal. It has requested nothing yet.
func (b *Blob) Reader(start, goal int64) *Reader {
	r := &Reader{blob: b, goal: goal}
	r.taken.Store(start)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.readers = append(b.readers, r)
	return r
}

// Begin makes the first requests at once.
func (r *Reader) Begin() {
	if from := max(r.Taken(), int64(len(r.blob.Head))); from < r.goal {
		r.stream = r.blob.open(from, r.goal, false)
		r.stream.Activate()
	}
}

// Size returns the size of the object.
func (r *Reader) Size() int64 { return r.blob.remote.Size }

// Taken returns the offset up to which the reader has taken bytes from the store. It is safe for concurrent use.
func (r *Reader) Taken() int64 { return r.taken.Load() }

// Offset returns the position of the next byte.
func (r *Reader) Offset() int64 { return r.Taken() - int64(len(r.buf)) }

// Next returns the next bytes without copying them, or io.EOF.
func (r *Reader) Next() ([]byte, error) {
	if piece := r.buf; len(piece) > 0 {
		r.buf = nil
		return piece, nil
	}
	b, at := r.blob, r.Taken()
	switch {
	case r.closed.Load():
		return nil, fs.ErrClosed
	case at >= r.Size():
		return nil, io.EOF
	case at < int64(len(b.Head)):
		end := min(at+b.pool.ChunkSize(), int64(len(b.Head)))
		r.taken.Store(end)
		return b.Head[at:end:end], nil
	case r.stream == nil:
		r.stream = b.open(at, r.goal, false)
	}
	piece, err := r.stream.Next()
	if err != nil {
		return nil, b.Fail(at, err)
	}
	r.taken.Add(int64(len(piece)))
	return piece, nil
}

// Unread gives back the end of what Next has returned.
func (r *Reader) Unread(rest []byte) { r.buf = rest }

// Want says that the next n bytes are sure to be read.
func (r *Reader) Want(n int64) {
	if r.stream != nil {
		r.stream.Extend(r.Offset() + n)
	}
}

// ReadAt implements [io.ReaderAt].
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	if r.closed.Load() {
		return 0, fs.ErrClosed
	}
	return r.blob.ReadAt(p, offset)
}

// Close cancels the reader's requests, waits for them and frees its buffers.
func (r *Reader) Close() {
	if r.closed.Swap(true) {
		return
	}
	if r.stream != nil {
		r.stream.Close()
	}
	r.buf = nil
}
