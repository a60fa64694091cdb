package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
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

func TestAPlainCellIsOneThatNeedsNoEscape(t *testing.T) {
	r, s := rand.New(rand.NewPCG(1, 2)), &sheet{isOnTerminal: true}
	const letters = "--..0077ea=+@ ,;\"\t\x1b\x7f\xe9"
	for range 100_000 {
		cell := make([]byte, r.IntN(6))
		for i := range cell {
			cell[i] = letters[r.IntN(len(letters))]
		}
		if escaped := s.appendEscaped(nil, validText(string(cell))); isPlainCell(cell) && string(escaped) != string(cell) {
			t.Fatalf("%q is taken for plain, and must be %q", cell, escaped)
		}
	}
	if !isPlainCell([]byte("-12.5")) || !isPlainCell([]byte("2026-03-01T12:00:00Z")) {
		t.Error("usual cells take the slow way")
	}
}

// Spare cores print most rows. The first rows of a sheet, long rows and rows with other columns are printed in their turn.
func TestRowsArePrintedAlikeInTheirTurnAndAhead(t *testing.T) {
	type row struct {
		ID    int64
		Note  *string `parquet:",optional"`
		Price float64
	}
	var rows []row
	var table, lines, want strings.Builder
	for i := range 30_000 {
		note := []string{"", "a,b", `say "hi"`, "=1+1", "Zürich"}[i%5]
		if i == 25_000 {
			note = strings.Repeat("long ", 300_000)
		}
		rows = append(rows, row{int64(i), &note, float64(-i) - 0.5})
		fmt.Fprintf(&table, "%d,\"%s\",-%d.5\n", i, strings.ReplaceAll(note, `"`, `""`), i)
		if i%7000 == 6999 {
			fmt.Fprintf(&lines, `{"Price":-%d.5,"ID":%d,"Note":%q}`+"\n", i, i, note)
		} else {
			fmt.Fprintf(&lines, `{"ID":%d,"Note":%q,"Price":-%d.5}`+"\n", i, note, i)
		}
		cell := cmp.Or(map[string]string{"": `""`, "a,b": `"a,b"`, `say "hi"`: `"say ""hi"""`, "=1+1": "'=1+1"}[note], note)
		fmt.Fprintf(&want, "%d,%s,-%d.5\n", i, cell, i)
	}
	srv := lake(t)
	for key, data := range map[string][]byte{"a.parquet": parquetOf(t, rows...), "a.csv": []byte("ID,Note,Price\n" + table.String()), "a.jsonl": []byte(lines.String())} {
		srv.Put("s3://lake/rows/"+key, data)
		for _, workers := range []string{"1", "4"} {
			if got := invoke(t, "", "cat", "--workers", workers, "--output", "csv", "s3://lake/rows/"+key); got.stdout != "ID,Note,Price\n"+want.String() {
				t.Errorf("%s, %s workers: %d bytes for %d; %s", key, workers, len(got.stdout), want.Len(), got.stderr)
			}
		}
	}
}
