package inputformat

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/semaphore"
)

// ErrStop is what a [ScanFunc] returns to commit its records and end the scan
// without an error.
var ErrStop = errors.New("scan stopped")

// A Job is a scan that can be stopped and say what is left. Call its methods
// one at a time.
type Job[T any] struct {
	in      *Input[T]
	stop    func()
	planned chan Split
	planErr error // set before planned is closed

	mu         sync.Mutex
	unfinished list.List // of the Splits taken from planned, in order
}

// Start begins listing and returns the job of reading the input. ctx bounds the
// listing only: to get the rest after cancelling a scan, give that another context.
func (in *Input[T]) Start(ctx context.Context) *Job[T] {
	ctx, cancel := context.WithCancel(ctx)
	// An archived object fails when its turn comes, so that the rest stays known.
	j, ended := newJob(ctx, in, in.plan(in.ListStatus(ctx)))
	j.stop = func() {
		cancel()
		<-ended
	}
	return j
}

// Resume returns the job of reading the given splits in place of the input's
// Paths: a plan, a share of one, or what an earlier job left.
func (in *Input[T]) Resume(splits iter.Seq2[Split, error]) *Job[T] {
	ctx, cancel := context.WithCancel(context.Background())
	j, _ := newJob(ctx, in, splits)
	j.stop = cancel // splits may be blocked on a read that we cannot interrupt
	return j
}

func newJob[T any](ctx context.Context, in *Input[T], splits iter.Seq2[Split, error]) (j *Job[T], ended <-chan struct{}) {
	j = &Job[T]{in: in, planned: make(chan Split)}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer close(j.planned)
		defer recoverAs(&j.planErr)
		for split, err := range splits {
			if j.planErr = err; err != nil {
				return
			}
			select {
			case j.planned <- split:
			case <-ctx.Done():
				j.planErr = context.Cause(ctx)
				return
			}
		}
	}()
	return j, done
}

// Close ends the job's listing.
func (j *Job[T]) Close() { j.stop() }

// Scan is [Input.Scan] over the job's splits. Calling it again goes on with
// what is left.
func (j *Job[T]) Scan(ctx context.Context, fn ScanFunc[T]) error {
	return j.run(ctx, func(s *scan[T]) {
		var workers sync.WaitGroup
		for worker := range j.in.engine().Workers {
			workers.Go(func() {
				err := errors.New("the scan function ended its goroutine")
				defer func() { s.fail(err) }()
				defer recoverAs(&err)
				err = s.work(worker, fn)
			})
		}
		workers.Wait()
	})
}

// ScanInOrder is like Scan, but calls fn on the caller's goroutine, for one
// split after another.
func (j *Job[T]) ScanInOrder(ctx context.Context, fn ScanFunc[T]) error {
	return j.run(ctx, func(s *scan[T]) { s.fail(s.work(0, fn)) })
}

// Rest yields splits of exactly the records that no scan has committed. It
// finishes the listing to do so, and if that fails it ends with the error: what
// it yielded before is then not all that is left. Rest uses the job up.
func (j *Job[T]) Rest() iter.Seq2[Split, error] {
	return func(yield func(Split, error) bool) {
		for j.unfinished.Len() > 0 {
			if !yield(j.unfinished.Remove(j.unfinished.Front()).(Split), nil) {
				return
			}
		}
		for split := range j.planned {
			if !yield(split, nil) {
				return
			}
		}
		if j.planErr != nil {
			yield(Split{}, j.planErr)
		}
	}
}

// scan is one run of a job: a feeder that opens splits ahead, and its workers.
type scan[T any] struct {
	*Job[T]
	ctx    context.Context
	cancel context.CancelFunc
	ahead  *semaphore.Weighted // bounds the splits that are open but not being read
	ready  chan task[T]

	failure sync.Mutex
	err     error
}

type task[T any] struct {
	reader *RecordReader[T]
	entry  *list.Element // in unfinished
	weight int64
}

