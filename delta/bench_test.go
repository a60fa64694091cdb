package delta_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/uuid"
	pq "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/local"
)

type largeAdd struct {
	Path            string            `parquet:"path" json:"path"`
	Size            int64             `parquet:"size" json:"size"`
	PartitionValues map[string]string `parquet:"partitionValues" json:"partitionValues"`
	Stats           string            `parquet:"stats" json:"stats"`
}

type largeRow struct {
	Protocol *protocolRow `parquet:"protocol"`
	Add      *largeAdd    `parquet:"add"`
	MetaData *metaDataRow `parquet:"metaData"`
}

// writeLarge writes the log of a table with 1,000 partitions, and statistics on 10 columns.
func writeLarge(b *testing.B, files int, hasCheckpoint bool) string {
	columns, bounds, nulls := []string{column("day", "integer", "")}, map[string]int{}, map[string]int{}
	for c := range 10 {
		columns, nulls[fmt.Sprint("c", c)] = append(columns, column(fmt.Sprint("c", c), "long", "")), 0
	}
	var checkpoint, commit bytes.Buffer
	w := pq.NewGenericWriter[largeRow](&checkpoint, pq.Compression(&pq.Snappy))
	_, err := w.Write([]largeRow{{Protocol: &protocolRow{1}}, {MetaData: &metaDataRow{idSchema}}})
	fmt.Fprintln(&commit, protocol()+"\n"+metaData(structOf(columns...), "", "day"))
	for i := 0; i < files && err == nil; i++ {
		for c := range 10 {
			bounds[fmt.Sprint("c", c)] = i * (c + 1)
		}
		stats := jsonOf(map[string]any{"numRecords": 1, "minValues": bounds, "maxValues": bounds, "nullCount": nulls})
		add := &largeAdd{fmt.Sprintf("day=%d/part-00000-%s-c000.snappy.parquet", i%1000, uuid.NewMD5(uuid.Nil, []byte(stats))), 20 << 20, map[string]string{"day": fmt.Sprint(i % 1000)}, stats}
		if hasCheckpoint {
			_, err = w.Write([]largeRow{{Add: add}})
		} else {
			fmt.Fprintln(&commit, jsonOf(map[string]any{"add": add}))
		}
	}
	dir := b.TempDir()
	log := filepath.Join(dir, "_delta_log", "0000000000000000000")
	err = errors.Join(err, w.Close(), os.Mkdir(filepath.Dir(log), 0o700))
	if err := errors.Join(err, os.WriteFile(log+"0.checkpoint.parquet", checkpoint.Bytes(), 0o600), os.WriteFile(log+"1.json", commit.Bytes(), 0o600)); err != nil {
		b.Fatal(err)
	}
	return dir
}

func BenchmarkPlan(b *testing.B) {
	for _, files := range []int{100_000, 1_000_000} {
		for _, in := range []string{"checkpoint", "commit"} {
			b.Run(fmt.Sprint(files, "/in-a-", in), func(b *testing.B) {
				dir := writeLarge(b, files, in == "checkpoint")
				b.Run("all", func(b *testing.B) { benchmarkPlan(b, dir, files) })
				b.Run("by-statistics", func(b *testing.B) { benchmarkPlan(b, dir, 1000, "c0<1000") })
			})
		}
	}
}

func benchmarkPlan(b *testing.B, dir string, want int, where ...string) {
	sample.BenchmarkHeap(b, func() {
		splits := 0
		for _, err := range inputOf(local.Store{}, delta.Rows{}, dir, where...).Splits(b.Context()) {
			if err != nil {
				b.Fatal(err)
			}
			splits++
		}
		if splits != want {
			b.Fatalf("got %d splits", splits)
		}
	})
}
