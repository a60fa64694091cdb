// Package delta reads a Delta Lake table, whose path is its root. It reads one snapshot, or the table's [Changes]:
//
//	in, err := s3input.New(ctx, delta.Structs[Order]{}, "s3://lake/orders/")
//
// The log says which files there are, so the data is not listed:
//
//	_delta_log/ ──▶ newest checkpoint + later commits ──▶ live files ──▶ splits
//
// [inputformat.Where] rules files out by their partition values and statistics, and then
// applies within the others. A split carries all that its reader needs, so that takes no
// Version. docs/tables.md lists what is read, and what is refused.
package delta

import (
	"context"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

// At chooses a snapshot. The zero value is the latest.
type At struct {
	// Version, if set, is the one to read.
	Version *int64
	// Time, if set, asks for the last version that was committed by then.
	Time time.Time
}

// Schema returns the columns of the table that a range's object is part of.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return kind.Columns(src) }

// Files is Delta tables for the shapes of package tabular. [Structs] and the other formats here are made of it.
type Files struct{ At At }

func (f Files) table() table.Files { return table.Files{Kind: kind, Snapshot: f.snapshot} }

// Layout implements [tabular.Files].
func (f Files) Layout(o inputformat.Object, q tabular.Query) inputformat.Layout {
	return f.table().Layout(o, q)
}

// Open implements [tabular.Files].
func (f Files) Open(src *inputformat.Source) (tabular.File, error) { return f.table().Open(src) }

// ChangeFiles is [Changes] for the shapes of package tabular, such as tabular.Rows. A row has the
// table's columns, and then _change_type, _commit_version, _commit_sequence and _commit_timestamp.
type ChangeFiles struct {
	After *int64
	At    At
}

func (f ChangeFiles) table() table.Files {
	return table.Files{Kind: kind, Snapshot: Files{f.At}.snapshot, AreChanges: true, After: f.After}
}

// Layout implements [tabular.Files].
func (f ChangeFiles) Layout(o inputformat.Object, q tabular.Query) inputformat.Layout {
	return f.table().Layout(o, q)
}

// Open implements [tabular.Files].
func (f ChangeFiles) Open(src *inputformat.Source) (tabular.File, error) { return f.table().Open(src) }

var kind = &table.Kind{
	Name: "delta", Schema: resolveSchema, Deletes: resolveDeletes, SnapshotField: "At.Version",
	Formats: map[table.FileFormat]tabular.Files{table.Parquet: parquet.Files{}},
}

func (f Files) snapshot(ctx context.Context, lake table.Lake, url string) (*table.Snapshot, error) {
	s, err := newLog(lake, url).snapshotAt(ctx, f.At)
	if err != nil {
		return nil, err
	}
	return &table.Snapshot{
		Schema: s.schema, Name: s.root, Reference: s.reference(""), Files: s.files, IsNamed: f.At.Version != nil,
		Place: table.Place{Kind: kind.Name, Table: s.metadata.ID, Snapshot: s.version}, FilesAt: s.filesAt, AddedSince: s.addedSince, Follows: s.follows,
		Resumes: s.resumes, Changes: s.changes,
	}, nil
}

func broken(format string, args ...any) error { return table.Broken("Delta", format, args...) }
func unsupported(format string, args ...any) error {
	return table.Unsupported("Delta", format, args...)
}
