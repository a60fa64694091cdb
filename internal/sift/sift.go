// Package sift filters a listing by tests that need requests. It runs them
// concurrently, and keeps the order.
package sift

import (
	"context"
	"iter"
	"sync"

	"github.com/inputformat/inputformat"
)

// window is how many objects may wait behind one whose test is running.
const window = 64

// A Test decides whether to keep an object.
type Test func(ctx context.Context) (keep bool, err error)

type candidate struct {
	object inputformat.Object
	keep   bool
	err    error
	done   chan struct{} // nil if there is no test
}

// Objects yields the objects that pass their test. testFor is called in order,
// and returns nil to keep an object untested.
func Objects(ctx context.Context, objects iter.Seq2[inputformat.Object, error], testFor func(inputformat.Object) Test) iter.Seq2[inputformat.Object, error] {
	return func(yield func(inputformat.Object, error) bool) {
		var tests sync.WaitGroup
		defer tests.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		var queue []*candidate
		// flush yields what is decided, and waits until at most n are left.
		flush := func(n int) bool {
			for ; len(queue) > 0 && (len(queue) > n || queue[0].decided()); queue = queue[1:] {
				c := queue[0]
				if c.done != nil {
					<-c.done
				}
				if c.err != nil {
					yield(inputformat.Object{}, c.err)
					return false
				}
				if c.keep && !yield(c.object, nil) {
					return false
				}
			}
			return true
		}
		for o, err := range objects {
			var test Test
			if err == nil {
				test = testFor(o)
			}
			if test == nil && len(queue) == 0 {
				if !yield(o, err) {
					return
				}
				continue
			}
			c := &candidate{object: o, keep: true, err: err}
			if test != nil {
				c.done = make(chan struct{})
				tests.Go(func() {
					defer close(c.done)
					c.keep, c.err = test(ctx)
				})
			}
			if queue = append(queue, c); !flush(window) {
				return
			}
		}
		flush(0)
	}
}

func (c *candidate) decided() bool {
	select {
	case <-c.done:
		return true
	default:
		return c.done == nil
	}
}
