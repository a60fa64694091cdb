package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/text"
)

func TestStateGoesOnThroughLimits(t *testing.T) {
	srv := lake(t)
	for _, state := range []string{filepath.Join(t.TempDir(), "state"), "s3://lake/state"} {
		want := string(numbers(30_000))
		srv.Put("s3://lake/n/b", []byte(want))
		srv.Delete("s3://lake/n/a")
		var got string
		for _, limit := range []string{"0", "1", "12345", "17654", "5"} {
			r := invoke(t, "", "cat", "--state", state, "--split-size", "50000", "--limit", limit, "s3://lake/n/")
			got += r.stdout + r.stderr
		}
		if got != want {
			t.Errorf("%d bytes, want %d", len(got), len(want))
		}
		srv.Put("s3://lake/n/a", numbers(7))
		got = ""
		for _, limit := range []string{"3", "100", "100"} {
			r := invoke(t, "", "count", "--state", state, "--limit", limit, "s3://lake/n/")
			got += r.stdout + r.stderr
		}
		if got != "3\n4\n0\n" {
			t.Errorf("counted %q", got)
		}
	}
}

// signalling is an output that takes all, and sends a signal at its second write.
type signalling struct {
	bytes.Buffer
	signal func()
}

func (w *signalling) Write(p []byte) (int, error) {
	if w.Len() > 0 {
		w.signal()
	}
	return w.Buffer.Write(p)
}

func TestStateGoesOnThroughSignals(t *testing.T) {
	lake(t)
	want := numbers(300_000)
	args := []string{"cat", "--state", filepath.Join(t.TempDir(), "state"), localFile(t, "a.log", want)}
	synctest.Test(t, func(t *testing.T) {
		blocked := &stalling{left: 2, closed: make(chan struct{})}
		defer close(blocked.closed)
		if status, stderr := signalled(t, nil, blocked, args...); status != exitFailed || !strings.Contains(stderr, "blocked") {
			t.Errorf("status %d: %s", status, stderr)
		}
		ctx, signal := context.WithCancel(t.Context())
		out := &signalling{signal: func() { signal(); synctest.Wait() }}
		status := run(ctx, args, nil, out, io.Discard)
		more := invoke(t, "", args...).stdout
		if status != exitFailed || more == "" || blocked.String()+out.String()+more != string(want) {
			t.Errorf("%d, %d and %d bytes, want %d; status %d", blocked.Len(), out.Len(), len(more), len(want), status)
		}
	})
}

