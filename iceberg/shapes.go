package iceberg

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// Structs is the format of Iceberg tables whose rows fill a struct. Its fields take the table's
// columns as those of [parquet.Structs] do, also with the same tags.
type Structs[T any] struct{ At At }

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Structs[T](Files(f), table.StructOptions).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return tabular.Structs[T](Files(f), table.StructOptions).Open(src)
}

// Changes is the format of the rows that the commits to an Iceberg table have added and taken away. A snapshot
// with the later changes applied, one by one and in order, equals the later snapshot:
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
// Only Records and ScanInOrder keep that order. The row is a struct, as for [Structs]. docs/changes.md is the guide.
type Changes[T any] struct {
	// After, if set, is the id of the last snapshot whose changes are not wanted, or -1 for the whole history. If it is nil, the changes are all the rows of the last
	// snapshot, as inserts. An incremental job heeds it in its first run only, and later goes on from its state.
	After *int64
	// At is the last snapshot whose changes are read. Its schema is that of all the rows.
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

// Batches is the format of Iceberg tables as columns, as [parquet.Batches] is of files. A batch never has rows of two data files.
type Batches[T any] struct {
	At At
	// Size is 4096 by default. Checkpoints count batches, so they hold for one size only.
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

// Rows is the format of Iceberg tables of any schema. Its zero value is ready to use.
type Rows struct {
	At At
	// Columns, if set, picks the columns and their order, as for [tabular.Choice].
	Columns []string
	// Optional columns are null if the snapshot lacks them.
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

// Count is [Rows] for counting, as [parquet.Count] is. It also fetches the deletes, and the columns that they compare.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Count(Files{f.At}, Rows(f).choice()).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return tabular.Count(Files{f.At}, Rows(f).choice()).Open(src)
}
