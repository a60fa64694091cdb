package iceberg_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	lib "github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/hadoop"
	"github.com/apache/iceberg-go/table"

	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/local"
)

// The library writes deletes of each kind, which pyiceberg cannot, and its own planner and reader are the truth.
func TestDeletesAreAsIcebergGoReadsThem(t *testing.T) {
	for _, version := range []string{"2", "3"} {
		ctx, dir := t.Context(), t.TempDir()
		lake := must(hadoop.NewCatalog("lake", dir, nil))
		must(0, lake.CreateNamespace(ctx, []string{"db"}, nil))
		id, kind := lib.NestedField{ID: 1, Name: "id", Type: lib.PrimitiveTypes.Int64}, lib.NestedField{ID: 2, Name: "kind", Type: lib.PrimitiveTypes.String}
		spec := lib.NewPartitionSpec(lib.PartitionField{SourceIDs: []int{1}, FieldID: 1000, Name: "bucket", Transform: lib.BucketTransform{NumBuckets: 2}})
		written := must(lake.CreateTable(ctx, []string{"db", "t"}, lib.NewSchema(0, id, kind), catalog.WithPartitionSpec(&spec),
			catalog.WithProperties(lib.Properties{"format-version": version, "write.delete.mode": "merge-on-read"})))
		rows := func(first, end int, fields ...lib.NestedField) arrow.RecordBatch {
			var all []string
			for i := first; i < end; i++ {
				all = append(all, fmt.Sprintf(`{"id":%d,"kind":"k%d"}`, i, i%3))
			}
			schema := must(table.SchemaToArrowSchema(lib.NewSchema(0, fields...), nil, true, false))
			batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+strings.Join(all, ",")+"]"))
			return must(batch, err)
		}
		add := func(tx *table.Transaction, batch arrow.RecordBatch) error {
			return tx.Append(ctx, must(array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})), nil)
		}
		for step, change := range []func(*table.Transaction) error{
			func(tx *table.Transaction) error { return add(tx, rows(0, 20, id, kind)) },
			func(tx *table.Transaction) error {
				return tx.Delete(ctx, lib.EqualTo(lib.Reference("kind"), "k1"), nil)
			},
			func(tx *table.Transaction) error {
				return tx.Delete(ctx, lib.IsIn(lib.Reference("id"), int64(0), int64(18)), nil)
			},
			func(tx *table.Transaction) error {
				return tx.CommitEqualityDeletes(ctx, []int{1}, func(yield func(arrow.RecordBatch, error) bool) { yield(rows(5, 10, id), nil) }, nil)
			},
			func(tx *table.Transaction) error { return add(tx, rows(8, 12, id, kind)) },
		} {
			tx := written.NewTransaction()
			must(0, change(tx))
			written = must(tx.Commit(ctx))
			var want strings.Builder
			_, batches, err := written.Scan().ToArrowRecords(ctx)
			for batch, err := range must(batches, err) {
				must(0, array.RecordToJSON(must(batch, err), &want))
			}
			for _, path := range []string{iceberg.Path(written), dir + "/db/t"} {
				got, err := read(t, local.Store{}, iceberg.Rows{}, path)
				if got != strings.Join(slices.Sorted(strings.Lines(want.String())), "") || got == "" {
					t.Errorf("version %s, step %d: %v, got\n%s\nwant\n%s", version, step, err, got, &want)
				}
			}
		}
		tasks := must(written.Scan().PlanFiles(ctx))
		if !slices.ContainsFunc(tasks, func(task table.FileScanTask) bool {
			return len(task.EqualityDeleteFiles) > 0 && len(map[string][]lib.DataFile{"2": task.DeleteFiles, "3": task.DeletionVectorFiles}[version]) > 0
		}) {
			t.Errorf("version %s has not written the deletes that it should", version)
		}
	}
}
