package incremental

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/runner"
)

// A Batch is the records up to the next commit. It ends soon after [Job.BatchSize] or
// [Job.BatchTime], or when the Func returns. It may span thousands of objects, or end within an
// object. Records that the Func does not take come in the next batch.
//
// Call a Batch's methods one at a time. Take all batches of a run in the same way: in order with
// Records or ScanInOrder, or on all cores with Scan.
type Batch[T any] struct {
	lender   *lender[T]
	progress *progress
	duration time.Duration
	over     chan struct{}
	current  *inputformat.RecordReader[T] // under Records

	mu      sync.Mutex
	room    int64 // stored bytes
	timer   *time.Timer
	readers map[*inputformat.RecordReader[T]]bool // that are in use
	outcome
}

type outcome struct {
	isBegun, hasMoved, stops bool
	isInDoubt                bool // a call has failed, and the value may have its records or not
	err                      error
}

func newBatch[T any](l *lender[T], p *progress, size int64, duration time.Duration) *Batch[T] {
	return &Batch[T]{lender: l, progress: p, room: size, duration: duration, over: make(chan struct{}), readers: map[*inputformat.RecordReader[T]]bool{}}
}

// Records yields the records in order, as [inputformat.Input.Records] does. An error ends the sequence.
func (b *Batch[T]) Records() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		isWanted := true
		take := func(_ context.Context, r *inputformat.RecordReader[T]) error {
			for b.current = r; isWanted && r.Next(); {
				isWanted = yield(r.Record(), nil)
			}
			b.current = nil
			return nil
		}
		b.fail(b.lender.begin(true))
		b.serve(take, func() bool { return isWanted })
		if err := b.result().err; err != nil && isWanted {
			var zero T
			yield(zero, err)
		}
	}
}

// Position returns the object and place of the record that Records is yielding.
func (b *Batch[T]) Position() inputformat.Position {
	if b.current == nil {
		return inputformat.Position{}
	}
	return b.current.Position()
}

// Scan gives the records to fn on all workers, as [inputformat.Input.Scan] does. When the batch is
// over, the reader's Next returns false even within a split. If fn returns [inputformat.ErrStop] or
// [ErrLeave], this batch is the run's last. Scan returns the first error of a read or of fn, other
// than those two.
func (b *Batch[T]) Scan(fn inputformat.ScanFunc[T]) error {
	b.fail(b.lender.begin(false))
	var workers sync.WaitGroup
	for range b.lender.workers {
		workers.Go(func() {
			guarded := func(ctx context.Context, r *inputformat.RecordReader[T]) (err error) {
				defer fault.Recover(&err)
				return fn(ctx, r)
			}
			b.serve(guarded, always)
		})
	}
	workers.Wait()
	return b.result().err
}

// ScanInOrder is like Scan, but calls fn on the caller's goroutine, for one split after another.
func (b *Batch[T]) ScanInOrder(fn inputformat.ScanFunc[T]) error {
	b.fail(b.lender.begin(true))
	b.serve(fn, always)
	return b.result().err
}

func always() bool { return true }

// serve gives fn one reader after another, while more are wanted and the batch is not over.
func (b *Batch[T]) serve(fn inputformat.ScanFunc[T], isWanted func() bool) {
	for isWanted() && !b.isOver() {
		select {
		case offer := <-b.lender.offers:
			b.call(fn, offer)
		case <-b.lender.ended:
			b.fail(b.lender.err)
			return
		case <-b.over:
		}
	}
}

func (b *Batch[T]) call(fn inputformat.ScanFunc[T], offer *loan[T]) {
	b.borrow(offer.reader)
	err := errors.New("the scan function did not return")
	defer func() { b.giveBack(offer, err) }()
	err = fn(offer.ctx, offer.reader)
}

// borrow starts the clock only now, so that no batch is over before it has had a record.
func (b *Batch[T]) borrow(r *inputformat.RecordReader[T]) {
	runner.Reader(r).OnProgress(b.spend)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.isBegun {
		b.isBegun, b.timer = true, time.AfterFunc(b.duration, b.end)
	}
	b.readers[r] = true
	if b.isOver() {
		runner.Reader(r).Pause()
	}
}

func (b *Batch[T]) giveBack(offer *loan[T], err error) {
	r, stops, leaves := offer.reader, fault.IsOnly(err, inputformat.ErrStop), fault.IsOnly(err, ErrLeave)
	isCounted := err == nil || stops
	hasMoved := isCounted && b.progress.advance(r.Split(), runner.Reader(r).Left())
	b.mu.Lock()
	delete(b.readers, r)
	b.hasMoved, b.stops, b.isInDoubt = b.hasMoved || hasMoved, b.stops || stops || leaves, b.isInDoubt || !isCounted && !leaves
	b.mu.Unlock()
	switch {
	case leaves, stops && r.Err() == nil: // the scan is not told, since it would cancel the other calls
		b.end()
		return
	case isCounted:
		err = r.Err()
	}
	b.fail(err)
	offer.answer <- err
}

func (b *Batch[T]) spend(bytes int64) {
	b.mu.Lock()
	b.room -= bytes
	isFull := b.room <= 0
	b.mu.Unlock()
	if isFull {
		b.end()
	}
}

// fail ends the batch with its first error, if err is one.
func (b *Batch[T]) fail(err error) {
	if err == nil {
		return
	}
	b.mu.Lock()
	b.err = cmp.Or(b.err, err)
	b.mu.Unlock()
	b.end()
}

func (b *Batch[T]) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.isOver() {
		return
	}
	close(b.over)
	if b.timer != nil {
		b.timer.Stop()
	}
	for r := range b.readers {
		runner.Reader(r).Pause()
	}
}

func (b *Batch[T]) isOver() bool {
	select {
	case <-b.over:
		return true
	default:
		return false
	}
}

func (b *Batch[T]) result() outcome {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.outcome
}
