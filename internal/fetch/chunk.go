package fetch

import (
	"context"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
)

const minBuffer = 1 << 10

// chunk is one request. Its goroutine owns buf until filled or done says otherwise.
type chunk struct {
	stream      *Stream
	start, size int64
	cancel      context.CancelFunc
	buf         *[]byte
	filled      atomic.Int64
	done        atomic.Bool
	err         error

	// Guarded by the pool's mu. Whichever is set last recycles the buffer.
	ended, dropped bool
}

func (c *chunk) setFilled(n int) {
	c.filled.Store(int64(n))
	c.stream.wake()
}

// capacity is the size rounded up to 4, 5, 6 or 7 times a power of two.
func (c *chunk) capacity() int64 {
	last := max(c.size, minBuffer) - 1
	shift := bits.Len64(uint64(last)) - 3
	return (last>>shift + 1) << shift
}

// buffers recycles the buffers of chunks, by their capacity.
type buffers [64 * 4]sync.Pool

func sizeClass(capacity int64) int {
	shift := bits.Len64(uint64(capacity)) - 3
	return 4*shift + int(capacity>>shift&3)
}

func (b *buffers) get(capacity int64) *[]byte {
	if buf, ok := b[sizeClass(capacity)].Get().(*[]byte); ok {
		return buf
	}
	return new(make([]byte, capacity))
}

func (b *buffers) put(buf *[]byte) { b[sizeClass(int64(len(*buf)))].Put(buf) }

// growStack makes a new goroutine's stack large while that is cheap. Grown step by
// step under the SDK's deep calls, it takes a sixth of a small request's CPU time.
//
//go:noinline
func growStack() {
	var frame [40 << 10]byte
	runtime.KeepAlive(&frame)
}
