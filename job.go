package inputformat

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/ledger"
)

// Records yields every record in order: paths as given, keys in byte order,
// then by position. Later splits are fetched while earlier ones are read, and
// records are decoded ahead on all cores. An error ends the sequence.
//
//go:noinline // or the compiler would inline nothing into its copy of the loop
func (in *Input[T]) Records(ctx context.Context) iter.Seq2[T, error] {
	return inOrder(ctx, in, func(r *RecordReader[T], yield func(T, error) bool) bool {
		for ctx.Err() == nil && r.Next() {
			if !yield(r.run[r.at], nil) {
				return false
			}
		}
		return true
	})
}

// Located is a record with its position.
type Located[T any] struct {
	Record T
	Position
}

// LocatedRecords is [Input.Records] with the object and position of each record.
func (in *Input[T]) LocatedRecords(ctx context.Context) iter.Seq2[Located[T], error] {
	return inOrder(ctx, in, func(r *RecordReader[T], yield func(Located[T], error) bool) bool {
		for ctx.Err() == nil && r.Next() {
			if !yield(Located[T]{r.Record(), r.Position()}, nil) {
				return false
			}
		}
		return true
	})
}

// inOrder calls yieldAll for one reader after another, until yieldAll returns false.
func inOrder[T, Item any](ctx context.Context, in *Input[T], yieldAll func(*RecordReader[T], func(Item, error) bool) bool) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		job := in.Start(ctx)
		defer job.Close()
		wanted := true
		err := job.ScanInOrder(ctx, func(_ context.Context, r *RecordReader[T]) error {
			wanted = yieldAll(r, yield)
			if !wanted {
				return ErrStop
			}
			return nil
		})
		if err != nil && wanted {
			var zero Item
			yield(zero, err)
		}
	}
}

// A ScanFunc takes records from the reader of one split. It may return at any point after its first record. If the
// split has more records, the function is called again, so it can work in batches.
//
// Returning nil or [ErrStop] commits: the records that this call took count as done. After any other error, even one
// that is joined to ErrStop, or after a panic, those records count as left, and are in [Job.Rest].
//
// You need not return r.Err(): a read error fails the scan anyway.
type ScanFunc[T any] func(ctx context.Context, r *RecordReader[T]) error

// ErrStop is what a [ScanFunc] returns to commit its records and end the scan
// without an error. Joined with another error, it is a failure like any other.
var ErrStop = errors.New("scan stopped")

// Scan reads every split, calling fn from [Tuning.Workers] goroutines at once.
// The first error or panic stops the others and is returned.
func (in *Input[T]) Scan(ctx context.Context, fn ScanFunc[T]) error {
	job := in.Start(ctx)
	defer job.Close()
	return job.Scan(ctx, fn)
}

// A Job is a read of many splits that can stop and say what is left. [Input.Start] and [Input.Resume] make one, and
// the caller must close it. [ScanFunc] says which records count as done. Call a job's methods one at a time, except
// as [Job.Rest] says.
type Job[T any] struct {
	in     *Input[T]
	ledger *ledger.Ledger[work]
	stop   func()

	mu    sync.Mutex
	begun map[Object]progress // the objects of which a part is committed, but not all
}

type progress struct {
	bytes int64
	stamp string
}

// Start begins listing, and returns a job that reads the input. ctx bounds only the listing, which [Job.Rest] has to
// finish. So to get the rest of a cancelled scan, give Start a context that outlives the scan's, such as
// context.WithoutCancel(ctx).
func (in *Input[T]) Start(ctx context.Context) *Job[T] {
	// An archived object fails when its turn comes, so that the rest stays known.
	return in.start(ctx, func(ctx context.Context) iter.Seq2[work, error] { return in.plan(ctx, in.ListStatus(ctx), nil) })
}

