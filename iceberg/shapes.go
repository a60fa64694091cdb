package iceberg

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// Structs reads each row of an Iceberg table into a struct. Fields find their columns as for [parquet.Structs], and
// the key of their tags is parquet even if the data files are ORC or Avro. A partition is a column like any other.
type Structs[T any] struct{ At At }

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Structs[T](Files(f), table.StructOptions).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return tabular.Structs[T](Files(f), table.StructOptions).Open(src)
}

// Changes reads the rows that the commits to an Iceberg table have added and removed. If you apply the changes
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
//   - A file that a change needs has been deleted. The check costs one HEAD request for each needed file. The error
//     is also [inputformat.ErrNotFound], and Skip.Missing gives up the file's rows.
//   - A snapshot has expired, so a commit's changes are unknown. Only the snapshot After itself may be gone, and only
//     if the next commit is an append.
//   - The last snapshot does not descend from the first: the table was rolled back, or another table has taken its
//     place.
//   - A wanted column has a type that its older rows cannot have, or a name that was another column's. The older rows
//     then cannot be read under the last schema. Columns may be added, dropped, renamed or widened.
//
// A table with a column of its own that has one of the four names in [ChangeFiles] is [inputformat.ErrUnsupported].
//
// # Cost
//
// For rows that are deleted by position, only their Parquet pages are fetched, or their row groups if the file has no
// page index. For equality deletes, the key columns of each older file in the partition are read, once for each
// commit. A file is skipped if its bounds on an integer or string key rule the deletes out.
type Changes[T any] struct {
	// After, if set, is the id of the snapshot that the changes start after. Use -1 for the whole history. If After
	// is nil, the changes are all the rows of the snapshot At, as inserts. An incremental job uses After only in its
	// first run, and later goes on from its state.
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

// Batches reads an Iceberg table as columns, like [parquet.Batches]. A batch has no deleted rows, and never has rows
// of two data files.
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

// Rows reads an Iceberg table of any schema, each row as a [tabular.Row]. Its zero value reads all columns of the
// latest snapshot.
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
// also fetches the deletes, and the key columns of any equality deletes.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Count(Files{f.At}, Rows(f).choice()).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return tabular.Count(Files{f.At}, Rows(f).choice()).Open(src)
}
