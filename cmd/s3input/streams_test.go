package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat/internal/sample"
)

// localFile writes a file, for tests on a fake clock, which can have no server.
func localFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// signalled runs the command until it is stuck, and then signals it.
func signalled(t *testing.T, stdin io.Reader, stdout io.Writer, args ...string) (status int, stderr string) {
	ctx, signal := context.WithCancel(t.Context())
	var said bytes.Buffer
	done := make(chan int)
	go func() { done <- run(ctx, args, stdin, stdout, &said) }()
	synctest.Wait()
	signal()
	return <-done, said.String()
}

// stalling takes some writes, and then blocks until it is closed.
type stalling struct {
	bytes.Buffer
	left   int
	closed chan struct{}
}

func (w *stalling) Write(p []byte) (int, error) {
	w.left--
	if w.left < 0 {
		<-w.closed
		return 0, io.ErrClosedPipe
	}
	return w.Buffer.Write(p)
}

func TestASignalEndsABlockedWrite(t *testing.T) {
	lake(t)
	want := numbers(100_000)
	path, rest := localFile(t, "a.log", want), filepath.Join(t.TempDir(), "rest")
	synctest.Test(t, func(t *testing.T) {
		out := &stalling{left: 2, closed: make(chan struct{})}
		defer close(out.closed)
		status, stderr := signalled(t, nil, out, "cat", "--rest", rest, path)
		more := invoke(t, "", "cat", "--splits", rest).stdout
		if status != exitFailed || !strings.Contains(stderr, "blocked") || out.Len() == 0 || out.String()+more != string(want) {
			t.Errorf("%d bytes and then %d, want %d; status %d: %s", out.Len(), len(more), len(want), status, stderr)
		}
		if status, _ := signalled(t, nil, out, "ls", path); status != exitFailed {
			t.Errorf("ls ended with %d", status)
		}
	})
}

func TestASignalEndsTheWaitForSplits(t *testing.T) {
	lake(t)
	path, rest := localFile(t, "a.log", numbers(10)), filepath.Join(t.TempDir(), "rest")
	synctest.Test(t, func(t *testing.T) {
		plan := invoke(t, "", "splits", path).stdout
		silence, never := io.Pipe()
		defer never.Close()
		var out bytes.Buffer
		status, stderr := signalled(t, io.MultiReader(strings.NewReader(plan), silence), &out, "cat", "--limit", "4", "--splits", "-", "--rest", rest)
		more := invoke(t, "", "cat", "--splits", rest).stdout
		if status != exitFailed || !strings.Contains(stderr, "only the splits that had arrived") || out.String()+more != string(numbers(10)) {
			t.Errorf("got %q and %q; status %d: %s", &out, more, status, stderr)
		}
	})
}

// watchful remembers the most that is live while it is written to.
type watchful struct{ writes, bytes, peak int64 }

func (w *watchful) Write(p []byte) (int, error) {
	if w.writes%64 == 0 {
		w.peak = max(w.peak, sample.LiveHeap())
	}
	w.writes, w.bytes = w.writes+1, w.bytes+int64(len(p))
	return len(p), nil
}

func TestEscapesAreStreamed(t *testing.T) {
	lake(t)
	const size = 16 << 20
	var file bytes.Buffer
	if err := parquetgo.Write(&file, []struct{ A string }{{strings.Repeat("\x02", size)}}); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{localFile(t, "a.csv", []byte("A\n"+strings.Repeat("\x02", size))), localFile(t, "a.parquet", file.Bytes())} {
		var idle, out watchful
		_, _ = idle.Write(nil)
		status := run(t.Context(), []string{"cat", path}, nil, &out, io.Discard)
		if held := out.peak - idle.peak; status != 0 || out.bytes != 6*size+9 || held > 5*size {
			t.Errorf("%s: status %d, with %d MiB held to print %d bytes", path, status, held>>20, out.bytes)
		}
	}
}
