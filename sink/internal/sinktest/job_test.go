package sinktest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/tojsonl"
	"github.com/inputformat/inputformat/sink/toparquet"
)

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, and lacks %q", err, words)
	}
}

func TestDeadLettersSayWhereAndWhy(t *testing.T) {
	l := newLake(t, 1)
	l.set(inDir+"a.jsonl", []byte(`{"id":1,"kind":"a"}`+"\n"+`{"id":"two"}`+"\n\xff\xfe,\n"+`{"id":4,"kind":"bad"}`+"\n"))
	last, err := l.process(0).job(output()).Run(t.Context())
	must(t, err)
	var got []string
	for _, d := range readAll(l, jsonl.Values[sink.DeadLetter]{}, outDir+"_rejects/") {
		got = append(got, fmt.Sprintf("%s %d %s%q %.16s", d.Source, d.Offset, d.Record, d.Bytes, d.Reason))
	}
	want := []string{
		`mem://lake/in/a.jsonl 20 {"id":"two"}"" unsupported data`, `mem://lake/in/a.jsonl 33 "\xff\xfe," corrupt data: no`,
		`mem://lake/in/a.jsonl 36 {"id":4,"kind":"bad"}"" bad record: its `,
	}
	if last.Bytes = 0; !slices.Equal(got, want) || last.Totals != (sink.Totals{Read: 2, Written: 1, Rejected: 3, Files: 2}) {
		t.Errorf("%+v\n%s", last.Totals, strings.Join(got, "\n"))
	}
}

func TestRejectFailsAReadThatStoresNothing(t *testing.T) {
	_, err := sample.Read(jsonl.Values[event]{Reject: sink.Reject}, "a.jsonl", []byte("{}\nbroken\n"))
	expectError(t, err, "only in a job of package sink")
}

// A checkpoint counts delivered records. So the bad lines that follow the last of those are rejected again by the next reader.
func TestADeadlineAmongBadLinesRepeatsNoLetter(t *testing.T) {
	for _, isPacked := range []bool{false, true} {
		l := newLake(t, 1)
		url, data := inDir+"a.jsonl", []byte(nil)
		for id := range 40 {
			if id%4 == 0 {
				data, l.good[url] = fmt.Appendf(data, `{"id":%d,"kind":"a"}`+"\n", id), append(l.good[url], id)
			} else {
				data, l.bad[url] = fmt.Appendf(data, `{"id":%d,broken`+"\n", id), append(l.bad[url], id)
			}
		}
		if isPacked {
			url, data = url+".gz", sample.Compress(codec.Gzip, data)
		}
		l.set(url, data)
		o, _ := l.objects.Stat(t.Context(), url)
		calls := 0
		for rest := (inputformat.Split{Ranges: []inputformat.Range{o.Range(0, o.Size)}}); !rest.Empty(); calls++ {
			reading, endReading := context.WithCancel(t.Context())
			in, left := l.process(0).input(), 8
			in.Format = jsonl.Values[event]{Reject: func(record []byte, why *inputformat.Error) error {
				if left--; left == 0 {
					endReading()
				}
				return sink.Reject(record, why)
			}}
			r, err := in.Open(reading, rest)
			must(t, err)
			_, rest, err = sink.Once(t.Context(), in, output(), r, convert)
			must(t, errors.Join(err, r.Close()))
			endReading()
		}
		l.expectAll()
		if calls < 4 {
			t.Errorf("only %d calls were cut short", calls)
		}
	}
}

