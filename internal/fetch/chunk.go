package fetch

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/recycle"
)

const minBuffer = 1 << 10

// chunk is one request. Its goroutine owns buf until filled or done says otherwise.
type chunk struct {
	stream      *Stream
	start, size int64
	cancel      context.CancelFunc
	buf         []byte
	filled      atomic.Int64
	done        atomic.Bool
	err         error

	// Guarded by the pool's mu. Whichever is set last recycles the buffer.
	ended, dropped bool
	isDisowned     bool // it does not count as readahead
}

func (c *chunk) setFilled(n int) {
	c.filled.Store(int64(n))
	c.stream.wake()
}

func (c *chunk) capacity() int64 { return int64(recycle.Size(int(max(c.size, minBuffer)))) }

// growStack makes a new goroutine's stack large while that is cheap. Grown step by
// step under the SDK's deep calls, it takes a sixth of a small request's CPU time.
//
//go:noinline
func growStack() {
	var frame [40 << 10]byte
	runtime.KeepAlive(&frame)
}
