package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestCellsPrintAlikeOnAnyNumberOfCores(t *testing.T) {
	var table, want strings.Builder
	table.WriteString("id,\"a \"\"note\"\"\"\n")
	long := strings.Repeat("x", 2*batchSize)
	for i := range 30_000 {
		cell := [][2]string{{"", "null"}, {`""`, `""`}, {"\"two\nlines\"", `"two\nlines"`}, {"Zürich\x1b", `"Zürich\u001b"`}}[i%4]
		if i%10_000 == 5000 {
			cell = [2]string{long, `"` + long + `"`}
		}
		fmt.Fprintf(&table, "%d,%s\n", i, cell[0])
		fmt.Fprintf(&want, `{"id":"%d","a \"note\"":%s}`+"\n", i, cell[1])
	}
	srv := lake(t)
	srv.Put("s3://lake/csv/a.csv", []byte(table.String()+"1,2,3\n"))
	for _, workers := range []string{"1", "2", "16"} {
		got := invoke(t, "", "cat", "--workers", workers, "--null", "", "s3://lake/csv/")
		if got.stdout != want.String() || got.status != 1 || !strings.Contains(got.stderr, "line 37502: a row has 3 cells") {
			t.Errorf("%s workers: %d of %d bytes; %s", workers, len(got.stdout), want.Len(), got.stderr)
		}
	}
}
