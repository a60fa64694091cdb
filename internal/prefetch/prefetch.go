// Package prefetch starts to fetch the ranges of a read before their turn.
//
// How much of a range is wanted depends on its format, which tells from the object's first bytes. So unless one
// request fetches the whole object, the object is probed first. Consecutive ranges of an object share that probe.
//
//	Start ──▶ probe: fetch the head, inspect it ──▶ read ahead to the range's end ──▶ Await
//	                                            └─▶ foresee: request the spans that a footer names
//
// Only a Parquet file's footer shows which of its bytes are wanted. The first four such files have their tails
// fetched beside their heads, which spares a round trip. Footers are read for the next 4 ranges, and for twice as
// many with each range that is begun, up to 64. The first requests of each range then join the readahead, unless the
// store answers within a millisecond, when the memory would cost more than the wait.
package prefetch

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/fetch"
	"github.com/inputformat/inputformat/internal/hint"
)

// A range's last record ends past its End. Asking for this much more at once usually spares a round trip.
const minSlack, maxSlack = 4 << 10, 256 << 10

// Access is the Access of the root package, which documents it.
type Access int

// The ways in which a format uses an object's bytes.
const (
	Splittable Access = iota
	Whole
	Random
	Sparse
)

// An Object is an object as its format sees it.
type Object interface {
	// Remote returns the way to the object's bytes.
	Remote() fetch.Object
	// Equal reports whether another value stands for the same object.
	Equal(Object) bool
	// AccessByName is the access as far as it can be told without reading.
	AccessByName() Access
	// Inspect is shown the head, once. isCut says that the object has several ranges.
	Inspect(head []byte, isCut bool) (Access, error)
	// CanForesee reports whether Foresee is of use. It is asked after Inspect.
	CanForesee() bool
	// Foresee finds out what the range from start to end will read. It may take so many bytes of memory.
	Foresee(ctx context.Context, ends Ends, start, end, memory int64) (Foreseen, error)
}

// A Prefetcher fetches for one scan, or for one lone reader.
type Prefetcher struct {
	ctx       context.Context
	pool      *fetch.Pool
	consumer  *fetch.Consumer
	locate    Locate
	lastProbe atomic.Pointer[Probe]
	tails     atomic.Int64 // that were asked for
	foresight foresight
	running   sync.WaitGroup
}

// New returns a prefetcher that works until ctx is done. What it loads for ranges ahead of their turn may take so many bytes.
func New(ctx context.Context, pool *fetch.Pool, locate Locate, room int64) *Prefetcher {
	return &Prefetcher{ctx: ctx, pool: pool, consumer: pool.NewConsumer(), locate: locate, foresight: foresight{room: room, width: firstForesight}}
}

// Wait waits for the probes, which end once the context is done.
func (p *Prefetcher) Wait() { p.running.Wait() }

// Open returns an object for reading outside any range. It requests nothing yet.
func (p *Prefetcher) Open(ctx context.Context, remote fetch.Object) *Blob {
	b := &Blob{pool: p.pool, consumer: p.consumer, remote: remote, locate: p.locate}
	b.ctx, b.Cancel = context.WithCancel(ctx)
	return b
}

// A Probe is what the start of an object shows.
type Probe struct {
	Object Object

	known chan struct{} // closed when the following are set
	// Ends, Access and Err must not be read before Wait, or a range's Await, has returned.
	Ends
	Access Access
	Err    error

	foreseeing      chan struct{} // has one place, which guards isUnforeseeable
	isUnforeseeable bool
}

// Probe starts to fetch and inspect the head of an object.
func (p *Prefetcher) Probe(o Object, isCut bool) *Probe {
	probe := &Probe{Object: o, known: make(chan struct{}), foreseeing: make(chan struct{}, 1)}
	withTail := p.grantTail(o) // here, since the goroutines start in any order
	p.running.Go(func() {
		defer close(probe.known)
		defer fault.Recover(&probe.Err)
		probe.Ends, probe.Err = p.fetchEnds(p.ctx, o.Remote(), withTail)
		if probe.Err == nil {
			probe.Access, probe.Err = o.Inspect(probe.Head, isCut)
		}
	})
	return probe
}

// Wait returns when the probe is done.
func (p *Probe) Wait() { <-p.known }

// Bounds say which bytes of an object a range needs.
type Bounds struct {
	Start, End int64
	IsEmpty    bool // it owns no record
	IsCounted  bool // it ends after a number of records, and not at End
	// Hint is the range's, and IsHinted says that the hint names a place to begin at.
	Hint     hint.Hint
	IsHinted bool
	// First and Last are where the records lie if the object cannot be split, as far as the hint tells.
	First, Last int64
}

