// Package fetch reads ahead in many objects at once, under one memory budget.
//
// A Stream is a position in an object and a goal to read ahead to. The Pool cuts
// the way there into chunks, each one ranged request into one pooled buffer.
// The streams of one Consumer, such as a scan, share its window:
//
//	 being read                     waiting, in the order opened
//	┌───────────────┐ ┌───────────┐ ┌───────────┐ ┌───────────┐
//	│ ███ ██░ █░░   │ │ ███ █░░   │ │ █░░ ░░░   │ │           │
//	└───────────────┘ └───────────┘ └───────────┘ └───────────┘
//
// Streams that are being read share the window evenly, and waiting streams get what is
// left. A reader with nothing in flight gets one chunk whatever the budget says,
// so no stream can starve another. Chunks that are not being read can be taken
// back: from an idle consumer for a busy one, and from any for a decoder.
package fetch

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/recycle"
	"github.com/inputformat/inputformat/internal/retry"
)

// Pool schedules the requests of its streams. It is safe for concurrent use.
type Pool struct {
	Bytes, Gets atomic.Int64

	retrier   *retry.Retrier
	budget    *budget.Budget
	chunkSize int64
	pace      *pace
	born      time.Time
	linkBound atomic.Bool  // only the link's rate holds the next request back
	running   atomic.Int64 // chunks in flight; written under mu
	held      atomic.Int64 // buffer bytes of all streams; written under mu

	mu        sync.Mutex
	consumers []*Consumer // that have streams
	inFlight  int64       // bytes of the running chunks
	measured  struct {
		at    time.Duration
		bytes int64
	}
}

// NewPool returns a pool for readers on the given number of cores.
func NewPool(retrier *retry.Retrier, b *budget.Budget, chunkSize int64, cores int) *Pool {
	room, _ := b.Readahead()
	p := &Pool{retrier: retrier, budget: b, chunkSize: chunkSize, pace: newPace(room, chunkSize, cores), born: time.Now()}
	b.Grown = func() {
		if _, most := b.Readahead(); p.held.Load() > most {
			p.reschedule()
		}
	}
	return p
}

// ChunkSize returns the size of the largest request.
func (p *Pool) ChunkSize() int64 { return p.chunkSize }

// IsNear reports that the store answers within a millisecond. Waiting for it then costs less than the memory for
// fetching far ahead.
func (p *Pool) IsNear() bool { return p.pace.isNear() }

func (p *Pool) now() time.Duration { return time.Since(p.born) }

// received counts bytes, which may show that the link can carry more.
func (p *Pool) received(n int) {
	p.Bytes.Add(int64(n))
	if p.linkBound.Load() {
		p.reschedule()
	}
}

func (p *Pool) reschedule() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.schedule()
}

// schedule gives back what the budget no longer allows, and starts every request
// that there is room for. The caller holds mu, as for all that follows.
func (p *Pool) schedule() {
	p.measure()
	room, most := p.budget.Readahead()
	p.shrinkTo(most, func(*Consumer) bool { return true })

	limits, requests := p.pace.limits(), int64(p.retrier.Gate.Limit())
	linkBound := false
	for p.running.Load() < requests {
		s := p.neediest(limits.window)
		if s == nil || !p.makeRoom(s, room) {
			break
		}
		linkBound = p.inFlight >= limits.inFlight
		if linkBound {
			break
		}
		p.launch(s, limits.request)
	}
	p.linkBound.Store(linkBound)
}

// measure tells the pace what has arrived. The wait for the very first byte says
// nothing about the rate.
func (p *Pool) measure() {
	at, bytes := p.now(), p.Bytes.Load()
	if p.running.Load() > 0 && p.measured.bytes > 0 {
		p.pace.flowed(bytes-p.measured.bytes, at-p.measured.at)
	}
	p.measured.at, p.measured.bytes = at, bytes
}

// neediest returns the next stream of the consumer that holds the least, or nil.
func (p *Pool) neediest(maxWindow int64) (neediest *Stream) {
	for _, c := range p.consumers {
		if neediest != nil && neediest.consumer.held <= c.held {
			continue
		}
		if s := c.neediest(maxWindow); s != nil {
			neediest = s
		}
	}
	return neediest
}

// makeRoom reports whether another chunk of s fits, if need be at the cost of
// consumers that are idle.
func (p *Pool) makeRoom(s *Stream, room int64) bool {
	most := room - p.chunkSize
	if !s.active {
		most -= room / 16 // left for the streams that are being read
	}
	now := p.now()
	return p.shrinkTo(most, func(c *Consumer) bool { return c != s.consumer && c.isIdle(now) })
}

// shrinkTo takes chunks back from some consumers, until at most so many bytes
// are held. It reports whether it got there.
func (p *Pool) shrinkTo(most int64, mayTakeFrom func(*Consumer) bool) bool {
	for _, c := range p.consumers {
		if p.held.Load() > most && mayTakeFrom(c) {
			c.giveBack(p.held.Load() - most)
		}
	}
	return p.held.Load() <= most
}

// launch requests a stream's next chunk.
func (p *Pool) launch(s *Stream, request int64) {
	size := s.goal - s.next
	isWhole := size == s.object.Size && size <= p.chunkSize // its checksum needs it in one piece
	if !isWhole && size > min(2*request, p.chunkSize) {
		size = request
	}
	ctx, cancel := context.WithCancel(s.ctx)
	c := &chunk{stream: s, start: s.next, size: size, cancel: cancel}
	s.next += size
	s.queue = append(s.queue, c)
	s.account(c.capacity())
	p.measure()
	p.running.Add(1)
	p.inFlight += size
	s.wg.Go(func() {
		c.buf = recycle.Get(int(c.capacity()))
		c.err = p.fill(ctx, s.object, c.buf[:size], c.start, c.setFilled)
		p.end(c)
	})
}

// end is the last act of a chunk's goroutine. It takes mu itself.
func (p *Pool) end(c *chunk) {
	c.cancel()
	c.done.Store(true)
	c.stream.wake()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.measure()
	p.running.Add(-1)
	p.inFlight -= c.size
	c.ended = true
	if c.dropped {
		recycle.Put(c.buf)
	}
	p.schedule()
}

// disown gives a chunk's room to other chunks. It takes mu itself.
func (p *Pool) disown(c *chunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.isDisowned = true
	c.stream.account(-c.capacity())
	p.schedule()
}

// drop frees a chunk that has left its stream's queue.
func (p *Pool) drop(c *chunk) {
	if !c.isDisowned {
		c.stream.account(-c.capacity())
	}
	c.cancel()
	c.dropped = true
	if c.ended {
		recycle.Put(c.buf)
	}
}

func without[T comparable](list []T, item T) []T {
	if i := slices.Index(list, item); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}
