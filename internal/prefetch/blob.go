package prefetch

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/fetch"
	"github.com/inputformat/inputformat/internal/recycle"
)

// A Locate gives an error its place in an object.
type Locate func(url string, offset int64, err error) error

// A Blob is an object that is open for reading, with the readers that it has made.
type Blob struct {
	Ends // as far as they are at hand
	// Cancel ends the blob's context, and with it all its requests.
	Cancel context.CancelFunc

	ctx      context.Context
	pool     *fetch.Pool
	consumer *fetch.Consumer
	remote   fetch.Object
	locate   Locate

	// failure is the first error of the store that a reader has met. It is kept here since a decoder may mistake it
	// for bad data or for the end, or drop it. The range ends with this error instead of the decoder's, and delivers
	// no record that was cut after it.
	failure atomic.Pointer[error]

	mu       sync.Mutex
	readers  []*Reader
	expected map[[2]int64]*fetch.Stream // by start and end, for Borrow
}

// Context is done once the blob is cancelled.
func (b *Blob) Context() context.Context { return b.ctx }

// FailureSlot returns where the failure is kept, for a loop that asks after each record.
func (b *Blob) FailureSlot() *atomic.Pointer[error] { return &b.failure }

func (b *Blob) open(start, goal int64, undecided bool) *fetch.Stream {
	return b.consumer.Open(b.ctx, b.remote, start, goal, undecided)
}

// ReadAt implements [io.ReaderAt]. It is safe for concurrent use.
func (b *Blob) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, b.locate(b.remote.URL, -1, errors.New("negative offset"))
	}
	n := int(max(0, min(b.remote.Size-offset, int64(len(p)))))
	known := copy(p[:n], b.Head[min(offset, int64(len(b.Head))):])
	if inTail := offset - (b.remote.Size - int64(len(b.Tail))); inTail >= 0 && n > 0 {
		known = copy(p[:n], b.Tail[inTail:])
	}
	if known < n {
		if err := b.pool.ReadAt(b.ctx, b.remote, p[known:n], offset+int64(known)); err != nil {
			return known, b.Fail(offset, err)
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// expect queues, as readahead, the request for bytes that Borrow will be asked for.
// It takes the place in line of another stream.
func (b *Blob) expect(beside *fetch.Stream, start, end int64) {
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
func (b *Blob) Borrow(start, end int64) (data []byte, giveBack func(), err error) {
	if end <= int64(len(b.Head)) {
		return b.Head[start:end:end], func() {}, nil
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
		err = b.Fail(start, err)
	}
	return data, func() { recycle.Put(data) }, err
}

// Fail locates an error of the store, and remembers the first.
func (b *Blob) Fail(offset int64, err error) error {
	located := b.locate(b.remote.URL, offset, err)
	b.failure.CompareAndSwap(nil, &located)
	return located
}

// Failure returns the store's failure, if there was one.
func (b *Blob) Failure() error {
	if failure := b.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Close cancels the requests of the blob and its readers, and waits for them.
func (b *Blob) Close() {
	b.Cancel()
	for _, r := range b.readers {
		r.Close()
	}
	for _, stream := range b.expected {
		stream.Close()
	}
	b.expected = nil
}