func TestAFunctionThatFailsLeavesNothing(t *testing.T) {
	failures := map[string]sink.Func[event, event]{
		"writing a record: EOF": func(event, func(event) error) error { return io.EOF },
		"cannot end its job":    func(event, func(event) error) error { return inputformat.ErrStop },
		"by returning":          func(event, func(event) error) error { return incremental.ErrLeave },
		"is not UTF-8":          func(_ event, emit func(event) error) error { _ = emit(event{Pad: "\xff"}); return nil },
		"a shorter value":       func(_ event, emit func(event) error) error { return emit(event{Kind: strings.Repeat("/", 84)}) },
		"panic":                 func(event, func(event) error) error { panic("at last") },
	}
	for words, fail := range failures {
		for _, isMirror := range []bool{false, true} {
			l, out := newLake(t, 1), output()
			l.set(inDir+"a.jsonl", bytes.Repeat([]byte(`{"id":1,"kind":"a"}`+"\n"), 90))
			var calls atomic.Int64
			fn := func(e event, emit func(event) error) error {
				if calls.Add(1) == 80 {
					return fail(e, emit)
				}
				return emit(e)
			}
			var err error
			if out.FileSize = 200; isMirror { // so that files are stored by then
				_, err = sink.Mirror(t.Context(), l.process(0).input(), out, "", fn)
			} else {
				_, err = sink.Incremental(l.process(0).input(), out, statePlace, fn).Run(t.Context())
			}
			expectError(t, err, words)
			if left := slices.Concat(l.urls(outDir+"kind"), l.urls(outDir+"_sink/staged/"), l.urls(statePlace+".json")); len(left) > 0 {
				t.Errorf("after %q, %q is left", words, left)
			}
		}
	}
}

func TestARecordThatCannotBeWrittenCanBeRejected(t *testing.T) {
	l := newLake(t, 1)
	l.set(inDir+"a.jsonl", []byte(`{"id":1}`+"\n"+`{"id":2}`+"\n"+`{"id":3}`+"\n"))
	l.good["a"], l.bad["a"] = []int{1, 3}, []int{2}
	_, err := sink.Mirror(t.Context(), l.process(0).input(), output(), "", func(e event, emit func(event) error) error {
		e.Pad = map[int]string{2: "\xff"}[e.ID]
		if err := emit(e); err != nil {
			return fmt.Errorf("%w: %w", sink.ErrBadRecord, err)
		}
		return nil
	})
	must(t, err)
	l.expectAll()
}

func TestADestinationInsideTheInputIsRefused(t *testing.T) {
	for _, c := range []struct {
		path, out string
		isRefused bool
	}{
		{inDir, inDir + "out", true}, {inDir, inDir, true}, {"mem://lake/in", "mem://lake/in/", true}, {"mem://lake/*/", outDir, true},
		{"mem://lake/{in/*,out/kind=b/}", outDir, true}, {"mem://lake/{in/*,out/_rejects/}", outDir, true},
		{inDir, inDir + "_out/", false}, {inDir, "mem://lake/", false}, {"mem://lake/in", "mem://lake/in2", false}, {inDir + "*.jsonl*", inDir, false},
	} {
		l := newLake(t, 1)
		l.arrive(100)
		job := l.process(0).job(sink.New(c.out, toparquet.Format[event]{}, "kind"))
		job.Input.Paths, job.BatchSize = []string{c.path}, 0
		_, err := job.Run(t.Context())
		if c.isRefused {
			expectError(t, err, "lies inside the job's input")
		} else if err != nil {
			t.Errorf("%s into %s: %v", c.path, c.out, err)
		}
	}

}

func TestAJobThatMeetsItsOwnOutputIsRefused(t *testing.T) {
	home := t.TempDir()
	must(t, errors.Join(os.Mkdir(home+"/in", 0o700), os.Symlink("in", home+"/link"), os.WriteFile(home+"/in/part-00000-abcdefghijkl-0.jsonl", []byte("{}"), 0o600)))
	run := func(out string) error {
		in := &inputformat.Input[event]{Store: local.Store{}, Format: jsonl.Values[event]{}, Paths: []string{home + "/in/"}}
		_, err := sink.Incremental(in, sink.New(out, tojsonl.Format[event]{}, "kind"), out+"/_state", convert).Run(t.Context())
		return err
	}
	must(t, run(home)) // whose input only looks like a sink's file
	must(t, run(home+"/link/out"))
	expectError(t, run(home+"/link/out"), "lies inside the job's input")
}

