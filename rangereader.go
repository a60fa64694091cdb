package inputformat

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/fetch"
	"github.com/inputformat/inputformat/internal/recycle"
)

// A RangeReader reads one version of one object, by ranged requests that run in
// parallel ahead of it. Faults are retried, and a replaced object is [ErrChanged].
//
// ReadAt is safe for concurrent use. The other methods are not.
type RangeReader struct {
	blob   *blob
	goal   int64         // how far to read ahead
	stream *fetch.Stream // what follows the blob's head; opened when needed
	buf    []byte        // taken from the stream and not yet returned
	taken  atomic.Int64  // the offset of the end of buf
	closed atomic.Bool
	alone  bool // it has the blob to itself
}

// NewRangeReader returns a reader of o, as a listing gave it. It has a memory
// budget of its own. Close it when done.
func NewRangeReader(ctx context.Context, store Store, o Object, t Tuning) *RangeReader {
	return newResources(store, t).store.open(ctx, o)
}

// OpenObject is [NewRangeReader] for whatever version is now at url.
func OpenObject(ctx context.Context, store Store, url string, t Tuning) (*RangeReader, error) {
	s := newResources(store, t).store
	o, err := s.Stat(ctx, url)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, o), nil
}

// Stat is that of a store, with retries.
func Stat(ctx context.Context, store Store, url string, t Tuning) (Object, error) {
	return newResources(store, t).store.Stat(ctx, url)
}

func (s *retrying) open(ctx context.Context, o Object) *RangeReader {
	return &RangeReader{blob: newBlob(ctx, s.pool, s.pool.NewConsumer(), s.remote(o, nil)), goal: o.Size, alone: true}
}

// Size returns the size of the object.
func (r *RangeReader) Size() int64 { return r.blob.remote.Size }

// Offset returns the position in the object of the next byte to be read.
func (r *RangeReader) Offset() int64 { return r.taken.Load() - int64(len(r.buf)) }

// Next returns the next bytes without copying them, or io.EOF. They are valid
// until the next call to Next, Read or Close, and must not be modified.
func (r *RangeReader) Next() ([]byte, error) {
	if piece := r.buf; len(piece) > 0 {
		r.buf = nil
		return piece, nil
	}
	b, at := r.blob, r.taken.Load()
	switch {
	case r.closed.Load():
		return nil, fs.ErrClosed
	case at >= r.Size():
		return nil, io.EOF
	case at < int64(len(b.head)):
		end := min(at+b.pool.ChunkSize(), int64(len(b.head)))
		r.taken.Store(end)
		return b.head[at:end:end], nil
	case r.stream == nil:
		r.stream = b.open(at, r.goal, false)
	}
	piece, err := r.stream.Next()
	if err != nil {
		return nil, b.fail(at, err)
	}
	r.taken.Add(int64(len(piece)))
	return piece, nil
}

// Want says that the next n bytes are sure to be read. Past where the reader reads ahead to,
// that spares it a guess.
func (r *RangeReader) Want(n int64) {
	if r.stream != nil {
		r.stream.Extend(r.Offset() + n)
	}
}

// Read implements [io.Reader].
func (r *RangeReader) Read(p []byte) (int, error) {
	piece, err := r.Next()
	n := copy(p, piece)
	r.buf = piece[n:]
	return n, err
}

// WriteTo implements [io.WriterTo], so that [io.Copy] needs no buffer.
func (r *RangeReader) WriteTo(w io.Writer) (written int64, err error) {
	for {
		piece, err := r.Next()
		if err == io.EOF {
			return written, nil
		}
		if err != nil {
			return written, err
		}
		n, err := w.Write(piece)
		written += int64(n)
		if err != nil {
			r.buf = piece[n:]
			return written, err
		}
	}
}

// ReadAt implements [io.ReaderAt]. It fetches just the bytes asked for, in
// parallel if they are many, and leaves the position alone.
func (r *RangeReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.closed.Load() {
		return 0, fs.ErrClosed
	}
	return r.blob.ReadAt(p, offset)
}

