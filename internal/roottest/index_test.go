package roottest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/pierrec/lz4/v4"
	"golang.org/x/text/encoding/unicode"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/text"
)

func (u unmarked) inParts(n int) *inputformat.Input[string] {
	in := u.input()
	in.SplitSize = int64(len(u.data) / n)
	return in
}

func messages(splits []inputformat.Split) (all []string) {
	for _, s := range splits {
		message, _ := json.Marshal(s)
		all = append(all, string(message))
	}
	return all
}

// indexSome returns up to n splits of a job's index, and the job's rest.
func indexSome(t *testing.T, job *inputformat.Job[string], n int) (splits, rest []inputformat.Split) {
	t.Helper()
	defer job.Close()
	err := job.Index(t.Context(), func(s inputformat.Split) error {
		splits = append(splits, s)
		if len(splits) == n {
			return inputformat.ErrStop
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return splits, mustCollect(t, job.Rest())
}

func TestTheSplitsOfAnIndexHaveEachRecordOnce(t *testing.T) {
	for _, u := range unmarkedObjects() {
		t.Run(u.name, func(t *testing.T) {
			want, _ := readOn(t, u.input(), entire(t, u.input()), -1)
			indexer := u.inParts(4)
			indexer.Workers = 4
			plan := mustCollect(t, indexer.IndexedSplits(t.Context()))
			var got []string
			var length int64
			ids := map[string]bool{}
			for _, split := range plan {
				first, rest := readOn(t, u.input(), split, 3000)
				more, _ := readOn(t, u.input(), rest, -1)
				got, length, ids[split.ID()] = slices.Concat(got, first, more), length+split.Len(), true
			}
			equal(t, got, want)
			if len(ids) != 4 || length != int64(len(u.data)) || indexer.Stats().Records > 0 {
				t.Errorf("%d splits of %d bytes in all, and %+v", len(ids), length, indexer.Stats())
			}
			hinted, _ := readOn(t, u.input(), plan[1], -1)
			replayed, _ := readOn(t, u.input(), unhinted(plan[1]), -1)
			equal(t, replayed, hinted)

			// On one core, with other requests, and stopped after each split.
			in := u.inParts(4)
			in.Workers, in.ChunkSize = 1, 70_001
			again, rest := indexSome(t, in.Start(t.Context()), 1)
			for len(rest) > 0 {
				var more []inputformat.Split
				more, rest = indexSome(t, in.Resume(sequence(rest)), 1)
				again = append(again, more...)
			}
			equal(t, messages(again), messages(plan))
		})
	}
}

// trickle is a store that is slower than any decoder.
type trickle struct{ inputformat.Store }

func (s trickle) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	body, err := s.Store.Get(ctx, o, start, end)
	return trickling{body}, err
}

type trickling struct{ io.ReadCloser }

func (b trickling) Read(p []byte) (int, error) {
	time.Sleep(time.Millisecond)
	return b.ReadCloser.Read(p[:min(len(p), 64<<10)])
}

func TestTheSplitsOfAnIndexFetchTheObjectAboutOnce(t *testing.T) {
	table := noisy(300_000, "name,n\n", "\"%s\",1\n", "")
	var inLargeBlocks bytes.Buffer
	w := lz4.NewWriter(&inLargeBlocks)
	_ = w.Apply(lz4.BlockSizeOption(lz4.Block1Mb))
	_, _ = w.Write(table)
	w.Close()
	for _, c := range []struct {
		unmarked
		most float64
	}{
		{unmarked{"a.csv", asRows, table}, 1.06},
		{unmarked{"a.csv.gz", asRows, sample.Compress(codec.Gzip, table)}, 1.1},
		{unmarked{"a.csv.lz4", asRows, inLargeBlocks.Bytes()}, 1.45},
	} {
		synctest.Test(t, func(t *testing.T) {
			in := c.input()
			in.Store, in.Workers = trickle{in.Store}, 16 // each of which would like to read ahead
			records, err := sample.ReadSplits(in, mustCollect(t, c.inParts(4).IndexedSplits(t.Context()))...)
			share := float64(in.Stats().Bytes) / float64(len(c.data))
			if len(records) != 300_000 || share > c.most {
				t.Errorf("%s: %d records took %.2f of the bytes; %v", c.name, len(records), share, err)
			}
			if stats := in.Stats(); stats.Done != int64(len(c.data)) || stats.Objects != 1 {
				t.Errorf("%s: %+v", c.name, stats)
			}
		})
	}
}

func TestTheCutsAreTheSameHoweverFarDecodingRunsAhead(t *testing.T) {
	table := noisy(40_000, "name,n\n", "%s,1\n", "")
	for _, u := range []unmarked{
		{"a.csv.gz", asRows, sample.Compress(codec.Gzip, slices.Collect(slices.Chunk(table, 1000))...)},
		{"a.csv", asRows, encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), table)},
	} {
		var plans [2][]string
		for i, workers := range []int{1, 8} {
			synctest.Test(t, func(t *testing.T) {
				in := u.inParts(200)
				in.Workers, in.ChunkSize = workers, int64(workers)*50_001
				for split, err := range in.IndexedSplits(t.Context()) {
					time.Sleep(time.Millisecond) // until all else waits
					plans[i] = append(plans[i], fmt.Sprint(split.ID(), err))
				}
			})
		}
		equal(t, plans[1], plans[0])
	}
}

