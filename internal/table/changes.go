package table

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A commit's changes are rows of files, so they are planned, split and resumed as a snapshot is. A file
// comes once for the rows that the commit takes from it, and once for the rows that the commit adds:
//
//	the commit                  Adds    the File's deletes    Only
//	adds the file               true    after the commit
//	removes the file            false   before the commit
//	deletes some of its rows    false   before the commit     the deletes after the commit
//	brings some rows back       true    after the commit      the deletes before the commit

// NoSnapshot stands before a table's first commit.
const NoSnapshot = -1

// A Change says which rows of a file a commit has changed, and how.
type Change struct {
	Commit   int64     `json:"commit"`
	Sequence int64     `json:"sequence,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	Adds     bool      `json:"adds,omitempty"`
	// Only, if set, narrows the file's rows to those that these deletes name.
	Only *Deleted `json:"only,omitempty"`
	// HasKinds is for Delta's change files, where each row states its kind. The rows whose kind agrees with Adds are read.
	HasKinds bool `json:"kinds,omitempty"`
	// Partitions, unless nil, are the columns that the table was partitioned by at the time, and that the file lacks.
	Partitions []string `json:"partitions,omitzero"`
}

// name returns the Change of a TablePart. c may be nil.
func (c *Change) name() string {
	switch {
	case c == nil:
		return ""
	case c.Adds:
		return fmt.Sprint("+", c.Commit)
	}
	return fmt.Sprint("-", c.Commit)
}

// fields returns the columns that the change adds to its rows. Their ids are negative, unlike those of any table.
func (c *Change) fields() []Field {
	kind := Field{Name: tabular.KindColumn, Kind: tabular.KindString, ID: -1, IsPartition: !c.HasKinds, Default: string(tabular.Delete)}
	commit := Field{Name: tabular.CommitColumn, Kind: tabular.KindInt, ID: -2, IsPartition: true, Default: strconv.FormatInt(c.Commit, 10)}
	sequence := Field{Name: tabular.SequenceColumn, Kind: tabular.KindInt, ID: -3, IsPartition: true, Default: strconv.FormatInt(c.Sequence, 10)}
	moment := Field{Name: tabular.TimeColumn, Kind: tabular.KindTimestamp, ID: -4, IsPartition: true}
	if c.HasKinds {
		kind.Default = nil
	} else if c.Adds {
		kind.Default = string(tabular.Insert)
	}
	if !c.Time.IsZero() {
		moment.Default = c.Time.Format(time.RFC3339Nano)
	}
	return []Field{kind, commit, sequence, moment}
}

// fieldsIn returns the columns of the change's rows, given those of the table.
func (c *Change) fieldsIn(table []Field) []Field {
	all := slices.Concat(table, c.fields())
	for i := 0; i < len(table) && c.Partitions != nil; i++ {
		all[i].IsPartition = slices.Contains(c.Partitions, all[i].Name)
	}
	return all
}

// fieldsOf returns the columns of the format's rows.
func (f Files) fieldsOf(schema *Schema) ([]Field, error) {
	if !f.AreChanges {
		return schema.Fields, nil
	}
	for _, added := range new(Change).fields() {
		if slices.ContainsFunc(schema.Fields, func(own Field) bool { return strings.EqualFold(own.Name, added.Name) }) {
			return nil, fmt.Errorf("%w: the table's schema has a column %s, and its changes need that name", inputformat.ErrUnsupported, added.Name)
		}
	}
	return new(Change).fieldsIn(schema.Fields), nil
}

// checkAfterNothing is for a table that has no snapshot yet.
func (f Files) checkAfterNothing() error {
	if f.After != nil && *f.After != NoSnapshot {
		return Rewritten("the read is to go on after its snapshot %d, and it has none", *f.After)
	}
	return nil
}

// changes yields the files of the changes that lead from a start to the snapshot.
func (s *Snapshot) changes(ctx context.Context, filter *Filter, from start) iter.Seq2[File, error] {
	return emitted(func(emit func(File) error) error {
		if from.isRead && from.snapshot == s.Place.Snapshot {
			return nil
		}
		return s.Changes(ctx, filter, from.snapshot, !from.isRead, func(file File) error {
			if !filter.mayWantChange(file.Change) {
				filter.LeftOut()
				return nil
			}
			return emit(file)
		})
	})
}
