package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/s3test/miniotest"
)

// TestMain lets the test binary stand in for the command, so that it can be killed.
func TestMain(m *testing.M) {
	if os.Getenv("COMPACT_TEST_AS_COMMAND") == "1" {
		main()
		return
	}
	os.Exit(m.Run())
}

type server interface {
	Put(url string, data []byte)
	Env() []string
}

type event struct{ ID int }

// A lake is a server, and the events that have arrived there.
type lake struct {
	server
	t      *testing.T
	store  inputformat.Store
	events int
}

func (l *lake) arrive(objects, each, padding int) {
	for range objects {
		var data []byte
		for range each {
			data = fmt.Appendf(data, "{\"id\": %d,\n \"pad\": %q}", l.events, randomText(padding))
			l.events++
		}
		l.Put(fmt.Sprintf("s3://lake/in/%d.json", l.events*7919%100_003), data) // anywhere among the older ones
	}
}

func randomText(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(rand.Text())
	}
	return text.String()
}

// run kills the command at its nth write, before or after the server gets that. It reports whether there were so many.
func (l *lake) run(size, n int, isCarriedOut bool) (wasKilled bool) {
	l.t.Helper()
	cmd := exec.CommandContext(l.t.Context(), os.Args[0], "-size", fmt.Sprint(size), "s3://lake/in/", "s3://lake/out/")
	var said bytes.Buffer
	var mu sync.Mutex
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forward := l.forwarder()
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			forward.ServeHTTP(w, r)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		n--
		switch {
		case n > 0:
			forward.ServeHTTP(w, r)
		case n == 0 && isCarriedOut:
			forward.ServeHTTP(httptest.NewRecorder(), r)
			fallthrough
		default:
			_ = cmd.Process.Kill()
			panic(http.ErrAbortHandler)
		}
	}))
	defer proxy.Close()
	cmd.Env = slices.Concat(os.Environ(), l.Env(), []string{"COMPACT_TEST_AS_COMMAND=1", "AWS_ENDPOINT_URL=" + proxy.URL, "AWS_ENDPOINT_URL_S3=" + proxy.URL})
	cmd.Stderr = &said
	mu.Lock()
	err := cmd.Start()
	mu.Unlock()
	if err != nil {
		l.t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		l.t.Fatalf("%v: %s", err, &said)
	}
	return !cmd.ProcessState.Exited()
}

func (l *lake) forwarder() *httputil.ReverseProxy {
	i := slices.IndexFunc(l.Env(), func(setting string) bool { return strings.HasPrefix(setting, "AWS_ENDPOINT_URL=") })
	endpoint, _ := url.Parse(strings.TrimPrefix(l.Env()[i], "AWS_ENDPOINT_URL="))
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(endpoint)
			r.Out.Host = r.In.Host // which is signed
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
}

// visible returns the number of events that readers see, none of them twice, and of the parts.
func (l *lake) visible() (events, parts int) {
	l.t.Helper()
	in := &inputformat.Input[event]{Store: l.store, Format: jsonl.Values[event]{}, Paths: []string{"s3://lake/out/"}, Skip: inputformat.Skip{Missing: true}}
	all, err := sample.All(in)
	slices.SortFunc(all, func(a, b event) int { return a.ID - b.ID })
	if events = len(all); err != nil || len(slices.Compact(all)) != events {
		l.t.Fatalf("%d events, some of them twice, or %v", events, err)
	}
	return events, int(in.Stats().Listed)
}

const never = 1 << 30

// killAtEachWrite lets each run get one write further than the last, while more objects arrive.
func (l *lake) killAtEachWrite(size, writes int, arrive func()) {
	l.t.Helper()
	for step := 2; step < 2*(writes+1); step++ {
		arrive()
		if !l.run(size, step/2, step%2 == 1) {
			l.t.Fatalf("a run had fewer than %d writes", step/2)
		}
		l.visible()
	}
	l.run(size, never, false)
	staged := &inputformat.Input[event]{Store: l.store, Paths: []string{"s3://lake/out/_sink/staged/"}}
	for o, err := range staged.ListStatus(l.t.Context()) {
		if err == nil {
			l.t.Errorf("%s is left", o.URL)
		}
	}
	if events, _ := l.visible(); events != l.events {
		l.t.Errorf("%d events are compacted, of %d", events, l.events)
	}
}

func TestKillsOnMinIO(t *testing.T) {
	srv := miniotest.Start(t)
	l := &lake{server: srv, t: t, store: srv.Store()}
	l.killAtEachWrite(1000, 12, func() { l.arrive(40, 3, 0) })
}

func TestKillsInAMultipartUploadOnMinIO(t *testing.T) {
	srv := miniotest.Start(t)
	l := &lake{server: srv, t: t, store: srv.Store()}
	l.arrive(30, 100, 10_000)
	for write := 4; l.run(never, write, true); write += 3 {
		l.visible()
	}
	page, err := srv.Store().List(t.Context(), inputformat.ListRequest{Prefix: "s3://lake/out/part-"})
	if events, parts := l.visible(); events != l.events || parts != 1 || page.Objects[0].Size <= 3*inputformat.PartSize {
		t.Errorf("%d events in %+v; %v", events, page.Objects, err)
	}
}

func TestTenThousandObjectsBecomeAFew(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	l := &lake{server: srv, t: t, store: srv.Store()}
	l.arrive(10_000, 1, 0)
	l.run(100_000, never, false)
	l.run(100_000, never, false)
	if events, parts := l.visible(); events != 10_000 || parts != 3 {
		t.Errorf("%d events in %d parts", events, parts)
	}
}
