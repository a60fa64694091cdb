package jobtest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/text"
)

// sizes runs a job, and returns how many lines of "a" each commit has added.
func sizes(t *testing.T, j *job, n int) (added []int) {
	t.Helper()
	last := 0
	j.Publish = func(_ context.Context, sums totals) error {
		added, last = append(added, sums["a"][0]-last), sums["a"][0]
		return nil
	}
	expect(t, j, lines{"a": n})
	return added
}

func TestABatchEndsBySizeAcrossSplits(t *testing.T) {
	l := newLake()
	for i := range 3000 {
		l.set(fmt.Sprintf("%s%04d", dir, i), fmt.Appendf(nil, "a %7d\n", i))
	}
	j := l.job()
	j.BatchSize = 12_000
	if got := sizes(t, j, 3000); !slices.Equal(got, []int{1200, 1200, 600}) {
		t.Errorf("got %v", got)
	}
}

func TestABatchEndsByTimeAndFetchesNothingTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLake()
		l.set(dir+"a.zst", sample.Compress(codec.Zstd, numbered("a", 20))) // which could only be replayed
		j := l.job()
		j.Input.Format = inputformat.Map(text.Lines{}, func(from, to *text.Line) error {
			time.Sleep(7 * time.Second)
			*to = *from
			return nil
		})
		if got := sizes(t, j, 20); !slices.Equal(got, []int{9, 9, 2}) || l.gets != 1 {
			t.Errorf("got %v, with %d GETs", got, l.gets)
		}
	})
}

func TestEveryBatchHasARecordHoweverShort(t *testing.T) {
	l := newLake()
	var data []byte
	for i := range 20_000 {
		data = fmt.Appendf(data, "%d\n", i)
	}
	l.set(dir+"a.jsonl.gz", sample.Compress(codec.Gzip, data))
	in := &inputformat.Input[int]{Store: l, Format: jsonl.Values[int]{}, Paths: []string{dir}}
	j := incremental.New(in, statePlace, func(_ context.Context, b *incremental.Batch[int], next *int) error {
		for n, err := range b.Records() {
			if err != nil || n != *next || b.Position().Ordinal != int64(n) {
				return fmt.Errorf("got %d after %d: %w", n, *next, err)
			}
			*next++
		}
		return nil
	})
	j.BatchTime = 1
	if n, err := j.Run(t.Context()); n != 20_000 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestALargeObjectIsReadInParallel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLake()
		l.add("a", 20_000)
		var all sync.WaitGroup
		var once [4]sync.Once
		all.Add(4)
		j := jobOn(l, func(_ context.Context, b *batch, _ *totals) error {
			return b.Scan(func(_ context.Context, r *inputformat.RecordReader[text.Line]) error {
				once[r.Worker()].Do(all.Done)
				all.Wait()
				for r.Next() {
				}
				return nil
			})
		})
		expect(t, j, lines{})
	})
}

func TestWhatCommits(t *testing.T) {
	failure := errors.New("mine")
	// failing takes one line in its first call, and another in a second call that ends with err.
	failing := func(err error, then func(error) error) incremental.Func[text.Line, totals] {
		return func(_ context.Context, b *batch, sums *totals) error {
			return then(b.ScanInOrder(func(_ context.Context, r *inputformat.RecordReader[text.Line]) error {
				r.Next()
				if len(*sums) > 0 {
					return err
				}
				sums.add(r.Record().Text)
				return nil
			}))
		}
	}
	for name, c := range map[string]struct {
		fn        incremental.Func[text.Line, totals]
		committed int
		says      string
	}{
		"an error":             {failing(failure, func(err error) error { return err }), 0, "mine"},
		"an error passed over": {failing(failure, func(error) error { return nil }), 0, "mine"},
		"a stop after it":      {failing(failure, func(error) error { return inputformat.ErrStop }), 0, "mine"},
		"leaving a call":       {failing(incremental.ErrLeave, func(err error) error { return err }), 1, "<nil>"},
		"a stop joined to it":  {failing(failure, func(err error) error { return errors.Join(err, inputformat.ErrStop) }), 0, "mine"},
		"taking nothing":       {func(context.Context, *batch, *totals) error { return nil }, 0, "without taking a record"},
		"calls that take nothing": {func(_ context.Context, b *batch, _ *totals) error {
			return b.Scan(func(context.Context, *inputformat.RecordReader[text.Line]) error { return nil })
		}, 0, "without taking a record"},
		"both ways at once": {func(ctx context.Context, b *batch, sums *totals) error {
			return errors.Join(inParallel(ctx, b, sums), inOrder(ctx, b, sums))
		}, 0, "no order"},
		"a panic in a worker": {func(_ context.Context, b *batch, _ *totals) error {
			return b.Scan(func(context.Context, *inputformat.RecordReader[text.Line]) error { panic("mine") })
		}, 0, "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake()
			l.add("a", 5)
			got, err := jobOn(l, c.fn).Run(t.Context())
			if got["a"][0] != c.committed || !strings.Contains(fmt.Sprint(err), c.says) {
				t.Errorf("got %v, %v", got, err)
			}
			expect(t, l.job(), lines{"a": 5})
		})
	}
}