// Close cancels the reader's requests, waits for them and frees its buffers.
func (r *RangeReader) Close() error {
	if r.closed.Swap(true) {
		return nil
	}
	if r.alone {
		r.blob.cancel()
	}
	if r.stream != nil {
		r.stream.Close()
	}
	r.buf = nil
	return nil
}

// blob is an object that is open for reading, with the readers that it has made.
type blob struct {
	ctx      context.Context
	cancel   context.CancelFunc
	pool     *fetch.Pool
	consumer *fetch.Consumer
	remote   fetch.Object
	head     []byte // the first bytes, if they are at hand

	// failure is the first error of the store that a reader has met. A decoder
	// may mistake it for bad data, or for the end, or drop it.
	failure atomic.Pointer[error]

	mu       sync.Mutex
	readers  []*RangeReader
	expected map[[2]int64]*fetch.Stream // by start and end, for Borrow
}

func newBlob(ctx context.Context, pool *fetch.Pool, consumer *fetch.Consumer, remote fetch.Object) *blob {
	b := &blob{pool: pool, consumer: consumer, remote: remote}
	b.ctx, b.cancel = context.WithCancel(ctx)
	return b
}

func (b *blob) open(start, goal int64, undecided bool) *fetch.Stream {
	return b.consumer.Open(b.ctx, b.remote, start, goal, undecided)
}

// reader returns a reader that stands at start, and has requested nothing.
func (b *blob) reader(start, goal int64) *RangeReader {
	r := &RangeReader{blob: b, goal: goal}
	r.taken.Store(start)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.readers = append(b.readers, r)
	return r
}

func (b *blob) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, locate(b.remote.URL, -1, errors.New("negative offset"))
	}
	n := int(clamp(b.remote.Size-offset, 0, int64(len(p))))
	known := copy(p[:n], b.head[min(offset, int64(len(b.head))):])
	if known < n {
		if err := b.pool.ReadAt(b.ctx, b.remote, p[known:n], offset+int64(known)); err != nil {
			return known, b.fail(offset, err)
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// expect queues, as readahead, the request for bytes that Borrow will be asked for.
// It takes the place in line of another stream.
func (b *blob) expect(beside *fetch.Stream, start, end int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.expected == nil {
		b.expected = map[[2]int64]*fetch.Stream{}
	}
	if key := [2]int64{start, end}; end > HeadSize && end <= b.remote.Size && b.expected[key] == nil {
		b.expected[key] = beside.OpenBeside(b.ctx, start, end)
	}
}

// Borrow implements [scatter.Object].
func (b *blob) Borrow(start, end int64) (data []byte, giveBack func(), err error) {
	if end <= int64(len(b.head)) {
		return b.head[start:end:end], func() {}, nil
	}
	b.mu.Lock()
	stream := b.expected[[2]int64{start, end}]
	delete(b.expected, [2]int64{start, end})
	b.mu.Unlock()
	if stream != nil {
		data, err = stream.Lend(end - start)
	}
	if data != nil {
		return data, stream.Close, nil
	}
	data = recycle.Get(int(end - start))
	if stream == nil {
		_, err = b.ReadAt(data, start)
		return data, func() { recycle.Put(data) }, err
	}
	defer stream.Close()
	for filled := 0; err == nil && filled < len(data); {
		var piece []byte
		piece, err = stream.Next()
		filled += copy(data[filled:], piece)
	}
	if err != nil {
		err = b.fail(start, err)
	}
	return data, func() { recycle.Put(data) }, err
}

// fail locates an error of the store, and remembers the first.
func (b *blob) fail(offset int64, err error) error {
	located := locate(b.remote.URL, offset, err)
	b.failure.CompareAndSwap(nil, &located)
	return located
}

// failed returns the store's failure, if there was one.
func (b *blob) failed() error {
	if failure := b.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (b *blob) close() {
	b.cancel()
	for _, r := range b.readers {
		_ = r.Close() // never fails
	}
	for _, stream := range b.expected {
		stream.Close()
	}
	b.expected = nil
}
