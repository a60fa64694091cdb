package jobtest_test

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"sort"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental/internal/state"
	"github.com/inputformat/inputformat/internal/sample"
)

// imagined is a store of so many objects of one line, which take no memory.
type imagined int

func (imagined) object(i int) inputformat.Object {
	return inputformat.Object{URL: fmt.Sprintf("%s%09d.log", dir, i), Size: 4, ETag: "e"}
}

func (n imagined) List(_ context.Context, req inputformat.ListRequest) (page inputformat.Page, _ error) {
	if req.Prefix != dir {
		return page, nil
	}
	first := sort.Search(int(n), func(i int) bool { return n.object(i).URL > max(req.After, req.Token) })
	for i := first; i < min(first+1000, int(n)); i++ {
		page.Objects = append(page.Objects, n.object(i))
	}
	if first+1000 < int(n) {
		page.Token = page.Objects[999].URL
	}
	return page, nil
}

func (imagined) Stat(context.Context, string) (inputformat.Object, error) {
	return inputformat.Object{}, inputformat.ErrNotFound
}

func (imagined) Get(context.Context, inputformat.Object, int64, int64) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader("a 0\n")), nil
}

// knowing returns the place of a local state in which the first n of those objects are done.
func knowing(t testing.TB, n int) string {
	j := jobOn(imagined(1), inOrder)
	j.State = filepath.Join(t.TempDir(), "state")
	if _, err := j.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	s, err := state.Open(t.Context(), j.State, nil, j.Input.Settings())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for first := 1; first < n; first += 100_000 {
		var done state.Entries
		for i := first; i < min(first+100_000, n); i++ {
			done = append(done, state.EntryOf(imagined(n).object(i)))
		}
		if err := s.Commit(t.Context(), s.Contents(), done); err != nil {
			t.Fatal(err)
		}
	}
	return j.State
}

func TestAMillionKnownObjectsFitTheBudget(t *testing.T) {
	const known, budget = 1_000_000, 64 << 20
	place, before := knowing(t, known), sample.LiveHeap()
	var held int64
	j := jobOn(imagined(known+5), func(ctx context.Context, b *batch, sums *totals) error {
		held = sample.LiveHeap() - before
		return inOrder(ctx, b, sums)
	})
	j.State, j.Input.Memory = place, budget
	if got, err := j.Run(t.Context()); got["a"][0] != 1+5 || err != nil || held > budget/3 {
		t.Errorf("got %v, %v, with %d MiB held", got, err, held>>20)
	}
}

// Each run finds 1,000 new objects after those that are known.
func BenchmarkRun(b *testing.B) {
	for _, known := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(known), func(b *testing.B) {
			place, store := knowing(b, known), imagined(known)
			b.Run("listing-alone", func(b *testing.B) {
				sample.BenchmarkHeap(b, func() {
					for _, err := range jobOn(store, nil).Input.ListStatus(b.Context()) {
						if err != nil {
							b.Fatal(err)
						}
					}
				})
			})
			b.Run("run", func(b *testing.B) {
				sample.BenchmarkHeap(b, func() {
					store += 1000
					j := jobOn(store, inOrder)
					j.State, j.Input.Memory = place, max(inputformat.DefaultMemory, 65*int64(known))
					if got, err := j.Run(b.Context()); got["a"][0] != 1+int(store)-known || err != nil {
						b.Fatal(got, err)
					}
				})
			})
		})
	}
}
