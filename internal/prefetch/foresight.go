package prefetch

import (
	"iter"
	"sync"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/scatter"
)

const (
	firstForesight, maxForesight = 4, 64 // ranges
	// maxForeseen bounds the requests that are queued for one range before its turn.
	maxForeseen = 256
)

// foresight says when [Object.Foresee] runs for the ranges that wait for their turn: for
// the next few of each reader, and of the whole reading. "Few" doubles with each turn,
// so a read that stops early has wasted little.
type foresight struct {
	room int64 // for what it loads

	mu      sync.Mutex
	waiting []*prospect // in the order opened
	ahead   int         // ranges that are allowed, and whose turn has not come
	width   int
	kept    int64 // of the room
	largest int64 // that one range has kept
}

// A prospect is the foresight of one range.
type prospect struct {
	allowed, done chan struct{}
	// running is a lock, held across requests. It is a channel since a mutex would stop the clock of package synctest.
	running chan struct{}
	release func() // what was loaded, or nil; guarded by running

	isAllowed, isDue bool // guarded by foresight.mu
}

func (s *foresight) add() *prospect {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &prospect{allowed: make(chan struct{}), done: make(chan struct{}), running: make(chan struct{}, 1)}
	s.waiting = append(s.waiting, p)
	s.allowMore()
	return p
}

// Turn notes that a range is due, and which ranges follow it in the split of one of so many readers.
func (p *Prefetcher) Turn(due *Range, following iter.Seq[*Range], readers int) {
	s := &p.foresight
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := due.prospect; p != nil && !p.isDue {
		s.allow(p)
		p.isDue, s.ahead, s.width = true, s.ahead-1, min(2*s.width, maxForesight)
	}
	left := s.limit() / max(1, readers)
	for r := range following {
		left--
		if left < 0 {
			break
		}
		if r.prospect != nil {
			s.allow(r.prospect)
		}
	}
	s.allowMore()
}

// The caller holds mu for the next three.

func (s *foresight) limit() int { return int(min(int64(s.width), s.room/2/max(1, s.largest))) }

func (s *foresight) allowMore() {
	for len(s.waiting) > 0 && (s.waiting[0].isAllowed || s.ahead < s.limit()) {
		s.allow(s.waiting[0])
		s.waiting[0], s.waiting = nil, s.waiting[1:]
	}
}

func (s *foresight) allow(p *prospect) {
	if !p.isAllowed {
		p.isAllowed, s.ahead = true, s.ahead+1
		close(p.allowed)
	}
}

// Foreseen is what a range is going to read.
type Foreseen struct {
	// Starts are the first requests of the range.
	Starts []scatter.Span
	// Release frees the metadata that was loaded to find the Starts, such as a footer. Size is the memory that this metadata takes.
	Release func()
	Size    int64
}

// keep holds on to what was loaded for a range, if there is room.
func (s *foresight) keep(p *prospect, seen Foreseen) (isKept bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.largest = max(s.largest, seen.Size)
	if s.kept+seen.Size > s.room {
		return false
	}
	s.kept += seen.Size
	p.release = func() {
		seen.Release()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.kept -= seen.Size
	}
	return true
}

// end waits for a foresight whose context is done, and lets go of what it has loaded.
func (p *prospect) end() {
	p.running <- struct{}{}
	defer func() { <-p.running }()
	if p.release != nil {
		p.release()
		p.release = nil
	}
}

// foresee finds out what a range will read, and queues the requests for that.
func (p *Prefetcher) foresee(r *Range) {
	prospect, probe := r.prospect, r.Probe
	defer close(prospect.done)
	if probe.Err != nil || !probe.Object.CanForesee() {
		return
	}
	select {
	case <-prospect.allowed:
	case <-r.ctx.Done():
		return
	}
	// The ranges of an object take turns, so that only one meets a failure.
	select {
	case probe.foreseeing <- struct{}{}:
		defer func() { <-probe.foreseeing }()
	case <-r.ctx.Done():
		return
	}
	prospect.running <- struct{}{}
	defer func() { <-prospect.running }()
	if probe.isUnforeseeable || r.ctx.Err() != nil {
		return
	}
	err := p.queueRequests(r)
	probe.isUnforeseeable = err != nil
	if fault.IsPassing(err) { // the retries are used up
		_ = r.Fail(-1, err)
	}
}

func (p *Prefetcher) queueRequests(r *Range) error {
	seen, err := r.Probe.Object.Foresee(r.ctx, r.Probe.Ends, r.bounds.Start, r.bounds.End, p.foresight.room/4)
	if seen.Release != nil && (err != nil || !p.foresight.keep(r.prospect, seen)) {
		seen.Release()
	}
	if err != nil || p.pool.IsNear() {
		return err
	}
	for _, span := range seen.Starts[:min(len(seen.Starts), maxForeseen)] {
		r.expect(r.Body.stream, span.Start, span.End)
	}
	return nil
}