// aheadShares is the resolution at which splits are weighed against the budget.
const aheadShares = 1024

func (j *Job[T]) run(ctx context.Context, workers func(*scan[T])) error {
	s := &scan[T]{Job: j, ahead: semaphore.NewWeighted(aheadShares), ready: make(chan task[T], aheadShares)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	p := j.in.prefetcher(s.ctx)
	var feedErr error
	go func() {
		defer close(s.ready)
		defer recoverAs(&feedErr)
		feedErr = s.feed(p)
	}()
	func() {
		defer func() { // also when fn panics on this goroutine
			s.cancel()
			for t := range s.ready {
				_ = t.reader.Close() // never fails
			}
			p.wg.Wait()
		}()
		workers(s)
	}()
	switch {
	case s.err == nil:
		return feedErr
	case errors.Is(s.err, ErrStop):
		return nil
	}
	return s.err
}

// fail stops the scan and keeps its first error, which outranks a clean stop.
func (s *scan[T]) fail(err error) {
	s.failure.Lock()
	defer s.failure.Unlock()
	stopped := errors.Is(s.err, ErrStop) && !errors.Is(err, context.Canceled)
	if err != nil && (s.err == nil || stopped) {
		s.err = err
		s.cancel()
	}
}

// feed opens splits in order: those that an earlier scan left, then new ones.
func (s *scan[T]) feed(p *prefetcher) error {
	var left []*list.Element
	for e := s.unfinished.Front(); e != nil; e = e.Next() {
		left = append(left, e)
	}
	for _, entry := range left {
		if err := s.admit(p, entry); err != nil {
			return err
		}
	}
	for {
		select {
		case split, ok := <-s.planned:
			if !ok {
				return s.planErr
			}
			s.mu.Lock()
			entry := s.unfinished.PushBack(split)
			s.mu.Unlock()
			if err := s.admit(p, entry); err != nil {
				return err
			}
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		}
	}
}

// admit opens a split once those ahead of it no longer fill the budget.
func (s *scan[T]) admit(p *prefetcher, entry *list.Element) error {
	split, e := entry.Value.(Split), p.engine
	byBytes := split.Len() / max(1, e.Memory/aheadShares)
	byRequests := int64(len(split.Ranges) * aheadShares / (4 * e.Requests))
	weight := clamp(max(byBytes, byRequests), 1, aheadShares/2)
	if s.ahead.Acquire(s.ctx, weight) != nil {
		return context.Cause(s.ctx)
	}
	reader, err := s.in.newReader(p, split)
	if err == nil {
		s.ready <- task[T]{reader, entry, weight}
	}
	return err
}

func (s *scan[T]) work(worker int, fn ScanFunc[T]) error {
	for t := range s.ready {
		s.ahead.Release(t.weight)
		t.reader.worker = worker
		if err := s.read(t, fn); err != nil {
			return err
		}
	}
	return nil
}

// read calls fn until a split is done, and records what each call commits.
func (s *scan[T]) read(t task[T], fn ScanFunc[T]) error {
	r := t.reader
	defer r.Close()
	for s.ctx.Err() == nil {
		before := r.delivered
		err := fn(s.ctx, r)
		if err != nil && !errors.Is(err, ErrStop) {
			return err
		}
		r.split = r.Rest()
		s.commit(t.entry, r.split)
		switch {
		case r.err != nil:
			return r.err
		case err != nil || r.split.Empty():
			return err
		case r.delivered == before && s.ctx.Err() == nil:
			return errors.New("the scan function returned without taking a record")
		}
	}
	return context.Cause(s.ctx)
}

func (j *Job[T]) commit(entry *list.Element, rest Split) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if entry.Value = rest; rest.Empty() {
		j.unfinished.Remove(entry)
	}
}

// recoverAs, deferred, turns a panic into an error that holds its stack.
func recoverAs(err *error) {
	if v := recover(); v != nil {
		*err = fmt.Errorf("panic: %v\n\n%s", v, debug.Stack())
	}
}
