package ordered

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// tree is work that leads to the numbers in [from, to). Earlier ones take longer.
func tree(from, to int, started, finished *atomic.Int64) Task[int] {
	if to-from == 1 {
		return Just(from)
	}
	return Task[int]{
		Work: func(context.Context) error {
			started.Add(1)
			defer finished.Add(1)
			time.Sleep(time.Second + time.Minute/time.Duration(1+from))
			return nil
		},
		Then: func() ([]Task[int], error) {
			middle := (from + to) / 2
			return []Task[int]{tree(from, middle, started, finished), tree(middle, to, started, finished)}, nil
		},
	}
}

func TestResultsComeInOrderAndWorkStaysNearTheFront(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const total, width = 2000, 4
		var started, finished atomic.Int64
		var next, most int64
		for n, err := range Run(t.Context(), width, 20, []Task[int]{tree(0, total, &started, &finished)}) {
			synctest.Wait()
			if int64(n) != next || err != nil || started.Load() > next+400 {
				t.Fatalf("result %d is %d, after %d tasks; %v", next, n, started.Load(), err)
			}
			next, most = next+1, max(most, started.Load()-finished.Load())
		}
		if next != total || most < width || most > 2*width {
			t.Errorf("%d results, from up to %d tasks at once", next, most)
		}
	})
}

func TestAnErrorComesInItsTurnAndIsNeverTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		items := func(yield func(int, error) bool) {
			for i := 0; yield(i, nil); i++ { //nolint:revive // it never ends
			}
		}
		var cancelled atomic.Int64
		var got []int
		var last error
		for n, err := range Map(t.Context(), items, func() int { return 8 }, func(i int) Task[int] {
			return Call(func(ctx context.Context) (int, error) {
				switch {
				case i == 3:
					return 0, io.EOF
				case i > 3:
					<-ctx.Done()
					cancelled.Add(1)
				default:
					time.Sleep(time.Second)
				}
				return i, nil
			})
		}) {
			got, last = append(got, n), err
		}
		if !slices.Equal(got, []int{0, 1, 2, 0}) || last == nil || errors.Is(last, io.EOF) || cancelled.Load() == 0 {
			t.Errorf("got %v and %v; %d tasks were cancelled", got, last, cancelled.Load())
		}
	})
}
