package main

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/text"
)

func TestCrashAtEveryWriteThenRunAgain(t *testing.T) {
	for name, change := range map[string]func(*lake){
		"nothing changes":         func(*lake) {},
		"a late object":           func(l *lake) { l.put("a", 10) },
		"a small one is replaced": func(l *lake) { l.put("c", 10) },
		"a large one is replaced": func(l *lake) { l.put("large", 70) },
		"objects are deleted":     func(l *lake) { l.remove("b"); l.remove("large") },
	} {
		t.Run(name, func(t *testing.T) {
			crashes := 0
			for crashAndRunAgain(t, crashes, change) {
				crashes++
			}
			if crashes < 3 {
				t.Errorf("it crashed at only %d points", crashes)
			}
		})
	}
}

// crashAndRunAgain reports whether the run had so many writes, and thus crashed.
// That run has an earlier success to replace, so that it deletes too.
func crashAndRunAgain(t *testing.T, writes int, change func(*lake)) bool {
	l := newLake(t)
	must(t, l.run(l.out))
	earlier := l.want()
	l.put("bb", 10)

	err := l.run(l.crashingAfter(writes))
	switch {
	case err == nil:
		l.expect(l.want())
	case !errors.Is(err, errCrash):
		t.Fatal(err)
	case l.names()[marker]:
		l.expect(earlier)
	}

	change(l)
	must(t, l.run(l.out))
	l.expect(l.want())
	return err != nil
}

func TestCrashesInARow(t *testing.T) {
	l := newLake(t)
	for writes, late := range []string{"a5", "a4", "a3", "a2", "a1"} {
		if err := l.run(l.crashingAfter(writes)); !errors.Is(err, errCrash) {
			t.Fatalf("got %v", err)
		}
		l.put(late, 10)
	}
	must(t, l.run(l.out))
	l.expect(l.want())
}

func TestNamingByIDAloneRepeatsRows(t *testing.T) {
	l := newLake(t)
	runByID := func(out directory) error {
		in := l.input()
		in.Workers = 1
		return in.Scan(t.Context(), func(ctx context.Context, r *inputformat.RecordReader[text.View]) error {
			part, err := process(r)
			if err != nil {
				return err
			}
			return out.Put(ctx, r.Split().ID(), part)
		})
	}
	if err := runByID(l.crashingAfter(2)); !errors.Is(err, errCrash) {
		t.Fatalf("got %v", err)
	}
	l.put("a", 10)
	must(t, runByID(l.out))
	got, err := l.listed()
	must(t, err)
	t.Logf("%d rows for %d", len(got), len(l.want()))
	if len(got) <= len(l.want()) || !slices.Equal(slices.Compact(got), l.want()) {
		t.Error("want every row, and some twice")
	}
}

func TestPartsAreKeptUnlessTheVersionChanges(t *testing.T) {
	l := newLake(t)
	var writes atomic.Int64
	counting := hooked{l.out, func(name string) error {
		if strings.HasPrefix(name, partPrefix) {
			writes.Add(1)
		}
		return nil
	}}
	must(t, l.run(counting))
	parts := writes.Swap(0)

	must(t, l.run(counting))
	if writes.Load() != 0 {
		t.Errorf("a repeat wrote %d parts", writes.Load())
	}
	must(t, run(t.Context(), l.input(), counting, "next"))
	if writes.Load() != 2*parts {
		t.Errorf("a new version put or deleted %d parts, where there were %d", writes.Load(), parts)
	}
	l.expect(l.want())
}

// denying refuses to read or list one URL.
type denying struct {
	inputformat.Store
	url string
}

func (d denying) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if o.URL == d.url {
		return nil, inputformat.ErrDenied
	}
	return d.Store.Get(ctx, o, start, end)
}

func (d denying) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	if req.Prefix == d.url {
		return inputformat.Page{}, inputformat.ErrDenied
	}
	return d.Store.List(ctx, req)
}

func (l *lake) runDenied(url string) {
	in := l.input()
	in.Store = denying{l.store, url}
	if err := run(l.t.Context(), in, l.out, version); !errors.Is(err, inputformat.ErrDenied) {
		l.t.Fatalf("got %v", err)
	}
}

func TestFailedReadLeavesNoHalfPart(t *testing.T) {
	l := newLake(t)
	l.runDenied(logs + "c") // in the middle of its split
	must(t, l.run(l.out))
	l.expect(l.want())
}

func TestFailedListingDeletesNoPart(t *testing.T) {
	l := newLake(t)
	must(t, l.run(l.out))
	want := l.names()
	delete(want, marker)
	l.runDenied(logs)
	if got := l.names(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOtherObjectsAreLeftAlone(t *testing.T) {
	l := newLake(t)
	l.srv.Put(output+"README", []byte("ours"))
	must(t, l.run(l.out))
	if !l.names()["README"] {
		t.Error("it was deleted")
	}
}

// A second run, with another plan, comes and goes before each write of the first.
func TestOverlappingRunsNeverMisleadAReaderOfTheMarker(t *testing.T) {
	broken := 0
	for at, overlapped := int64(1), true; overlapped; at++ {
		l := newLake(t)
		first := l.want()
		var writes atomic.Int64
		in := l.input()
		in.Workers = 1
		must(t, run(t.Context(), in, hooked{l.out, func(string) error {
			if writes.Add(1) != at {
				return nil
			}
			l.put("a", 10)
			return l.run(l.out)
		}}, version))
		overlapped = writes.Load() >= at

		got, err := l.marked()
		switch {
		case errors.Is(err, inputformat.ErrNotFound):
			broken++
		case err != nil, !slices.Equal(got, first) && !slices.Equal(got, l.want()):
			t.Fatalf("with a run before write %d: %d rows, %v", at, len(got), err)
		}
		must(t, l.run(l.out))
		l.expect(l.want())
	}
	if broken == 0 {
		t.Error("no run lost a part to the other, so this has shown nothing")
	}
}

func TestCommand(t *testing.T) {
	l := newLake(t)
	l.srv.Setenv(t)
	must(t, start(t.Context(), logs, output))
	l.expect(l.want())
	if err := start(t.Context(), logs, "errors"); err == nil {
		t.Error("an output that is no directory on S3 was accepted")
	}
}
