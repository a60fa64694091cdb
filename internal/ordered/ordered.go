// Package ordered does work in parallel and hands over its results in order. It
// serves every stage that is "cut serially, work in parallel, deliver in order":
// listings, the tests of listed objects, scattered reads and decoding.
//
// A Queue is a line of tasks. Each is either results, or work whose outcome
// takes its place in the line as further tasks:
//
//	front ─▶ results  work  results  work  work │ work  work
//	         └──── near the front, so running ──┘
//
// Only work near the front is started, so nothing piles up behind a slow consumer.
package ordered

import (
	"container/list"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/inputformat/inputformat/internal/fault"
)

// A Task is either Results, or Work and Then.
type Task[T any] struct {
	Results []T

	// Work may run on any goroutine. A panic in it becomes its error.
	Work func(context.Context) error
	// Then follows Work that succeeded. It runs on the consumer's goroutine, so it
	// may share state with other tasks without a lock.
	Then func() ([]Task[T], error)
}

// Just returns the task that is one result.
func Just[T any](result T) Task[T] { return Task[T]{Results: []T{result}} }

// Call returns the task whose one result comes from work.
func Call[T any](work func(context.Context) (T, error)) Task[T] {
	var result T
	return Task[T]{
		Work: func(ctx context.Context) (err error) {
			result, err = work(ctx)
			return err
		},
		Then: func() ([]Task[T], error) { return []Task[T]{Just(result)}, nil },
	}
}

// A Queue belongs to one goroutine, its consumer, which must call Stop.
type Queue[T any] struct {
	// Width is how many goroutines work besides the consumer.
	Width int
	// Helps makes the consumer work too, where it would wait. That suits work for
	// the CPU. Otherwise the front gets a goroutine even past Width.
	Helps bool
	// Page, if set, is how many results one Work may bring. Work then starts only
	// within two pages a goroutine of the front. Otherwise all of it may start,
	// and the consumer bounds what it adds.
	Page int

	ctx    context.Context
	cancel context.CancelFunc
	line   list.List // of *node[T]
	held   int       // results in the line
	woken  chan struct{}
	wg     sync.WaitGroup

	mu             sync.Mutex
	runnable       []*list.Element // not started, front first
	finished       []*list.Element // not yet replaced by their outcome
	workers, width int             // width is Width, for the workers to see
}

type node[T any] struct {
	Task[T]
	started bool  // guarded by mu
	outcome error // of Work; the worker's until the node is finished
	err     error // the consumer's
}

func nodeAt[T any](e *list.Element) *node[T] { return e.Value.(*node[T]) }

// New returns an empty queue whose work ends with ctx.
func New[T any](ctx context.Context, width int) *Queue[T] {
	q := &Queue[T]{Width: width, woken: make(chan struct{}, 1)}
	q.ctx, q.cancel = context.WithCancel(ctx)
	return q
}

// Add puts tasks at the end of the line.
func (q *Queue[T]) Add(tasks ...Task[T]) {
	q.replace(q.line.PushBack(&node[T]{}), tasks)
	q.dispatch()
}

// Len returns the number of tasks in the line.
func (q *Queue[T]) Len() int { return q.line.Len() }

// Ready reports whether Next has its answer at hand.
func (q *Queue[T]) Ready() bool {
	q.collect()
	if q.Len() == 0 {
		return true
	}
	front := nodeAt[T](q.line.Front())
	return front.Work == nil || front.err != nil
}

// Next returns the next result, or io.EOF if the line is empty. A task's error
// comes in its turn, and from then on.
func (q *Queue[T]) Next() (result T, _ error) {
	if !q.amidResults() {
		for !q.Ready() {
			q.wait()
		}
	}
	if q.Len() == 0 {
		return result, io.EOF
	}
	front := nodeAt[T](q.line.Front())
	if front.err != nil {
		return result, front.err
	}
	result, front.Results = front.Results[0], front.Results[1:]
	q.held--
	if len(front.Results) == 0 {
		q.line.Remove(q.line.Front())
		q.dispatch()
	}
	return result, nil
}

