package orc

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// tagKey is the key of the struct tags that name columns.
const tagKey = "orc"

// Structs is the format of ORC files whose rows fill a struct. Only the
// columns that it has fields for are fetched.
//
//	type Order struct {
//		ID     int64 `orc:"order_id"`
//		Placed time.Time
//		Price  *float64 // nil for null; other types stay zero
//		Items  []struct{ Name string }
//	}
//
// A field takes the column that its tag or else its name says, in any letter case. The struct means
// what it means in every other format; docs/structs.md has the rules.
type Structs[T any] struct {
	// AllowMissing leaves any field zero if a file has no column for it. Some file
	// of the input must have the column, so that a mistyped tag is still an error.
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

// Batches is the format of ORC files as columns. Each field of T is a slice, and a record is a batch of
// rows. The slices are lent, and a batch never has rows of two stripes. [tabular.Batches] has an example.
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

// Rows is the format of ORC files of any schema. Its zero value is ready to use.
// [tabular.Choice] describes its fields: Columns, Optional and Partitions.
type Rows tabular.Choice

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Rows(Files{}, tabular.Choice(f)).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[tabular.Row], error) {
	return tabular.Rows(Files{}, tabular.Choice(f)).Open(src)
}

// Count is [Rows] for counting: it has a record for each row, and fetches only the
// footer and the columns of a condition. So it does not notice damage to the other columns.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return tabular.Count(Files{}, tabular.Choice(f)).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return tabular.Count(Files{}, tabular.Choice(f)).Open(src)
}
