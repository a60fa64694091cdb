package fetch

import (
	"context"
	"io"
	"sync"
)

const (
	// maxPiece is small enough to stay in the CPU's cache while it is parsed.
	maxPiece = 128 << 10
	// A reader that passes its goal gets this much more, then twice what it has overrun.
	firstOverrun = 32 << 10
	maxOverrun   = 16 << 20
)

// Stream reads an object in order. Expect may be called from any goroutine; the
// other methods belong to one reader.
type Stream struct {
	pool     *Pool
	consumer *Consumer
	object   Object
	place    int64 // among those that wait
	ctx      context.Context
	cancel   context.CancelFunc
	wg       sync.WaitGroup
	woken    chan struct{}

	pos     int64
	current *chunk // the first of queue; written under pool.mu

	// Guarded by pool.mu.
	next, goal int64 // the first byte not requested, and not wanted
	overrun    int64
	queue      []*chunk
	held       int64
	active     bool
	undecided  bool
}

// Open returns a stream at start that reads ahead to goal. While it is
// undecided, it holds back the streams opened after it, until Expect.
func (c *Consumer) Open(ctx context.Context, o Object, start, goal int64, undecided bool) *Stream {
	return c.open(ctx, o, c.opened.Add(1), start, goal, undecided)
}

// OpenBeside returns a stream of other bytes of the object, which waits in the place of s.
func (s *Stream) OpenBeside(ctx context.Context, start, goal int64) *Stream {
	return s.consumer.open(ctx, s.object, s.place, start, goal, false)
}

func (c *Consumer) open(ctx context.Context, o Object, place, start, goal int64, undecided bool) *Stream {
	s := &Stream{
		pool: c.pool, consumer: c, object: o, place: place, woken: make(chan struct{}, 1),
		pos: start, next: start, goal: min(goal, o.Size), undecided: undecided,
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	c.add(s)
	s.pool.schedule()
	return s
}

// Expect settles an undecided stream's goal.
func (s *Stream) Expect(goal int64) {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	if s.undecided {
		s.goal, s.undecided = min(goal, s.object.Size), false
		s.pool.schedule()
	}
}

// Extend lets the stream read ahead to a later goal.
func (s *Stream) Extend(goal int64) {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.goal = max(s.goal, min(goal, s.object.Size))
	s.pool.schedule()
}

// Activate marks the stream as being read, which Next also does.
func (s *Stream) Activate() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.consumer.activate(s)
	s.pool.schedule()
}

func (s *Stream) wants() bool { return s.next < s.goal && s.ctx.Err() == nil }

func (s *Stream) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// Next returns the next bytes as soon as some have arrived. They are valid until
// the next call.
func (s *Stream) Next() ([]byte, error) { return s.take(1, maxPiece) }

// All returns the whole of a stream that fits one chunk. It is valid until Close.
func (s *Stream) All() ([]byte, error) { return s.take(s.object.Size-s.pos, s.object.Size) }

// Lend is All for the first n bytes. It returns none, and takes none, if those do not
// come in one chunk. The caller has claimed their memory, so they no longer count as readahead.
func (s *Stream) Lend(n int64) ([]byte, error) {
	s.advance()
	if s.current.size < n {
		return nil, nil
	}
	s.pool.disown(s.current)
	return s.take(n, n)
}

func (s *Stream) take(least, most int64) ([]byte, error) {
	for {
		if s.ctx.Err() != nil {
			return nil, context.Cause(s.ctx)
		}
		if s.pos >= s.object.Size {
			return nil, io.EOF
		}
		if s.current == nil {
			s.advance()
		}
		c := s.current
		done := c.done.Load() // before filled, which is final once done is set
		from, to := s.pos-c.start, c.filled.Load()
		switch {
		case to-from >= least:
			to = min(to, from+most)
			s.pos = c.start + to
			s.consumer.move()
			return c.buf[from:to:to], nil
		case done && c.err != nil:
			return nil, c.err
		case done:
			s.advance()
		case from < c.size:
			s.starve()
		default: // all is taken, and the request is about to end
			<-s.woken
		}
	}
}

// advance gives back the current chunk and moves to the next.
func (s *Stream) advance() {
	p := s.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	s.consumer.activate(s)
	if s.current != nil {
		p.drop(s.current)
		s.queue[0] = nil
		s.queue = s.queue[1:]
	}
	if len(s.queue) == 0 {
		if s.next >= s.goal {
			more := min(max(firstOverrun, 2*s.overrun), maxOverrun)
			s.overrun += more
			s.goal = min(s.next+more, s.object.Size)
		}
		p.launch(s, p.pace.limits().request)
	}
	s.current = s.queue[0]
	p.schedule()
}

// starve widens the consumer's window, and waits for bytes.
func (s *Stream) starve() {
	p, c := s.pool, s.consumer
	c.starving.Add(1)
	defer c.starving.Add(-1)
	p.mu.Lock()
	widens := c.window < p.pace.limits().window
	if widens {
		c.window *= 2
	}
	if widens || len(p.consumers) > 1 { // another may have become idle
		p.schedule()
	}
	p.mu.Unlock()
	<-s.woken
}

// account adds to the bytes that the stream holds. The caller holds pool.mu.
func (s *Stream) account(n int64) {
	s.held += n
	s.consumer.held += n
	s.pool.held.Add(n)
	if s.active {
		s.consumer.heldActive += n
	}
}

// dropLast gives back the farthest chunk, to be fetched again, unless it is being
// read. The caller holds pool.mu.
func (s *Stream) dropLast() bool {
	last := len(s.queue) - 1
	if last < 0 || s.queue[last] == s.current {
		return false
	}
	c := s.queue[last]
	s.queue[last] = nil
	s.queue, s.next = s.queue[:last], c.start
	s.pool.drop(c)
	return true
}

// Close cancels the stream's requests and waits for them.
func (s *Stream) Close() {
	p := s.pool
	s.cancel()
	p.mu.Lock()
	s.consumer.remove(s) // from here on, nothing is launched for s
	p.mu.Unlock()
	s.wg.Wait()

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range s.queue {
		p.drop(c)
	}
	s.queue, s.current = nil, nil
	p.schedule()
}
