package avro

import (
	"cmp"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// tagKey is the key of the struct tags that name columns.
const tagKey = "avro"

// Structs is the format of Avro files whose rows fill a struct. The columns that it has no
// fields for are skipped.
//
//	type Order struct {
//		ID     int64     `avro:"order_id"`
//		Placed time.Time // from any timestamp or date
//		Price  *float64  // nil for null; other types stay zero
//		Items  []struct{ Name string }
//		City   string `avro:"addr.city"`
//		Note   string `avro:",allowmissing"` // zero if there is no such column
//	}
//
// A field takes the column that its tag or else its name says, in any letter case, or else
// the key=value directory of that name above the file. It may have any type that
// [tabular.StructOptions.Assign] can give the value. A value that the field cannot hold is an error.
type Structs[T any] struct {
	// AllowMissing leaves any field zero if a file has no column for it. Some file
	// of the input must have the column, so that a mistyped tag is still an error.
	AllowMissing bool
	// Tag is the key of the tags that name columns, "avro" by default.
	Tag string
}

func (f Structs[T]) format() inputformat.Format[T] {
	return tabular.Structs[T](Files{}, tabular.StructOptions{Tag: cmp.Or(f.Tag, tagKey), AllowMissing: f.AllowMissing})
}

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.format().Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return f.format().Open(src)
}

// Batches is the format of Avro files as columns. Each field of T is a slice, and a record is a batch
// of rows. The slices are lent, and a batch never has rows of two blocks. [tabular.Batches] has the details.
type Batches[T any] struct {
	// Size is 4096 by default. Checkpoints count batches, so they hold for one size only.
	Size int
	// AllowMissing is as for [Structs].
	AllowMissing bool
}

func (f Batches[T]) format() inputformat.Format[T] {
	return tabular.Batches[T](Files{}, tabular.StructOptions{Tag: tagKey, AllowMissing: f.AllowMissing}, f.Size)
}

// Layout implements [inputformat.Format].
func (f Batches[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.format().Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Batches[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return f.format().Open(src)
}

// Rows is the format of Avro files of any schema. Its zero value is ready to use.
// [tabular.Choice] describes its fields: Columns, Optional and Partitions.
type Rows tabular.Choice

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Rows(Files{}, tabular.Choice(f)).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[Row], error) {
	return tabular.Rows(Files{}, tabular.Choice(f)).Open(src)
}

// Count is [Rows] for counting: it has a record for each row, and decodes only the columns of a condition.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Count(Files{}, tabular.Choice(f)).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return tabular.Count(Files{}, tabular.Choice(f)).Open(src)
}
