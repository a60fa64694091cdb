package inputformat

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/ordered"
)

// Tasks does a decoder's work on spare cores, and hands back the results in
// order. The decoder bounds how many tasks are under way, and claims their memory.
type Tasks[T any] struct {
	src   *Source
	queue *ordered.Queue[T]

	lastRead chan struct{} // closed when the newest task has done its reading; nil if no task reads
	hasRead  atomic.Bool   // the last result of Next came from a task of GoRead
}

// NewTasks returns an empty queue of tasks. Stop it in the decoder's Close.
func NewTasks[T any](src *Source) *Tasks[T] { return &Tasks[T]{src: src} }

// Go adds a task. If there is no spare core, Next runs the task. A panic in work becomes the task's error.
func (t *Tasks[T]) Go(work func() (T, error)) {
	t.add(t.src.Cores()-1, true, work)
}

// GoRead adds a task that first reads from the source. Such tasks read one after another, in their order, and then
// work side by side:
//
//	task 1   read ── work ──────
//	task 2           read ── work ──────
//
// A read may wait for the network, so Next never runs such a task itself: it has earlier results to return.
//
// The records of a result are delivered even if a later request has failed by then. So read must leave out
// the bytes that it got after a [Source.Failure], which may be cut short. Do not mix Go and GoRead in one queue.
func (t *Tasks[T]) GoRead(read func(), work func() (T, error)) {
	if t.lastRead == nil {
		t.lastRead = make(chan struct{})
		close(t.lastRead)
		t.src.watch(&t.hasRead)
	}
	turn, done := t.lastRead, make(chan struct{})
	t.lastRead = done
	t.add(t.src.Cores(), false, func() (T, error) {
		func() {
			defer close(done)
			<-turn // tasks start in order, so the previous task is already running
			read()
		}()
		return work()
	})
}

func (t *Tasks[T]) add(width int, nextHelps bool, work func() (T, error)) {
	if t.queue == nil {
		t.queue = ordered.New[T](t.src.Context(), 0)
	}
	t.queue.Width, t.queue.Helps = width, nextHelps
	t.queue.Add(ordered.Call(func(context.Context) (T, error) { return work() }))
}

// Len returns the number of tasks whose results Next has yet to return.
func (t *Tasks[T]) Len() int {
	if t.queue == nil {
		return 0
	}
	return t.queue.Len()
}

// Next returns the result of the oldest task, or io.EOF if there is none. Once a task has failed, Next returns that
// error until Stop.
func (t *Tasks[T]) Next() (result T, err error) {
	if t.queue == nil {
		return result, io.EOF
	}
	result, err = t.queue.Next()
	t.hasRead.Store(err == nil && t.lastRead != nil)
	return result, err
}

// Stop drops all tasks, and waits for those that are running. More may then be added.
func (t *Tasks[T]) Stop() {
	if t.queue != nil {
		t.queue.Stop()
		t.queue, t.lastRead = nil, nil
		t.hasRead.Store(false)
	}
}