func TestAJobThatIsStoppedPublishesItsCommit(t *testing.T) {
	l := newLake(t, 1)
	l.arrive(20)
	ctx, cancel := context.WithCancel(t.Context())
	p := l.process(0)
	p.beforeWrite = func(url string) {
		if url == statePlace {
			cancel()
		}
	}
	_, err := p.job(output()).Follow(ctx, time.Hour)
	must(t, err)
	l.expectAll()
}

func TestOthersFilesAreNeverDeleted(t *testing.T) {
	others := []string{outDir + "part-00000.parquet", outDir + "kind=a/part-mirror-1-0-x-0.parquet", outDir + "_rejects/mine", outDir + "_sink/staged/mine", outDir + "_staging/x"}
	for name, run := range ways {
		l := newLake(t, 1)
		for _, url := range others {
			l.set(url, []byte("theirs"))
		}
		first := l.arrive(50)
		must(t, run(l.process(0), output()))
		l.set(first, nil)
		l.arrive(50)
		must(t, run(l.process(0), output()))
		for _, url := range others {
			if string(l.objects[url]) != "theirs" {
				t.Errorf("%s has deleted %s", name, url)
			}
		}
	}

	l := newLake(t, 1)
	l.arrive(5)
	l.set(outDir+"_SUCCESS", []byte{})
	expectError(t, l.process(0).runMirror(output()), "another program has left its _SUCCESS")
	l.set(outDir+"_SUCCESS", nil)
	for _, path := range []string{"../state", "kind=a/theirs"} {
		l.set(outDir+"_sink/receipts/mirror-1-0-x", fmt.Appendf(nil, `{"receipt":1,"attempt":"mirror-1-0-x","paths":[%q]}`, path))
		expectError(t, l.process(0).runMirror(output()), "which no sink has written")
	}
	l.set(outDir+"_sink/receipts/mirror-1-0-x", []byte(`{"receipt":2}`))
	expectError(t, l.process(0).runMirror(output()), "reads versions up to 1")
}

func TestAMirrorDoesOnlyWhatIsLeft(t *testing.T) {
	l := newLake(t, 1)
	l.arrive(100)
	var calls atomic.Int64
	expect := func(version string, skips, reads bool) {
		t.Helper()
		in := l.process(0).input()
		in.Skip.Missing = skips
		totals, err := sink.Mirror(t.Context(), in, output(), version, func(e event, emit func(event) error) error {
			calls.Add(1)
			return convert(e, emit)
		})
		must(t, err)
		l.expectAll()
		if n := calls.Swap(0); (n > 0) != reads || totals.Written+totals.Rejected != 100 {
			t.Errorf("under version %q, %d records were read, and the totals are %+v", version, n, totals)
		}
	}
	expect("v1", false, true)
	expect("v1", false, false)
	l.set(l.urls(outDir + "kind=a/")[0], nil)
	expect("v1", false, true)
	expect("v2", false, true)
	expect("v2", true, true)
	expect("v2", true, true)
	expect("", false, true)
	expect("", false, true)
}

func TestPublishedFilesMayBeDeletedButStagedOnesNot(t *testing.T) {
	l := newLake(t, 1)
	l.arrive(20)
	must(t, l.process(0).runIncremental(output()))
	for _, url := range l.urls(outDir + "kind=") {
		l.set(url, nil)
	}
	must(t, l.process(0).runIncremental(output()))

	l.arrive(20)
	p := l.process(0)
	p.beforeWrite = func(url string) {
		if url == statePlace {
			l.set(l.urls(outDir + "_sink/staged/")[0], nil)
		}
	}
	expectError(t, p.runIncremental(output()), "its records are lost")
}

func TestAnotherLayoutIsRefused(t *testing.T) {
	l := newLake(t, 1)
	l.arrive(20)
	must(t, l.process(0).runIncremental(output()))
	expectError(t, l.process(0).runIncremental(sink.New(outDir, toparquet.Format[event]{})), "out/kind=*/*.parquet, and not mem://lake/out/*.parquet")
	expectError(t, l.process(0).runIncremental(sink.New(outDir, tojsonl.Format[event]{}, "kind")), "and not mem://lake/out/kind=*/*.jsonl")
}

