package sinktest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/toparquet"
	"github.com/inputformat/inputformat/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const inDir, outDir, statePlace = "mem://lake/in/", "mem://lake/out/", "mem://lake/state"

// A lake is an S3 in memory, and the events that have arrived there.
type lake struct {
	t       *testing.T
	mu      sync.Mutex
	objects memstore.Store
	uploads map[*upload]map[int][]byte // the parts of those that are not finished

	random    *rand.Rand
	next      int
	good, bad map[string][]int // the ids in each object
}

func newLake(t *testing.T, seed uint64) *lake {
	return &lake{
		t: t, objects: memstore.Store{}, uploads: map[*upload]map[int][]byte{},
		random: rand.New(rand.NewPCG(seed, 0)), good: map[string][]int{}, bad: map[string][]int{},
	}
}

// A process is the lake as one run of a job sees it. Once the process has died, none of its calls has an effect.
type process struct {
	*lake
	// diesAt counts half writes: at 1 the process dies before its first write, and at 2 just after it. At 0 it lives.
	diesAt, steps int
	isDead        bool
	// beforeWrite, if set, runs without the lock.
	beforeWrite func(url string)
}

var errDied = errors.New("the process has died")

func (l *lake) process(diesAt int) *process { return &process{lake: l, diesAt: diesAt} }

func (p *process) write(ctx context.Context, url string, change func() error) error {
	if p.beforeWrite != nil {
		p.beforeWrite(url)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	dies := func() bool {
		p.steps++
		p.isDead = p.isDead || p.steps == p.diesAt
		return p.isDead
	}
	if dies() {
		return errDied
	}
	err := ctx.Err()
	if err == nil {
		err = change()
	}
	if dies() {
		return errDied
	}
	return err
}

func (p *process) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.objects.List(ctx, req)
}

func (p *process) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.objects.Stat(ctx, url)
}

func (p *process) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.objects.Get(ctx, o, start, end)
}

func (p *process) Put(ctx context.Context, url string, data []byte, etag string) (stored string, err error) {
	err = p.write(ctx, url, func() error {
		if present, _ := p.objects.Stat(ctx, url); present.ETag != etag {
			return inputformat.ErrChanged
		}
		p.objects[url] = bytes.Clone(data)
		o, err := p.objects.Stat(ctx, url)
		stored = o.ETag
		return err
	})
	return stored, err
}

func (p *process) Delete(ctx context.Context, url string) error {
	return p.write(ctx, url, func() error {
		delete(p.objects, url)
		return nil
	})
}

// Move takes two writes, as on S3.
func (p *process) Move(ctx context.Context, from, to string) error {
	err := p.write(ctx, to, func() error {
		data, isThere := p.objects[from]
		if !isThere {
			return inputformat.ErrNotFound
		}
		p.objects[to] = data
		return nil
	})
	if err != nil {
		return err
	}
	return p.Delete(ctx, from)
}

type upload struct {
	*process
	url     string
	isBegun bool
}

func (p *process) Create(url string) inputformat.Upload { return &upload{process: p, url: url} }

func (u *upload) WritePart(ctx context.Context, i int, data *io.SectionReader) error {
	return u.write(ctx, u.url, func() (err error) {
		if !u.isBegun {
			u.isBegun, u.uploads[u] = true, map[int][]byte{}
		}
		if u.uploads[u] == nil {
			return inputformat.ErrChanged
		}
		u.uploads[u][i], err = io.ReadAll(data)
		return err
	})
}

func (u *upload) Finish(ctx context.Context, tail *io.SectionReader) error {
	return u.write(ctx, u.url, func() error {
		if u.isBegun && u.uploads[u] == nil {
			return inputformat.ErrChanged
		}
		whole := new(bytes.Buffer)
		for i := range len(u.uploads[u]) {
			whole.Write(u.uploads[u][i])
		}
		_, err := whole.ReadFrom(tail)
		u.objects[u.url] = append([]byte{}, whole.Bytes()...)
		delete(u.uploads, u)
		return err
	})
}

func (u *upload) Abort(ctx context.Context) error {
	return u.write(ctx, u.url, func() error {
		maps.DeleteFunc(u.uploads, func(other *upload, _ map[int][]byte) bool { return other.url == u.url })
		return nil
	})
}

