package tabular

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
)

// A Change is a row that a commit has added to a table, or has taken from it.
type Change[T any] struct {
	Row  T `csv:",inline"`
	Kind ChangeKind
	// Commit is the version of a Delta table, or the snapshot id of an Iceberg table. Iceberg's ids are in no order.
	Commit int64
	// Sequence grows from commit to commit: it is Delta's version, or Iceberg's sequence number, which is 0 in format
	// version 1. To order changes that were read in parallel, sort them by Sequence, and within a commit put the
	// changes that add a row last.
	Sequence int64
	// Time is when the commit was made. It is zero if the table's metadata no longer has that time.
	// For Delta it is in whole seconds, unless the commit has an in-commit timestamp.
	Time time.Time
}

// A ChangeKind says what a commit did with a row.
type ChangeKind string

// The kinds of change. Only Delta's change files record updates. Elsewhere, an update is a Delete and an Insert.
const (
	Insert          ChangeKind = "insert"
	Delete          ChangeKind = "delete"
	UpdatePreimage  ChangeKind = "update_preimage"  // the row as it was before an update
	UpdatePostimage ChangeKind = "update_postimage" // the row as the update left it
)

// Adds reports whether the change adds its row to the table, as Insert and UpdatePostimage do. The other kinds remove
// their row.
func (k ChangeKind) Adds() bool { return k == Insert || k == UpdatePostimage }

// The names of the columns that follow a table's own columns in a read of changes. They hold the fields of a [Change].
const (
	KindColumn     = "_change_type"
	CommitColumn   = "_commit_version"
	SequenceColumn = "_commit_sequence"
	TimeColumn     = "_commit_timestamp"
)

// Changes is like [Structs], but each record is a [Change]. The files must have the four columns of a change, as
// delta.ChangeFiles and iceberg.ChangeFiles do.
func Changes[T any](files Files, options StructOptions) inputformat.Format[Change[T]] {
	fields := slices.Clone(bind.Fields(reflect.TypeFor[T](), options.Tag))
	for i := range fields {
		fields[i].Index = append([]int{0}, fields[i].Index...)
	}
	isStruct := len(fields) > 0 && reflect.TypeFor[T]() != rowType
	for i, column := range []string{KindColumn, CommitColumn, SequenceColumn, TimeColumn} {
		field := reflect.TypeFor[Change[T]]().Field(1 + i)
		fields = append(fields, bind.Field{Name: column, Type: field.Type, Index: field.Index})
	}
	s := structsOf[Change[T]](files, options, fields)
	if !isStruct {
		s.bind = func(*binding) (func(*scan) inputformat.Decoder[Change[T]], error) {
			return nil, fmt.Errorf("the row of a change must be a struct of your own, and not %v; for rows of any schema, give ChangeFiles to tabular.Rows", reflect.TypeFor[T]())
		}
	}
	return s
}
