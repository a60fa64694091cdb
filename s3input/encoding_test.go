package s3input_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3input"
)

func TestASignatureSurvivesGooglesFrontEnd(t *testing.T) {
	eachOperation(t, func(t *testing.T, do func(*s3input.Store, string) error) {
		must(t, do(scripted(t, s3input.Config{}, func(w http.ResponseWriter, r *http.Request) {
			r.Header.Set("Accept-Encoding", r.Header.Get("Accept-Encoding")+",gzip(gfe)")
			signedOnly(healthy)(w, r)
		}), "lake"))
	})
}

// A recoder holds the object "a.log". When recodes says so, it ignores Range and sends other bytes.
type recoder struct {
	stored, recoded []byte
	header          []string // of a recoded answer
	recodes         func(acceptsGzip bool) bool
	recodings       atomic.Int32
}

func (s *recoder) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("ETag", object.ETag)
	switch {
	case r.URL.Query().Has("list-type"):
		reply(200, listing(fmt.Sprintf(`%s<Contents><Key>a.log</Key><ETag>"e1"</ETag><Size>%d</Size></Contents>`, lastPage, len(s.stored))))(w, r)
	case s.recodes(r.Header.Get("Accept-Encoding") == "gzip"):
		s.recodings.Add(1)
		reply(200, "", s.header...)(w, r)
		w.(http.Flusher).Flush()
		_, _ = w.Write(s.recoded) // the client may leave
	default:
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(s.stored))
	}
}

func eachInflater(t *testing.T, test func(t *testing.T, s *recoder, want string)) {
	plain := numbers(100_000)
	stored := sample.Compress(codec.Gzip, []byte(plain))
	for name, header := range map[string][]string{
		"Google":        {"ETag", `W/"e1"`, "X-Goog-Stored-Content-Encoding", "gzip"},
		"a weak ETag":   {"ETag", `W/"e1"`},
		"R2":            nil,
		"with a length": {"Content-Length", strconv.Itoa(len(plain)), "X-Goog-Stored-Content-Encoding", "gzip"},
	} {
		t.Run(name, func(t *testing.T) { test(t, &recoder{stored: stored, recoded: []byte(plain), header: header}, plain) })
	}
}

// eachWay reads the object by its listing and by its name, whole and in ranges.
func eachWay(t *testing.T, s *recoder, check func(way, got string, err error)) {
	for _, path := range []string{"s3://lake/", "s3://lake/a.log"} {
		for _, chunk := range []int64{0, 64 << 10} {
			in := input(scripted(t, s3input.Config{}, s.serve), path)
			in.ChunkSize = chunk
			got, err := read(t, in)
			check(fmt.Sprint(path, " in chunks of ", chunk), got, err)
		}
	}
}

func TestObjectsThatAServerWouldInflateAreReadAsStored(t *testing.T) {
	eachInflater(t, func(t *testing.T, s *recoder, want string) {
		s.recodes = func(acceptsGzip bool) bool { return !acceptsGzip }
		eachWay(t, s, func(way, got string, err error) {
			if err != nil || got != want {
				t.Errorf("%s: got %d bytes, %v", way, len(got), err)
			}
		})

		store := scripted(t, s3input.Config{}, s.serve)
		before := s.recodings.Load()
		for range 3 {
			body, err := store.Get(t.Context(), inputformat.Object{URL: "s3://lake/a.log", Size: int64(len(s.stored)), ETag: "e1"}, 0, 10)
			must(t, err)
			body.Close()
		}
		if wasted := s.recodings.Load() - before; wasted != 1 {
			t.Errorf("%d answers were inflated, want only the first", wasted)
		}
	})
}

func TestObjectsThatAServerAlwaysInflatesAreAnError(t *testing.T) {
	eachInflater(t, func(t *testing.T, s *recoder, _ string) {
		s.recodes = func(bool) bool { return true }
		eachWay(t, s, func(way, got string, err error) {
			admitsIt := s.header != nil
			wrongKind := admitsIt && !errors.Is(err, inputformat.ErrUnsupported)
			if got != "" || wrongKind || !strings.Contains(fmt.Sprint(err), "inflates") {
				t.Errorf("%s: got %d bytes, %v", way, len(got), err)
			}
		})
	})
}

func TestPlainObjectsAreNotCompressedOnTheWay(t *testing.T) {
	inflater := &recoder{stored: []byte("zipped"), recoded: []byte(content), recodes: func(acceptsGzip bool) bool { return !acceptsGzip }}
	compressor := &recoder{stored: []byte(content), recoded: []byte("zipped, and longer"), recodes: func(acceptsGzip bool) bool { return acceptsGzip }}
	store := scripted(t, s3input.Config{}, func(w http.ResponseWriter, r *http.Request) {
		map[string]*recoder{"/lake/z": inflater, "/lake/a": compressor}[r.URL.Path].serve(w, r)
	})
	stored := map[string]string{"a": content, "z": "zipped"}
	for _, key := range []string{"a", "z", "a", "a", "z"} {
		size := int64(len(stored[key]))
		body, err := store.Get(t.Context(), inputformat.Object{URL: "s3://lake/" + key, Size: size, ETag: "e1"}, 0, size)
		must(t, err)
		got, err := io.ReadAll(body)
		body.Close()
		if err != nil || string(got) != stored[key] {
			t.Errorf("%s: got %q, %v", key, got, err)
		}
	}
}