// A Range is the bytes of one range.
type Range struct {
	*Blob
	Probe *Probe
	// Body stands at the range's Start. In a range that is hinted it reads only the top of the
	// object, and the decoder may then go on with Midway. See [Range.Place].
	Body, Midway *Reader

	bounds   Bounds
	whole    *fetch.Stream // if one request fetches the whole object
	prospect *prospect     // if the object is probed instead
	isPlaced atomic.Bool
}

// Start starts to fetch a range.
func (p *Prefetcher) Start(o Object, b Bounds) *Range {
	r := &Range{Blob: p.Open(p.ctx, o.Remote()), Probe: &Probe{Object: o}, bounds: b}
	r.Body = r.Reader(b.Start, 0)
	if b.IsEmpty {
		return r
	}
	size := r.remote.Size
	isWhole, afterHead := b.Start == 0 && b.End == size, min(size, HeadSize)
	var sure int64 // how far the range is needed, whatever its head shows
	if b.Start == 0 && !b.IsHinted && !b.IsCounted {
		access := o.AccessByName()
		if access != Sparse && isWhole && size <= p.pool.ChunkSize() {
			r.whole = r.open(0, size, false)
			return r
		}
		if access == Splittable || access == Whole {
			sure = b.End
		}
	}
	r.Probe = p.lastProbe.Load()
	if r.Probe == nil || !r.Probe.Object.Equal(o) {
		r.Probe = p.Probe(o, !isWhole)
		p.lastProbe.Store(r.Probe)
	}
	r.Body.stream = r.open(max(b.Start, afterHead), sure, true)
	if b.IsHinted {
		from := b.Hint.Start - b.Hint.Keyed
		r.Midway = r.Reader(from, 0)
		r.Midway.stream = r.open(max(from, afterHead), withSlack(b.First, b.Last), false)
	}
	r.prospect = p.foresight.add()
	p.running.Go(func() {
		r.awaitProbe()
		p.foresee(r)
	})
	return r
}

func withSlack(start, end int64) int64 { return end + max(minSlack, min((end-start)/128, maxSlack)) }

// awaitProbe tells the range's stream how far to read ahead, once that is known.
func (r *Range) awaitProbe() {
	r.Probe.Wait()
	var goal int64
	switch b := r.bounds; {
	case r.Probe.Err != nil, b.IsHinted:
	case b.Start == 0 && (r.Probe.Access == Whole || b.Hint.End > 0):
		goal = withSlack(b.First, b.Last)
	case r.Probe.Access == Splittable:
		goal = withSlack(b.Start, b.End)
	}
	r.Body.stream.Expect(goal)
}

// Await waits for the head, and reports whether the range can own any record.
func (r *Range) Await() (hasRecords bool, err error) {
	probe := r.Probe
	switch {
	case r.bounds.IsEmpty:
		return false, nil
	case r.whole != nil:
		r.Head, err = r.whole.All()
		if err == nil {
			probe.Access, err = probe.Object.Inspect(r.Head[:min(len(r.Head), HeadSize)], false)
		}
		if err != nil {
			return false, r.Fail(-1, err)
		}
	default:
		cmp.Or(r.Midway, r.Body).stream.Activate()
		r.awaitProbe()
		if probe.Err != nil {
			return false, r.Fail(-1, probe.Err)
		}
		<-r.prospect.done
		if err := r.Failure(); err != nil {
			return false, err
		}
		r.Ends = probe.Ends
	}
	return probe.Access != Whole || r.bounds.Start == 0, nil
}

// ReadFromTop gives up on the hint, if the range has one.
func (r *Range) ReadFromTop() {
	if r.Midway != nil {
		r.Midway.Close()
		r.Body.stream.Extend(withSlack(r.bounds.First, r.bounds.Last))
	}
}

// Place says that the decoder has found its first record, and reads the records with Body.
func (r *Range) Place() { r.isPlaced.Store(true) }

// MayBeWasted reports that the bytes to come may be of no use: the top of the object, before the decoder has
// gone on at the hint, and the bytes past an end that only the count of records will show.
func (r *Range) MayBeWasted() bool {
	if !r.isPlaced.Load() {
		return r.bounds.IsHinted
	}
	return r.bounds.IsCounted && r.bounds.Hint.End > 0 && r.Body.Taken() >= r.bounds.Hint.End
}

// Close cancels the range's requests, waits for them and frees its buffers.
func (r *Range) Close() {
	r.Cancel()
	if r.prospect != nil {
		r.prospect.end()
	}
	r.Blob.Close()
	if r.whole != nil {
		r.whole.Close()
	}
}
