package inputformat

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/ledger"
	"github.com/inputformat/inputformat/internal/privilege"
	"golang.org/x/sync/semaphore"
)

// scan is one run of a job: a feeder that opens splits ahead, and its workers.
type scan[T any] struct {
	*Job[T]
	ctx    context.Context
	cancel context.CancelFunc
	ahead  *semaphore.Weighted // bounds the splits that are open but not being read
	ready  chan opened[T]

	ending  sync.Mutex
	stopped bool // by ErrStop
	err     error
}

type opened[T any] struct {
	reader *RecordReader[T]
	entry  *ledger.Entry[work]
	weight int64
}

// aheadShares is the resolution at which splits are weighed against the budget.
const aheadShares = 1024

func (j *Job[T]) run(ctx context.Context, readers int, workers func(*scan[T])) error {
	s := &scan[T]{Job: j, ahead: semaphore.NewWeighted(aheadShares), ready: make(chan opened[T], aheadShares)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	reading := j.in.newReading(s.ctx)
	reading.readers = readers
	if readers < j.in.Settings().Workers {
		reading.opener = &opener{reading: reading}
	}
	var feedErr error
	go func() {
		defer close(s.ready)
		defer fault.Recover(&feedErr)
		feedErr = s.feed(reading)
	}()
	func() {
		defer func() { // also when fn panics on this goroutine
			s.cancel()
			for unread := range s.ready {
				_ = unread.reader.Close() // never fails
			}
			reading.prefetcher.Wait()
		}()
		workers(s)
	}()
	if s.err != nil || s.stopped {
		return s.err
	}
	return feedErr
}

// stopCleanly ends the scan without an error.
func (s *scan[T]) stopCleanly() {
	s.ending.Lock()
	defer s.ending.Unlock()
	s.stopped = true
	s.cancel()
}

// fail ends the scan and keeps its first error, which outranks a clean stop.
func (s *scan[T]) fail(err error) {
	s.ending.Lock()
	defer s.ending.Unlock()
	followsStop := s.stopped && fault.IsOnly(err, context.Canceled)
	if err != nil && s.err == nil && !followsStop {
		s.err = err
		s.cancel()
	}
}

// feed opens splits in order, each once those ahead of it no longer fill the budget.
func (s *scan[T]) feed(reading *reading) error {
	t := s.in.Settings()
	for entry, err := range s.ledger.Entries(s.ctx) {
		if err != nil {
			return err
		}
		w := s.ledger.Item(entry)
		byBytes := w.Len() / max(1, t.Memory/aheadShares)
		byRequests := int64(len(w.Ranges) * aheadShares / (4 * t.Requests))
		weight := clamp(max(byBytes, byRequests), 1, aheadShares/2)
		if s.ahead.Acquire(s.ctx, weight) != nil {
			return context.Cause(s.ctx)
		}
		reader, err := s.in.newReader(reading, w)
		if err != nil {
			return err
		}
		s.ready <- opened[T]{reader, entry, weight}
	}
	return nil
}

func (s *scan[T]) work(worker int, fn ScanFunc[T]) error {
	for next := range s.ready {
		s.ahead.Release(next.weight)
		next.reader.worker = worker
		if err := s.read(next.entry, next.reader, fn); err != nil {
			return err
		}
	}
	return nil
}

// read calls fn until a split is done, and records what each call commits.
func (s *scan[T]) read(entry *ledger.Entry[work], r *RecordReader[T], fn ScanFunc[T]) error {
	defer r.Close()
	if s.ctx.Err() == nil {
		r.prepare()
	}
	for s.ctx.Err() == nil {
		before := r.delivered
		err := fn(s.ctx, r)
		stops := fault.IsOnly(err, ErrStop)
		if err != nil && !stops {
			return err
		}
		hasGivenWay := r.call.hasGivenWay
		s.commit(entry, r)
		switch {
		case r.err != nil:
			return r.err
		case stops:
			s.stopCleanly()
			return context.Canceled
		case r.split.Empty():
			return nil
		case r.delivered == before && !hasGivenWay && s.ctx.Err() == nil:
			return errors.New("the scan function returned without taking a record")
		}
	}
	return context.Cause(s.ctx)
}

// call is what a reader knows of one call of a [ScanFunc]. Package incremental
// can pause a call, and learn what the call has done; see [privilege.Reader].
type call struct {
	first      int64   // records that were delivered before it
	passed     []Range // what is left of each range that it has moved on from
	onProgress func(bytes int64)
	letters    privilege.DeadLetters
	// hasGivenWay says that a pause has found the reader waiting for memory.
	hasGivenWay bool
}

// waiting says whether a reader waits for memory, and in which range.
type waiting struct {
	in    atomic.Pointer[fetched]
	waits atomic.Int32
}

func (r *RecordReader[T]) onWait() (done func()) {
	r.waiting.waits.Add(1)
	r.giveWay()
	return func() { r.waiting.waits.Add(-1) }
}

// giveWay cancels a range that waits for memory under a pause, since the readers that hold the
// memory may be paused already. The range then starts anew from its checkpoint.
func (r *RecordReader[T]) giveWay() {
	if f := r.waiting.in.Load(); f != nil && r.interrupted.Load() && r.waiting.waits.Load() > 0 {
		f.isPutOff.Store(true)
		f.Cancel()
	}
}

// mustDeliverFirst reports that a pause has to wait, since the call has had no record yet. at is the record's place in its run.
func (r *RecordReader[T]) mustDeliverFirst(at int64) bool {
	return r.delivered+at == r.call.first && !r.call.hasGivenWay && r.reading.ctx.Err() == nil
}

func (r *RecordReader[T]) isPaused() bool {
	return r.interrupted.Load() && !r.mustDeliverFirst(r.at) && r.reading.ctx.Err() == nil
}

// endCall makes the reader ready for the next call, of which rest is the split.
func (r *RecordReader[T]) endCall(rest Split) {
	r.split, r.call = rest, call{first: r.delivered}
	r.interrupted.Store(false)
	if r.reading.ctx.Err() != nil {
		r.interrupt()
	}
}
