package storetest_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/storetest"
)

// flawedWriter is the local store with one flaw in its writing.
type flawedWriter struct {
	local.Store
	flaw string
}

func (s flawedWriter) Put(ctx context.Context, url string, data []byte, etag string) (string, error) {
	if s.flaw == "ignores conditions" {
		present, _ := s.Stat(ctx, url)
		etag = present.ETag
	}
	return s.Store.Put(ctx, url, data, etag)
}

func (s flawedWriter) Move(ctx context.Context, from, to string) error {
	err := s.Store.Move(ctx, from, to)
	if s.flaw == "moves nothing in silence" {
		return nil
	}
	return err
}

func (s flawedWriter) Create(url string) inputformat.Upload {
	return flawedUpload{s.Store.Create(url), s, url}
}

type flawedUpload struct {
	inputformat.Upload
	flawedWriter
	url string
}

func (u flawedUpload) WritePart(ctx context.Context, i int, data *io.SectionReader) error {
	switch u.flaw {
	case "shows its parts":
		_, _ = u.Store.Put(ctx, u.url, []byte("half"), "")
	case "ignores the numbers of parts":
		i = 0
	}
	return u.Upload.WritePart(ctx, i, data)
}

func (u flawedUpload) Abort(ctx context.Context) error {
	if u.flaw == "aborts nothing" {
		return nil
	}
	return u.Upload.Abort(ctx)
}

func TestCheckFindsFlawsInWriting(t *testing.T) {
	for flaw, complaint := range map[string]string{
		"ignores conditions": "does not fail with ErrChanged", "shows its parts": "after WritePart", "ignores the numbers of parts": "after Finish",
		"aborts nothing": "can be finished", "moves nothing in silence": "a second Move",
	} {
		pathOf := func(url string) string { return strings.TrimPrefix(url, local.Scheme) }
		err := storetest.Check(t.Context(), storetest.Harness{
			Store: flawedWriter{flaw: flaw}, Root: local.Scheme + t.TempDir() + "/", PathKeys: true,
			Put: func(url string, data []byte) error {
				_ = os.MkdirAll(filepath.Dir(pathOf(url)), 0o700)
				return os.WriteFile(pathOf(url), data, 0o600)
			},
			Delete: func(url string) error { return os.Remove(pathOf(url)) },
		})
		if _, writing, _ := strings.Cut(fmt.Sprint(err), "writing: "); !strings.Contains(writing, complaint) {
			t.Errorf("a store that %s: %v", flaw, err)
		}
	}
}
