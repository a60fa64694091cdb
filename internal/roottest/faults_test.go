package roottest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func TestPassingFaultsAreSurvived(t *testing.T) {
	for name, faults := range map[string]s3test.Faults{
		"cut": {Cut: 0.4}, "stall": {Stall: 0.1}, "reset": {Reset: 0.2}, "throttle": {Throttle: 0.2}, "fail": {Fail: 0.2},
		"empty pages": {EmptyPage: 0.6}, "unordered": {Unordered: true, Cut: 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			srv := lake(t)
			var want []string
			var size int64
			for i := range 12 {
				lines, data := numbered(fmt.Sprint(i), 3000)
				srv.Put(fmt.Sprintf("s3://lake/t/%02d", i), data)
				want, size = append(want, lines...), size+int64(len(data))
			}
			srv.SetNetwork(s3test.Network{PageSize: 2})
			srv.SetFaults(faults)
			in := lakeInput(srv, "t/")
			in.ChunkSize, in.StallTimeout = 16<<10, 300*time.Millisecond
			equal(t, texts(mustCollect(t, in.Records(t.Context()))), want)
			if fetched := in.Stats().Bytes; srv.Stats().Faults == 0 || fetched != size {
				t.Errorf("%d faults; fetched %d bytes of %d, so a body did not resume at the next byte", srv.Stats().Faults, fetched, size)
			}
		})
	}
}

// moody is a store that asks a function before each request. The tests that use
// it run on a fake clock, with the default timeouts.
type moody struct {
	memstore.Store
	before func(ctx context.Context) error
}

func (s moody) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	if err := s.before(ctx); err != nil {
		return inputformat.Page{}, err
	}
	return s.Store.List(ctx, req)
}

func (s moody) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if err := s.before(ctx); err != nil {
		return nil, err
	}
	return s.Store.Get(ctx, o, start, end)
}

func moodyInput(before func(context.Context) error) (*input, []string) {
	lines, data := numbered("a", 20_000)
	in := &input{Store: moody{memstore.Store{"mem://b/t/a": data}, before}, Format: text.Lines{}, Paths: []string{"mem://b/t/"}}
	in.ChunkSize = 1 << 10
	return in, lines
}

func TestOutages(t *testing.T) {
	for _, c := range []struct {
		fault       error
		after       int64 // requests that succeed first
		lasts, most time.Duration
		survived    bool
	}{
		{inputformat.ErrUnavailable, 0, 30 * time.Second, 40 * time.Second, true},
		{inputformat.ErrUnavailable, 200, 30 * time.Second, 40 * time.Second, true},
		{inputformat.ErrUnreachable, 200, 30 * time.Second, 40 * time.Second, true},
		{inputformat.ErrUnavailable, 200, time.Hour, 65 * time.Second, false},
		{inputformat.ErrUnreachable, 0, time.Hour, 4 * time.Second, false}, // a wrong endpoint
		{inputformat.ErrDenied, 200, time.Hour, time.Second, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var requests, running, late atomic.Int64
			began := time.Now()
			in, want := moodyInput(func(context.Context) error {
				defer running.Add(-1)
				if n := running.Add(1); time.Since(began) > 5*time.Second && time.Since(began) < c.lasts && n > 4 {
					late.Add(1)
				}
				if time.Sleep(10 * time.Millisecond); requests.Add(1) > c.after && time.Since(began) < c.lasts {
					return c.fault
				}
				return nil
			})
			lines, err := sample.All(in)
			if took := time.Since(began); took > c.most || c.survived && !slices.Equal(texts(lines), want) || !c.survived && !errors.Is(err, c.fault) {
				t.Errorf("%+v: %d lines after %v, %v", c, len(lines), took, err)
			}
			if late.Load() > 0 {
				t.Errorf("%+v: concurrency did not back off", c)
			}
		})
	}
}

