// Package fetch reads ahead in many objects at once, under one memory budget.
//
// A Stream is a position in an object and a goal to read ahead to. The Pool cuts
// the way there into chunks, each one ranged request into one pooled buffer:
//
//	 being read                     waiting, in the order opened
//	┌───────────────┐ ┌───────────┐ ┌───────────┐ ┌───────────┐
//	│ ███ ██░ █░░   │ │ ███ █░░   │ │ █░░ ░░░   │ │           │
//	└───────────────┘ └───────────┘ └───────────┘ └───────────┘
//
// Streams that are being read share the window evenly, and waiting streams get
// what is left. A reader with nothing in flight gets one chunk whatever the
// budget says, so no stream can starve another.
package fetch

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/retry"
)

const minBuffer = 1 << 10

// Pool schedules the requests of its streams. It is safe for concurrent use.
type Pool struct {
	Bytes, Gets atomic.Int64

	retrier   *retry.Retrier
	budget    int64
	chunkSize int64
	pace      *pace
	buffers   [64 * 4]sync.Pool // by sizeClass

	mu         sync.Mutex
	reading    []*Stream
	waiting    []*Stream
	held       int64 // buffer bytes of all streams
	heldActive int64 // of those being read
	running    int
}

// NewPool returns a pool that reads ahead by at most budget bytes, for readers
// on the given number of cores.
func NewPool(retrier *retry.Retrier, budget, chunkSize int64, cores int) *Pool {
	return &Pool{retrier: retrier, budget: budget, chunkSize: chunkSize, pace: newPace(budget, chunkSize, cores)}
}

// ChunkSize returns the size of the largest request.
func (p *Pool) ChunkSize() int64 { return p.chunkSize }

// schedule starts every request that there is room for. The caller holds mu.
func (p *Pool) schedule() {
	window, limit := p.pace.window(), p.retrier.Gate.Limit()
	for p.running < limit && p.heldActive < window && p.held+p.chunkSize <= p.budget {
		var neediest *Stream
		for _, s := range p.reading {
			if s.wants() && (neediest == nil || s.held < neediest.held) {
				neediest = s
			}
		}
		if neediest == nil {
			break
		}
		p.launch(neediest)
	}

	// Waiting streams cannot give room back, so they must leave some for readers.
	room := min(window, p.budget-p.budget/16-p.chunkSize)
	for len(p.waiting) > 0 && p.running < limit && p.held < room {
		switch s := p.waiting[0]; {
		case s.wants():
			p.launch(s)
		case s.undecided:
			return // it may yet want all the room
		default:
			p.waiting = p.waiting[1:]
		}
	}
}

// launch requests a stream's next chunk. The caller holds mu.
func (p *Pool) launch(s *Stream) {
	size := s.goal - s.next
	if size > p.chunkSize {
		size = p.pace.requestSize()
	}
	c := &chunk{start: s.next, size: size}
	s.next += size
	s.queue = append(s.queue, c)
	p.account(s, c.capacity())
	p.running++
	s.wg.Go(func() {
		c.buf = p.buffer(c.capacity())
		c.err = p.fill(s.ctx, s.object, (*c.buf)[:size], c.start, func(filled int) {
			c.filled.Store(int64(filled))
			s.wake()
		})
		c.done.Store(true)
		s.wake()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.running--
		p.schedule()
	})
}

func (p *Pool) account(s *Stream, n int64) {
	s.held += n
	p.held += n
	if s.active {
		p.heldActive += n
	}
}

// activate moves a stream among those being read. The caller holds mu.
func (p *Pool) activate(s *Stream) {
	if !s.active {
		p.forget(s)
		s.active = true
		p.heldActive += s.held
		p.reading = append(p.reading, s)
	}
}

func (p *Pool) forget(s *Stream) {
	list := &p.waiting
	if s.active {
		list = &p.reading
	}
	if i := slices.Index(*list, s); i >= 0 {
		*list = slices.Delete(*list, i, i+1)
	}
}

func (p *Pool) buffer(capacity int64) *[]byte {
	if buf, ok := p.buffers[sizeClass(capacity)].Get().(*[]byte); ok {
		return buf
	}
	buf := make([]byte, capacity)
	return &buf
}

// release takes back the buffer of a finished chunk. The caller holds mu.
func (p *Pool) release(s *Stream, c *chunk) {
	p.account(s, -c.capacity())
	p.buffers[sizeClass(c.capacity())].Put(c.buf)
}

// chunk is one request. Its goroutine owns buf until filled or done says otherwise.
type chunk struct {
	start, size int64
	buf         *[]byte
	filled      atomic.Int64
	done        atomic.Bool
	err         error
}

// capacity is the size rounded up to 4, 5, 6 or 7 times a power of two.
func (c *chunk) capacity() int64 {
	last := max(c.size, minBuffer) - 1
	shift := bits.Len64(uint64(last)) - 3
	return (last>>shift + 1) << shift
}

func sizeClass(capacity int64) int {
	shift := bits.Len64(uint64(capacity)) - 3
	return 4*shift + int(capacity>>shift&3)
}
