package main

import (
	"strings"
	"testing"

	"github.com/inputformat/inputformat/s3test"
)

func TestSampleData(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, nil); err != nil || !strings.HasSuffix(out.String(), "800000 lines in 4 objects\n") {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestGivenPath(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	srv.Put("s3://mine/a", []byte("b a\nb\n"))
	var out strings.Builder
	if err := run(t.Context(), &out, []string{"s3://mine/"}); err != nil || out.String() != "       2 \"b\"\n       1 \"a\"\n2 lines in 1 objects\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}
