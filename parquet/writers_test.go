package parquet_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
)

// printWritten returns the rows of a file in testdata/writers as JSON, up to any error.
func printWritten(t *testing.T, name string, columns ...string) ([]string, error) {
	t.Helper()
	// The name is left out of errors, where a test looks for words.
	rows, err := sample.Read(parquet.Rows{Columns: columns}, "a.parquet", sample.File(t, "writers/"+name))
	var lines []string
	for _, row := range rows {
		line, err := row.MarshalJSON()
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(line))
	}
	return lines, err
}

func writersTruth(t *testing.T, stem string) []string {
	t.Helper()
	text := string(sample.File(t, "writers/"+stem+".jsonl"))
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func checkWritten(t *testing.T, name string, want []string, columns ...string) {
	t.Helper()
	got, err := printWritten(t, name, columns...)
	if err != nil || len(got) != len(want) {
		t.Fatalf("got %d of %d rows, %v", len(got), len(want), err)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("row %d:\n got %s\nwant %s", i, got[i], want[i])
		}
	}
}

func TestFilesReadAsTheirWritersReadThem(t *testing.T) {
	paths, _ := filepath.Glob("testdata/writers/*.parquet") // the pattern is valid
	if len(paths) == 0 {
		t.Fatal("there are no files")
	}
	for _, path := range paths {
		name := filepath.Base(path)
		stem, _, _ := strings.Cut(name, ".")
		if strings.HasPrefix(stem, "indexed-") || strings.HasPrefix(stem, "encrypted-") || stem == "spark-legacy-zone" {
			continue // these have tests of their own
		}
		t.Run(name, func(t *testing.T) { checkWritten(t, name, writersTruth(t, stem)) })
	}
}

func TestWritersOfIndexedFilesAgree(t *testing.T) {
	columns := strings.Fields("id scattered word price amount day at sparse addr tags")
	want, err := printWritten(t, "indexed-arrow.parquet", columns...)
	if len(want) != 2000 || err != nil {
		t.Fatalf("got %d rows, %v", len(want), err)
	}
	for _, writer := range []string{"spark", "duckdb", "polars", "arrow-go"} {
		t.Run(writer, func(t *testing.T) { checkWritten(t, "indexed-"+writer+".parquet", want, columns...) })
	}
	columns = columns[:len(columns)-1] // a Go slice of strings has no nulls
	want, _ = printWritten(t, "indexed-arrow.parquet", columns...)
	for _, writer := range []string{"parquet-go", "xitongsys"} {
		t.Run(writer, func(t *testing.T) { checkWritten(t, "indexed-"+writer+".parquet", want, columns...) })
	}
}

// Spark shifts old timestamps by its JVM's history of the zone. Dates have no zone.
func TestSparksLegacyCalendarOutsideUTC(t *testing.T) {
	const name = "spark-legacy-zone.parquet"
	t.Run("dates", func(t *testing.T) {
		var want []string
		for _, line := range writersTruth(t, "spark-legacy") {
			var row struct{ D json.RawMessage }
			if err := json.Unmarshal([]byte(line), &row); err != nil {
				t.Fatal(err)
			}
			want = append(want, `{"d":`+string(row.D)+"}")
		}
		checkWritten(t, name, want, "d")
	})
	t.Run("timestamps", func(t *testing.T) {
		if rows, err := printWritten(t, name, "ts"); len(rows) > 0 || !errors.Is(err, inputformat.ErrUnsupported) {
			t.Errorf("got %s, %v", rows, err)
		}
	})
}

func TestEncryptionIsUnsupportedInBothFooterModes(t *testing.T) {
	for _, name := range []string{"encrypted-footer.parquet", "encrypted-columns.parquet"} {
		t.Run(name, func(t *testing.T) {
			rows, err := printWritten(t, name)
			if len(rows) > 0 || !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), "encrypted") {
				t.Errorf("got %s, %v", rows, err)
			}
		})
	}
}
