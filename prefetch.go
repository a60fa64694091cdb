package inputformat

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A range's last record ends past its End. Asking for this much more at once
// usually spares a round trip.
const minSlack, maxSlack = 4 << 10, 256 << 10

// prefetcher starts fetching ranges before their turn. How much of a range is
// wanted depends on its object's layout, so it first probes the object's head.
type prefetcher struct {
	ctx    context.Context
	engine *engine
	layout func(Object, []byte) Layout
	// scratch is what the workers of one scan share. Were it the Input's, a scan
	// within another could wait for room that the outer one holds.
	scratch *semaphore.Weighted
	last    *probe
	wg      sync.WaitGroup
}

// probe is the head of an object, shared by consecutive ranges of it.
type probe struct {
	object Object
	done   chan struct{}
	head   []byte
	layout Layout
	err    error
}

func (p *prefetcher) source(r Range) *Source {
	e, o := p.engine, r.Object()
	s := &Source{Object: o, Start: r.Start, End: r.End, engine: e, scratch: p.scratch, skip: r.Skip, anchor: -1}
	s.blob.pool, s.blob.remote, s.body.blob = e.pool, e.remote(o), &s.blob
	s.blob.ctx, s.cancel = context.WithCancel(p.ctx)
	s.body.taken.Store(r.Start)
	if r.Start == r.End {
		return s
	}

	var sure int64 // how far the range is needed, whatever its head shows
	if r.Start == 0 {
		switch access := p.layout(o, nil).Access; {
		case access != Sparse && r.End == o.Size && o.Size <= e.ChunkSize:
			s.whole = e.pool.Open(s.blob.ctx, s.blob.remote, 0, o.Size, false)
			return s
		case access == Splittable, access == Whole:
			sure = r.End
		}
	}
	if p.last == nil || p.last.object != o {
		p.last = p.probe(o)
	}
	s.probe = p.last
	s.body.stream = e.pool.Open(s.blob.ctx, s.blob.remote, max(r.Start, min(o.Size, HeadSize)), sure, true)
	p.wg.Go(s.awaitProbe)
	return s
}

func (p *prefetcher) probe(o Object) *probe {
	b := &probe{object: o, done: make(chan struct{}), head: make([]byte, min(o.Size, HeadSize))}
	p.wg.Go(func() {
		defer close(b.done)
		defer recoverAs(&b.err)
		if b.err = p.engine.pool.ReadAt(p.ctx, p.engine.remote(o), b.head, 0); b.err == nil {
			b.layout = p.layout(o, b.head)
		}
	})
	return b
}

// awaitProbe tells the range's stream how far to read ahead, once that is known.
func (s *Source) awaitProbe() {
	<-s.probe.done
	var goal int64
	switch access := s.probe.layout.Access; {
	case s.probe.err != nil:
	case access == Splittable:
		goal = s.End + clamp((s.End-s.Start)/128, minSlack, maxSlack)
	case access == Whole && s.Start == 0:
		goal = s.Object.Size
	}
	s.body.stream.Expect(goal)
}

// await waits for the head and the layout, and reports whether the range can own any record.
func (s *Source) await(layout func(Object, []byte) Layout) (hasRecords bool, err error) {
	switch {
	case s.whole != nil:
		if s.blob.head, err = s.whole.All(); err != nil {
			return false, err
		}
		s.layout = layout(s.Object, s.Head())
	case s.probe != nil:
		s.body.stream.Activate()
		if s.awaitProbe(); s.probe.err != nil {
			return false, s.probe.err
		}
		s.blob.head, s.layout = s.probe.head, s.probe.layout
	default:
		return false, nil
	}
	return s.layout.Access != Whole || s.Start == 0, nil
}
