package roottest_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/s3test"
)

func openObject(ctx context.Context, t *testing.T, srv *s3test.Server, data []byte, tuning inputformat.Tuning) *inputformat.RangeReader {
	t.Helper()
	srv.Put("s3://lake/a", data)
	r, err := inputformat.OpenObject(ctx, srv.Store(), "s3://lake/a", tuning)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

// eventually waits for something that follows soon on another goroutine.
func eventually(t rapid.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func TestRangeReaderIsAReaderAndReaderAt(t *testing.T) {
	for _, lines := range []int{0, 1, 20} {
		_, data := numbered("a", lines)
		if err := iotest.TestReader(openObject(t.Context(), t, lake(t), data, inputformat.Tuning{ChunkSize: 64}), data); err != nil {
			t.Error(err)
		}
	}
}

func TestRangeReaderFetchesEachByteOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, data := numbered("a", 100_000)
		store := newLink(memstore.Store{"mem://b/a": data})
		r, err := inputformat.OpenObject(t.Context(), store, "mem://b/a", inputformat.Tuning{ChunkSize: 100_000})
		if err != nil {
			t.Fatal(err)
		}
		part := make([]byte, 250_000)
		if _, err := r.ReadAt(part, 7); err != nil || !bytes.Equal(part, data[7:250_007]) || store.sent.Load() != 250_000 {
			t.Errorf("ReadAt: %v, after %d bytes", err, store.sent.Load())
		}
		var got bytes.Buffer
		if _, err := io.Copy(&got, r); err != nil || !bytes.Equal(got.Bytes(), data) || store.sent.Load() != 250_000+int64(len(data)) {
			t.Errorf("Copy: %v, after %d bytes", err, store.sent.Load())
		}
		r.Close()
		if _, err := r.Read(part); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	})
}

func TestStoppingFreesConnections(t *testing.T) {
	for _, how := range []string{"close", "cancel"} {
		srv := lake(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r := openObject(ctx, t, srv, make([]byte, 4<<20), inputformat.Tuning{ChunkSize: 1 << 20})
		srv.SetFaults(s3test.Faults{Stall: 1})
		if _, err := r.Next(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "parallel requests", func() bool { return srv.Stats().Gets >= 4 })
		if how == "close" {
			r.Close()
		} else if cancel(); !errors.Is(second(r.Next()), context.Canceled) {
			t.Error("Next went on after a cancellation")
		}
		eventually(t, "connections closed", func() bool { return srv.Store().Close() == nil && srv.Stats().Open == 0 })
	}
}

func second[A, B any](_ A, b B) B { return b }