func TestAStopInAScanKeepsWhatAllWorkersTook(t *testing.T) {
	l := newLake()
	l.add("a", 30_000)
	var mu sync.Mutex
	got, err := jobOn(l, func(_ context.Context, b *batch, sums *totals) error {
		return b.Scan(func(_ context.Context, r *inputformat.RecordReader[text.Line]) error {
			for r.Next() {
				mu.Lock()
				sums.add(r.Record().Text)
				isEnough := (*sums)["a"][0] >= 5000
				mu.Unlock()
				if isEnough {
					return inputformat.ErrStop
				}
			}
			return r.Err()
		})
	}).Run(t.Context())
	if n := got["a"][0]; n < 5000 || n > 5003 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	expect(t, l.job(), lines{"a": 30_000})
}

func TestACancelledRunCanKeepItsWork(t *testing.T) {
	l := newLake()
	l.add("a", 30_000)
	ctx, cancel := context.WithCancel(t.Context())
	got, err := jobOn(l, func(_ context.Context, b *batch, sums *totals) error {
		for line, err := range b.Records() {
			if err != nil {
				break
			}
			sums.add(line.Text)
			cancel()
		}
		return inputformat.ErrStop
	}).Run(ctx)
	if got["a"][0] == 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", got, err)
	}
	expect(t, l.job(), lines{"a": 30_000})
}

func TestAPanicInTheLoopLeavesNothingRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLake()
		l.add("a", 30_000)
		defer func() {
			if recover() != "mine" {
				t.Error("the panic is lost")
			}
		}()
		_, _ = jobOn(l, func(_ context.Context, b *batch, _ *totals) error {
			for range b.Records() {
				panic("mine")
			}
			return nil
		}).Run(t.Context())
	})
}

func TestAScanThatReturnsItsReadersErrorCommitsNothing(t *testing.T) {
	l := newLake()
	l.add("a", 30_000)
	l.set(dir+"b.gz", append(sample.Compress(codec.Gzip, numbered("b", 5)), "\x1f\x8b\x08 and no more"...))
	expectError(t, jobOn(l, func(ctx context.Context, b *batch, sums *totals) error {
		_ = inParallel(ctx, b, sums)
		return inputformat.ErrStop
	}), inputformat.ErrCorrupt, "b.gz")
	l.set(dir+"b.gz", nil)
	expect(t, l.job(), lines{"a": 30_000})
}

// failingToOpen panics at one object, outside any call of the scan's function.
type failingToOpen struct{ text.Lines }

func (f failingToOpen) Open(src *inputformat.Source) (inputformat.Decoder[line], error) {
	if src.Object.URL == dir+"b" {
		time.Sleep(time.Second)
		panic("mine")
	}
	return f.Lines.Open(src)
}

func TestTheErrorOfTheScanIsNotHiddenByItsCancelling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLake()
		l.add("a", 100)
		l.add("b", 100)
		j := jobOn(l, func(_ context.Context, b *batch, _ *totals) error {
			return b.Scan(func(_ context.Context, r *inputformat.RecordReader[line]) error {
				for r.Next() {
					time.Sleep(3 * time.Second)
				}
				return nil
			})
		})
		j.Input.Format, j.Input.Unpacked = failingToOpen{}, true
		expectError(t, j, nil, "mine")
	})
}

// The readers that hold the memory are paused first, and the others must not wait for them.
func TestABatchEndsWhileWorkersWaitForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, want := newLake(), lines{}
		for i := range 8 {
			name := fmt.Sprint("n", i)
			data, long := numbered(name, 5), fmt.Appendln(nil, name, i%3)
			data = bytes.Replace(data, long, fmt.Appendln(nil, name, i%3, strings.Repeat("x", 3<<20)), 1)
			l.set(dir+name+".gz", sample.Compress(codec.Gzip, data))
			want[name] = 5
		}
		var mu sync.Mutex
		j := jobOn(l, func(_ context.Context, b *batch, sums *totals) error {
			return b.Scan(func(_ context.Context, r *inputformat.RecordReader[line]) error {
				for r.Next() {
					time.Sleep(time.Second)
					mu.Lock()
					sums.add(r.Record().Text)
					mu.Unlock()
				}
				return nil
			})
		})
		j.Input.Memory, j.Input.Unpacked, j.Input.StallTimeout, j.BatchTime = 16<<20, true, time.Hour, 1500*time.Millisecond
		began := time.Now()
		expect(t, j, want)
		if took := time.Since(began); took > time.Minute { // on the fake clock
			t.Errorf("it took %v", took)
		}
	})
}
