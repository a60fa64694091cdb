package delta

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// Structs reads each row of a Delta table into a struct. Fields find their columns as for [parquet.Structs], and the
// key of their tags is parquet too. A partition is a column like any other.
type Structs[T any] struct{ At At }

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Structs[T](Files(f), table.StructOptions).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return tabular.Structs[T](Files(f), table.StructOptions).Open(src)
}

// Changes reads the rows that the commits to a Delta table have added and removed. If you apply the changes
// in order to a copy of the snapshot After, you get the snapshot At:
//
//	for change, err := range in.Records(ctx) {
//		if err != nil {
//			return err
//		}
//		if change.Kind.Adds() {
//			orders[change.Row.ID] = change.Row
//		} else {
//			delete(orders, change.Row.ID)
//		}
//	}
//
// Only Records and ScanInOrder deliver the changes in order. T is a struct, as for [Structs]. docs/reference/tables.md is the
// guide.
//
// # What is refused
//
// The whole history is checked before the first row. These cases are [inputformat.ErrRewritten]. To go on, make your
// copy anew: read with no After, and with a new state.
//
//   - A file that a change needs has been vacuumed. The check costs one HEAD request for each needed file. The error
//     is also [inputformat.ErrNotFound], and Skip.Missing gives up the file's rows.
//   - The log has a gap, so a commit's changes are unknown. Only the version After itself may be gone, and only if
//     the schema has not changed since. A gap after the last checkpoint is [inputformat.ErrCorrupt].
//   - Another table has taken the table's place. Only an incremental job can notice this: a read with no state cannot
//     tell that a table was deleted and made anew.
//   - A wanted column has a type that its older rows cannot have, or a name that was another column's. The older rows
//     then cannot be read under the last schema. Columns may be added, dropped, renamed or widened. But without
//     column mapping, a renamed column cannot be told from a new column, so renaming is refused.
//   - Column mapping was removed midway. The error names a version to read up to first.
//
// A table with a column of its own that has one of the four names in [ChangeFiles] is [inputformat.ErrUnsupported].
//
// # Cost
//
// For the rows that a deletion vector names, only their Parquet pages are fetched, or their row groups if the file
// has no page index.
//
// Planning holds one commit's files, and the files that later commits remove, in a quarter of the budget. By default
// that is about 100,000 files. Past that, the error names a Memory that is enough.
type Changes[T any] struct {
	// After, if set, is the version that the changes start after. Use -1 for the whole history. If After is nil, the
	// changes are all the rows of the snapshot At, as inserts. An incremental job uses After only in its first run,
	// and later goes on from its state.
	After *int64
	// At is the last snapshot whose changes are read, by default the latest. All rows are read under its schema.
	At At
}

// Layout implements [inputformat.Format].
func (f Changes[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Changes[T](ChangeFiles(f), table.StructOptions).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Changes[T]) Open(src *inputformat.Source) (inputformat.Decoder[tabular.Change[T]], error) {
	return tabular.Changes[T](ChangeFiles(f), table.StructOptions).Open(src)
}

// Batches reads a Delta table as columns, like [parquet.Batches]. A batch has no deleted rows, and never has rows of
// two data files.
type Batches[T any] struct {
	At At
	// Size is the most rows in a batch, 4096 by default. Checkpoints count batches, so resume with the same Size.
	Size int
}

// Layout implements [inputformat.Format].
func (f Batches[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Batches[T](Files{f.At}, table.StructOptions, f.Size).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Batches[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return tabular.Batches[T](Files{f.At}, table.StructOptions, f.Size).Open(src)
}

// Rows reads a Delta table of any schema, each row as a [tabular.Row]. Its zero value reads all columns of the latest
// snapshot.
type Rows struct {
	At At
	// Columns, if set, picks the columns and their order, as for [tabular.Choice].
	Columns []string
	// Optional names the columns that the snapshot may lack. Such a column is then null.
	Optional []string
}

func (f Rows) choice() tabular.Choice {
	return tabular.Choice{Columns: f.Columns, Optional: f.Optional}
}

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Rows(Files{f.At}, f.choice()).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[tabular.Row], error) {
	return tabular.Rows(Files{f.At}, f.choice()).Open(src)
}

// Count is a format for counting rows, like [parquet.Count], with the fields of [Rows]. To leave out deleted rows, it
// also fetches the deletion vectors.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Count(Files{f.At}, Rows(f).choice()).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return tabular.Count(Files{f.At}, Rows(f).choice()).Open(src)
}