// amidResults spares the lock while a page of results is handed over.
func (q *Queue[T]) amidResults() bool {
	return q.Len() > 0 && len(nodeAt[T](q.line.Front()).Results) > 1
}

// Stop cancels the work that is running, waits for it and empties the line.
func (q *Queue[T]) Stop() {
	q.cancel()
	q.mu.Lock()
	q.runnable = nil
	q.mu.Unlock()
	q.wg.Wait()
	q.line.Init()
	q.finished = nil
}

// collect puts the outcomes of finished work in the line.
func (q *Queue[T]) collect() {
	q.mu.Lock()
	finished := q.finished
	q.finished = nil
	q.mu.Unlock()
	for _, e := range finished {
		n := nodeAt[T](e)
		var tasks []Task[T]
		err := n.outcome
		if err == nil {
			tasks, err = n.Then()
		}
		if err != nil {
			n.err = fault.NotEOF(err)
		} else {
			q.replace(e, tasks)
		}
	}
	if len(finished) > 0 {
		q.dispatch()
	}
}

func (q *Queue[T]) replace(e *list.Element, tasks []Task[T]) {
	for _, task := range tasks {
		if task.Work != nil || len(task.Results) > 0 {
			q.line.InsertBefore(&node[T]{Task: task}, e)
			q.held += len(task.Results)
		}
	}
	q.line.Remove(e)
}

// dispatch works out anew which work may start, and finds goroutines for it.
func (q *Queue[T]) dispatch() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.runnable, q.width = nil, q.Width
	for e := range q.nearFront {
		if n := nodeAt[T](e); n.Work != nil && !n.started {
			q.runnable = append(q.runnable, e)
		}
	}
	for len(q.runnable) > 0 {
		frontIsWaiting := !q.Helps && q.runnable[0] == q.line.Front()
		if q.workers >= q.width && !frontIsWaiting {
			return
		}
		q.workers++
		first := q.take()
		q.wg.Go(func() { q.work(first) })
	}
}

// nearFront yields the tasks in the window, up to the first that has failed.
// Outcomes can push results out of the window, so their total is capped too.
func (q *Queue[T]) nearFront(yield func(*list.Element) bool) {
	window, depth := 2*q.Width*q.Page, 0
	for e := q.line.Front(); e != nil; e = e.Next() {
		n := nodeAt[T](e)
		if n.err != nil || !yield(e) {
			return
		}
		if n.Work != nil {
			depth += q.Page
		} else {
			depth += max(len(n.Results), q.Page/20) // a few results cost more than their number
		}
		if q.Page > 0 && (depth >= window || q.held+q.Len() > 2*window) {
			return
		}
	}
}

// take claims the first runnable work, or returns nil. The caller holds mu.
func (q *Queue[T]) take() *list.Element {
	if len(q.runnable) == 0 {
		return nil
	}
	e := q.runnable[0]
	q.runnable = q.runnable[1:]
	nodeAt[T](e).started = true
	return e
}

// work is a goroutine that goes on while there is runnable work.
func (q *Queue[T]) work(e *list.Element) {
	for ; e != nil; e = q.takeOrRetire() {
		q.run(e)
		runtime.Gosched() // or the consumer, which adds work, gets no core until all has run out
	}
}

func (q *Queue[T]) takeOrRetire() *list.Element {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.runnable) == 0 || q.workers > q.width {
		q.workers--
		return nil
	}
	return q.take()
}

func (q *Queue[T]) run(e *list.Element) {
	n := nodeAt[T](e)
	n.outcome = errGoexit
	defer q.finish(e)
	defer fault.Recover(&n.outcome)
	n.outcome = n.Work(q.ctx)
}

var errGoexit = errors.New("a task ended its goroutine")

func (q *Queue[T]) finish(e *list.Element) {
	q.mu.Lock()
	q.finished = append(q.finished, e)
	q.mu.Unlock()
	select {
	case q.woken <- struct{}{}:
	default:
	}
}

// wait returns when some work may have finished.
func (q *Queue[T]) wait() {
	var e *list.Element
	if q.Helps {
		q.mu.Lock()
		e = q.take()
		q.mu.Unlock()
	}
	if e != nil {
		q.run(e)
	} else {
		<-q.woken
	}
}
