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
	pool   *Pool
	object Object
	ctx    context.Context
	cancel context.CancelFunc
	wg     sync.WaitGroup
	woken  chan struct{}

	pos     int64
	current *chunk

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
func (p *Pool) Open(ctx context.Context, o Object, start, goal int64, undecided bool) *Stream {
	s := &Stream{pool: p, object: o, pos: start, next: start, goal: min(goal, o.Size), undecided: undecided, woken: make(chan struct{}, 1)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting = append(p.waiting, s)
	p.schedule()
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

// Activate marks the stream as being read, which Next also does.
func (s *Stream) Activate() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.pool.activate(s)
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
			return (*c.buf)[from:to:to], nil
		case done && c.err != nil:
			return nil, c.err
		case done:
			s.advance()
		default:
			if from < c.size {
				s.starve()
			}
			<-s.woken
		}
	}
}

// advance gives back the current chunk and moves to the next.
func (s *Stream) advance() {
	p := s.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	p.activate(s)
	if s.current != nil {
		p.release(s, s.current)
		s.queue = s.queue[1:]
	}
	if len(s.queue) == 0 {
		if s.next >= s.goal {
			more := min(max(firstOverrun, 2*s.overrun), maxOverrun)
			s.overrun += more
			s.goal = min(s.next+more, s.object.Size)
		}
		p.launch(s)
	}
	s.current = s.queue[0]
	p.schedule()
}

// starve widens the window, because the reader is about to wait.
func (s *Stream) starve() {
	if s.pool.pace.widen() {
		s.Activate()
	}
}

// Close cancels the stream's requests and waits for them.
func (s *Stream) Close() {
	p := s.pool
	s.cancel()
	p.mu.Lock()
	p.forget(s) // from here on, nothing is launched for s
	p.mu.Unlock()
	s.wg.Wait()

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range s.queue {
		p.release(s, c)
	}
	s.queue, s.current = nil, nil
	p.schedule()
}
