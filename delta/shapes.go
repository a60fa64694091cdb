package delta

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// Structs is the format of Delta tables whose rows fill a struct. Its fields take the table's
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

// Batches is the format of Delta tables as columns, as [parquet.Batches] is of files. A batch never has rows of two data files.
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

// Rows is the format of Delta tables of any schema. Its zero value is ready to use.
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

// Count is [Rows] for counting, as [parquet.Count] is. It also fetches the deletion vectors.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Count(Files{f.At}, Rows(f).choice()).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return tabular.Count(Files{f.At}, Rows(f).choice()).Open(src)
}
