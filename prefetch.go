package inputformat

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/fetch"
)

// A range's last record ends past its End. Asking for this much more at once
// usually spares a round trip.
const minSlack, maxSlack = 4 << 10, 256 << 10

// reading is what the ranges of one scan, or of one lone reader, share. It starts
// to fetch them before their turn. How much of a range is wanted depends on its
// object's layout, so it first probes the object's top.
type reading struct {
	ctx      context.Context
	shared   *resources
	layoutOf func(Object, []byte) Layout
	skipper  *skipper
	consumer *fetch.Consumer
	// Were the group the Input's, a scan within another could wait for room that
	// the outer one holds.
	group   *budget.Group
	common  sync.Map // see [Shared]
	readers int      // at most so many decode at once
	skims   bool     // see [Midway.Skim]
	spacing int64    // see [Source.EntrySpacing]

	lastTop   atomic.Pointer[top]
	examining chan struct{} // a place for each Examine that may run at once
	foresight foresight
	probes    sync.WaitGroup
}

func (in *Input[T]) newReading(ctx context.Context) *reading {
	shared := in.resources()
	return &reading{
		ctx: ctx, shared: shared, skipper: in.newSkipper(), spacing: usualSpacing, examining: make(chan struct{}, 2),
		consumer: shared.store.pool.NewConsumer(), group: shared.budget.NewGroup(shared.tuning.StallTimeout),
		foresight: foresight{group: shared.budget.NewGroup(shared.tuning.StallTimeout), room: shared.tuning.Memory / 8, width: firstForesight},
		layoutOf:  func(o Object, head []byte) Layout { return in.Format.Layout(o, head) },
	}
}

// top is what the start of an object shows. Consecutive ranges of it share one.
type top struct {
	object   Object
	modified atomic.Pointer[time.Time]
	known    chan struct{} // closed when the following are set

	head     []byte
	layout   Layout
	access   Access // the layout's, or what Examine made of it
	examined bool
	err      error

	foreseeing      chan struct{} // has one place, which guards the following
	isUnforeseeable bool
}

func (t *top) date(modified time.Time) { t.modified.Store(&modified) }

// fetched is the bytes of one range.
type fetched struct {
	*blob
	rg    Range
	top   *top
	body  *RangeReader  // stands at the range's Start
	whole *fetch.Stream // if one request fetches the whole object; else it is probed

	// A range with a hint reads only the top with body. The decoder may then go on with midway.
	midway   *RangeReader
	isPlaced atomic.Bool // it has done so or not, and body is the reader of the records

	counting             // of its checkpoint
	isPutOff atomic.Bool // it was cancelled for a pause

	prospect *prospect // if it is probed
}

// prefetch starts to fetch a range.
func (rd *reading) prefetch(rg Range) *fetched {
	store, o := rd.shared.store, rg.Object()
	f := &fetched{rg: rg, top: &top{object: o}}
	f.blob = newBlob(rd.ctx, store.pool, rd.consumer, store.remote(o, f.top.date))
	f.body = f.reader(rg.Start, 0)
	if rg.isEmpty() {
		return f
	}

	var sure int64 // how far the range is needed, whatever its head shows
	if rg.Start == 0 && !rg.isEntered() && rg.Until == 0 {
		access := rd.layoutOf(o, nil).Access
		if access != Sparse && rg.isWhole() && o.Size <= store.pool.ChunkSize() {
			f.whole = f.open(0, o.Size, false)
			return f
		}
		if access == Splittable || access == Whole {
			sure = rg.End
		}
	}
	f.top = rd.lastTop.Load()
	if f.top == nil || f.top.object != o {
		f.top = rd.probe(o, !rg.isWhole())
		rd.lastTop.Store(f.top)
	}
	f.body.stream = f.open(max(rg.Start, min(o.Size, HeadSize)), sure, true)
	if rg.isEntered() {
		from := rg.Hint.Start - rg.Hint.Keyed
		f.midway = f.reader(from, 0)
		f.midway.stream = f.open(max(from, min(o.Size, HeadSize)), f.wholeGoal(), false)
	}
	f.prospect = rd.foresight.add()
	rd.probes.Go(func() {
		f.awaitTop()
		rd.foresee(f)
	})
	return f
}

