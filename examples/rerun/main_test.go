package main

import (
	"slices"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/manifest"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func TestTheOutputFollowsTheInput(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	expect := func(want ...string) {
		t.Helper()
		if err := copyErrors(t.Context(), "s3://lake/logs/", "s3://lake/errors/"); err != nil {
			t.Fatal(err)
		}
		for _, in := range []*inputformat.Input[text.Line]{{Paths: []string{"s3://lake/errors/"}}, {Manifest: manifest.Files("s3://lake/errors/_SUCCESS")}} {
			in.Store, in.Format = srv.Store(), text.Lines{}
			lines, err := sample.All(in)
			if err != nil || !slices.EqualFunc(lines, want, func(l text.Line, s string) bool { return l.Text == s }) {
				t.Errorf("%v, %v", lines, err)
			}
		}
	}
	srv.Put("s3://lake/logs/b", []byte("ERROR b\nfine\n"))
	expect("ERROR b")
	srv.Put("s3://lake/logs/a", []byte("fine\nERROR a\n"))
	expect("ERROR a", "ERROR b")
	srv.Delete("s3://lake/logs/b")
	expect("ERROR a")
}
