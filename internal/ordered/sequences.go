package ordered

import (
	"context"
	"io"
	"iter"
	"sync"

	"github.com/inputformat/inputformat/internal/fault"
)

// Run yields the results of tasks that are all known at the start, with width
// requests at once that each may bring a page of results.
func Run[T any](ctx context.Context, width, page int, tasks []Task[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		q := New[T](ctx, width)
		defer q.Stop()
		q.Page = page
		q.Add(tasks...)
		for {
			result, err := q.Next()
			if err == io.EOF || !yield(result, err) || err != nil {
				return
			}
		}
	}
}

// Beside does work, and meanwhile the Work of some tasks that may be wanted after it.
// Those keep their outcome, an error too, for their turn.
func Beside[T any](ctx context.Context, tasks []Task[T], work func() error) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	for i, task := range tasks {
		if task.Work == nil {
			continue
		}
		var outcome error
		tasks[i].Work = func(context.Context) error { return outcome }
		wg.Go(func() {
			defer fault.Recover(&outcome)
			outcome = task.Work(ctx)
		})
	}
	return work()
}

// Map yields the results of a task for each item of a sequence, in order. It runs
// at most window() items ahead. An error of the sequence comes in its turn.
func Map[From, To any](ctx context.Context, items iter.Seq2[From, error], window func() int, taskFor func(From) Task[To]) iter.Seq2[To, error] {
	return func(yield func(To, error) bool) {
		q := New[To](ctx, 0)
		defer q.Stop()
		// deliver yields what is at hand, and waits until fewer than n tasks are left.
		deliver := func(n int) bool {
			for {
				isReady := q.Ready()
				switch {
				case q.Len() == 0, !isReady && q.Len() < n:
					return true
				case !isReady:
					q.wait()
					continue
				}
				result, err := q.Next()
				if !yield(result, err) || err != nil {
					return false
				}
			}
		}
		for item, err := range items {
			if err != nil {
				if deliver(1) {
					var zero To
					yield(zero, err)
				}
				return
			}
			task := taskFor(item)
			if q.Len() == 0 && task.Work == nil && len(task.Results) == 1 { // spare the queue
				if !yield(task.Results[0], nil) {
					return
				}
				continue
			}
			q.Width = window()
			q.Add(task)
			if !deliver(q.Width) {
				return
			}
		}
		deliver(1)
	}
}