func (in *Input[T]) start(ctx context.Context, plan func(context.Context) iter.Seq2[work, error]) *Job[T] {
	ctx, cancel := context.WithCancel(ctx)
	l := ledger.New(ctx, plan(ctx))
	return &Job[T]{in: in, ledger: l, begun: map[Object]progress{}, stop: func() {
		cancel()
		l.Wait()
	}}
}

// Resume returns a job that reads the given splits instead of the input's Paths. The splits may be a plan, a part of
// a plan, or the rest of an earlier job.
func (in *Input[T]) Resume(splits iter.Seq2[Split, error]) *Job[T] {
	ctx, cancel := context.WithCancel(context.Background())
	l := ledger.New(ctx, func(yield func(work, error) bool) {
		for split, err := range splits {
			if !yield(work{Split: split}, err) {
				return
			}
		}
	})
	// Close does not wait for the sequence of splits, which may be blocked on a read.
	return &Job[T]{in: in, ledger: l, begun: map[Object]progress{}, stop: cancel}
}

// Close ends the job's listing.
func (j *Job[T]) Close() { j.stop() }

// Scan is [Input.Scan] over the job's splits. Calling it again goes on with
// what is left.
func (j *Job[T]) Scan(ctx context.Context, fn ScanFunc[T]) error {
	return j.run(ctx, j.in.Settings().Workers, func(s *scan[T]) {
		var workers sync.WaitGroup
		for worker := range j.in.Settings().Workers {
			workers.Go(func() {
				err := errors.New("the scan function ended its goroutine")
				defer func() { s.fail(err) }()
				defer fault.Recover(&err)
				err = s.work(worker, fn)
			})
		}
		workers.Wait()
	})
}

// ScanInOrder is like Scan, but calls fn on the caller's goroutine, for one
// split after another.
func (j *Job[T]) ScanInOrder(ctx context.Context, fn ScanFunc[T]) error {
	return j.run(ctx, 1, func(s *scan[T]) { s.fail(s.work(0, fn)) })
}

// Rest yields splits of exactly the records that no scan has committed. It finishes the listing to do so. If the
// listing fails, the sequence ends with that error, and the splits before it are not the whole rest.
//
// Rest may be called again, as after a failed write, and a scan may follow it. For that the job keeps the splits, in
// up to a quarter of [Tuning.Memory], which by default is about 250,000 ranges. A larger rest is still yielded whole,
// but only once: from then on the job's methods fail.
//
// If a cancelled scan is stuck in its function, you may call Rest without waiting for the scan to return. The records
// of the stuck call are then in the rest, even if that call commits them later.
func (j *Job[T]) Rest() iter.Seq2[Split, error] {
	return func(yield func(Split, error) bool) {
		for w, err := range j.ledger.Rest(j.in.Settings().Memory/4, work.memory) {
			rest := Split{slices.Clone(w.Ranges)}
			rest.stamp(j.stampOf)
			if !yield(rest, err) {
				return
			}
		}
	}
}

func (j *Job[T]) stampOf(o Object) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.begun[o].stamp
}

// commit records in the ledger that an entry's split is done up to the reader's position.
func (j *Job[T]) commit(entry *ledger.Entry[work], r *RecordReader[T]) {
	before, rest := j.ledger.Item(entry), r.Rest()
	finished := len(before.Ranges) - len(rest.Ranges)
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, rg := range before.Ranges[:finished] {
		j.advance(rg.Object(), rg.End-rg.Start, r.begun[rg.Object()])
	}
	r.endCall(rest)
	if rest.Empty() {
		j.ledger.Finish(entry)
		return
	}
	first := rest.Ranges[0]
	j.advance(first.Object(), first.Start-before.Ranges[finished].Start, r.begun[first.Object()])
	j.ledger.Update(entry, work{rest, before.from(finished).modified})
}

func (j *Job[T]) advance(o Object, bytes int64, stamp string) {
	p := progress{j.begun[o].bytes + bytes, cmp.Or(j.begun[o].stamp, stamp)}
	if p.bytes < o.Size {
		j.begun[o] = p
	} else {
		delete(j.begun, o)
	}
}