func TestSilenceIsNoticedWithinTenSeconds(t *testing.T) {
	for _, silent := range []int64{1, 2} { // the listing, and the first GET
		synctest.Test(t, func(t *testing.T) {
			var requests atomic.Int64
			in, want := moodyInput(func(ctx context.Context) error {
				if requests.Add(1) == silent {
					<-ctx.Done()
				}
				return ctx.Err()
			})
			began := time.Now()
			if equal(t, texts(mustCollect(t, in.Records(t.Context()))), want); time.Since(began) > 10*time.Second {
				t.Errorf("request %d held the read up for %v", silent, time.Since(began))
			}
		})
	}
}

func TestAnEndpointThatNeverAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, _ := moodyInput(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		began := time.Now()
		if _, err := sample.All(in); time.Since(began) > 20*time.Second || !strings.Contains(fmt.Sprint(err), "check the endpoint") {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
	})
}

func TestSlowConsumerIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, _ := moodyInput(func(context.Context) error { return nil })
		for line, err := range in.Records(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			if line.Offset%1000 == 0 {
				time.Sleep(time.Hour)
			}
		}
		if stats := in.Stats(); stats.Retries+stats.Hedges > 0 {
			t.Errorf("%+v", stats)
		}
	})
}

func TestVersionsAreNeverMixed(t *testing.T) {
	old, oldData := numbered("old", 100_000)
	_, newData := numbered("new", 100_000)
	for _, c := range []struct {
		change func(*s3test.Server)
		faults s3test.Faults
		want   string
	}{
		{func(s *s3test.Server) { s.Put("s3://lake/a", newData) }, s3test.Faults{}, inputformat.ErrChanged.Error()},
		{func(s *s3test.Server) { s.Put("s3://lake/a", newData) }, s3test.Faults{IgnoreIfMatch: true}, inputformat.ErrChanged.Error()},
		{func(s *s3test.Server) { s.Put("s3://lake/a", newData[:10]) }, s3test.Faults{IgnoreIfMatch: true}, inputformat.ErrChanged.Error()},
		{func(s *s3test.Server) { s.Delete("s3://lake/a") }, s3test.Faults{}, inputformat.ErrNotFound.Error()},
		{func(*s3test.Server) {}, s3test.Faults{IgnoreRange: true}, "ignored the Range"},
	} {
		srv := lake(t)
		srv.Put("s3://lake/a", oldData)
		in := lakeInput(srv, "a")
		in.Memory = 1 << 20
		var got []string
		var failure error
		for line, err := range in.Records(t.Context()) {
			if failure = err; err == nil {
				got = append(got, line.Text)
			}
			if len(got) == 1 {
				srv.SetFaults(c.faults)
				c.change(srv)
			}
		}
		if equal(t, got, old[:len(got)]); !strings.Contains(fmt.Sprint(failure), c.want) || !strings.Contains(fmt.Sprint(failure), "s3://lake/a") {
			t.Errorf("got %v, want %q", failure, c.want)
		}
	}
}

func TestArchivedObjects(t *testing.T) {
	srv := lake(t, "t/a", "t/b", "t/c", "t/d")
	srv.Archive("s3://lake/t/b")
	srv.Archive("s3://lake/t/d")
	_, err := collect(lakeInput(srv, "t").Splits(t.Context()))
	if !errors.Is(err, inputformat.ErrArchived) || !strings.Contains(err.Error(), "t/b") || !strings.Contains(err.Error(), "t/d") {
		t.Errorf("planning: %v", err)
	}
	if _, err := sample.All(lakeInput(srv, "t")); !errors.Is(err, inputformat.ErrArchived) || !strings.Contains(err.Error(), "t/b") {
		t.Errorf("reading: %v", err)
	}
	srv.Restore("s3://lake/t/b")
	srv.Restore("s3://lake/t/d")
	equal(t, texts(mustCollect(t, lakeInput(srv, "t/b", "t").Records(t.Context()))), []string{"t/b", "t/a", "t/c", "t/d"})
}

