package inputformat

import (
	"context"
	"io"

	"github.com/inputformat/inputformat/internal/ordered"
)

// Cores returns how many goroutines this range may keep busy just now: its
// share of the workers.
func (s *Source) Cores() int { return s.cores() }

// Tasks does a decoder's work on spare cores, and hands back the results in
// order. Where there is no spare core, Next does the work. The decoder bounds
// how many tasks are under way, and claims their memory.
type Tasks[T any] struct {
	src   *Source
	queue *ordered.Queue[T]
}

// NewTasks returns a line of no tasks. Stop it in the decoder's Close.
func NewTasks[T any](src *Source) *Tasks[T] { return &Tasks[T]{src: src} }

// Go adds a task. A panic in it becomes its error.
func (t *Tasks[T]) Go(work func() (T, error)) {
	if t.queue == nil {
		t.queue = ordered.New[T](t.src.Context(), 0)
		t.queue.Helps = true
	}
	t.queue.Width = t.src.Cores() - 1
	t.queue.Add(ordered.Call(func(context.Context) (T, error) { return work() }))
}

// Len returns the number of tasks whose results Next has yet to return.
func (t *Tasks[T]) Len() int {
	if t.queue == nil {
		return 0
	}
	return t.queue.Len()
}

// Next returns the result of the oldest task, or io.EOF if there is none. A
// task's error is returned until Stop.
func (t *Tasks[T]) Next() (result T, _ error) {
	if t.queue == nil {
		return result, io.EOF
	}
	return t.queue.Next()
}

// Stop drops all tasks, and waits for those that are running. More may then be added.
func (t *Tasks[T]) Stop() {
	if t.queue != nil {
		t.queue.Stop()
		t.queue = nil
	}
}
