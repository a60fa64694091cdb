package inputformat

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/ledger"
	"github.com/inputformat/inputformat/internal/ordered"
)

const (
	// splitsAhead bounds the splits that are being looked at, and those that each object has ready.
	splitsAhead = 64
	// entriesPerSplit lets a cut fall near its due place.
	entriesPerSplit = 64
)

// IndexedSplits is [Input.Splits], except that it also cuts the objects that have no marks to
// split at, such as gzip and quoted CSV. For that it reads them once; see [Job.Index].
func (in *Input[T]) IndexedSplits(ctx context.Context) iter.Seq2[Split, error] {
	return func(yield func(Split, error) bool) {
		job := in.start(ctx, in.planForOthers)
		defer job.Close()
		wanted := true
		err := job.Index(ctx, func(s Split) error {
			wanted = yield(s, nil)
			if !wanted {
				return ErrStop
			}
			return nil
		})
		if err != nil && wanted {
			yield(Split{}, err)
		}
	}
}

// Index gives the job's splits to fn, in order and on the caller's goroutine. It cuts each
// large one that only a [MidwayDecoder] can enter into splits of the input's size, which come
// as soon as they are found. To find them it skims the objects, up to [Tuning.Workers] at once.
// The same objects and settings give the same splits, also if the work is stopped and resumed.
//
// As with a [ScanFunc], nil or [ErrStop] commits. [Job.Rest] is then what fn has not been
// given, to be indexed further or just read.
func (j *Job[T]) Index(ctx context.Context, fn func(Split) error) error {
	x := &indexing[T]{Job: j, size: j.in.splitSize(), line: make(chan *cutting, splitsAhead)}
	ctx, cancel := context.WithCancel(ctx)
	x.reading = j.in.newReading(ctx)
	x.reading.skipper = &skipper{shared: x.reading.shared} // the splits' readers will skip and report
	x.reading.skims, x.reading.spacing = true, clamp(x.size/entriesPerSplit, 1, usualSpacing)
	defer x.reading.probes.Wait()
	defer x.running.Wait()
	defer cancel()

	var feedErr error
	x.running.Go(func() {
		defer close(x.line)
		defer fault.Recover(&feedErr)
		feedErr = x.feed(ctx)
	})
	for c := range x.line {
		err := x.deliver(ctx, c, fn)
		if isOnly(err, ErrStop) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return feedErr
}

// indexing is one run of Index: a feeder that starts on splits ahead, and their line.
type indexing[T any] struct {
	*Job[T]
	reading *reading
	size    int64
	line    chan *cutting
	running sync.WaitGroup
	lastTop *top
}

// A cutting is what becomes of one of the job's splits.
type cutting struct {
	entry *ledger.Entry[work]
	work
	isWhole bool     // it is one range, of a large object that is Whole
	length  int64    // of that range, as it was planned
	stamp   string   // of the object, if its top was fetched
	cuts    chan cut // nil if there are none
	err     error    // set before cuts is closed
}

// A cut parts a range in two.
type cut struct{ split, rest Range }

func (x *indexing[T]) feed(ctx context.Context) error {
	workers := semaphore.NewWeighted(int64(x.in.Settings().Workers))
	for c, err := range ordered.Map(ctx, x.ledger.Entries(ctx), func() int { return splitsAhead }, x.look) {
		if err == nil && c.isWhole && c.Ranges[0].Start == 0 {
			err = x.start(ctx, c, workers)
		}
		if err != nil {
			return err
		}
		select {
		case x.line <- c:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// look finds out whether a split is one to cut. Unless the name shows that, it takes the object's top.
func (x *indexing[T]) look(entry *ledger.Entry[work]) ordered.Task[*cutting] {
	c := &cutting{entry: entry, work: x.ledger.Item(entry)}
	if len(c.Ranges) != 1 || c.validate() != nil || !isWorthCutting(c.Ranges[0].Size, x.size) {
		return ordered.Just(c)
	}
	rg := c.Ranges[0]
	c.length = rg.End - rg.Start
	byName := x.reading.layoutOf(rg.Object(), nil).Access
	c.isWhole = byName == Whole && rg.isWhole()
	if c.isWhole || byName == Random || byName == Sparse {
		return ordered.Just(c)
	}
	if x.lastTop == nil || x.lastTop.object != rg.Object() {
		x.lastTop = x.reading.probe(rg.Object(), true)
	}
	t := x.lastTop
	return ordered.Call(func(context.Context) (*cutting, error) {
		<-t.known
		if t.err != nil {
			return c, x.unlessSkipped(locate(rg.URL, -1, t.err))
		}
		former, err := rg.check(t.layout, t.access)
		c.isWhole, c.stamp = t.access == Whole && rg.Start < rg.End, stamp(t.layout, former)
		if err != nil {
			return nil, locate(rg.URL, -1, err)
		}
		return c, nil
	})
}

func (x *indexing[T]) unlessSkipped(err error) error {
	if x.in.Skip.covers(err) {
		return nil
	}
	return err
}

// start begins to cut a range that reads a whole object.
func (x *indexing[T]) start(ctx context.Context, c *cutting, workers *semaphore.Weighted) error {
	all := c.Ranges[0]
	all.End = all.Size // its other ranges are dropped
	c.Ranges = []Range{all}
	if _, _, ok := all.nextCut(x.size); !ok {
		return nil
	}
	if workers.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	r, err := x.in.newReader(x.reading, c.work)
	if err != nil {
		return err
	}
	r.openAccount() // in order, since the oldest can always go on
	c.cuts = make(chan cut, splitsAhead)
	x.running.Go(func() {
		defer workers.Release(1)
		defer close(c.cuts)
		defer fault.Recover(&c.err)
		defer r.Close()
		for next := range r.cuts(x.size) {
			select {
			case c.cuts <- next:
			case <-ctx.Done():
				c.err = context.Cause(ctx)
				return
			}
		}
		c.err = x.unlessSkipped(r.Err())
	})
	return nil
}

func (x *indexing[T]) deliver(ctx context.Context, c *cutting, fn func(Split) error) error {
	// give hands over a split, and commits with what is then left of the entry.
	give := func(s Split, rest ...Range) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := fn(s)
		if err == nil || isOnly(err, ErrStop) {
			x.commit(c, rest)
		}
		return err
	}
	if c.isWhole && c.Ranges[0].Start > 0 { // it owns nothing
		x.commit(c, nil)
		return nil
	}
	last := c.Split
	if c.cuts != nil {
		for next := range c.cuts {
			if err := give(Split{[]Range{next.split}}, next.rest); err != nil {
				return err
			}
			last = Split{[]Range{next.rest}}
		}
	}
	if c.err != nil {
		return c.err
	}
	return give(last)
}

func (x *indexing[T]) commit(c *cutting, rest []Range) {
	var finished int64
	if len(rest) == 0 {
		finished = c.length
		x.ledger.Finish(c.entry)
	} else {
		x.ledger.Update(c.entry, work{Split{rest}, c.modified})
	}
	if c.isWhole && c.stamp != "" { // under another layout, the ranges that are left would own records
		x.mu.Lock()
		defer x.mu.Unlock()
		x.advance(c.Ranges[0].Object(), finished, c.stamp)
	}
}

// nextCut returns the stored offsets between which a range of Whole data is to be cut. They
// lie on a grid, so that they do not depend on where the indexing began.
func (r Range) nextCut(size int64) (from, before int64, ok bool) {
	start, end := r.hinted()
	from, before = start-start%size+size, end-int64((splitSlop-1)*float64(size))
	return from, before, from < before
}

// cuts reads the reader's one range for as long as that can be cut further.
func (r *RecordReader[T]) cuts(size int64) iter.Seq[cut] {
	return func(yield func(cut) bool) {
		left := r.left.Ranges[0]
		from, before, ok := left.nextCut(size)
		for seen := (*mark)(nil); ok && r.Next() && r.src.EntrySpacing() > 0; {
			m := r.hints.newest
			if m == seen {
				continue
			}
			seen = m
			wasReplayed := m.records < left.Delivered
			if !wasReplayed && m.Offset < from {
				continue
			}
			rest := r.Rest().Ranges[0]
			switch {
			case wasReplayed:
				left.Hint = rest.Hint
			case m.Offset >= before || rest.Delivered == left.Until:
				return
			case rest.Hint.Start == m.Offset: // or else the state is too large
				left.Until, left.Hint.End, left.Fingerprint, left.Layout = rest.Delivered, m.Offset, rest.Fingerprint, rest.Layout
				if !yield(cut{left, rest}) {
					return
				}
				left = rest
			}
			from, before, ok = left.nextCut(size)
		}
	}
}