func TestTheSimulatedLakeIsASoundStore(t *testing.T) {
	l := newLake(t, 0)
	must(t, storetest.Check(t.Context(), storetest.Harness{
		Store: l.process(0), Root: "mem://lake/",
		Put:    func(url string, data []byte) error { l.set(url, append([]byte{}, data...)); return nil },
		Delete: func(url string) error { l.set(url, nil); return nil },
	}))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// set deletes the object if data is nil.
func (l *lake) set(url string, data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.objects[url] = data
	if data == nil {
		delete(l.objects, url)
		delete(l.good, url)
		delete(l.bad, url)
	}
}

func (l *lake) urls(prefix string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.objects)), func(url string) bool { return !strings.HasPrefix(url, prefix) })
}

type event struct {
	ID   int    `json:"id"`
	Kind string `json:"kind"`
	Pad  string `json:"pad,omitempty"`
}

// arrive adds an object, plain or in gzip. Some of its lines are broken, and the job's function rejects some others.
func (l *lake) arrive(lines int) (url string) {
	url = fmt.Sprintf("%s%05d-%d.jsonl", inDir, l.random.IntN(100_000), l.next)
	isPacked := l.random.IntN(2) == 0
	if isPacked {
		url += ".gz"
	}
	var data []byte
	for line := range lines {
		id, kind, fate := l.next, string(rune('a'+l.random.IntN(3))), l.random.IntN(12)
		switch l.next++; {
		case fate == 0 && line > 0:
			data, l.bad[url] = fmt.Appendf(data, `{"id":%d,broken`+"\n", id), append(l.bad[url], id)
			continue
		case fate == 1:
			kind, l.bad[url] = "bad", append(l.bad[url], id)
		default:
			l.good[url] = append(l.good[url], id)
		}
		data = fmt.Appendf(data, `{"id":%d,"kind":%q}`+"\n", id, kind)
	}
	if isPacked {
		data = sample.Compress(codec.Gzip, data)
	}
	l.set(url, data)
	return url
}

func convert(e event, emit func(event) error) error {
	if e.Kind == "bad" {
		return fmt.Errorf("%w: its kind is bad", sink.ErrBadRecord)
	}
	return emit(e)
}

func (p *process) input() *inputformat.Input[event] {
	in := &inputformat.Input[event]{Store: p, Format: jsonl.Values[event]{Reject: sink.Reject}, Paths: []string{inDir}, SplitSize: 2000}
	in.Workers = 3
	return in
}

func output() *sink.Output[event] { return sink.New(outDir, toparquet.Format[event]{}, "kind") }

func readAll[T any](l *lake, format inputformat.Format[T], path string) []T {
	l.t.Helper()
	in := &inputformat.Input[T]{Store: l.process(0), Format: format, Paths: []string{path}, Skip: inputformat.Skip{Missing: true}}
	all, err := sample.All(in)
	must(l.t, err)
	return all
}

// visible returns the ids that a reader finds in the output and in its dead letters, and fails if it finds any twice.
func (l *lake) visible() (good, bad []int) {
	l.t.Helper()
	for _, e := range readAll(l, auto.Structs[event](), outDir) {
		good = append(good, e.ID)
	}
	for _, letter := range readAll(l, jsonl.Values[sink.DeadLetter]{}, outDir+"_rejects/") {
		var id int
		_, err := fmt.Sscanf(letter.Record, `{"id":%d`, &id)
		must(l.t, err)
		bad = append(bad, id)
	}
	slices.Sort(good)
	slices.Sort(bad)
	if all := slices.Sorted(slices.Values(slices.Concat(good, bad))); len(slices.Compact(all)) < len(good)+len(bad) {
		l.t.Fatalf("some of the %d records and %d dead letters are there twice", len(good), len(bad))
	}
	return good, bad
}

// expectAll fails unless each event that has arrived is visible once, and nothing else is left.
func (l *lake) expectAll() {
	l.t.Helper()
	idsOf := func(byObject map[string][]int) []int {
		return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(byObject))...)))
	}
	if good, bad := l.visible(); !slices.Equal(good, idsOf(l.good)) || !slices.Equal(bad, idsOf(l.bad)) {
		l.t.Fatalf("there are %d records of %d, and %d dead letters of %d", len(good), len(idsOf(l.good)), len(bad), len(idsOf(l.bad)))
	}
	if staged := l.urls(outDir + "_sink/staged/"); len(staged)+len(l.uploads) > 0 {
		l.t.Fatalf("%d uploads are left, and %q", len(l.uploads), staged)
	}
}
