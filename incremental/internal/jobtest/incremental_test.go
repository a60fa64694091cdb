package jobtest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func TestARunReadsOnlyWhatIsNew(t *testing.T) {
	l := newLake()
	l.add("m", 10)
	l.add("z", 9000)
	l.set(dir+"empty", []byte{})
	l.set(dir+"manifest", numbered("manifest", 1)) // whose name takes a look at its top
	expect(t, l.job(), lines{"m": 10, "z": 9000, "manifest": 1})

	l.gets, l.writes = 0, 0
	idle := jobOn(l, func(context.Context, *batch, *totals) error { return errors.New("called") })
	expect(t, idle, lines{"m": 10, "z": 9000, "manifest": 1})
	if l.gets+l.writes > 0 {
		t.Errorf("with nothing new: %d GETs and %d writes", l.gets, l.writes)
	}

	l.add("a", 3)
	l.set(dir+"z", nil)
	expect(t, l.job(), lines{"a": 3, "m": 10, "z": 9000, "manifest": 1})
}

func TestAnInputMayBecomeEmptyButNotStartSo(t *testing.T) {
	l := newLake()
	expectError(t, l.job(), inputformat.ErrNotFound, "no object matches")
	l.add("a", 2)
	expect(t, l.job(), lines{"a": 2})
	l.set(dir+"a", nil)
	expect(t, l.job(), lines{"a": 2})
	l.set(dir+"q.csv.metadata", []byte("beside the data"))
	expect(t, l.job(), lines{"a": 2})
}

func TestOverwrites(t *testing.T) {
	l := newLake()
	l.add("a", 2)
	l.set(dir+"b", []byte{}) // a placeholder is no version that was read
	expect(t, l.job(), lines{"a": 2})
	l.add("b", 2)
	j := l.job()
	expect(t, j, lines{"a": 2, "b": 2})
	l.set(dir+"a", numbered("c", 2))
	expectError(t, j, incremental.ErrOverwritten, "in/a: ")
	j.Overwrites = incremental.Ignore
	expect(t, j, lines{"a": 2, "b": 2})
	j.Overwrites = incremental.Read
	expect(t, j, lines{"a": 2, "b": 2, "c": 2})
}

func TestAFilterOnlyPutsOff(t *testing.T) {
	l := newLake()
	l.set(dir+"day=1/a", numbered("a", 5000))
	l.set(dir+"day=2/b", numbered("b", 2))
	if _, err := jobOn(l, upTo(10)).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, filter := range []inputformat.Filter{inputformat.Where("day=2"), inputformat.Exclude("a"), inputformat.MaxSize(1)} {
		j := l.job()
		j.Input.Filters = []inputformat.Filter{filter}
		expect(t, j, lines{"a": 10, "b": 2})
	}
	expect(t, l.job(), lines{"a": 5000, "b": 2})
}

func TestAVersionThatVanishesWhilePartlyReadIsReported(t *testing.T) {
	for _, replacement := range [][]byte{nil, numbered("b", 7)} {
		l := newLake()
		l.add("a", 100)
		expect(t, jobOn(l, upTo(10)), lines{"a": 10})
		l.set(dir+"a", replacement)
		for range 2 {
			expectError(t, l.job(), incremental.ErrVanished, "in/a at offset 35: ")
		}
		want, reports := lines{"a": 10, "b": 7}, 0
		if replacement == nil {
			delete(want, "b")
		}
		j := l.job()
		j.Input.Skip = inputformat.Skip{Missing: true, Report: func(*inputformat.Error) { reports++ }}
		j.Overwrites = incremental.Read
		expect(t, j, want)
		expect(t, l.job(), want)
		if reports != 1 {
			t.Errorf("%d reports", reports)
		}
	}
}

// versioned is a lake whose listing pins versions, and which keeps the old ones.
type versioned struct {
	*lake
	old *lake
}

func (v versioned) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	page, err := v.lake.List(ctx, req)
	for i, o := range page.Objects {
		page.Objects[i].VersionID = o.ETag
	}
	return page, err
}

func (v versioned) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if body, err := v.old.Get(ctx, o, start, end); err == nil && o.VersionID != "" {
		return body, nil
	}
	return v.lake.Get(ctx, o, start, end)
}

func TestAPinnedVersionIsFinishedAfterAnOverwrite(t *testing.T) {
	l := newLake()
	l.add("a", 100)
	store := versioned{l, l.clone()}
	expect(t, jobOn(store, upTo(10)), lines{"a": 10})
	l.set(dir+"a", numbered("b", 7))
	j := jobOn(store, inOrder)
	j.Overwrites = incremental.Read
	expect(t, j, lines{"a": 100, "b": 7})
}

