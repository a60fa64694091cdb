package inputformat

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/hint"
	"github.com/inputformat/inputformat/internal/ledger"
	"github.com/inputformat/inputformat/internal/prefetch"
)

const (
	// splitsAhead bounds the splits between two stages of indexing. cutsAhead bounds the cuts that a worker has found
	// and not yet delivered.
	splitsAhead, cutsAhead = 64, 32
	// entriesPerSplit is how many restart points to ask for in each split, so that a cut falls near its ideal offset.
	entriesPerSplit = 64
)

// IndexedSplits is like [Input.Splits], but also cuts the objects that cannot be split by their bytes alone, such as
// gzip and quoted CSV. To do so it reads them once. [Job.Index] has the rules, and can be stopped and resumed.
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

// Index passes the job's splits to fn, in order and on the caller's goroutine. On the way it cuts each large object
// that only a [MidwayDecoder] can enter, such as gzip, into splits of the input's split size. It finds the cuts by
// skimming up to [Tuning.Workers] objects at once, and passes on each split as soon as it is found.
//
// If fn returns nil or [ErrStop], the split is committed, as with a [ScanFunc]. [Job.Rest] yields the work that is
// not committed, to be indexed further or just read.
//
//   - The splits count records, so index with the format that will read them. Under other settings they are refused
//     with [ErrBadSplit].
//   - The same objects and settings give the same splits, however often indexing is stopped and resumed.
//   - Skimming makes no records, and does not call the function of a [Map]. It does run a [FlatMap], and decodes JSON
//     under Reject, since those decide how many records there are. Only the readers of the splits call Reject and
//     report skips.
//   - Skimming stops at an object's last cut, and may miss bad records. Damage that it does meet is an error. If
//     [Skip] covers the error, the remainder of the object becomes one split.
//   - When the splits are read under Skip, a bad record costs the remainder of its own split. The later splits are
//     still read.
//   - Together the splits fetch the object about once. Each split also fetches the first block and the block in which
//     it ends, which matters only for lz4's blocks of 4 MiB. One large frame or block is read to its end, and stays one split.
func (j *Job[T]) Index(ctx context.Context, fn func(Split) error) error {
	x := &indexing[T]{Job: j, size: j.in.splitSize(), workers: semaphore.NewWeighted(int64(j.in.Settings().Workers))}
	ctx, cancel := context.WithCancel(ctx)
	x.reading = j.in.newReading(ctx)
	x.reading.skipper = &skipper{shared: x.reading.shared} // the splits' readers will skip and report
	x.reading.skims, x.reading.spacing = true, clamp(x.size/entriesPerSplit, 1, usualSpacing)
	defer x.reading.prefetcher.Wait()
	defer x.running.Wait()
	defer cancel()

	for c, err := range x.ahead(ctx, x.started(ctx, x.ahead(ctx, x.lookedAt(ctx)))) {
		if err == nil {
			err = x.deliver(ctx, c, fn)
		}
		if fault.IsOnly(err, ErrStop) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// indexing is one run of Index. It reads an object once, and takes checkpoints at restart points. Two neighbouring
// checkpoints bound one split. The codec reports its first point in each fixed interval of the data, and the restart
// point is the first record after that point. So the cuts do not depend on requests, on cores, or on where the
// indexing began.
//
// Each split passes three stages, which run at the same time: lookedAt, started and deliver.
type indexing[T any] struct {
	*Job[T]
	reading *reading
	size    int64
	workers *semaphore.Weighted // one for each object from its start until its last split is delivered
	running sync.WaitGroup
}

// A cutting is one of the job's splits on its way through indexing.
type cutting struct {
	entry *ledger.Entry[work]
	work
	probe   *prefetch.Probe // of its object, if the name does not show whether it is Whole
	isWhole bool            // it is one range, of a large object that is Whole
	length  int64           // of that range, as it was planned
	stamp   string          // of the object, if it is probed
	cuts    chan cut        // nil if there are none
	err     error           // set before cuts is closed
}

type cuttings = iter.Seq2[*cutting, error]

// ahead runs a stage on a goroutine of its own, up to the first error.
func (x *indexing[T]) ahead(ctx context.Context, stage cuttings) cuttings {
	line := make(chan *cutting, splitsAhead)
	var err error
	x.running.Go(func() {
		defer close(line)
		defer fault.Recover(&err)
		var c *cutting
		for c, err = range stage {
			if err != nil {
				return
			}
			select {
			case line <- c:
			case <-ctx.Done():
				err = context.Cause(ctx)
				return
			}
		}
	})
	return func(yield func(*cutting, error) bool) {
		for c := range line {
			if !yield(c, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// lookedAt yields the job's splits, and starts to probe the objects of those that may be worth cutting.
func (x *indexing[T]) lookedAt(ctx context.Context) cuttings {
	return func(yield func(*cutting, error) bool) {
		var last *prefetch.Probe
		for entry, err := range x.ledger.Entries(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			c := &cutting{entry: entry, work: x.ledger.Item(entry)}
			if x.needsProbe(c) {
				if o := (&inspected{Object: c.Ranges[0].Object(), reading: x.reading}); last == nil || !last.Object.Equal(o) {
					last = x.reading.prefetcher.Probe(o, true)
				}
				c.probe = last
			}
			if !yield(c, nil) {
				return
			}
		}
	}
}

// needsProbe reports whether the object's head must be fetched to tell if the object is Whole. It sets c.isWhole if
// the name already shows that.
func (x *indexing[T]) needsProbe(c *cutting) bool {
	if len(c.Ranges) != 1 || c.validate() != nil {
		return false
	}
	rg := c.Ranges[0]
	if rg.isEmpty() || !isWorthCutting(rg.Size, x.size) {
		return false
	}
	byName := x.reading.layoutOf(rg.Object(), nil).Access
	c.isWhole, c.length = byName == Whole && rg.isWhole(), rg.End-rg.Start
	return !c.isWhole && byName != Random && byName != Sparse
}

// started yields each split once its cutting has begun, if it needs any.
func (x *indexing[T]) started(ctx context.Context, lookedAt cuttings) cuttings {
	return func(yield func(*cutting, error) bool) {
		for c, err := range lookedAt {
			if err == nil && c.probe != nil {
				err = x.awaitProbe(c)
			}
			if err == nil && c.isWhole && c.Ranges[0].Start == 0 {
				err = x.start(ctx, c)
			}
			if !yield(c, err) {
				return
			}
		}
	}
}

func (x *indexing[T]) awaitProbe(c *cutting) error {
	rg, o := c.Ranges[0], c.probe.Object.(*inspected)
	c.probe.Wait()
	if c.probe.Err != nil {
		return x.unlessSkipped(locate(rg.URL, -1, c.probe.Err))
	}
	counted, err := rg.check(o.layout, o.access)
	if err != nil {
		return locate(rg.URL, -1, err)
	}
	c.isWhole, c.stamp = o.access == Whole, stamp(o.layout, counted.former)
	return nil
}

func (x *indexing[T]) unlessSkipped(err error) error {
	if x.in.Skip.covers(err) {
		return nil
	}
	return err
}

// start begins to cut a range that reads a whole object.
func (x *indexing[T]) start(ctx context.Context, c *cutting) error {
	all := c.Ranges[0]
	all.End = all.Size // its other ranges are dropped
	c.Ranges = []Range{all}
	if !all.canBeCut(x.size) {
		return nil
	}
	if x.workers.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	r, err := x.in.newReader(x.reading, c.work)
	if err != nil {
		return err
	}
	r.ownAccount() // in order, since the oldest can always go on
	c.cuts = make(chan cut, cutsAhead)
	x.running.Go(func() {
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
	// give passes a split to fn. If fn accepts the split, give records rest as what is left of the entry.
	give := func(s Split, rest ...Range) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := fn(s)
		if err == nil || fault.IsOnly(err, ErrStop) {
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
		defer x.workers.Release(1)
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

// A cut divides a range of Whole data in two: a finished split, and the rest.
type cut struct{ split, rest Range }

// cutAt cuts r where rest, a checkpoint of r, begins.
func (r Range) cutAt(rest Range) cut {
	r.Until, r.Hint.End = rest.Delivered, rest.Hint.Start
	r.Fingerprint, r.Layout = rest.Fingerprint, rest.Layout
	return cut{r, rest}
}

// nextCut returns the stored offsets between which the range's next cut must fall. The first is a multiple of size,
// so that cuts do not depend on where the indexing began.
func (r Range) nextCut(size int64) (from, before int64) {
	start, end := r.hinted()
	return start - start%size + size, end - int64((splitSlop-1)*float64(size))
}

func (r Range) canBeCut(size int64) bool {
	from, before := r.nextCut(size)
	return from < before
}

// cuts skims the reader's one range and yields its cuts, until the remainder is too short to cut.
func (r *RecordReader[T]) cuts(size int64) iter.Seq[cut] {
	return func(yield func(cut) bool) {
		left := r.left.Ranges[0]
		for m := range r.restartPoints() {
			from, before := left.nextCut(size)
			switch {
			case m.Records < left.Delivered: // on the way to a checkpoint that had no hint
				left.Hint = r.hintAt(left.Delivered, Split{[]Range{left}})
			case m.Offset >= before || r.turn.cursor.Room() == 0:
				return
			case m.Offset >= from:
				rest := r.Rest().Ranges[0]
				if rest.Hint.Start != m.Offset { // its state is too large
					continue
				}
				if !yield(left.cutAt(rest)) {
					return
				}
				left = rest
			}
			if !left.canBeCut(size) {
				return
			}
		}
	}
}

// restartPoints yields each restart point once the reader is at the first record after it.
func (r *RecordReader[T]) restartPoints() iter.Seq[*hint.Point] {
	return func(yield func(*hint.Point) bool) {
		var last *hint.Point
		for r.Next() && r.turn.src.EntrySpacing() > 0 {
			if r.turn.hints.Newest == last {
				continue
			}
			last = r.turn.hints.Newest
			if !yield(last) {
				return
			}
		}
	}
}
