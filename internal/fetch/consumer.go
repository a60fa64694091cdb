package fetch

import (
	"slices"
	"sort"
	"sync/atomic"
	"time"
)

// idleAfter is how long a consumer may take no byte before it counts as idle. When the budget is full, an idle
// consumer gives its chunks to busy consumers.
const idleAfter = 200 * time.Millisecond

// A Consumer is whoever wants the bytes of some streams: a scan, or a lone reader.
// Its window starts small and doubles whenever it has to wait, so one that is
// slow never fills the budget.
type Consumer struct {
	pool     *Pool
	moved    atomic.Int64 // when it last took bytes, by the pool's clock
	opened   atomic.Int64 // streams
	starving atomic.Int32 // readers that wait for bytes

	// Guarded by pool.mu.
	window           int64
	reading          []*Stream
	waiting          []*Stream // by place
	served           int       // so many of waiting want no more
	held, heldActive int64     // by all streams, and by those being read
	shelvedAt        int64     // the value of moved at which it gave chunks back for being idle, or -1
}

// NewConsumer returns a consumer, which holds nothing once its streams are closed.
func (p *Pool) NewConsumer() *Consumer {
	c := &Consumer{pool: p, window: p.pace.floor, shelvedAt: -1}
	c.move()
	return c
}

func (c *Consumer) move() { c.moved.Store(int64(c.pool.now())) }

func (c *Consumer) isIdle(now time.Duration) bool {
	return c.starving.Load() == 0 && now-time.Duration(c.moved.Load()) > idleAfter
}

// The caller holds pool.mu for all that follows.

// neediest returns the stream whose next chunk is wanted first, or nil.
func (c *Consumer) neediest(maxWindow int64) (neediest *Stream) {
	if c.shelvedAt == c.moved.Load() {
		return nil
	}
	window := min(c.window, maxWindow)
	for _, s := range c.reading {
		if s.wants() && (neediest == nil || s.held < neediest.held) {
			neediest = s
		}
	}
	if neediest != nil && c.heldActive < window {
		return neediest
	}
	for ; c.served < len(c.waiting) && c.held < window; c.served++ {
		switch s := c.waiting[c.served]; {
		case s.wants():
			return s
		case s.undecided:
			return nil // it may yet want all the room
		}
	}
	return nil
}

// giveBack drops about n bytes of chunks, starting with the chunks that are wanted last.
func (c *Consumer) giveBack(n int64) {
	goal := c.held - n
	for _, streams := range [][]*Stream{c.waiting, c.reading} {
		for _, s := range slices.Backward(streams) {
			for c.held > goal && s.dropLast() {
				c.served = 0
			}
		}
	}
	if c.isIdle(c.pool.now()) { // or it would take the room again
		c.window, c.shelvedAt = c.pool.pace.floor, c.moved.Load()
	}
}

func (c *Consumer) add(s *Stream) {
	if len(c.reading)+len(c.waiting) == 0 {
		c.pool.consumers = append(c.pool.consumers, c)
	}
	i := sort.Search(len(c.waiting), func(i int) bool { return c.waiting[i].place > s.place })
	c.waiting, c.served = slices.Insert(c.waiting, i, s), min(c.served, i)
}

// activate moves a stream among those being read.
func (c *Consumer) activate(s *Stream) {
	c.move()
	if !s.active {
		c.stopWaiting(s)
		s.active = true
		c.heldActive += s.held
		c.reading = append(c.reading, s)
	}
}

func (c *Consumer) stopWaiting(s *Stream) {
	i := slices.Index(c.waiting, s)
	switch {
	case i < 0:
		return
	case i == 0: // as it mostly is, so spare moving the others
		c.waiting[0] = nil
		c.waiting = c.waiting[1:]
	default:
		c.waiting = slices.Delete(c.waiting, i, i+1)
	}
	if i < c.served {
		c.served--
	}
}

func (c *Consumer) remove(s *Stream) {
	if s.active {
		c.reading = without(c.reading, s)
	} else {
		c.stopWaiting(s)
	}
	p := c.pool
	if len(c.reading)+len(c.waiting) == 0 {
		p.consumers = without(p.consumers, c)
	}
	if len(p.consumers) == 0 {
		p.budget.ForgetPeak()
	}
}
