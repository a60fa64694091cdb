// Package delta reads a Delta Lake table: one snapshot, or the table's [Changes]. The input's path is the table's
// root:
//
//	in, err := s3input.New(ctx, delta.Structs[Order]{}, "s3://lake/orders/")
//
// The table's log names the data files, so the data directories are not listed:
//
//	_delta_log/ ──▶ newest checkpoint + later commits ──▶ live files ──▶ splits
//
// [inputformat.Where] rules files out by their partition values and statistics, and then tests the rows of the
// remaining files.
//
// A split carries the schema, and each file's partition values and deletes. So a worker that reads splits needs only
// the format, without At or filters.
// A schema or a file's list of deletes that is over 12 KiB is carried as a reference to the snapshot instead. That
// version must then still be in the log when the split is read.
//
// # Errors and limits
//
//   - A file that was vacuumed is [inputformat.ErrNotFound]. The input's Skip can pass over a data file, but never
//     over its deletes or the table's metadata.
//   - A table's files are never overwritten, so they are checked by size and not by ETag. A file of another size than
//     the metadata states is [inputformat.ErrChanged].
//   - A deleted position past the end of its data file is [inputformat.ErrCorrupt].
//   - A table in a bucket can name files in other buckets, but never local files.
//   - A schema may nest 100 levels deep.
//
// docs/reference/tables.md lists the features that are read and refused.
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
	// Version, if set, is the version to read.
	Version *int64
	// Time, if set, chooses the last version that was committed by that time.
	Time time.Time
}

// Schema returns the columns of the table that a range's object is part of.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return kind.Columns(src) }

// Files implements [tabular.Files] for a snapshot of a Delta table. Pass it to toarrow.Batches or to a function of
// package tabular, such as [tabular.Print]. [Structs] and the other formats of this package are built on it.
type Files struct{ At At }

func (f Files) table() table.Files { return table.Files{Kind: kind, Snapshot: f.snapshot} }

// Layout implements [tabular.Files].
func (f Files) Layout(o inputformat.Object, q tabular.Query) inputformat.Layout {
	return f.table().Layout(o, q)
}

// Open implements [tabular.Files].
func (f Files) Open(src *inputformat.Source) (tabular.File, error) { return f.table().Open(src) }

// ChangeFiles implements [tabular.Files] for a table's changes, and has the fields of [Changes]. Pass it to
// [tabular.Rows], [tabular.Batches] or [tabular.Count] to read changes in those shapes. A row has the table's
// columns, and then _change_type, _commit_version, _commit_sequence and _commit_timestamp.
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
