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
	// Sequence is greater for a later commit, so it orders changes that were read in parallel. It is Delta's version, or Iceberg's
	// sequence number, which is 0 in format version 1. Within a commit, the changes that add come last.
	Sequence int64
	// Time is when the commit was made. It is zero if the table no longer says.
	Time time.Time
}

// A ChangeKind says what a commit did with a row.
type ChangeKind string

// The kinds. Only Delta's change files tell of updates. Without those, an update is a delete and an insert.
const (
	Insert          ChangeKind = "insert"
	Delete          ChangeKind = "delete"
	UpdatePreimage  ChangeKind = "update_preimage"  // the row as it was before an update
	UpdatePostimage ChangeKind = "update_postimage" // the row as the update left it
)

// Adds reports whether the row is in the table after the change. A change of another kind takes its row away.
func (k ChangeKind) Adds() bool { return k == Insert || k == UpdatePostimage }

// The columns that a table's changes have after the table's own. They hold the fields of a [Change].
const (
	KindColumn     = "_change_type"
	CommitColumn   = "_commit_version"
	SequenceColumn = "_commit_sequence"
	TimeColumn     = "_commit_timestamp"
)

// Changes is [Structs] for files that have the columns of a change, such as delta.ChangeFiles.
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
