package roottest_test

import (
	"bytes"
	"context"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/runner"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
)

// Parquet's records come in runs, of which a pause must drop nothing.
func TestAPauseEndsACallAfterItsFirstRecord(t *testing.T) {
	type row struct{ N int64 }
	rows := make([]row, 3000)
	for i := range rows {
		rows[i].N = int64(i)
	}
	var file bytes.Buffer
	if err := pq.Write(&file, rows, pq.MaxRowsPerRowGroup(1200)); err != nil {
		t.Fatal(err)
	}
	for _, before := range []int{0, 1, 7} {
		var got []row
		err := sample.Input(parquet.Structs[row]{}, "a", file.Bytes()).Scan(t.Context(), func(_ context.Context, r *inputformat.RecordReader[row]) error {
			first := len(got)
			for len(got) < first+before && r.Next() {
				got = append(got, r.Record())
			}
			runner.Reader(r).Pause()
			for r.Next() {
				got = append(got, r.Record())
			}
			if len(got) > first+max(before, 1) {
				t.Errorf("a call had %d records", len(got)-first)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, got, rows)
	}
}
