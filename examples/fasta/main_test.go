package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inputformat/inputformat/s3test"
)

func TestCommand(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	srv.Put("s3://lake/genomes/sample.fa.gz", fixture(t))
	var got, want strings.Builder
	must(t, run(t.Context(), &got, []string{"s3://lake/genomes/"}))
	for i := 1; i <= 300; i++ { // as testdata/README.md makes them
		fmt.Fprintf(&want, "%d\tseq%d made up\n", i%20*60, i)
	}
	if got.String() != want.String() {
		t.Errorf("got %.200q", &got)
	}
}
