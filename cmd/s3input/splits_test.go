package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
)

func putUnmarked(t *testing.T) {
	table, array := []byte("id,note\n"), []byte("[{}")
	for i := range 60_000 {
		table, array = fmt.Appendf(table, "%d,\"%x\n%[1]d,\"\n", i, i*i*7919), fmt.Appendf(array, `,{"id":%d}`, i*i*7919)
	}
	srv := lake(t)
	srv.Put("s3://lake/big/a.csv", table)
	srv.Put("s3://lake/big/b.csv.gz", sample.Compress(codec.Gzip, table))
	srv.Put("s3://lake/big/c", append(array, ']'))
}

func TestAnIndexIsStoppedResumedAndReadSplitBySplit(t *testing.T) {
	putUnmarked(t)
	index, rest := []string{"splits", "--index", "--split-size", "150000"}, filepath.Join(t.TempDir(), "rest")
	plan := invoke(t, "", append(index, "s3://lake/big/")...).stdout
	inSteps := invoke(t, "", append(index, "--limit", "5", "--rest", rest, "s3://lake/big/")...).stdout
	if n := strings.Count(inSteps, "\n"); n != 5 {
		t.Fatalf("the limit let %d splits through", n)
	}
	inSteps += invoke(t, "", append(index, "--splits", rest, "--rest", rest)...).stdout
	if left, err := os.ReadFile(rest); inSteps != plan || len(left) > 0 || err != nil {
		t.Errorf("got %d bytes of %d, and %d are left; %v", len(inSteps), len(plan), len(left), err)
	}
	var got []string
	for split := range strings.Lines(plan) {
		got = append(got, invoke(t, split, "cat", "--with-source", "--splits", "-").stdout)
	}
	if want := invoke(t, "", "cat", "--with-source", "s3://lake/big/").stdout; strings.Join(got, "") != want || len(got) < 15 || slices.Contains(got, "") {
		t.Errorf("%d splits printed %d bytes of %d", len(got), len(strings.Join(got, "")), len(want))
	}
}

// Rows are cut far ahead of their printing, and so are their entries.
func TestARestOfPrintedRowsHasTheirHint(t *testing.T) {
	putUnmarked(t)
	rest := filepath.Join(t.TempDir(), "rest")
	for _, url := range []string{"s3://lake/big/a.csv", "s3://lake/big/c"} {
		got := invoke(t, "", "cat", "--workers", "4", "--limit", "30000", "--rest", rest, url).stdout
		left, _ := os.ReadFile(rest)
		got += invoke(t, "", "cat", "--splits", rest).stdout
		if want := invoke(t, "", "cat", url).stdout; got != want || !strings.Contains(string(left), `"state"`) {
			t.Errorf("%s: got %d bytes of %d, by way of %s", url, len(got), len(want), left)
		}
	}
}

func TestOnlyAnIndexCanBeStopped(t *testing.T) {
	if got := invoke(t, "", "splits", "--limit", "1", "."); got.status != exitUsage || !strings.Contains(got.stderr, "need --index") {
		t.Errorf("got %+v", got)
	}
}
