//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/s3test/miniotest"
	"github.com/inputformat/inputformat/text"
)

func lines(name string, n int) (data []byte) {
	for i := range n {
		data = fmt.Appendf(data, "%s %07d %s\n", name, i, strings.Repeat("x", i%150))
	}
	return data
}

func startLake(t *testing.T) *miniotest.Server {
	srv := miniotest.Start(t)
	srv.Setenv()
	srv.Put("s3://out", nil)
	return srv
}

// planPage does the state machine's first step.
func planPage(t *testing.T, srv *miniotest.Server, f *function, splitSize int, last page) (splits []inputformat.Split, next page, _ error) {
	input := map[string]any{"paths": []string{"s3://lake/t/"}, "splitSize": splitSize, "plan": last}
	if err := f.invoke(map[string]any{"run": "r1", "input": input}, &next); err != nil {
		return nil, last, err
	}
	file, err := srv.Store().Open(t.Context(), "s3://out/"+next.Splits)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for split, err := range inputformat.ReadSplits(file) {
		if splits = append(splits, split); err != nil {
			t.Fatal(err)
		}
	}
	return splits, next, nil
}

func plan(t *testing.T, srv *miniotest.Server, binary string, splitSize int) []inputformat.Split {
	splits, next, err := planPage(t, srv, startFunction(t, binary, "STEP=plan"), splitSize, page{})
	if err != nil || next.Rest != "" {
		t.Fatal(next, err)
	}
	return splits
}

type answer = s3lambda.Output[string]

func request(split inputformat.Split, contains string) map[string]any {
	return map[string]any{"split": split, "run": "r1", "contains": contains}
}

// finish does what the state machine does with one split, and counts the invocations.
func finish(t *testing.T, f *function, split inputformat.Split, contains string) (invocations int) {
	for out := (answer{Rest: split}); !out.Done; invocations++ {
		payload := request(out.Rest, contains)
		out = answer{}
		if err := f.invoke(payload, &out); err != nil {
			t.Fatal(err)
		}
	}
	return invocations
}

func output(t *testing.T, srv *miniotest.Server) (all []string) {
	found, err := sample.All(&inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}, Paths: []string{"s3://out/output/r1/"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range found {
		all = append(all, line.Text+"\n")
	}
	slices.Sort(all)
	return all
}

// behindGate calls a function that the gate keeps from finishing. A failure is retried
// with twice the time, so a busy machine only takes longer.
func behindGate(t *testing.T, binary string, g *gate, call func(*function) error, env ...string) {
	var failures []error
	for seconds := 2; seconds <= 64; seconds *= 2 {
		f := startFunction(t, binary, append(env, fmt.Sprint("AWS_LAMBDA_FUNCTION_TIMEOUT=", seconds), "AWS_ENDPOINT_URL="+g.url, "AWS_ENDPOINT_URL_S3="+g.url)...)
		g.caller.Store(f)
		err := call(f)
		f.kill()
		if err == nil {
			return
		}
		failures = append(failures, err)
	}
	t.Fatal(errors.Join(failures...))
}

// untilDeadline reads a split up to the gate, and returns the rest.
func untilDeadline(t *testing.T, binary string, g *gate, split inputformat.Split) inputformat.Split {
	var out answer
	behindGate(t, binary, g, func(f *function) error { return f.invoke(request(split, ""), &out) })
	if out.Done || out.Rest.ID() == split.ID() && out.Rest.Len() >= split.Len() {
		t.Fatalf("%s left %+v, but must end at the gate", split.ID(), out)
	}
	return out.Rest
}

// noise is lines that gzip cannot make much smaller, in sorted order.
func noise(n int) (data []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		data = fmt.Appendf(data, "%07d %x %x %x %x\n", i, random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())
	}
	return data
}

// Each invocation gets an eighth of the object, so one that replayed would never get past that.
func TestOneGzipObjectThroughManyDeadlines(t *testing.T) {
	binary, srv, want := build(t), startLake(t), noise(400_000)
	data := sample.Compress(codec.Gzip, want)
	srv.Put("s3://lake/t/a.gz", data)
	rest, g, eighth := plan(t, srv, binary, len(data))[0], startGate(t, srv.URL), int64(len(data)/8)
	deadlines := 0
	for ; rest.Len() > eighth; deadlines++ {
		g.limit.Store(rest.Ranges[0].Hint.Start + eighth)
		g.open.Store(rest.Ranges[0].Hint.Start)
		rest = untilDeadline(t, binary, g, rest)
	}
	finish(t, startFunction(t, binary), rest, "")
	if got := strings.Join(output(t, srv), ""); got != string(want) || deadlines < 7 {
		t.Errorf("got %d bytes of %d, through %d deadlines", len(got), len(want), deadlines)
	}
}