func (rd *reading) probe(o Object, isCut bool) *top {
	t := &top{object: o, known: make(chan struct{}), foreseeing: make(chan struct{}, 1), head: make([]byte, min(o.Size, HeadSize))}
	rd.probes.Go(func() {
		defer close(t.known)
		defer fault.Recover(&t.err)
		store := rd.shared.store
		t.err = store.pool.ReadAt(rd.ctx, store.remote(o, t.date), t.head, 0)
		if t.err != nil {
			return
		}
		t.layout = rd.layoutOf(o, t.head)
		t.access = t.layout.Access
		if isCut && t.access == Splittable && t.layout.Examine != nil {
			t.err = rd.examine(t)
		}
	})
	return t
}

func (rd *reading) examine(t *top) error {
	rd.examining <- struct{}{}
	defer func() { <-rd.examining }()
	// Ranges that hold the budget may be waiting for this, so it must not wait for them.
	group := rd.shared.budget.NewGroup(rd.shared.tuning.StallTimeout)
	return rd.look(rd.ctx, group, t.object, t.head, func(src *Source) (err error) {
		t.access, err = t.layout.Examine(src)
		t.examined = t.access == Splittable
		return err
	})
}

// look lets a format read the top of an object, outside any range. It fetches the
// head if that is nil.
func (rd *reading) look(ctx context.Context, group *budget.Group, o Object, head []byte, read func(*Source) error) error {
	store := rd.shared.store
	b := newBlob(ctx, store.pool, rd.consumer, store.remote(o, nil))
	defer b.close()
	if head == nil {
		head = make([]byte, min(o.Size, HeadSize))
		if _, err := b.ReadAt(head, 0); err != nil {
			return err
		}
	}
	b.head = head
	src := &Source{
		Object: o, End: 1, blob: b, body: b.reader(0, 0), reading: rd, scratch: rd.shared.budget.Share(),
		account: group.Open(), cores: func() int { return 1 }, isNew: func(int64) bool { return false },
	}
	defer src.account.Close()
	defer src.close()
	defer b.cancel()
	err := read(src)
	return cmp.Or(b.failed(), err)
}

func withSlack(start, end int64) int64 { return end + clamp((end-start)/128, minSlack, maxSlack) }

func (f *fetched) wholeGoal() int64 { return withSlack(f.rg.hinted()) }

// awaitTop tells the range's stream how far to read ahead, once that is known.
func (f *fetched) awaitTop() {
	<-f.top.known
	var goal int64
	switch {
	case f.top.err != nil, f.rg.isEntered():
	case f.rg.Start == 0 && (f.top.access == Whole || f.rg.Hint.End > 0):
		goal = f.wholeGoal()
	case f.top.access == Splittable:
		goal = withSlack(f.rg.Start, f.rg.End)
	}
	f.body.stream.Expect(goal)
}

// readFromTop gives up on the hint.
func (f *fetched) readFromTop() {
	if f.midway != nil {
		_ = f.midway.Close() // never fails
		f.body.stream.Extend(f.wholeGoal())
	}
}

// mayBeWasted reports that the bytes to come may be of no use: those of the top, where the range
// is yet to be entered, and those past an end that only the count of records will show.
func (f *fetched) mayBeWasted() bool {
	if !f.isPlaced.Load() {
		return f.rg.isEntered()
	}
	return f.rg.Until > 0 && f.rg.Hint.End > 0 && f.body.taken.Load() >= f.rg.Hint.End
}

// await waits for the top, and reports whether the range can own any record.
func (f *fetched) await(rd *reading) (hasRecords bool, err error) {
	t := f.top
	switch {
	case f.rg.isEmpty():
		return false, nil
	case f.whole != nil:
		f.head, err = f.whole.All()
		if err != nil {
			return false, f.fail(-1, err)
		}
		t.layout = rd.layoutOf(t.object, f.head[:min(len(f.head), HeadSize)])
		t.access = t.layout.Access
	default:
		cmp.Or(f.midway, f.body).stream.Activate()
		f.awaitTop()
		if t.err != nil {
			return false, f.fail(-1, t.err)
		}
		<-f.prospect.done
		if err := f.failed(); err != nil {
			return false, err
		}
		f.head = t.head
	}
	return t.access != Whole || f.rg.Start == 0, nil
}

func (f *fetched) close() {
	f.cancel()
	if f.prospect != nil {
		f.prospect.end()
	}
	f.blob.close()
	if f.whole != nil {
		f.whole.Close()
	}
}
