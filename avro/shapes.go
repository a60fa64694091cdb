package avro

import (
	"cmp"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// tagKey is the key of the struct tags that name columns.
const tagKey = "avro"

// Structs reads each row of an Avro file into a struct. The columns that T has no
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
// A field takes the column that its tag names, or else the column of its own name, in any letter case. A field with
// no column takes the partition of its name, such as the directory day=2026-03-01 above the file.
// [tabular.StructOptions.Assign] converts the values. A value that the field cannot hold is an error.
type Structs[T any] struct {
	// AllowMissing leaves a field zero if a file has no column for it. At least one file of the input must have the
	// column, so that a mistyped tag is still an error.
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

// Batches reads Avro files as columns. Each field of T is a slice, and a record is a batch of rows. The slices are
// valid only until the next record is read. A batch never has rows of two blocks. [tabular.Batches] has the details.
type Batches[T any] struct {
	// Size is the most rows in a batch, 4096 by default. Checkpoints count batches, so resume with the same Size.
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

// Rows reads Avro files of any schema, each row as a [tabular.Row]. Its zero value reads all columns.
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

// Count is a format for counting rows, with the fields of [Rows]. It delivers an empty record for each row, and
// decodes only the columns that a condition tests.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Count(Files{}, tabular.Choice(f)).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return tabular.Count(Files{}, tabular.Choice(f)).Open(src)
}