func TestSkipsAreChosenKindByKind(t *testing.T) {
	kinds := map[error]func(*inputformat.Skip){
		inputformat.ErrArchived: func(s *inputformat.Skip) { s.Archived = false },
		inputformat.ErrCorrupt:  func(s *inputformat.Skip) { s.Corrupt = false },
		inputformat.ErrNotFound: func(s *inputformat.Skip) { s.Missing = false },
		nil:                     func(*inputformat.Skip) {},
	}
	for refused, refuse := range kinds {
		srv := lake(t, "t/archived", "t/good", "t/missing", "t/z")
		srv.Put("s3://lake/t/corrupt", sample.Compress(codec.Gzip, []byte("half"))[:15])
		in := lakeInput(srv, "t")
		plan := mustCollect(t, in.Splits(t.Context()))
		srv.Archive("s3://lake/t/archived")
		srv.Delete("s3://lake/t/missing")

		var reports []string
		in = lakeInput(srv)
		in.Skip = inputformat.Skip{Corrupt: true, Missing: true, Archived: true, Report: func(err *inputformat.Error) {
			reason, _, _ := strings.Cut(err.Err.Error(), ":")
			reports = append(reports, err.URL[len("s3://lake/t/"):]+": "+reason)
		}}
		refuse(&in.Skip)
		lines, err := readSplit(t, in, plan[0])
		if !errors.Is(err, refused) {
			t.Errorf("got %v, want %v", err, refused)
		}
		if refused == nil {
			equal(t, lines, []string{"t/good", "t/z"})
			equal(t, reports, []string{"archived: object is archived", "corrupt: corrupt data", "missing: not found"})
		}
	}
}

func TestAnObjectIsSkippedOnceHoweverItIsCut(t *testing.T) {
	srv := lake(t, "a long name")
	srv.Archive("s3://lake/a long name")
	in := lakeInput(srv, "a long name")
	in.SplitSize, in.Skip.Archived = 2, true
	if _, err := sample.All(in); err != nil || in.Stats().Skipped != 1 {
		t.Errorf("%v, %+v", err, in.Stats())
	}
}

func TestSkipsSwallowNothingElse(t *testing.T) {
	_, plain := numbered("a", 50_000)
	for name, c := range map[string]*codec.Codec{"a.gz": codec.Gzip, "a.bz2": codec.Bzip2, "a.zst": codec.Zstd, "a.snappy": codec.HadoopSnappy} {
		store := memstore.Store{"mem://b/" + name: sample.Compress(c, plain)}
		for _, fault := range []error{inputformat.ErrDenied, inputformat.ErrInterrupted, net.ErrClosed, io.ErrUnexpectedEOF, io.EOF, context.Canceled} {
			var requests atomic.Int64
			in := &input{Format: text.Lines{}, Paths: []string{"mem://b/"}, Skip: inputformat.Skip{Corrupt: true, Missing: true, Archived: true}}
			in.ChunkSize, in.RetryFor = 1<<10, time.Millisecond
			in.Store = moody{store, func(context.Context) error {
				if requests.Add(1) > 4 {
					return fault
				}
				return nil
			}}
			_, err := sample.All(in)
			// A connection's EOF keeps its text, but must not pass for the end of the data.
			isFault := errors.Is(err, fault) != (fault == io.EOF) && strings.Contains(fmt.Sprint(err), fault.Error())
			if !isFault || in.Stats().Skipped > 0 {
				t.Errorf("%s: %v became %v", name, fault, err)
			}
		}
	}
}

func TestEachReadReportsItsOwnSkips(t *testing.T) {
	srv := lake(t, "a")
	in := lakeInput(srv, "a")
	reports := 0
	in.Skip = inputformat.Skip{Missing: true, Report: func(*inputformat.Error) { reports++ }}
	split := mustCollect(t, in.Splits(t.Context()))[0]
	srv.Delete("s3://lake/a")
	for range 2 {
		if _, err := readSplit(t, in, split); err != nil {
			t.Fatal(err)
		}
		mustCollect(t, in.Records(t.Context()))
	}
	if reports != 4 || in.Stats().Skipped != 4 {
		t.Errorf("%d reports of 4 skips; %+v", reports, in.Stats())
	}
}

