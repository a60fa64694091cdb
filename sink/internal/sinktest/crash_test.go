package sinktest_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/manifest"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/tojsonl"
)

func (p *process) job(out *sink.Output[event]) *incremental.Job[event, sink.Commit] {
	job := sink.Incremental(p.input(), out, statePlace, convert)
	job.BatchSize = 3000
	return job
}

func (p *process) runIncremental(out *sink.Output[event]) error {
	_, err := p.job(out).Run(p.t.Context())
	return err
}

func (p *process) runMirror(out *sink.Output[event]) error {
	_, err := sink.Mirror(p.t.Context(), p.input(), out, "v1", convert)
	return err
}

// runOnce delivers each object as a message of its own, whether or not an earlier run has had it.
func (p *process) runOnce(out *sink.Output[event]) error {
	in := p.input()
	in.Unpacked = true
	for split, err := range in.Splits(p.t.Context()) {
		if err != nil {
			return err
		}
		r, err := in.Open(p.t.Context(), split)
		must(p.t, err)
		_, _, err = sink.Once(p.t.Context(), in, out, r, convert)
		if err := errors.Join(err, r.Close()); err != nil {
			return err
		}
	}
	return nil
}

var ways = map[string]func(*process, *sink.Output[event]) error{
	"incremental": (*process).runIncremental, "mirror": (*process).runMirror, "once": (*process).runOnce,
}

// crashAtEachWrite kills a run before each of its writes, and just after. A second run is then killed
// at a random write, and a third must leave everything once. Objects arrive between the runs.
func crashAtEachWrite(t *testing.T, run func(*process) error, prepare, change func(*lake)) {
	for diesAt := 1; ; diesAt++ {
		l := newLake(t, uint64(diesAt))
		prepare(l)
		for round, p := range []*process{l.process(diesAt), l.process(1 + l.random.IntN(60))} {
			err := run(p)
			if !p.isDead {
				must(t, err)
			}
			if round == 0 && !p.isDead {
				t.Logf("a run was killed at each of %d points", diesAt-1)
				l.expectAll()
				return
			}
			l.visible()
			change(l)
		}
		must(t, run(l.process(0)))
		l.expectAll()
	}
}

func TestCrashAtEachWrite(t *testing.T) {
	for name, run := range ways {
		t.Run(name, func(t *testing.T) {
			crashAtEachWrite(t, func(p *process) error { return run(p, output()) }, func(l *lake) {
				first := l.arrive(20)
				must(t, run(l.process(0), output()))
				l.arrive(150)
				l.arrive(40)
				if name == "mirror" {
					l.set(first, nil)
				}
			}, func(l *lake) { l.arrive(10) })
		})
	}
}

func TestCrashAtEachWriteOfAnUploadInParts(t *testing.T) {
	run := func(p *process) error { return p.runIncremental(sink.New(outDir, swollen{tojsonl.Format[event]{}})) }
	crashAtEachWrite(t, run, func(l *lake) {
		l.set(inDir+"a.jsonl", []byte(`{"id":1}`))
		l.good["a"] = []int{1}
	}, func(*lake) {})
}

// swollen makes one record fill a part.
type swollen struct{ sink.Format[event] }

var blankLines = []byte(strings.Repeat(strings.Repeat(" ", 1<<16-1)+"\n", inputformat.PartSize>>16))

func (s swollen) Encoding(partitionBy []string, c sink.Compression) (sink.Encoding[event], error) {
	e, err := s.Format.Encoding(partitionBy, c)
	plain := e.Append
	e.Append = func(rows []byte, record *event) ([]byte, error) {
		rows, err := plain(rows, record)
		return append(rows, blankLines...), err
	}
	return e, err
}

// overtake has one run go on up to some write, and then lets another run from its start to its end. It reports whether there was such a write.
func overtake(l *lake, write int, run func(*process) error) (wasOvertaken bool, slowErr error) {
	var mu sync.Mutex
	slow := l.process(0)
	slow.beforeWrite = func(string) {
		mu.Lock()
		defer mu.Unlock()
		if write--; write == 0 {
			l.arrive(10)
			if err := run(l.process(0)); err != nil {
				l.t.Errorf("the later run: %v", err)
			}
		}
	}
	slowErr = run(slow)
	return write <= 0, slowErr
}

