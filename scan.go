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

// The goroutines of a read. A panic on any of them becomes the read's error.
//
// Planner: Start and Resume start it. It lists, filters and plans, one split ahead of the feeder, and waits for the
// log of a Spark sink. Job.Close waits for it, except after Resume, whose splits may be blocked on a read.
//
// Listing requests: the planner starts them, near the front of the listing. Each makes one LIST, HEAD, probe for
// markers or test. The end of the listing waits for them.
//
// Feeder: a scan starts it and waits for it. It opens splits ahead, until they would fill the budget.
//
// Probes: the feeder or Open starts them. Each fetches an object's head, which shows how much of its ranges to fetch,
// and for Parquet also the footers of the next few ranges. The scan or RecordReader.Close waits for them.
//
// Chunk requests: the fetch pool starts them. Each fills one buffer, with retries. The range's end waits for them.
//
// Workers: Scan starts them and waits for them. They decode, and call the user's function, Map and Reject. Records
// uses the caller's goroutine instead. In an incremental job, Batch.Scan starts and waits for goroutines of its own,
// which borrow the readers and call the user's function while the workers wait.
//
// Skimmers: Job.Index starts them and waits for them. Each finds the cuts of one object. Two more goroutines look at
// the splits and start the skimmers.
//
// Opener: a scan in order starts it. It opens small objects and Parquet ranges before their turn, one at a time, so
// that their helpers can begin. The range's turn or the reader's Close waits for it.
//
// Helpers: a decoder starts them, and its Close waits for them. They decompress, cut, decode or print ahead on spare
// cores, and so call the user's Unmarshalers.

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

// aheadShares is the number of shares that the budget is divided into, to weigh the splits that are opened ahead.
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

// call is a reader's state for one call of a [ScanFunc]. Package incremental can pause a call, and learn what the
// call has read; see [privilege.Reader].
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

// mustDeliverFirst reports that a pause has to wait, since the call has had no record yet. at is the record's index
// in its run.
func (r *RecordReader[T]) mustDeliverFirst(at int64) bool {
	return r.delivered+at == r.call.first && !r.call.hasGivenWay && r.reading.ctx.Err() == nil
}

func (r *RecordReader[T]) isPaused() bool {
	return r.interrupted.Load() && !r.mustDeliverFirst(r.at) && r.reading.ctx.Err() == nil
}

// endCall readies the reader for the next call, whose split is rest.
func (r *RecordReader[T]) endCall(rest Split) {
	r.split, r.call = rest, call{first: r.delivered}
	r.interrupted.Store(false)
	if r.reading.ctx.Err() != nil {
		r.interrupt()
	}
}
