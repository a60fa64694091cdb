package inputformat

import (
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/scatter"
)

// maxForeseen bounds the requests that are queued for one range before its turn.
const maxForeseen = 256

// foresight applies [Layout.Foresee] to the ranges of a reading that wait for their turn.
type foresight struct {
	group *budget.Group   // apart from the readers', which wait for it
	last  <-chan struct{} // closed when the range before has queued its requests
	kept  atomic.Int64    // bytes of the values of [Once] that waiting ranges hold on to
}

// attempts is what the ranges of an object know of each other's foresight.
type attempts struct {
	sync.Mutex
	hasFailed bool // and would again
}

// foresee starts to find out what a range will read, and to fetch that.
func (rd *reading) foresee(f *fetched) {
	before, done := rd.foresight.last, make(chan struct{})
	rd.foresight.last, f.foreseen = done, done
	rd.probes.Go(func() {
		defer close(done)
		f.awaitTop()
		spans := rd.spansOf(f)
		if before != nil { // the pool serves streams in the order that they are opened
			<-before
		}
		for _, span := range spans[:min(len(spans), maxForeseen)] {
			f.expect(span.Start, span.End)
		}
	})
}

// spansOf returns the requests that the range's scatter will start with.
func (rd *reading) spansOf(f *fetched) (spans []scatter.Span) {
	t := f.top
	if t.err != nil || t.layout.Foresee == nil {
		return nil
	}
	t.attempts.Lock()
	defer t.attempts.Unlock()
	if t.attempts.hasFailed {
		return nil
	}
	err := rd.look(f.ctx, rd.foresight.group, t.object, t.head, func(src *Source) (err error) {
		defer fault.Recover(&err)
		src.Start, src.End, src.scratch = f.rg.Start, f.rg.End, rd.shared.tuning.Memory/64
		groups, err := t.layout.Foresee(src)
		if err != nil {
			return err
		}
		rd.keep(f, src)
		if !rd.shared.store.pool.IsNear() {
			spans = scatter.Starts(scatterSpans(groups), rd.scatterRoom())
		}
		return nil
	})
	t.attempts.hasFailed = err != nil
	if fault.IsPassing(err) { // the retries are used up
		_ = f.fail(-1, err)
	}
	return spans
}

// keep holds on to what foresight has loaded until the range is done, if there is room.
func (rd *reading) keep(f *fetched, src *Source) {
	size, kept, uses := src.onceSize, &rd.foresight.kept, src.inUse
	if kept.Add(size) > rd.shared.tuning.Memory/16 {
		kept.Add(-size)
		return
	}
	src.inUse, f.inUse = nil, append(uses, func() { kept.Add(-size) })
}

// scatterRoom is half of a reader's share, so that every worker can start.
func (rd *reading) scatterRoom() int64 {
	return rd.shared.budget.Share() / 2 / int64(max(2, rd.readers))
}
