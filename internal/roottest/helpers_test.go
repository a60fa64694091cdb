package roottest_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	input  = inputformat.Input[text.Line]
	reader = inputformat.RecordReader[text.Line]
)

// lake starts a server whose objects, in bucket lake, each hold their own key.
func lake(t testing.TB, keys ...string) *s3test.Server {
	srv := s3test.NewServer()
	t.Cleanup(srv.Close)
	srv.Put("s3://lake", nil)
	for _, key := range keys {
		var data []byte
		if !strings.HasSuffix(key, "/") && !strings.HasSuffix(key, "$") {
			data = []byte(key + "\n")
		}
		srv.Put("s3://lake/"+key, data)
	}
	return srv
}

func lakeInput(srv *s3test.Server, paths ...string) *input {
	in := &input{Store: srv.Store(), Format: text.Lines{}}
	for _, path := range paths {
		in.Paths = append(in.Paths, "s3://lake/"+path)
	}
	return in
}

func collect[T any](seq iter.Seq2[T, error]) (all []T, _ error) {
	for item, err := range seq {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}

func mustCollect[T any](t testing.TB, seq iter.Seq2[T, error]) []T {
	t.Helper()
	all, err := collect(seq)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func listed(t testing.TB, in *input) (keys []string) {
	t.Helper()
	for _, o := range mustCollect(t, in.ListStatus(t.Context())) {
		keys = append(keys, strings.TrimPrefix(o.URL, "s3://lake/"))
	}
	return keys
}

func texts(lines []text.Line) (all []string) {
	for _, line := range lines {
		all = append(all, line.Text)
	}
	return all
}

// numbered returns n distinct lines of about 30 bytes, and their text.
func numbered(name string, n int) (lines []string, data []byte) {
	for i := range n {
		lines = append(lines, fmt.Sprintf("%s line %d %s", name, i, strings.Repeat("x", i%29)))
		data = append(append(data, lines[i]...), '\n')
	}
	return lines, data
}

func equal[T comparable](t testing.TB, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %d items, want %d:\n got %.400s\nwant %.400s", len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
	}
}
