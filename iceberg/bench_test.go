package iceberg_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	lib "github.com/apache/iceberg-go"
	libio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/local"
)

// writeLarge writes the metadata of a table with 1,000 partitions and statistics on 10 columns, in manifests of 10,000 files.
func writeLarge(b *testing.B, files int) string {
	dir, fields := b.TempDir(), []lib.NestedField{{ID: 11, Name: "day", Type: lib.PrimitiveTypes.Int32}}
	for c := range 10 {
		fields = append(fields, lib.NestedField{ID: c + 1, Name: fmt.Sprint("c", c), Type: lib.PrimitiveTypes.Int64})
	}
	schema := lib.NewSchema(0, fields...)
	spec := lib.NewPartitionSpec(lib.PartitionField{SourceIDs: []int{11}, FieldID: 1000, Name: "day", Transform: lib.IdentityTransform{}})
	var manifests []lib.ManifestFile
	var entries []lib.ManifestEntry
	var out bytes.Buffer
	for i := range files {
		bounds, counts, nulls := map[int][]byte{}, map[int]int64{}, map[int]int64{}
		for id := 1; id <= 10; id++ {
			bounds[id], counts[id], nulls[id] = binary.LittleEndian.AppendUint64(nil, uint64(i*id)), 1, 0
		}
		path := fmt.Sprintf("%s/data/day=%d/00000-0-%s.parquet", dir, i%1000, uuid.NewMD5(uuid.Nil, bounds[1]))
		f := must(lib.NewDataFileBuilder(spec, lib.EntryContentData, path, lib.ParquetFile, map[int]any{1000: int32(i % 1000)}, nil, nil, 1, 20<<20))
		f.LowerBoundValues(bounds).UpperBoundValues(bounds).ValueCounts(counts).ColumnSizes(counts).NullValueCounts(nulls)
		entries = append(entries, lib.NewManifestEntry(lib.EntryStatusADDED, new(int64(1)), nil, nil, f.Build()))
		if name := fmt.Sprint(dir, "/", i, ".avro"); len(entries) == 10_000 {
			manifests, entries = append(manifests, must(lib.WriteManifest(name, &out, 2, spec, schema, 1, entries))), nil
			must(0, os.WriteFile(name, out.Next(out.Len()), 0o600))
		}
	}
	must(0, lib.WriteManifestList(2, &out, 1, nil, new(int64(1)), 0, manifests))
	must(0, os.WriteFile(dir+"/list.avro", out.Bytes(), 0o600))
	text := fmt.Appendf(nil, `{"format-version":2,"table-uuid":%q,"location":%q,"last-sequence-number":1,"last-updated-ms":1,"last-column-id":11,`+
		`"current-schema-id":0,"schemas":[%s],"default-spec-id":0,"partition-specs":[%s],"last-partition-id":1000,"default-sort-order-id":0,`+
		`"sort-orders":[{"order-id":0,"fields":[]}],"current-snapshot-id":1,"snapshots":[{"snapshot-id":1,"sequence-number":1,"timestamp-ms":1,"manifest-list":%q}]}`,
		uuid.New(), dir, must(json.Marshal(schema)), must(json.Marshal(spec)), dir+"/list.avro")
	must(0, os.WriteFile(dir+"/v1.metadata.json", text, 0o600))
	return dir + "/v1.metadata.json"
}

// BenchmarkPlan plans a large table, and has the library's own planner do so too.
func BenchmarkPlan(b *testing.B) {
	for _, files := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			path := writeLarge(b, files)
			b.Run("all", func(b *testing.B) { benchmarkPlan(b, path, files) })
			b.Run("by-statistics", func(b *testing.B) { benchmarkPlan(b, path, 1000, "c0<1000") })
			b.Run("library/all", func(b *testing.B) { benchmarkLibrary(b, path, files, lib.AlwaysTrue{}) })
			b.Run("library/by-statistics", func(b *testing.B) { benchmarkLibrary(b, path, 1000, lib.LessThan(lib.Reference("c0"), int64(1000))) })
		})
	}
}

func benchmarkPlan(b *testing.B, path string, want int, where ...string) {
	sample.BenchmarkHeap(b, func() {
		splits := 0
		for _, err := range inputOf(local.Store{}, iceberg.Rows{}, path, where...).Splits(b.Context()) {
			splits += must(1, err)
		}
		if splits != want {
			b.Fatalf("got %d splits", splits)
		}
	})
}

func benchmarkLibrary(b *testing.B, path string, want int, filter lib.BooleanExpression) {
	files := func(context.Context) (libio.IO, error) { return libio.LocalFS{}, nil }
	sample.BenchmarkHeap(b, func() {
		scan := must(table.NewFromLocation(b.Context(), []string{"t"}, path, files, nil)).Scan(table.WithRowFilter(filter))
		if tasks := must(scan.PlanFiles(b.Context())); len(tasks) != want {
			b.Fatalf("got %d tasks", len(tasks))
		}
	})
}
