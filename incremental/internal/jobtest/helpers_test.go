package jobtest_test

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/text"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const dir, statePlace = "mem://lake/in/", "mem://lake/state"

// A lake is a store in memory that can be written, and can die at a write.
type lake struct {
	mu      sync.Mutex
	objects memstore.Store
	// beforeWrite, if set, may fail a write, and afterWrite its answer.
	beforeWrite, afterWrite func(url string) error

	gets, writes, written int // gets of the input; writes and their bytes
}

func newLake() *lake { return &lake{objects: memstore.Store{}} }

func (l *lake) clone() *lake { return &lake{objects: maps.Clone(l.objects)} }

func (l *lake) set(url string, data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.objects[url] = data
	if data == nil {
		delete(l.objects, url)
	}
}

func (l *lake) described(o inputformat.Object) inputformat.Object {
	o.ETag = fmt.Sprintf(`"%x"`, md5.Sum(l.objects[o.URL]))
	return o
}

func (l *lake) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	page, err := l.objects.List(ctx, req)
	for i, o := range page.Objects {
		page.Objects[i] = l.described(o)
	}
	return page, err
}

func (l *lake) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	o, err := l.objects.Stat(ctx, url)
	return l.described(o), err
}

func (l *lake) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !strings.HasPrefix(o.URL, statePlace) {
		l.gets++
	}
	body, err := l.objects.Get(ctx, o, start, end)
	if err == nil && o.ETag != inputformat.AnyETag && o.ETag != l.described(o).ETag {
		return nil, inputformat.ErrChanged
	}
	return body, err
}

func (l *lake) Put(ctx context.Context, url string, data []byte, etag string) (stored string, err error) {
	err = l.write(url, func() error {
		present, err := l.objects.Stat(ctx, url)
		if err == nil && l.described(present).ETag != etag || err != nil && etag != "" {
			return inputformat.ErrChanged
		}
		l.objects[url], l.written = bytes.Clone(data), l.written+len(data)
		stored = l.described(inputformat.Object{URL: url}).ETag
		return nil
	})
	return stored, err
}

func (l *lake) Delete(_ context.Context, url string) error {
	return l.write(url, func() error {
		delete(l.objects, url)
		return nil
	})
}

func (l *lake) write(url string, change func() error) error {
	if l.beforeWrite != nil {
		if err := l.beforeWrite(url); err != nil {
			return err
		}
	}
	l.mu.Lock()
	l.writes++
	err := change()
	l.mu.Unlock()
	if l.afterWrite != nil {
		if lost := l.afterWrite(url); lost != nil {
			return lost
		}
	}
	return err
}

func (l *lake) parts() (urls []string) {
	for _, url := range slices.Sorted(maps.Keys(l.objects)) {
		if strings.HasPrefix(url, statePlace+".parts/") && !strings.HasSuffix(url, "/probe") {
			urls = append(urls, url)
		}
	}
	return urls
}

// numbered returns n lines of a name and a number.
func numbered(name string, n int) (data []byte) {
	for i := range n {
		data = fmt.Appendln(data, name, i)
	}
	return data
}

func (l *lake) add(name string, n int) { l.set(dir+name, numbered(name, n)) }

func (l *lake) addMany(name string, objects int) {
	for i := range objects {
		l.set(fmt.Sprint(dir, name, "/", i), fmt.Appendln(nil, name, i))
	}
}

// totals has, for each name, how many lines were read and the sum of their numbers.
type totals map[string][2]int

func (t totals) add(line string) {
	var name string
	var n int
	if _, err := fmt.Sscan(line, &name, &n); err != nil {
		panic(err)
	}
	t[name] = [2]int{t[name][0] + 1, t[name][1] + n}
}

func whole(n int) [2]int { return [2]int{n, n * (n - 1) / 2} }

type (
	line  = text.Line
	batch = incremental.Batch[text.Line]
	job   = incremental.Job[text.Line, totals]
)

func inOrder(_ context.Context, b *batch, sums *totals) error {
	for line, err := range b.Records() {
		if err != nil {
			return err
		}
		sums.add(line.Text)
	}
	return nil
}

func inParallel(_ context.Context, b *batch, sums *totals) error {
	var mu sync.Mutex
	return b.Scan(func(_ context.Context, r *inputformat.RecordReader[text.Line]) error {
		for r.Next() {
			mu.Lock()
			sums.add(r.Record().Text)
			mu.Unlock()
		}
		return r.Err()
	})
}

// upTo commits after so many lines, and ends the run.
func upTo(n int) incremental.Func[text.Line, totals] {
	return func(_ context.Context, b *batch, sums *totals) error {
		for line, err := range b.Records() {
			if err != nil {
				return err
			}
			sums.add(line.Text)
			n--
			if n == 0 {
				return inputformat.ErrStop
			}
		}
		return nil
	}
}

// screened is lines, with side files left out as other formats do.
type screened struct{ text.Lines }

func (f screened) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Lines.Layout(o, head)
	layout.Screen = sidefile.Screen
	return layout
}

func jobOn(store inputformat.Store, fn incremental.Func[text.Line, totals]) *job {
	in := &inputformat.Input[text.Line]{Store: store, Format: screened{}, Paths: []string{dir}, SplitSize: 20_000}
	in.Workers = 4
	return incremental.New(in, statePlace, fn)
}

func (l *lake) job() *job { return jobOn(l, inOrder) }

// expect runs a job, whose totals must then be of so many whole lines for each name.
func expect(t *testing.T, j *job, lines map[string]int) {
	t.Helper()
	want := totals{}
	for name, n := range lines {
		want[name] = whole(n)
	}
	if got, err := j.Run(t.Context()); err != nil || !maps.Equal(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
}

type lines = map[string]int

func expectError[T, V any](t *testing.T, j *incremental.Job[T, V], kind error, words string) {
	t.Helper()
	if _, err := j.Run(t.Context()); err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v; want %v, with %q", err, kind, words)
	}
}