func TestAKillLosesNothingAndFreesTheState(t *testing.T) {
	lake(t)
	want := numbers(300_000)
	args := []string{"cat", "--state", filepath.Join(t.TempDir(), "state"), localFile(t, "a.log", want)}
	cmd := process(t.Context(), args...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(out).ReadString('\n')
	if r := invoke(t, "", args...); r.status != exitFailed || r.stdout != "" || !strings.Contains(r.stderr, "another run") {
		t.Errorf("a second run at once: %.200v", r)
	}
	_, _ = cmd.Process.Kill(), cmd.Wait()
	if r := invoke(t, "", args...); r.stdout != string(want) {
		t.Errorf("got %d bytes: %s", len(r.stdout), r.stderr)
	}
}

func TestACountThatIsNotPrintedIsNotCommitted(t *testing.T) {
	srv := lake(t)
	args := []string{"count", "--state", filepath.Join(t.TempDir(), "state"), "s3://lake/t/"}
	srv.Put("s3://lake/t/z.gz", []byte("\x1f\x8b\x08cut"))
	if r := invoke(t, "", args...); r.status != exitFailed || r.stdout != "" {
		t.Errorf("got %v", r)
	}
	srv.Delete("s3://lake/t/z.gz")
	closed, _ := os.Open(os.DevNull)
	closed.Close()
	if status := run(t.Context(), args, nil, closed, io.Discard); status != exitFailed {
		t.Errorf("status %d", status)
	}
	if r := invoke(t, "", args...); r.stdout != "3\n" {
		t.Errorf("got %v", r)
	}
}

func TestAdviceAboutAStateWorks(t *testing.T) {
	srv := lake(t)
	state := filepath.Join(t.TempDir(), "state")
	follow := func(advice, want string, args ...string) {
		t.Helper()
		args = append([]string{"cat", "--state", state}, args...)
		if r := invoke(t, "", args...); r.status != exitFailed || !strings.Contains(r.stderr, "use "+advice) {
			t.Errorf("want the advice %s, got %v", advice, r)
		}
		if r := invoke(t, "", append(args, strings.Fields(advice)...)...); r.status != 0 || r.stdout != want {
			t.Errorf("with %s: %v", advice, r)
		}
	}
	invoke(t, "", "cat", "--state", state, "--limit", "1", "s3://lake/t/a.log")
	srv.Put("s3://lake/t/a.log", []byte("new\n"))
	follow("--skip missing", "new\n", "--overwrites", "read", "s3://lake/t/a.log")
	follow("--adopt-state", "four\n", "s3://lake/t/")
	srv.Put("s3://lake/t/a.log", []byte("newer\n"))
	follow("--overwrites ignore", "", "s3://lake/t/")
	follow("--overwrites read", "newer\n", "s3://lake/t/")

	srv.Put("s3://lake/j/a.jsonl", []byte("1\n{\n3\n"))
	state += "2"
	invoke(t, "", "cat", "--state", state, "s3://lake/j/")
	follow("--restart-partial", "1\n3\n", "--skip-bad", "--json-shape", "lines", "--adopt-state", "s3://lake/j/")
	srv.Put("s3://lake/j/b.csv", []byte("1,2\n3,4\n"))
	state += "3"
	invoke(t, "", "cat", "--state", state, "s3://lake/j/b.csv")
	if _, err := os.Stat(state); err == nil {
		t.Error("a run that read nothing has left a state")
	}
	follow("--no-header", `{"c1":"1","c2":"2"}`+"\n"+`{"c1":"3","c2":"4"}`+"\n", "s3://lake/j/b.csv")

	for _, flags := range []string{"--state=", "--state -", "--adopt-state", "--overwrites ignore", "--state s --rest r"} {
		if r := invoke(t, "", append(strings.Fields("cat "+flags), "s3://lake/t/")...); r.status != exitUsage {
			t.Errorf("%s: %v", flags, r)
		}
	}
}

func TestAProgramsStateIsRefused(t *testing.T) {
	lake(t)
	in, _ := s3input.New(t.Context(), text.Lines{}, "s3://lake/t/")
	defer in.Close()
	_, err := incremental.New(in, "s3://lake/state", func(_ context.Context, b *incremental.Batch[text.Line], sum *struct{ N int }) error {
		for range b.Records() {
			sum.N++
		}
		return nil
	}).Run(t.Context())
	if r := invoke(t, "", "cat", "--state", "s3://lake/state", "--adopt-state", "s3://lake/t/"); err != nil || !strings.Contains(r.stderr, "a program keeps") {
		t.Errorf("got %v, %v", err, r)
	}
}

func TestAFlagThatOnlyRelaxesAnErrorGoesOn(t *testing.T) {
	srv := lake(t)
	const flows = "srcaddr dstport\n10.0.0.1 1\nbad 1 2\n10.0.0.3 3\n"
	for _, c := range []struct{ name, data, always, relaxed, want string }{
		{"a.jsonl", "1\n{x\n3\n", "", "--skip-bad", "1\n3\n"},
		{"cut.jsonl", "{\"a\":1}\n{\"a\":2}\n{\n\n{\"a\":3}\n{", "", "--skip-bad", "{\"a\":1}\n{\"a\":2}\n{\"a\":3}\n"},
		{"truncated", "1\ntoo long\n3\n", "--max-record 4", "--overlong truncate", "1\ntoo \n3\n"},
		{"nulls.csv", "a,b\n1,2\n,\n3,4\n", "--columns a --null=", "--empty-rows skip", "{\"a\":\"1\"}\n{\"a\":\"3\"}\n"},
		{"guessed", "{\"a\":1}\n{\"a\":2}\n{\"a\n{\"a\":3}\n", "", "--skip-bad", "{\"a\":1}\n{\"a\":2}\n{\"a\":3}\n"},
		{"plain", "1\ntoo long\n3\n", "--max-record 4", "--overlong skip", "1\n3\n"},
		{"a.log", "1\ntoo long\n3\n", "--max-record 4", "--overlong skip", "1\n3\n"},
		{"a.csv", "a,b\n1,2\n,\n3,4\n", "--columns a", "--empty-rows skip", "{\"a\":\"1\"}\n{\"a\":\"3\"}\n"},
		{"b.csv", "a,b\n1,2\n,\n3,4\n", "--columns a", "--empty-rows keep", "{\"a\":\"1\"}\n{\"a\":\"\"}\n{\"a\":\"3\"}\n"},
		{"flows", flows, "--format vpc-flow --columns dstport", "--skip-bad", "{\"dstport\":\"1\"}\n{\"dstport\":\"3\"}\n"},
	} {
		for ending, data := range map[string][]byte{"": []byte(c.data), ".gz": sample.Compress(codec.Gzip, []byte(c.data))} {
			url, file := "s3://lake/r/"+c.name+ending, filepath.Join(t.TempDir(), "file")
			srv.Put(url, data)
			cat := func(args ...string) result {
				return invoke(t, "", strings.Fields("cat "+c.always+" "+strings.Join(args, " "))...)
			}
			for way, runs := range map[string][]result{
				"a state": {cat("--state", file, url), cat("--state", file, c.relaxed, url), cat("--state", file, url)},
				"a rest":  {cat("--rest", file+"2", url), cat("--splits", file+"2", c.relaxed), {}},
			} {
				if runs[0].status != exitFailed || runs[1].status+runs[2].status != 0 || runs[0].stdout+runs[1].stdout+runs[2].stdout != c.want {
					t.Errorf("%s, by %s: got %+v", url, way, runs)
				}
			}
		}
	}
}

func TestSkipBadGoesOnInADirectoryThatAlsoHasText(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/m/a.txt", []byte("text\n"))
	srv.Put("s3://lake/m/b.jsonl", []byte("1\nx\n3\n"))
	args := []string{"cat", "--state", filepath.Join(t.TempDir(), "state"), "s3://lake/m/"}
	first := invoke(t, "", args...)
	srv.Put("s3://lake/m/c.txt", []byte("more\n"))
	if then := invoke(t, "", append(args, "--skip-bad")...); then.status != 0 || first.stdout+then.stdout != "text\n1\n3\nmore\n" {
		t.Errorf("got %v, and then %v", first, then)
	}
}

func TestARestThatHasCountedBlankLinesDoesNotGoOnWithoutThem(t *testing.T) {
	lake(t).Put("s3://lake/a.csv", []byte("a\n1\n\n2\n3\n"))
	rest := filepath.Join(t.TempDir(), "rest")
	invoke(t, "", "cat", "--null=", "--limit", "2", "--rest", rest, "s3://lake/a.csv")
	if r := invoke(t, "", "cat", "--null=", "--empty-rows", "skip", "--splits", rest); r.stdout != "" || !strings.Contains(r.stderr, "counted blank lines") {
		t.Errorf("got %v", r)
	}
}

func TestARestOfTextDoesNotGoOnAsJSON(t *testing.T) {
	lake(t).Put("s3://lake/a.gz", sample.Compress(codec.Gzip, []byte("1\n\n2\n3\n")))
	rest := filepath.Join(t.TempDir(), "rest")
	invoke(t, "", "cat", "--limit", "2", "--rest", rest, "s3://lake/a.gz")
	if r := invoke(t, "", "cat", "--skip-bad", "--splits", rest); r.stdout != "" || !strings.Contains(r.stderr, "was taken for text") {
		t.Errorf("got %v", r)
	}
}

func TestAStateInABucketThatDemandsEncryption(t *testing.T) {
	srv := lake(t)
	target, _ := url.Parse(srv.URL)
	policy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked := r.Header.Get("X-Amz-Server-Side-Encryption") + " " + r.Header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id")
		if r.Method == http.MethodPut && asked != "aws:kms key" && asked != "AES256 " {
			http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer policy.Close()
	for flags, want := range map[string]result{
		"":                                   {exitFailed, "", "use --sse"},
		"--sse AES256":                       {0, "one\ntwo;three\n", ""},
		"--sse aws:kms --sse-kms-key-id key": {0, "one\ntwo;three\n", ""},
		"--sse-kms-key-id key":               {0, "one\ntwo;three\n", ""},
		"--sse AES256 --sse-kms-key-id key":  {exitUsage, "", "needs --sse aws:kms"},
		"--sse aes":                          {exitUsage, "", "--sse takes AES256"},
	} {
		srv.Delete("s3://lake/state")
		got := invoke(t, "", strings.Fields("cat --endpoint-url "+policy.URL+" --state s3://lake/state s3://lake/t/a.log "+flags)...)
		if got.status != want.status || got.stdout != want.stdout || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s: got %+v", flags, got)
		}
	}
}
