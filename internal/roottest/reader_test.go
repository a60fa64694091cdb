package roottest_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/text"
)

func readSplit(t testing.TB, in *input, split inputformat.Split) (lines []string, _ error) {
	r, err := in.Open(t.Context(), split)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for r.Next() {
		lines = append(lines, r.Record().Text)
	}
	return lines, r.Err()
}

func TestProgressAndPosition(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/t/a", []byte("\none\ntwo\n"))
	srv.Put("s3://lake/t/b", []byte("three\nfour\n"))
	in := lakeInput(srv, "t/")
	r, err := in.Open(t.Context(), mustCollect(t, in.Splits(t.Context()))[0])
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var got []string
	for r.Next() {
		at := r.Position()
		got = append(got, fmt.Sprintf("%s %d %d %.2f", at.Object.URL[12:], at.Anchor, at.Ordinal, r.Progress()))
	}
	equal(t, got, []string{"a 0 0 0.00", "a 0 1 0.00", "a 4 0 0.20", "b 0 0 0.45", "b 5 0 0.70"})
	if r.Progress() != 1 || !r.Rest().Empty() || r.Err() != nil {
		t.Errorf("at the end: %v, %v, %v", r.Progress(), r.Rest(), r.Err())
	}
	if last := mustCollect(t, in.LocatedRecords(t.Context()))[4]; last.Record.Text != "four" || last.Anchor != 5 || last.Object.URL != "s3://lake/t/b" {
		t.Errorf("%+v", last)
	}
}

func TestAPositionKnowsWhenItsObjectWasModified(t *testing.T) {
	dir, want := t.TempDir(), time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for name, size := range map[string]int{"packed": 10, "packed too": 20, "cut": 40_000} {
		path := filepath.Join(dir, name)
		modified := want.Add(time.Duration(size) * time.Hour)
		if err := errors.Join(os.WriteFile(path, bytes.Repeat([]byte("x\n"), size/2), 0o600), os.Chtimes(path, modified, modified)); err != nil {
			t.Fatal(err)
		}
	}
	check := func(at inputformat.Position) {
		if !at.Object.Modified.Equal(want.Add(time.Duration(at.Object.Size) * time.Hour)) {
			t.Fatalf("got %+v", at)
		}
	}
	in := &input{Store: local.Store{}, Format: text.Lines{}, Paths: []string{inputformat.Escape(dir)}, SplitSize: 10_000}

	// Where the listing is at hand, the store's answers need not tell.
	mute := &input{Store: &answering{Store: in.Store, body: func(_ int64, right io.Reader) io.Reader { return right }}, Format: in.Format, Paths: in.Paths}
	for _, located := range mustCollect(t, mute.LocatedRecords(t.Context())) {
		check(located.Position)
	}
	for _, split := range mustCollect(t, in.Splits(t.Context())) {
		r, err := in.Open(t.Context(), split)
		if err != nil {
			t.Fatal(err)
		}
		for r.Next() {
			check(r.Position())
		}
		r.Close()
	}
}