func TestAnIndexNeedsNoFurtherSplitToGiveThoseItHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := zippedLines(30_000)
		u.name = "firehose"
		in, first, acknowledged := u.inParts(4), entire(t, u.input()), make(chan struct{})
		in.Store = trickle{in.Store}
		splits := 0
		job := in.Resume(func(yield func(inputformat.Split, error) bool) {
			yield(first, nil)
			<-acknowledged
		})
		defer job.Close()
		err := job.Index(t.Context(), func(s inputformat.Split) error {
			splits++
			if s.Ranges[0].Until == 0 {
				close(acknowledged)
			}
			return nil
		})
		if err != nil || splits != 4 {
			t.Errorf("%d splits; %v", splits, err)
		}
	})
}

func TestAnIndexStartsOnNoMoreObjectsThanItHasWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		data, store := zippedLines(10_000).data, memstore.Store{}
		for i := range 9 {
			store[fmt.Sprintf("mem://b/%d.gz", i)] = data
		}
		in := &inputformat.Input[string]{Store: store, Format: asLines, Paths: []string{"mem://b/"}, SplitSize: int64(len(data) / 3)}
		in.Workers = 2
		for range in.IndexedSplits(t.Context()) {
			synctest.Wait()
			break
		}
		if begun := in.Stats().Objects; begun != 2 {
			t.Errorf("%d objects were begun", begun)
		}
	})
}

func TestAPanicEndsAnIndexAndLeavesItsRest(t *testing.T) {
	u := zippedLines(30_000)
	want := mustCollect(t, u.input().Records(t.Context()))
	in := u.inParts(4)
	in.Format = inputformat.FlatMap(asLines, "", func(inputformat.Object, *string, func(string)) error { panic("in a format") })
	job := in.Start(t.Context())
	defer job.Close()
	if err := job.Index(t.Context(), nil); !strings.Contains(fmt.Sprint(err), "in a format") {
		t.Error(err)
	}
	in.Format = asLines
	func() {
		defer func() { _ = recover() }()
		_ = job.Index(t.Context(), func(inputformat.Split) error { panic("in the function") })
		t.Error("the panic was lost")
	}()
	got, _ := sample.ReadSplits(in, mustCollect(t, job.Rest())...)
	equal(t, got, want)
}

func TestAnIndexRefusesArchivedObjectsAsAnyPlanDoes(t *testing.T) {
	srv := lake(t, "a", "b")
	srv.Archive("s3://lake/b")
	if _, err := sample.Index(lakeInput(srv, "")); !errors.Is(err, inputformat.ErrArchived) {
		t.Error(err)
	}
}

func TestARangeEndsWithinARunOfRecords(t *testing.T) {
	in := sample.Input(csv.Rows{}, "a.csv", noisy(30_000, "name,n\n", "%s,1\n", ""))
	in.SplitSize, in.Workers = 1<<20, 2
	first := mustCollect(t, in.IndexedSplits(t.Context()))[0]
	first.Ranges[0].Until = 10_001
	if rows, err := sample.ReadSplits(in, first); len(rows) != 10_001 {
		t.Errorf("%d rows; %v", len(rows), err)
	}
}

