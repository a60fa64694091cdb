package iceberg_test

import (
	"context"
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
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/local"
)

var idField, kindField = lib.NestedField{ID: 1, Name: "id", Type: lib.PrimitiveTypes.Int64}, lib.NestedField{ID: 2, Name: "kind", Type: lib.PrimitiveTypes.String}

// createTable returns a table of iceberg-go, which lies in db/t below a directory.
func createTable(t *testing.T, dir string, properties lib.Properties) *table.Table {
	lake := must(hadoop.NewCatalog("lake", dir, nil))
	must(0, lake.CreateNamespace(t.Context(), []string{"db"}, nil))
	spec := lib.NewPartitionSpec(lib.PartitionField{SourceIDs: []int{1}, FieldID: 1000, Name: "bucket", Transform: lib.BucketTransform{NumBuckets: 2}})
	return must(lake.CreateTable(t.Context(), []string{"db", "t"}, lib.NewSchema(0, idField, kindField), catalog.WithPartitionSpec(&spec), catalog.WithProperties(properties)))
}

func batchOf(first, end int, fields ...lib.NestedField) arrow.RecordBatch {
	var all []string
	for i := first; i < end; i++ {
		all = append(all, fmt.Sprintf(`{"id":%d,"kind":"k%d"}`, i, i%3))
	}
	schema := must(table.SchemaToArrowSchema(lib.NewSchema(0, fields...), nil, true, false))
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+strings.Join(all, ",")+"]"))
	return must(batch, err)
}

func appendRows(ctx context.Context, first, end int) func(*table.Transaction) error {
	return func(tx *table.Transaction) error {
		batch := batchOf(first, end, idField, kindField)
		return tx.Append(ctx, must(array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})), nil)
	}
}

func deleteRows(ctx context.Context, where lib.BooleanExpression) func(*table.Transaction) error {
	return func(tx *table.Transaction) error { return tx.Delete(ctx, where, nil) }
}

func commit(ctx context.Context, to *table.Table, change func(*table.Transaction) error) *table.Table {
	tx := to.NewTransaction()
	must(0, change(tx))
	return must(tx.Commit(ctx))
}

func snapshotsOf(written *table.Table) (ids []int64) {
	for _, s := range written.Metadata().Snapshots() {
		ids = append(ids, s.SnapshotID)
	}
	return ids
}

// The library's changelog names the files of each commit, as long as there are no files of deletes.
func TestChangesAreThoseOfIcebergGosChangelog(t *testing.T) {
	ctx := t.Context()
	written := createTable(t, t.TempDir(), lib.Properties{"format-version": "2", "commit.manifest-merge.enabled": "true", "commit.manifest.min-count-to-merge": "2"})
	for _, change := range []func(*table.Transaction) error{
		appendRows(ctx, 0, 20), appendRows(ctx, 20, 23), deleteRows(ctx, lib.EqualTo(lib.Reference("kind"), "k1")),
		appendRows(ctx, 5, 8), deleteRows(ctx, lib.GreaterThan(lib.Reference("id"), int64(17))),
	} {
		written = commit(ctx, written, change)
	}
	snapshots := snapshotsOf(written)
	var want, got []string
	for _, task := range must(written.NewIncrementalChangelogScan().FromSnapshotExclusive(snapshots[0]).PlanFiles(ctx)) {
		_, batches, err := written.Scan().ReadTasks(ctx, []table.FileScanTask{task.ScanTask()})
		for batch, err := range must(batches, err) {
			for _, id := range must(batch, err).Column(0).(*array.Int64).Int64Values() {
				want = append(want, fmt.Sprint(task.CommitSnapshotID(), " ", strings.ToLower(string(task.Operation())), " ", id))
			}
		}
	}
	for _, c := range must(sample.All(inputOf(local.Store{}, iceberg.Changes[struct{ ID int64 }]{After: &snapshots[0]}, iceberg.Path(written)))) {
		got = append(got, fmt.Sprint(c.Commit, " ", c.Kind, " ", c.Row.ID))
	}
	if slices.Sort(want); len(want) < 40 || !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		t.Errorf("got %q, want %q", got, want)
	}
	historyOf(local.Store{}, iceberg.Path(written), snapshots).Check(t)

	written = commit(ctx, written, appendRows(ctx, 30, 32))
	written = commit(ctx, written, func(tx *table.Transaction) error {
		return tx.ExpireSnapshots(table.WithRetainLast(1), table.WithOlderThan(0))
	})
	appended := must(sample.All(inputOf(local.Store{}, iceberg.Changes[struct{ ID int64 }]{After: &snapshots[len(snapshots)-1]}, iceberg.Path(written))))
	if len(snapshotsOf(written)) != 1 || len(appended) != 2 || appended[0].Sequence != written.CurrentSnapshot().SequenceNumber {
		t.Errorf("after a snapshot that has expired: got %v", appended)
	}
}

// The library writes deletes of each kind, which pyiceberg cannot, and its own planner and reader are the truth.
func TestDeletesAreAsIcebergGoReadsThem(t *testing.T) {
	for _, version := range []string{"2", "3"} {
		ctx, dir := t.Context(), t.TempDir()
		written := createTable(t, dir, lib.Properties{"format-version": version, "write.delete.mode": "merge-on-read"})
		for step, change := range []func(*table.Transaction) error{
			appendRows(ctx, 0, 20), deleteRows(ctx, lib.EqualTo(lib.Reference("kind"), "k1")), deleteRows(ctx, lib.IsIn(lib.Reference("id"), int64(0), int64(18))),
			func(tx *table.Transaction) error {
				return tx.CommitEqualityDeletes(ctx, []int{1}, func(yield func(arrow.RecordBatch, error) bool) { yield(batchOf(5, 10, idField), nil) }, nil)
			},
			appendRows(ctx, 8, 12),
		} {
			written = commit(ctx, written, change)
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
		historyOf(local.Store{}, iceberg.Path(written), snapshotsOf(written)).Check(t)
		tasks := must(written.Scan().PlanFiles(ctx))
		if !slices.ContainsFunc(tasks, func(task table.FileScanTask) bool {
			return len(task.EqualityDeleteFiles) > 0 && len(map[string][]lib.DataFile{"2": task.DeleteFiles, "3": task.DeletionVectorFiles}[version]) > 0
		}) {
			t.Errorf("version %s has not written the deletes that it should", version)
		}
	}
}