func TestAWideFileIsClosedBeforeItsFooterGrowsLarge(t *testing.T) {
	type ten struct{ A, B, C, D, E, F, G, H, I, J int8 }
	type wide struct {
		A, B, C, D, E, F, G, H, I, J struct{ A, B, C, D, E, F, G, H, I, J ten }
	}
	totals, err := write(newLake(t, 1), sink.New(outDir, toparquet.Format[wide]{}), inputformat.Tuning{Memory: 2 << 20}, 500, func(int) wide { return wide{} })
	if err != nil || totals.Files < 2 {
		t.Error(totals, err)
	}
}

func TestAnotherDestinationTakesAdopting(t *testing.T) {
	l := newLake(t, 1)
	first := l.arrive(20)
	must(t, l.process(0).runIncremental(sink.New("mem://lake/old/", toparquet.Format[event]{})))
	l.set(first, nil)
	l.arrive(20)
	job := l.process(0).job(output())
	_, err := job.Run(t.Context())
	if remedies := inputformat.Remedies(err); !errors.Is(err, incremental.ErrOtherJob) || remedies[0].Field != "Adopt" {
		t.Fatal(err)
	}
	job.Adopt = true
	_, err = job.Run(t.Context())
	must(t, err)
	l.expectAll()
}

func TestReplacingPublishLosesNothing(t *testing.T) {
	l := newLake(t, 1)
	l.arrive(600)
	l.arrive(600)
	job := l.process(0).job(output())
	job.Publish = nil
	last, err := job.Run(t.Context())
	if err != nil || last.Number < 2 {
		t.Fatal(last.Number, err)
	}
	must(t, l.process(0).runIncremental(output()))
	l.expectAll()
}

func TestRunsAndCommitsAreLogged(t *testing.T) {
	l := newLake(t, 1)
	l.set(inDir+"a.jsonl", []byte("{}\nbroken\n"))
	var log strings.Builder
	job := l.process(0).job(output())
	job.Input.Logger = slog.New(slog.NewTextHandler(&log, nil))
	_, err := job.Run(t.Context())
	must(t, err)
	for _, want := range []string{
		`msg="run began" state=mem://lake/state commit=0`, `msg=committed state=mem://lake/state commit=1`,
		`msg=published url=mem://lake/out/ files=2`, `records=1 rejected=1`, `msg="run ended" state=mem://lake/state commits=1 objects=1 records=1 dropped=1`,
	} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %s:\n%s", want, &log)
		}
	}
}

// write mirrors n records that a function makes.
func write[T any](l *lake, out *sink.Output[T], tuning inputformat.Tuning, n int, record func(i int) T) (sink.Totals, error) {
	const each = 1000
	var data []byte
	for first := 0; first < n; first += each {
		data = fmt.Appendf(data, "%d\n", first)
	}
	l.set(inDir+"numbers.jsonl", data)
	in := &inputformat.Input[int]{Store: l.process(0), Format: jsonl.Values[int]{}, Paths: []string{inDir}, SplitSize: 100, Tuning: tuning}
	last, err := sink.Incremental(in, out, statePlace, func(first int, emit func(T) error) error {
		for i := first; i < min(n, first+each); i++ {
			if err := emit(record(i)); err != nil {
				return err
			}
		}
		return nil
	}).Run(l.t.Context())
	return last.Totals, err
}

func TestFilesRollAtTheirSize(t *testing.T) {
	for _, format := range []sink.Format[event]{tojsonl.Format[event]{}, toparquet.Format[event]{}} {
		l, out := newLake(t, 1), sink.New(outDir, format)
		out.FileSize = 100_000
		_, err := write(l, out, inputformat.Tuning{Workers: 4}, 100_000, func(i int) event { return event{ID: i, Kind: fmt.Sprint(i * i)} })
		must(t, err)
		files, small := l.urls(outDir+"part-"), 0
		for _, url := range files {
			if size := len(l.objects[url]); size < 100_000 {
				small++
			} else if size > 135_000 {
				t.Errorf("%s has %d bytes", url, size)
			}
		}
		if good, _ := l.visible(); len(good) != 100_000 || len(files) < 8 || small > 1 {
			t.Errorf("%T: %d records in %d files, of which %d are small", format, len(good), len(files), small)
		}
	}
}

