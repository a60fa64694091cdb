package roottest_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

// table returns an input of several listing pages and many splits, and its lines.
func table(t *testing.T) (srv *s3test.Server, in *input, want []string) {
	srv = lake(t)
	for i := range 9 {
		lines, data := numbered(fmt.Sprint(i), 300*(i%4))
		srv.Put(fmt.Sprint("s3://lake/t/", i), data)
		want = append(want, lines...)
	}
	srv.SetNetwork(s3test.Network{PageSize: 2})
	in = lakeInput(srv, "t/")
	in.SplitSize, in.Workers = 5000, 3
	return srv, in, want
}

// sink commits the lines of a scan, in batches.
type sink struct {
	mu    sync.Mutex
	lines []string
}

// take commits a batch, unless before fails for the number of lines so far.
func (s *sink) take(before func(int) error) inputformat.ScanFunc[text.Line] {
	return func(_ context.Context, r *reader) error {
		var batch []string
		for len(batch) < 70 && r.Next() {
			batch = append(batch, r.Record().Text)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		err := before(len(s.lines))
		if err == nil || errors.Is(err, inputformat.ErrStop) {
			s.lines = append(s.lines, batch...)
		}
		return err
	}
}

func never(int) error { return nil }

func TestAStoppedScanKnowsWhatIsLeft(t *testing.T) {
	mine := errors.New("my own error")
	for want, stop := range map[string]func(context.CancelFunc) error{
		"<nil>":               func(context.CancelFunc) error { return inputformat.ErrStop },
		"my own error":        func(context.CancelFunc) error { return mine },
		"context canceled":    func(cancel context.CancelFunc) error { cancel(); return never(0) },
		"panic: my own panic": func(context.CancelFunc) error { panic("my own panic") },
		"ended its goroutine": func(context.CancelFunc) error { runtime.Goexit(); return nil },
	} {
		_, in, all := table(t)
		var out sink
		ctx, cancel := context.WithCancel(t.Context())
		job := in.Start(t.Context())
		err := job.Scan(ctx, out.take(func(n int) error {
			if n > 500 {
				return stop(cancel)
			}
			return nil
		}))
		if cancel(); !strings.Contains(fmt.Sprint(err), want) || len(out.lines) > 1000 {
			t.Errorf("got %v after %d lines, want %q", err, len(out.lines), want)
		}

		rest := in.Resume(job.Rest())
		if err := rest.Scan(t.Context(), out.take(never)); err != nil {
			t.Error(err)
		}
		equal(t, slices.Sorted(slices.Values(out.lines)), slices.Sorted(slices.Values(all)))
		job.Close()
		rest.Close()
	}
}

func TestAReadersErrorFailsTheScanUnasked(t *testing.T) {
	srv, in, _ := table(t)
	srv.Archive("s3://lake/t/7")
	var out sink
	if err := in.Scan(t.Context(), out.take(never)); !errors.Is(err, inputformat.ErrArchived) {
		t.Errorf("got %v", err)
	}
}

func TestAScanFunctionMustMakeProgress(t *testing.T) {
	_, in, _ := table(t)
	if err := in.Scan(t.Context(), func(context.Context, *reader) error { return nil }); err == nil {
		t.Error("a scan that read nothing succeeded")
	}
}

func TestAPanicInAFilterOrFormatReachesTheCaller(t *testing.T) {
	_, filtered, _ := table(t)
	filtered.Filters = []inputformat.Filter{inputformat.Keep(func(inputformat.Object) bool { panic("mine") })}
	_, mapped, _ := table(t)
	mapped.Format = inputformat.Map(text.Lines{}, func(_, _ *text.Line) error { panic("mine") })
	for _, in := range []*input{filtered, mapped} {
		var out sink
		if err := in.Scan(t.Context(), out.take(never)); !strings.Contains(fmt.Sprint(err), "panic: mine") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRestEndsWithAFailedListing(t *testing.T) {
	srv, _, _ := table(t)
	job := lakeInput(srv, "t/", "gone/").Start(t.Context())
	defer job.Close()
	if _, err := collect(job.Rest()); !errors.Is(err, inputformat.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestAnErrorJoinedToErrStopCommitsNothing(t *testing.T) {
	mine := errors.New("the write failed")
	for returned, fails := range map[*error]bool{
		new(errors.Join(mine, inputformat.ErrStop)):                true,
		new(fmt.Errorf("%w, so %w", mine, inputformat.ErrStop)):    true,
		new(errors.Join(nil, inputformat.ErrStop)):                 false,
		new(fmt.Errorf("that is enough: %w", inputformat.ErrStop)): false,
	} {
		_, in, all := table(t)
		job := in.Start(t.Context())
		err := job.ScanInOrder(t.Context(), func(_ context.Context, r *reader) error {
			if !r.Next() {
				return nil
			}
			return *returned
		})
		left, _ := resume(t, in, mustCollect(t, job.Rest()))
		job.Close()
		if errors.Is(err, mine) != fails || (err != nil) != fails || (len(left) == len(all)) != fails {
			t.Errorf("%q became %v, and left %d lines of %d", *returned, err, len(left), len(all))
		}
	}
}

func TestAJobForgetsTheObjectsThatItHasFinished(t *testing.T) {
	in := &input{Store: endless{objects: 40_000, size: 3 << 10}, Format: text.Lines{}, Paths: []string{"mem://b/"}, SplitSize: 2 << 10}
	job := in.Start(t.Context())
	defer job.Close()
	before := sample.LiveHeap()
	err := job.Scan(t.Context(), func(_ context.Context, r *reader) error {
		r.Next()
		return nil
	})
	if held := sample.LiveHeap() - before; err != nil || held > 3*mib {
		t.Errorf("%d bytes are held; %v", held, err)
	}
}
