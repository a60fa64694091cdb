package orc

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// tagKey is the key of the struct tags that name columns.
const tagKey = "orc"

// Structs reads each row of an ORC file into a struct. Only the
// columns that T has fields for are fetched.
//
//	type Order struct {
//		ID     int64 `orc:"order_id"`
//		Placed time.Time
//		Price  *float64 // nil for null; other types stay zero
//		Items  []struct{ Name string }
//	}
//
// A field takes the column that its tag names, or else the column of its own name, in any letter case.
// The rules are the same in every format; docs/reference/structs.md has them.
type Structs[T any] struct {
	// AllowMissing leaves a field zero if a file has no column for it. At least one file of the input must have the
	// column, so that a mistyped tag is still an error.
	AllowMissing bool
}

func (f Structs[T]) format() inputformat.Format[T] {
	return tabular.Structs[T](Files{}, tabular.StructOptions{Tag: tagKey, AllowMissing: f.AllowMissing})
}

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.format().Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return f.format().Open(src)
}

// Batches reads ORC files as columns. Each field of T is a slice, and a record is a batch of rows. The slices are
// valid only until the next record is read. A batch never has rows of two stripes. [tabular.Batches] has the details.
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

// Rows reads ORC files of any schema, each row as a [tabular.Row]. Its zero value reads all columns. [tabular.Choice]
// describes its fields: Columns, Optional and Partitions.
type Rows tabular.Choice

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Rows(Files{}, tabular.Choice(f)).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[tabular.Row], error) {
	return tabular.Rows(Files{}, tabular.Choice(f)).Open(src)
}

// Count is a format for counting rows, with the fields of [Rows]. It delivers an empty record for each row, and
// fetches only the footer and the columns that a condition tests. So it does not notice damage to the other columns.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Count(Files{}, tabular.Choice(f)).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return tabular.Count(Files{}, tabular.Choice(f)).Open(src)
}