// planInTwo plans an object of some size in eighths, and runs out of time half way through it.
func planInTwo(t *testing.T, srv *miniotest.Server, binary string, size int, canBeCut bool) (first, second []inputformat.Split) {
	g := startGate(t, srv.URL)
	g.limit.Store(int64(size / 2))
	var next page
	behindGate(t, binary, g, func(f *function) (err error) {
		first, next, err = planPage(t, srv, f, size/8, page{})
		if err == nil && canBeCut && first[0].Ranges[0].Until == 0 {
			return errors.New("no cut was found in time")
		}
		return err
	}, "STEP=plan")
	second, last, err := planPage(t, srv, startFunction(t, binary, "STEP=plan"), size/8, next)
	if err != nil || next.Rest == "" || last.Rest != "" {
		t.Fatalf("got %+v, and then %+v; %v", next, last, err)
	}
	return first, second
}

func TestTheIndexGoesOnAfterADeadline(t *testing.T) {
	binary, srv, want := build(t), startLake(t), noise(100_000)
	data := sample.Compress(codec.Gzip, want)
	srv.Put("s3://lake/t/a.gz", data)
	first, second := planInTwo(t, srv, binary, len(data), true)
	if len(first)+len(second) != 8 {
		t.Fatalf("%d splits, and then %d", len(first), len(second))
	}
	f := startFunction(t, binary)
	for _, split := range append(first, second...) {
		finish(t, f, split, "")
	}
	if got := strings.Join(output(t, srv), ""); got != string(want) {
		t.Errorf("got %d bytes of %d", len(got), len(want))
	}
}

func TestAnObjectThatTheIndexCannotCutInTimeGoesUncut(t *testing.T) {
	binary, srv := build(t), startLake(t)
	data := sample.Compress(codec.Zstd, noise(100_000))
	srv.Put("s3://lake/t/a.zst", data)
	srv.Put("s3://lake/t/b", []byte("b\n"))
	first, second := planInTwo(t, srv, binary, len(data), false)
	if len(first) != 1 || first[0].Len() != int64(len(data)) || len(second) != 1 || second[0].Len() != 2 {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestEveryRecordOnceThroughDeadlinesAndACrash(t *testing.T) {
	binary, srv := build(t), startLake(t)
	big, zipped, small := lines("a", 70_000), lines("b", 2000), lines("c", 10)
	srv.Put("s3://lake/t/a", big)
	srv.Put("s3://lake/t/b.gz", sample.Compress(codec.Gzip, zipped))
	srv.Put("s3://lake/t/c", small)
	splits := plan(t, srv, binary, len(big)/3+1)
	first, g := splits[0], startGate(t, srv.URL)

	g.limit.Store(first.Len() / 3)
	rest := untilDeadline(t, binary, g, first)

	// The second invocation dies at the worst time: its output is stored, but nobody knows.
	g.limit.Store(first.Len() / 3 * 2)
	g.crashAtCommit.Store(true)
	untilDeadline(t, binary, g, rest)
	if g.crashAtCommit.Load() {
		t.Fatal("the function was not killed")
	}

	// The whole job starts over with time to spare, and must end its batches where they ended before.
	f := startFunction(t, binary)
	invocations := finish(t, f, first, "")
	for _, split := range splits[1:] {
		finish(t, f, split, "")
	}
	got, want := output(t, srv), slices.Collect(strings.Lines(string(slices.Concat(big, zipped, small))))
	if !slices.Equal(got, want) || invocations < 3 {
		t.Errorf("got %d lines, want %d; the first split took %d invocations", len(got), len(want), invocations)
	}
}

func TestItFitsA128MBFunction(t *testing.T) {
	binary, srv := build(t), startLake(t)
	unit := lines("a", 200_000)
	srv.Put("s3://lake/t/plain", bytes.Repeat(unit, 12))
	srv.Put("s3://lake/t/zipped", bytes.Repeat(sample.Compress(codec.Gzip, unit), 12))
	f := startFunction(t, binary)
	for _, split := range plan(t, srv, binary, 0) {
		finish(t, f, split, "a 001")
	}
	if got, peak := len(output(t, srv)), f.peakMiB(); got != 24*10_000 || peak == 0 || peak > 120 {
		t.Errorf("%d lines, with a peak of %d MiB", got, peak)
	}
	t.Logf("peak: %d MiB", f.peakMiB())
}
