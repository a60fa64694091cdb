package inputformat

import (
	"sync"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/scatter"
)

const (
	firstForesight, maxForesight = 4, 64 // ranges
	// maxForeseen bounds the requests that are queued for one range before its turn.
	maxForeseen = 256
)

// foresight says when [Layout.Foresee] runs for the ranges that wait for their turn: for
// the next few of each reader, and of the whole reading. "Few" doubles with each turn,
// so a read that stops early has wasted little.
type foresight struct {
	group *budget.Group // apart from the readers', which wait for it
	room  int64         // for what it loads with Once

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
	running       sync.Mutex
	inUse         []func() // as for a [Source]; guarded by running

	isAllowed, isDue bool // guarded by foresight.mu
}

func (s *foresight) add() *prospect {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &prospect{allowed: make(chan struct{}), done: make(chan struct{})}
	s.waiting = append(s.waiting, p)
	s.allowMore()
	return p
}

// turn notes that a range is due, and which follow it in the split of one of so many readers.
func (s *foresight) turn(due *fetched, following []*fetched, readers int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := due.prospect; p != nil && !p.isDue {
		s.allow(p)
		p.isDue, s.ahead, s.width = true, s.ahead-1, min(2*s.width, maxForesight)
	}
	for _, f := range following[:min(len(following), s.limit()/max(1, readers))] {
		if f.prospect != nil {
			s.allow(f.prospect)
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

// keep holds on to what a range's foresight has loaded, if there is room.
func (s *foresight) keep(p *prospect, src *Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := src.onceSize
	s.largest = max(s.largest, size)
	if s.kept+size > s.room {
		return
	}
	s.kept += size
	p.inUse, src.inUse = src.inUse, nil
	p.inUse = append(p.inUse, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.kept -= size
	})
}

// end waits for a foresight whose context is done, and lets go of what it has loaded.
func (p *prospect) end() {
	p.running.Lock()
	defer p.running.Unlock()
	for _, release := range p.inUse {
		release()
	}
	p.inUse = nil
}

// foresee finds out what a range will read, and queues the requests for that.
func (rd *reading) foresee(f *fetched) {
	p, t := f.prospect, f.top
	defer close(p.done)
	if t.err != nil || t.layout.Foresee == nil {
		return
	}
	select {
	case <-p.allowed:
	case <-f.ctx.Done():
		return
	}
	// The ranges of an object take turns, so that only one meets a failure.
	select {
	case t.foreseeing <- struct{}{}:
		defer func() { <-t.foreseeing }()
	case <-f.ctx.Done():
		return
	}
	p.running.Lock()
	defer p.running.Unlock()
	if t.isUnforeseeable || f.ctx.Err() != nil {
		return
	}
	err := rd.look(f.ctx, rd.foresight.group, t.object, t.head, func(src *Source) error { return rd.queueRequests(f, src) })
	t.isUnforeseeable = err != nil
	if fault.IsPassing(err) { // the retries are used up
		_ = f.fail(-1, err)
	}
}

func (rd *reading) queueRequests(f *fetched, src *Source) (err error) {
	defer fault.Recover(&err)
	src.Start, src.End, src.scratch = f.rg.Start, f.rg.End, rd.foresight.room/4
	groups, err := f.top.layout.Foresee(src)
	if err != nil {
		return err
	}
	rd.foresight.keep(f.prospect, src)
	if rd.shared.store.pool.IsNear() {
		return nil
	}
	starts := scatter.Starts(scatterSpans(groups), rd.scatterRoom())
	for _, span := range starts[:min(len(starts), maxForeseen)] {
		f.expect(f.body.stream, span.Start, span.End)
	}
	return nil
}

// scatterRoom is half of a reader's share, so that every worker can start.
func (rd *reading) scatterRoom() int64 {
	return rd.shared.budget.Share() / 2 / int64(max(2, rd.readers))
}