// tiered is a lake whose listing does not show which object cannot be had.
type tiered struct {
	*lake
	archived string
	why      error
}

func (s tiered) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if o.URL == s.archived {
		return nil, s.why
	}
	return s.lake.Get(ctx, o, start, end)
}

func TestWhatIsSkippedAsArchivedOrMissingIsReadOnceItIsBack(t *testing.T) {
	for name, n := range (lines{"small": 3, "large": 9000}) {
		for _, why := range []error{inputformat.ErrArchived, inputformat.ErrNotFound} {
			l := newLake()
			l.add("a", 2)
			l.add(name, n)
			j := jobOn(tiered{l, dir + name, why}, inParallel)
			j.Input.Skip = inputformat.Skip{Archived: true, Missing: true}
			expect(t, j, lines{"a": 2})
			expect(t, l.job(), lines{"a": 2, name: n})
		}
	}
}

func TestWhatIsSkippedAsCorruptIsNotRepeated(t *testing.T) {
	l := newLake()
	l.set(dir+"a.gz", append(sample.Compress(codec.Gzip, numbered("a", 5)), "\x1f\x8b\x08 and no more"...))
	expectError(t, l.job(), inputformat.ErrCorrupt, "a.gz")
	j := l.job()
	j.Input.Skip.Corrupt = true
	expect(t, j, lines{"a": 5})
	expect(t, l.job(), lines{"a": 5})
}

func TestAStateWithinItsInputIsNoData(t *testing.T) {
	l := newLake()
	l.addMany("a", 1100)
	j := l.job()
	j.State = dir + "state"
	expect(t, j, lines{"a": 1100})
	expect(t, j, lines{"a": 1100})
}

func TestPublishGetsEachCommitAndTheLastAgain(t *testing.T) {
	l := newLake()
	l.addMany("a", 3)
	var published []int
	j, failure := l.job(), errors.New("down")
	j.BatchSize, j.Publish = 1, func(_ context.Context, sums totals) error {
		published = append(published, sums["a"][0])
		if len(published) == 2 {
			return failure
		}
		return nil
	}
	expectError(t, j, failure, "publishing")
	expect(t, j, lines{"a": 3})
	if !slices.Equal(published, []int{1, 2, 2, 3}) {
		t.Errorf("got %v", published)
	}
}

func TestForget(t *testing.T) {
	l := newLake()
	l.addMany("a", 1500)
	l.add("b", 2)
	expect(t, l.job(), lines{"a": 1500, "b": 2})
	for i := range 1499 {
		l.set(fmt.Sprint(dir, "a/", i), nil)
	}
	j := l.job()
	j.Input.Filters = []inputformat.Filter{inputformat.Exclude("b")}
	if n, err := j.Forget(t.Context()); n != 1499 || err != nil || l.parts() != nil {
		t.Errorf("forgot %d, %v, and left %q", n, err, l.parts())
	}
	expect(t, l.job(), lines{"a": 1500, "b": 2})
}

// Quotes make a table one that is read whole, by its first range.
func TestAnObjectThatProvesUnsplittableGoesOnExactly(t *testing.T) {
	l := newLake()
	data := []byte("name,n\n")
	for i := range 9000 {
		data = fmt.Appendf(data, "\"a\n\",%d\n", i)
	}
	l.set(dir+"a.csv", data)
	format := inputformat.Map(csv.Rows{}, func(row *csv.Row, line *text.Line) error {
		n, _ := row.Get("n")
		line.Text = "a " + n
		return nil
	})
	for _, fn := range []incremental.Func[text.Line, totals]{upTo(4000), upTo(1), inParallel} {
		j := jobOn(l, fn)
		j.Input.Format, j.BatchSize = format, 1
		if _, err := j.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	j := l.job()
	j.Input.Format = format
	expect(t, j, lines{"a": 9000})
}

func TestOnS3ThroughFaults(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.SetFaults(s3test.Faults{Seed: 1, FailWrite: 0.15, LoseAnswer: 0.3, Throttle: 0.02, Cut: 0.02})
	want := lines{}
	for round := range 3 {
		name := strings.Repeat("n", round+1)
		for i, line := range bytes.SplitAfter(numbered(name, 600), []byte("\n")) {
			srv.Put(fmt.Sprint("s3://lake/in/", i, name), line)
		}
		want[name] = 600
		j := jobOn(srv.Store(), inParallel)
		j.Input.Paths, j.State, j.BatchSize = []string{"s3a://lake/in"}, "s3://lake/jobs/a b+c/", 1000
		expect(t, j, want)
	}
	if _, err := srv.Store().Stat(t.Context(), "s3://lake/jobs/a b+c/state.json"); errors.Is(err, inputformat.ErrNotFound) {
		t.Error("a state does not lie in the directory that it was given")
	}
}