// answering is a store whose n'th body is what a function makes of it.
type answering struct {
	inputformat.Store
	gets atomic.Int64
	body func(n int64, right io.Reader) io.Reader
}

func (s *answering) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	body, err := s.Store.Get(ctx, o, start, end)
	return io.NopCloser(s.body(s.gets.Add(1), body)), err
}

func TestAWholeObjectIsDeliveredOnlyOnceItsEndIsSeen(t *testing.T) {
	const data = "one\ntwo\n"
	mismatch := func() io.Reader {
		return io.MultiReader(strings.NewReader("one\ntwX\n"), iotest.ErrReader(inputformat.ErrUnverified))
	}
	onlyFirst := func(bad func() io.Reader) func(int64, io.Reader) io.Reader {
		return func(n int64, right io.Reader) io.Reader {
			if n == 1 {
				return bad()
			}
			return right
		}
	}
	for name, c := range map[string]struct {
		body func(int64, io.Reader) io.Reader
		want error
	}{
		"one wrong checksum": {onlyFirst(mismatch), nil},
		"a break before the checksum": {onlyFirst(func() io.Reader {
			return io.MultiReader(strings.NewReader("Xne"), iotest.ErrReader(inputformat.ErrUnverified))
		}), nil},
		"a lasting mismatch": {func(int64, io.Reader) io.Reader { return mismatch() }, inputformat.ErrCorrupt},
		"more than was listed": {func(_ int64, right io.Reader) io.Reader {
			return io.MultiReader(right, strings.NewReader("three\n"))
		}, inputformat.ErrChanged},
	} {
		synctest.Test(t, func(t *testing.T) {
			in := sample.Input(text.Lines{}, "a", []byte(data))
			in.Store = &answering{Store: in.Store, body: c.body}
			lines, err := sample.All(in)
			isRight := slices.Equal(texts(lines), strings.Fields(data))
			if !errors.Is(err, c.want) || err == nil && !isRight || err != nil && len(lines) > 0 {
				t.Errorf("%s: got %v, %v", name, lines, err)
			}
		})
	}
}

// busy is a store whose listing takes a minute, and says all along that it is alive.
type busy struct{ inputformat.Store }

func (s busy) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	for range 60 {
		time.Sleep(time.Second)
		inputformat.Alive(ctx)
	}
	return s.Store.List(ctx, req)
}

func TestASlowCallThatIsAliveIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := &input{Store: busy{memstore.Store{"mem://b/a": []byte("x")}}, Format: text.Lines{}, Paths: []string{"mem://b/"}}
		if lines, err := sample.All(in); len(lines) != 1 || in.Stats().Retries > 0 {
			t.Errorf("got %v, %v", lines, err)
		}
	})
}

// crashing is a store with a bug.
type crashing struct{ inputformat.Store }

func (crashing) Get(context.Context, inputformat.Object, int64, int64) (io.ReadCloser, error) {
	panic("mine")
}

func TestAPanicInAStoreReachesTheCaller(t *testing.T) {
	r := inputformat.NewRangeReader(t.Context(), crashing{}, inputformat.Object{URL: "mem://b/a", Size: 1 << 20}, inputformat.Tuning{ChunkSize: 1})
	defer r.Close()
	_, inOrder := r.Next()
	_, inParallel := r.ReadAt(make([]byte, 1<<20), 0)
	if !strings.Contains(fmt.Sprint(inOrder), "panic: mine") || !strings.Contains(fmt.Sprint(inParallel), "panic: mine") {
		t.Errorf("got %v, and %v", inOrder, inParallel)
	}
}