func TestAnEndWithinAnAnchorIsOfVersion2(t *testing.T) {
	const stored = `{"version":2,"ranges":[{"url":"mem://sample/a.gz","size":%d,"etag":"","start":0,"end":%[1]d,"skip":1,"until":%d,"settings":"3e0174cd31693f48"}]}`
	u := unmarked{"a.gz", asLines, sample.Compress(codec.Gzip, []byte("a\nb\nc\nd\n"))}
	for until, want := range map[int]string{3: "[2 b 4 c] <nil>", 1: "[] <nil>", 5: "it ends after 5 records where there are 4", -1: "until must be"} {
		var split inputformat.Split
		var records []string
		message := fmt.Sprintf(stored, len(u.data), until)
		err := json.Unmarshal([]byte(message), &split)
		if err == nil {
			equal(t, messages([]inputformat.Split{split}), []string{message})
			records, err = sample.ReadSplits(u.input(), split)
		}
		if got := fmt.Sprint(records, err); !strings.Contains(got, want) {
			t.Errorf("until %d: %s", until, got)
		}
	}
	split := inputformat.Split{Ranges: []inputformat.Range{{URL: "s3://lake/a.gz", Size: 9, ETag: "e", End: 9, Delivered: 1, Until: 3}}}
	if got := split.ID(); got != "e9547b2b35298f2a8dd1a121c6424bd4" {
		t.Errorf("the ID has changed to %s", got)
	}
}

func TestAnIndexLeavesOtherSplitsAsTheyAreAndKeepsTheOrder(t *testing.T) {
	lines := noisy(8000, "", "%s\n", "")
	zipped := sample.Compress(codec.Gzip, lines)
	store := memstore.Store{"mem://b/0": []byte("small\n"), "mem://b/1.gz": zipped, "mem://b/2": lines, "mem://b/3": zipped, "mem://b/4.gz": lines, "mem://b/5.gz": zipped}
	in := &inputformat.Input[string]{Store: store, Format: asLines, Paths: []string{"mem://b/"}, SplitSize: int64(len(zipped) / 2)}
	in.Workers = 3
	plan := mustCollect(t, in.IndexedSplits(t.Context()))
	got, err := sample.ReadSplits(in, plan...)
	equal(t, got, mustCollect(t, in.Records(t.Context())))
	var objects []byte
	for _, split := range plan {
		objects = append(objects, split.Ranges[0].URL[len("mem://b/")])
	}
	if err != nil || string(objects) != "011222233455" {
		t.Errorf("the splits are of %s; %v", objects, err)
	}
}

// heldBack never gives an object's later bytes.
type heldBack struct {
	memstore.Store
	from int64
}

func (h heldBack) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if end > h.from {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return h.Store.Get(ctx, o, start, end)
}

func TestSplitsComeWhileTheObjectIsReadAndTheRestHasAllOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := zippedLines(60_000)
		in := u.inParts(6)
		in.Store, in.ChunkSize = heldBack{in.Store.(memstore.Store), int64(len(u.data) * 6 / 10)}, 32<<10
		job := in.Start(t.Context())
		defer job.Close()
		var splits []inputformat.Split
		errFull := errors.New("the queue is full")
		err := job.Index(t.Context(), func(s inputformat.Split) error {
			if len(splits) == 2 {
				return errFull
			}
			splits = append(splits, s)
			return nil
		})
		got, readErr := sample.ReadSplits(u.input(), append(splits, mustCollect(t, job.Rest())...)...)
		if !errors.Is(err, errFull) || readErr != nil {
			t.Fatal(err, readErr)
		}
		equal(t, got, mustCollect(t, u.input().Records(t.Context())))
	})
}

func TestEachBadRecordOfAnIndexIsRejectedOnceByItsReader(t *testing.T) {
	var rejected []string
	format := stringsOf(jsonl.Values[named]{Reject: func(record []byte, _ *inputformat.Error) error {
		rejected = append(rejected, string(record))
		return nil
	}}, nameOf)
	u := unmarked{"a.jsonl.gz", format, sample.Compress(codec.Gzip, noisy(5000, "", `{"name":[%q]}`+"\n"+`{"name":["%[1]s!"]}`+"\n{}\n", ""))}
	want := mustCollect(t, u.input().Records(t.Context()))
	wantRejected := rejected
	rejected = nil
	plan := mustCollect(t, u.inParts(8).IndexedSplits(t.Context()))
	got, err := sample.ReadSplits(u.input(), plan...)
	if err != nil || len(plan) < 4 {
		t.Fatal(len(plan), err)
	}
	equal(t, got, want)
	equal(t, rejected, wantRejected)
}

func TestDamageFailsAnIndexUnlessItsReadersSkipIt(t *testing.T) {
	u := zippedLines(15_000)
	u.data = append(u.data, strings.Repeat("stray", 100_000)...)
	if plan, err := sample.Index(u.inParts(8)); len(plan) < 2 || !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("%d splits, and %v", len(plan), err)
	}
	in, reports := u.inParts(8), 0
	in.Skip = inputformat.Skip{Corrupt: true, Report: func(*inputformat.Error) { reports++ }}
	got, err := sample.ReadSplits(in, mustCollect(t, in.IndexedSplits(t.Context()))...)
	if len(got) != 15_000 || reports != 1 || err != nil {
		t.Errorf("%d records and %d reports; %v", len(got), reports, err)
	}
}