func TestAThousandPartitionsStayWithinTheBudget(t *testing.T) {
	const memory, rows = 16 << 20, 400_000
	t.Setenv("TMPDIR", t.TempDir())
	l, pad := newLake(t, 1), strings.Repeat("x", 100)
	before := sample.LiveHeap()
	var peak atomic.Int64
	record := func(i int) event {
		if i%50_000 == 49_999 {
			peak.Store(max(peak.Load(), sample.LiveHeap()-before))
		}
		return event{ID: i, Kind: fmt.Sprint(i % 1000), Pad: pad}
	}
	totals, err := write(l, output(), inputformat.Tuning{Memory: memory, Workers: 4}, rows, record)
	must(t, err)
	left, _ := os.ReadDir(os.Getenv("TMPDIR"))
	if good, _ := l.visible(); len(good) != rows || totals.Files != 1000 || peak.Load() > memory || len(left) > 0 {
		t.Errorf("%d rows in %d files took %d bytes, and left %v", len(good), totals.Files, peak.Load(), left)
	}

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	_, err = write(newLake(t, 1), output(), inputformat.Tuning{Memory: memory}, 20_000, record)
	expectError(t, err, "set TMPDIR to a directory with room, or raise Memory")
	_, err = write(newLake(t, 1), output(), inputformat.Tuning{Memory: 1 << 30}, 20_000, record)
	must(t, err)
}

func TestNoPartitionLeavesItsDirectory(t *testing.T) {
	values := []string{"../../up", "/root", "a/b", `a\b`, "..", ".", "_x", "100%", "%2F", "a=b", "a b+c", "é\n\x00", "*?[{^#'\"", "__HIVE_DEFAULT_PARTITION__", ""}
	l, home := newLake(t, 1), t.TempDir()
	dir := filepath.Join(home, "a", "b", "out[1]")
	_, err := write(l, sink.New(dir, tojsonl.Format[event]{}, "kind"), inputformat.Tuning{}, len(values), func(i int) event { return event{ID: i, Kind: values[i]} })
	must(t, err)
	all, err := sample.All(&inputformat.Input[event]{Store: local.Store{}, Format: auto.Structs[event](), Paths: []string{inputformat.Escape(dir) + "/*/*.jsonl"}})
	for _, e := range all {
		if e.Kind != values[e.ID] {
			t.Errorf("%q came back as %q", values[e.ID], e.Kind)
		}
	}
	if err != nil || len(all) != len(values) {
		t.Error(len(all), err)
	}
	for _, name := range []string{"kind=..%2F..%2Fup", "kind=a b+c", "kind=100%25", "kind=é%0A%00", "kind=__HIVE_DEFAULT_PARTITION__"} { // as Hive spells them
		_, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
	}
}

func TestALocalRunSweepsWhatAKilledOneLeft(t *testing.T) {
	l, dir := newLake(t, 1), t.TempDir()
	l.arrive(10)
	out := sink.New(dir, toparquet.Format[event]{})
	last, err := l.process(0).job(out).Run(t.Context())
	must(t, err)
	dead := strings.TrimRight(last.Attempt, "abcdefghijklmnopqrstuvwxyz234567") + "dead-0"
	for _, name := range []string{dead, dead + ".upload", "." + dead + ".partial", "." + dead + "1.partial"} {
		must(t, os.WriteFile(filepath.Join(dir, "_sink", "staged", name), nil, 0o600))
	}
	must(t, l.process(0).runIncremental(out))
	if left, _ := os.ReadDir(filepath.Join(dir, "_sink", "staged")); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
