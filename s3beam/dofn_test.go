package s3beam

// These tests play the runner themselves, because Prism splits by the clock.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/rtrackers/offsetrange"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

const dir = "mem://lake/t/"

var (
	lineTexts = inputformat.Map(text.Lines{}, func(line *text.Line, to *string) error {
		*to = line.Text
		return nil
	})
	pairValues = inputformat.Map(seqfile.Pairs(seqfile.Null, seqfile.Text), func(pair *seqfile.Pair[struct{}, string], to *string) error {
		*to = pair.Value
		return nil
	})
)

// A task is what a runner hands to a worker.
type task struct {
	work        work
	restriction offsetrange.Restriction
}

// firstTasks registers a source for the length of a test, and plans it.
func firstTasks(t *testing.T, format inputformat.Format[string], store inputformat.Store, splitSize int64) (*readFn, []task) {
	return plannedTasks(t, format, store, splitSize, false)
}

func plannedTasks(t *testing.T, format inputformat.Format[string], store inputformat.Store, splitSize int64, indexes bool) (fn *readFn, tasks []task) {
	Register(t.Name(), format, func(_ context.Context, in *inputformat.Input[string]) error {
		in.Store, in.SplitSize = store, splitSize
		return nil
	})
	t.Cleanup(func() { delete(sources, t.Name()) })
	fn = &readFn{Source: t.Name()}
	planner := &planFn{Source: t.Name(), Paths: []string{dir}, Indexes: indexes}
	err := planner.ProcessElement(t.Context(), nil, func(w work) {
		for _, r := range fn.SplitRestriction(w, fn.CreateInitialRestriction(w)) {
			tasks = append(tasks, task{w, r})
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return fn, tasks
}

// A cut takes from a task a fraction of what is unclaimed after some records.
type cut struct {
	after    int // 0 is never
	fraction float64
}

// run returns the records of a task and of all that is cut off it, time after time.
func run(t *testing.T, fn *readFn, k task, c cut) (records []string, cuts int) {
	tracker := fn.CreateTracker(k.restriction)
	var residual any
	var splitErr error
	err := fn.ProcessElement(t.Context(), tracker, k.work, func(record beam.T) {
		records = append(records, record.(string))
		if len(records) == c.after {
			_, residual, splitErr = tracker.TrySplit(c.fraction)
		}
	})
	err = errors.Join(err, splitErr, tracker.GetError())
	if err != nil || !tracker.IsDone() {
		t.Fatalf("%+v left the tracker at %v: %v", c, tracker, err)
	}
	if residual == nil {
		return records, 0
	}
	more, cuts := run(t, fn, task{k.work, residual.(offsetrange.Restriction)}, c)
	return append(records, more...), cuts + 1
}

func TestADynamicSplitAfterAnyRecord(t *testing.T) {
	var want []string
	var file bytes.Buffer
	w, err := seqfile.NewWriter(&file, seqfile.Null, seqfile.Text, seqfile.WriterOptions{SyncInterval: 60})
	if err != nil {
		t.Fatal(err)
	}
	for i := range 40 {
		want = append(want, fmt.Sprint("record ", i))
		err = errors.Join(err, w.Append(struct{}{}, want[i]))
	}
	err = errors.Join(err, w.Close())
	if err != nil {
		t.Fatal(err)
	}
	plain := func(records []string) []byte { return []byte(strings.Join(records, "\n")) }
	zipped := func(records []string) []byte { return sample.Compress(codec.Gzip, plain(records)) }

	for name, c := range map[string]struct {
		format inputformat.Format[string]
		store  memstore.Store
	}{
		"plain":   {lineTexts, memstore.Store{dir + "a": plain(want)}},
		"zipped":  {lineTexts, memstore.Store{dir + "a.gz": zipped(want)}},
		"packed":  {lineTexts, memstore.Store{dir + "a": plain(want[:10]), dir + "b": zipped(want[10:30]), dir + "c": plain(want[30:])}},
		"seqfile": {pairValues, memstore.Store{dir + "a": file.Bytes()}},
	} {
		t.Run(name, func(t *testing.T) {
			fn, tasks := firstTasks(t, c.format, c.store, 0)
			if len(tasks) != 1 {
				t.Fatalf("%d tasks at first", len(tasks))
			}
			for after := 1; after <= len(want); after++ {
				for _, fraction := range []float64{0, 0.1, 0.5, 0.9} {
					got, cuts := run(t, fn, tasks[0], cut{after, fraction})
					hadRoom := after <= len(want)/2
					if !slices.Equal(got, want) || hadRoom && cuts == 0 {
						t.Fatalf("%d cuts at %v after %d records gave %q", cuts, fraction, after, got)
					}
				}
			}
		})
	}
}

func TestTheSplitsOfAnIndexAreEachReadOnceHoweverTheRunnerCutsThem(t *testing.T) {
	var want []string
	var members [][]byte
	for i := range 300 {
		want, members = append(want, fmt.Sprint("record ", i)), append(members, fmt.Appendln(nil, "record", i))
	}
	data := sample.Compress(codec.Gzip, members...)
	fn, tasks := plannedTasks(t, lineTexts, memstore.Store{dir + "a.gz": data}, int64(len(data)/5), true)
	for _, c := range []cut{{}, {1, 0}, {1, 0.5}, {7, 0.9}} {
		var got []string
		for _, k := range tasks {
			records, _ := run(t, fn, k, c)
			got = append(got, records...)
		}
		if len(tasks) != 5 || !slices.Equal(got, want) {
			t.Errorf("%d tasks, cut by %+v, gave %d records", len(tasks), c, len(got))
		}
	}
}

// metered counts the bytes that are asked of a store.
type metered struct {
	memstore.Store
	bytes atomic.Int64
}

func (m *metered) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	m.bytes.Add(end - start)
	return m.Store.Get(ctx, o, start, end)
}

func TestEachByteIsFetchedAboutOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // where no request is ever slow, so none is hedged
		const lines = 256_000
		data := bytes.Repeat([]byte(strings.Repeat("x", 124)+"\n"), lines)
		store := &metered{Store: memstore.Store{dir + "a": data}}
		fn, tasks := firstTasks(t, lineTexts, store, int64(len(data)/4))
		read := 0
		for _, k := range tasks {
			records, _ := run(t, fn, k, cut{})
			read += len(records)
		}
		ratio := float64(store.bytes.Load()) / float64(len(data))
		if len(tasks) < 4 || read != lines || ratio > 1.05 {
			t.Errorf("%d tasks read %d lines, and fetched %.3f of the object", len(tasks), read, ratio)
		}
	})
}

// understated is a table of the files a and b, whose metadata gives each half its size.
type understated struct{ inputformat.Format[string] }

func (f understated) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Format.Layout(o, head)
	layout.Table.MayResize = true
	layout.Table.List = func(context.Context, tabular.TableRequest) iter.Seq2[inputformat.Object, error] {
		return func(yield func(inputformat.Object, error) bool) {
			part := tabular.TablePart{Format: "understated"}
			_ = yield(inputformat.Object{URL: dir + "a", Size: 4, ETag: inputformat.AnyETag, Table: part}, nil) &&
				yield(inputformat.Object{URL: dir + "b", Size: 4, ETag: inputformat.AnyETag, Table: part}, nil)
		}
	}
	return layout
}

func TestAFileThatIsLongerThanItsTableSays(t *testing.T) {
	fn, tasks := firstTasks(t, understated{lineTexts}, memstore.Store{dir + "a": []byte("1\n2\n3\n4\n"), dir + "b": []byte("5\n6\n7\n8\n")}, 0)
	for after := range 9 {
		if got, _ := run(t, fn, tasks[0], cut{after, 0.3}); strings.Join(got, "") != "12345678" {
			t.Errorf("cut after %d: got %q", after, got)
		}
	}
}
