// Package unfold runs a tree of requests concurrently and yields what they
// find in order, in bounded memory.
//
// The work is one ordered queue of steps. A step is either results, or a
// request whose answer takes its place as further steps. Only requests near
// the front are started, so nothing piles up behind a slow consumer.
package unfold

import (
	"container/list"
	"context"
	"iter"
	"sync"
)

// Step is either Items, or a request.
type Step[T any] struct {
	Items []T

	// Fetch does the request's I/O, on a goroutine of its own.
	Fetch func(context.Context) error
	// Then follows a successful Fetch. It runs on the consumer's goroutine,
	// so it may share state with other steps without a lock.
	Then func() ([]Step[T], error)
}

// The queue is measured in items. A request is expected to bring a page of them.
const (
	pageWeight = 1000
	minWeight  = 50
)

type node[T any] struct {
	Step[T]
	started bool
	err     error
}

type answer struct {
	at  *list.Element
	err error
}

type queue[T any] struct {
	nodes   list.List
	width   int
	running int
	held    int // items in the queue
	answers chan answer
	wg      sync.WaitGroup
}

// Run yields the items of steps, with up to width requests in flight. An error
// is yielded in its turn and ends the sequence.
func Run[T any](ctx context.Context, width int, steps ...Step[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		q := &queue[T]{width: width, answers: make(chan answer, width+1)}
		defer q.wg.Wait()
		defer cancel()
		q.replace(q.nodes.PushBack(&node[T]{}), steps)
		for q.nodes.Len() > 0 {
			q.start(ctx)
			front := q.nodes.Front()
			switch n := nodeAt[T](front); {
			case n.err != nil:
				var zero T
				yield(zero, n.err)
				return
			case n.Fetch != nil || len(q.answers) > 0:
				q.receive(<-q.answers)
			default:
				for _, item := range n.Items {
					if !yield(item, nil) {
						return
					}
				}
				q.replace(front, nil)
			}
		}
	}
}

func nodeAt[T any](e *list.Element) *node[T] { return e.Value.(*node[T]) }

// start launches the requests within two pages a slot of the front. Answers
// nearer the front can push fetched items out of that window, so the total is
// capped too; only the front may pass the cap.
func (q *queue[T]) start(ctx context.Context) {
	window := 2 * q.width * pageWeight
	for e, depth := q.nodes.Front(), 0; e != nil && depth < window; e = e.Next() {
		n := nodeAt[T](e)
		if n.err != nil || depth > 0 && (q.running >= q.width || q.held > 2*window) {
			return
		}
		if n.Fetch == nil {
			depth += max(len(n.Items), minWeight)
			continue
		}
		depth += pageWeight
		if !n.started {
			n.started = true
			q.running++
			q.wg.Go(func() { q.answers <- answer{e, n.Fetch(ctx)} })
		}
	}
}

func (q *queue[T]) receive(a answer) {
	q.running--
	n := nodeAt[T](a.at)
	if n.err = a.err; n.err != nil {
		return
	}
	var steps []Step[T]
	if steps, n.err = n.Then(); n.err == nil {
		q.replace(a.at, steps)
	}
}

func (q *queue[T]) replace(e *list.Element, steps []Step[T]) {
	for _, step := range steps {
		q.nodes.InsertBefore(&node[T]{Step: step}, e)
		q.held += len(step.Items) + 1
	}
	q.held -= len(nodeAt[T](e).Items) + 1
	q.nodes.Remove(e)
}