func TestOfTwoRunsAtOnceOneAddsNothing(t *testing.T) {
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			run, conflicts := func(p *process) error { return way(p, output()) }, 0
			for write := 1; ; write++ {
				l := newLake(t, uint64(write))
				l.arrive(100)
				wasOvertaken, err := overtake(l, write, run)
				switch {
				case errors.Is(err, incremental.ErrConflict) && name != "once":
					conflicts++
				case err != nil:
					t.Fatalf("at write %d: %v", write, err)
				}
				if !wasOvertaken {
					break
				}
				l.visible()
				l.arrive(1)
				must(t, run(l.process(0)))
				l.expectAll()
			}
			if conflicts == 0 && name != "once" { // where the second finds the first's receipt
				t.Error("no run has failed")
			}
		})
	}
}

func TestTheMarkerOfAMirrorListsAllOrIsMissing(t *testing.T) {
	marked := func(l *lake) ([]event, error) {
		return sample.All(&inputformat.Input[event]{Store: l.process(0), Format: parquet.Structs[event]{}, Manifest: manifest.Files(outDir + "_SUCCESS")})
	}
	for diesAt, isDead := 1, true; isDead; diesAt++ {
		l := newLake(t, 1)
		first := l.arrive(50)
		must(t, l.process(0).runMirror(output()))
		before := len(l.good[first])
		l.set(first, nil)
		after := len(l.good[l.arrive(20)])
		p := l.process(diesAt)
		_ = p.runMirror(output())
		isDead = p.isDead
		all, err := marked(l)
		isMissing := len(l.urls(outDir+"_SUCCESS")) == 0
		if isDead && isMissing || err == nil && (len(all) == after || isDead && len(all) == before) {
			continue
		}
		t.Fatalf("killed at %d, the marker gives %d rows, of %d before and %d after: %v", diesAt, len(all), before, after, err)
	}
}

func TestShardsShareADestination(t *testing.T) {
	l := newLake(t, 1)
	for range 6 {
		l.arrive(300)
	}
	mirror := func(count int) {
		for i := range count {
			in := l.process(0).input()
			in.Shard = inputformat.Shard{Index: i, Count: count}
			_, err := sink.Mirror(t.Context(), in, output(), "v1", convert)
			must(t, err)
		}
		l.expectAll()
		if marked := slices.Contains(l.urls(outDir), outDir+"_SUCCESS"); marked != (count == 1) {
			t.Errorf("with %d shards, _SUCCESS is there: %t", count, marked)
		}
	}
	for _, count := range []int{1, 3, 3, 2, 1} {
		mirror(count)
	}

	l = newLake(t, 2)
	for round := range 30 {
		l.arrive(200)
		for i := range 3 { // each is killed while the others have files staged
			p := l.process(l.random.IntN(40) * min(1, 29-round))
			job := p.job(output())
			job.Input.Shard, job.State = inputformat.Shard{Index: i, Count: 3}, statePlace+string(rune('0'+i))
			if _, err := job.Run(t.Context()); !p.isDead {
				must(t, err)
			}
		}
	}
	l.expectAll()
	if letters := readAll(l, jsonl.Values[sink.DeadLetter]{}, outDir+"_rejects/"); len(letters) < 500 {
		t.Errorf("only %d dead letters were tried", len(letters))
	}
}

func TestOnceReturnsTheResultOfACallThatHasSweptItsUpload(t *testing.T) {
	l := newLake(t, 1)
	l.set(inDir+"a.jsonl", []byte(`{"id":1}`))
	l.good["a"] = []int{1}
	run := func(p *process) error { return p.runOnce(sink.New(outDir, swollen{tojsonl.Format[event]{}})) }
	slow := l.process(0)
	slow.beforeWrite = func(string) {
		if len(l.uploads) > 0 {
			must(t, run(l.process(0)))
		}
	}
	must(t, run(slow))
	l.expectAll()
}