func TestAFaultAfterTheEndOfASplitIsNotIts(t *testing.T) {
	u := zippedLines(30_000)
	plan := mustCollect(t, u.inParts(2).IndexedSplits(t.Context()))
	next := fmt.Sprint(" ", plan[0].Ranges[0].Until, "-")
	u.format = inputformat.Map(asLines, func(from, _ *string) error {
		if strings.Contains(*from, next) {
			return inputformat.ErrCorrupt
		}
		return nil
	})
	_, first := sample.ReadSplits(u.input(), plan[0])
	_, second := sample.ReadSplits(u.input(), plan[1])
	if first != nil || second == nil {
		t.Errorf("got %v, and %v", first, second)
	}
}

func TestACheckpointWithNoHintIsIndexedFromWhereItStands(t *testing.T) {
	u, decoded := counting(zippedLines(40_000))
	_, rest := readOn(t, u.input(), entire(t, u.input()), 20_000)
	plan, _ := indexSome(t, u.inParts(8).Resume(sequence([]inputformat.Split{unhinted(rest)})), -1)
	decoded.Store(0)
	got, err := sample.ReadSplits(u.input(), plan...)
	if len(got) != 20_000 || len(plan) < 3 || decoded.Load() > 24_000 {
		t.Errorf("%d splits decoded %d records for %d; %v", len(plan), decoded.Load(), len(got), err)
	}
}

// The first range reads all of an array. As lines, the ranges that the index was about to drop own records.
func TestTheRestOfAnIndexIsRefusedUnderAnotherLayout(t *testing.T) {
	u := unmarked{"a.json", asJSON, noisy(3000, "[\n", `{"name":%q},`+"\n", "{}]")}
	_, rest := indexSome(t, u.inParts(4).Start(t.Context()), 4)
	u.format = stringsOf(text.Views{}, viewText)
	if got, err := sample.ReadSplits(u.input(), rest...); len(rest) != 3 || !errors.Is(err, inputformat.ErrBadSplit) {
		t.Errorf("%d splits gave %d records; %v", len(rest), len(got), err)
	}
}

// BenchmarkMidway times what entries cost, beside the inflater alone and a read that has none.
func BenchmarkMidway(b *testing.B) {
	type view = text.View
	views := func(*csv.View, *view) error { return nil }
	values := func(*json.RawMessage, *view) error { return nil }
	for _, c := range []struct {
		name, top, layout string
		format            inputformat.Format[view]
	}{
		{"a.log.gz", "", "10.0.0.1 - - [01/Mar/2026:10:00:00 +0000] \"GET /orders/%s HTTP/1.1\" 200 512 \"-\" \"Mozilla/5.0 (X11; Linux x86_64)\"\n", text.Views{}},
		{"a.csv.gz", "id,country,note,cents\n", "%s,DE,\"leave it at the door,\nplease\",1999\n", inputformat.Map(csv.Views{}, views)},
		{"a.json.gz", "", `{"id":%q,"country":"DE","kind":"order","tags":["new","mobile"],"cents":1999}` + "\n", inputformat.Map(jsonl.Views{}, values)},
	} {
		data := sample.Compress(codec.Gzip, noisy(1_000_000, c.top, c.layout, ""))
		read := func(format inputformat.Format[view], batch int) error {
			return sample.Input(format, c.name, data).Scan(b.Context(), func(_ context.Context, r *inputformat.RecordReader[view]) error {
				for n := 0; n != batch && r.Next(); n++ { //nolint:revive // returning takes a checkpoint
				}
				return nil
			})
		}
		run := func(what string, work func() error) {
			b.Run(c.name+"/"+what, func(b *testing.B) {
				for b.Loop() {
					if err := work(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("inflate", func() error {
			z, err := gzip.NewReader(bytes.NewReader(data))
			if err == nil {
				_, err = io.Copy(io.Discard, z)
			}
			return err
		})
		run("index", func() error {
			in := sample.Input(c.format, c.name, data)
			in.SplitSize = int64(len(data) / 50) // the last split is not read
			_, err := sample.Index(in)
			return err
		})
		run("no-entries", func() error { return read(hidingEnter{c.format}, -1) })
		run("read", func() error { return read(c.format, -1) })
		run("checkpoints", func() error { return read(c.format, 1000) })
	}
}

type hidingEnter struct{ inputformat.Format[text.View] }

func (f hidingEnter) Open(src *inputformat.Source) (inputformat.Decoder[text.View], error) {
	d, err := f.Format.Open(src)
	return struct{ inputformat.Decoder[text.View] }{d}, err
}
