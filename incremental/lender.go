package incremental

import (
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
)

// A lender keeps one scan going through all the batches of a run, and lends the scan's readers to
// the current batch:
//
//	state ──▶ progress ──▶ splits ──▶ one scan ──▶ lender ──▶ batch ──▶ Func
//	             ▲                                              │
//	             └─────────── the rest of each call ────────────┘
//
// The progress tells the planner what earlier runs have read. When a batch is over, it pauses all
// its readers, and the next batch goes on with them. So a commit costs no request for data and no
// replay, and readahead goes on meanwhile. The exception is a reader that is waiting for memory
// when it is paused, since the other paused readers may hold that memory. Such a reader drops its
// range, and later goes on from its checkpoint.
type lender[T any] struct {
	job     *inputformat.Job[T]
	workers int
	ctx     context.Context
	cancel  context.CancelFunc

	planned chan bool     // says once whether the plan has anything
	listed  chan struct{} // closed at the plan's end

	// The scan begins when the first batch shows which kind is wanted.
	beginning sync.Once
	isOrdered bool
	offers    chan *loan[T] // has room for all workers
	closing   sync.Once
	closed    chan struct{}
	ended     chan struct{} // nil until it begins
	err       error         // set before that is closed
}

// A loan is a call of the scan's function, which waits for the borrower's answer.
type loan[T any] struct {
	ctx    context.Context
	reader *inputformat.RecordReader[T]
	answer chan error
}

func newLender[T any](ctx context.Context, in *inputformat.Input[T], plan func(context.Context) iter.Seq2[inputformat.Split, error]) *lender[T] {
	l := &lender[T]{workers: in.Settings().Workers, planned: make(chan bool, 1), listed: make(chan struct{}), closed: make(chan struct{})}
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.offers = make(chan *loan[T], l.workers)
	l.job = in.Resume(func(yield func(inputformat.Split, error) bool) {
		defer close(l.listed)
		var first sync.Once
		defer first.Do(func() { l.planned <- false })
		for split, err := range plan(l.ctx) {
			first.Do(func() { l.planned <- err == nil })
			if !yield(split, err) {
				return
			}
		}
	})
	return l
}

// hasMore waits until a reader is to be had, or the scan has ended.
func (l *lender[T]) hasMore() (bool, error) {
	if l.ended == nil {
		if <-l.planned {
			return true, nil
		}
		_ = l.begin(true) // for the plan's error
	}
	select {
	case offer := <-l.offers:
		l.offers <- offer
		return l.ctx.Err() == nil, context.Cause(l.ctx)
	case <-l.ended:
		return false, l.err
	}
}

var errOutOfOrder = errors.New("the run began with Scan, so its records have no order; take all its batches in one way")

func (l *lender[T]) begin(inOrder bool) error {
	l.beginning.Do(func() {
		scan := l.job.Scan
		if inOrder {
			scan = l.job.ScanInOrder
		}
		l.isOrdered, l.ended = inOrder, make(chan struct{})
		go func() {
			defer close(l.ended)
			defer fault.Recover(&l.err)
			l.err = scan(l.ctx, l.lend)
		}()
	})
	if inOrder && !l.isOrdered {
		return errOutOfOrder
	}
	return nil
}

func (l *lender[T]) lend(ctx context.Context, r *inputformat.RecordReader[T]) error {
	offer := &loan[T]{ctx, r, make(chan error, 1)}
	l.offers <- offer
	select {
	case err := <-offer.answer:
		return err
	case <-l.closed:
		return context.Canceled
	}
}

// close may be called once no reader is in use. It returns the scan's error.
func (l *lender[T]) close() error {
	l.closing.Do(func() {
		l.cancel()
		close(l.closed)
		if l.ended != nil {
			<-l.ended
		}
		l.job.Close()
		<-l.listed
	})
	return l.err
}
