//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

// plan does the state machine's first step.
func plan(t *testing.T, srv *miniotest.Server, binary string, splitSize int) (splits []inputformat.Split) {
	var key string
	request := map[string]any{"run": "r1", "input": map[string]any{"paths": []string{"s3://lake/t/"}, "splitSize": splitSize}}
	if err := startFunction(t, binary, "STEP=plan").invoke(request, &key); err != nil {
		t.Fatal(err)
	}
	file, err := srv.Store().Open(t.Context(), "s3://out/"+key)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for split, err := range inputformat.ReadSplits(file) {
		if splits = append(splits, split); err != nil {
			t.Fatal(err)
		}
	}
	return splits
}

// loop does what the state machine does with one split, and counts the continuations.
func loop(f *function, split inputformat.Split, contains string, continued func()) error {
	for failures := 0; ; {
		var out s3lambda.Output[string]
		if err := f.invoke(map[string]any{"split": split, "run": "r1", "contains": contains}, &out); err != nil {
			if failures++; failures > 5 {
				return err
			}
			continue
		}
		if split, failures = out.Rest, 0; out.Done {
			return nil
		}
		continued()
	}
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

// trickle is a body that arrives at 400 kB/s at most.
type trickle struct{ io.ReadCloser }

func (r trickle) Read(p []byte) (int, error) {
	time.Sleep(20 * time.Millisecond)
	return r.ReadCloser.Read(p[:min(len(p), 8000)])
}

// slowProxy makes a split take longer than one invocation.
func slowProxy(t *testing.T, target string) string {
	u, _ := url.Parse(target)
	proxy := httputil.NewSingleHostReverseProxy(u)
	proxy.FlushInterval, proxy.ErrorHandler = -1, func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(r *http.Response) error {
		r.Body = trickle{r.Body}
		return nil
	}
	srv := httptest.NewServer(proxy)
	t.Cleanup(srv.Close)
	return srv.URL
}

func TestEveryRecordOnceThroughDeadlinesAndACrash(t *testing.T) {
	binary, srv := build(t), startLake(t)
	big, zipped, small := lines("a", 70_000), lines("b", 2000), lines("c", 10)
	srv.Put("s3://lake/t/a", big)
	srv.Put("s3://lake/t/b.gz", sample.Compress(codec.Gzip, zipped))
	srv.Put("s3://lake/t/c", small)
	splits := plan(t, srv, binary, len(big)/3+1)
	queue := make(chan inputformat.Split, len(splits))
	for _, split := range splits {
		queue <- split
	}
	close(queue)

	endpoint := slowProxy(t, srv.URL)
	env := []string{"AWS_LAMBDA_FUNCTION_TIMEOUT=2", "AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=" + endpoint}
	var continuations atomic.Int64
	work := func(f *function, split inputformat.Split) {
		if err := loop(f, split, "", func() { continuations.Add(1) }); err != nil {
			t.Error(err)
		}
	}
	// One worker dies in its second invocation, and its split starts over.
	doomed, first := startFunction(t, binary, env...), <-queue
	var workers sync.WaitGroup
	for i := range 2 {
		f := startFunction(t, binary, env...)
		workers.Go(func() {
			if i == 0 {
				if loop(doomed, first, "", func() { time.AfterFunc(500*time.Millisecond, doomed.kill) }) == nil {
					t.Error("the worker finished before it was killed")
				}
				work(f, first)
			}
			for split := range queue {
				work(f, split)
			}
		})
	}
	workers.Wait()

	want := slices.Collect(strings.Lines(string(slices.Concat(big, zipped, small))))
	if got := output(t, srv); !slices.Equal(got, want) || continuations.Load() < 3 {
		t.Errorf("got %d lines, want %d; %d continuations", len(got), len(want), continuations.Load())
	}
	t.Logf("%d splits, %d continuations", len(splits), continuations.Load())
}

func TestItFitsA128MBFunction(t *testing.T) {
	binary, srv := build(t), startLake(t)
	unit := lines("a", 200_000)
	srv.Put("s3://lake/t/plain", bytes.Repeat(unit, 12))
	srv.Put("s3://lake/t/zipped", bytes.Repeat(sample.Compress(codec.Gzip, unit), 12))
	f := startFunction(t, binary)
	for _, split := range plan(t, srv, binary, 0) {
		if err := loop(f, split, "a 001", func() {}); err != nil {
			t.Fatal(err)
		}
	}
	if got, peak := len(output(t, srv)), f.peakMiB(); got != 24*10_000 || peak == 0 || peak > 120 {
		t.Errorf("%d lines, with a peak of %d MiB", got, peak)
	}
	t.Logf("peak: %d MiB", f.peakMiB())
}
