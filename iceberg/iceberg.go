// Package iceberg reads an Apache Iceberg table of format version 1 to 3: one snapshot, or the table's [Changes].
//
//	in, err := s3input.New(ctx, iceberg.Structs[Order]{}, "s3://lake/orders/metadata/00007-8912f478.metadata.json")
//
// The input's path is a metadata file, or the root of a table that has a version-hint.text. For a table in a catalog,
// use package restcatalog or [Path]. The current metadata file is never guessed from a listing.
//
//	metadata ──▶ manifest list ──▶ manifests ──▶ data files, each with its deletes ──▶ splits
//
// [inputformat.Where] rules manifests and files out by their partition values and statistics, and then tests the rows
// of the remaining files.
//
// A split carries the schema, and each file's partition values and deletes. So a worker that reads splits needs only
// the format, without At or filters.
// A schema or a file's list of deletes that is over 12 KiB is carried as a reference to the snapshot instead. That
// snapshot and the metadata file must then still exist when the split is read.
//
// # Errors and limits
//
//   - A file that was deleted when its snapshot expired is [inputformat.ErrNotFound]. The input's Skip can pass over
//     a data file, but never over its deletes or the table's metadata.
//   - A table's files are never overwritten, so they are checked by size and not by ETag. A file of another size than
//     the metadata states is [inputformat.ErrChanged].
//   - Some tools rewrite files and leave the old size in the metadata. So a manifest or a Parquet data file of
//     another size is still read if it has the stated number of rows, and a Parquet file of deletes is read at any
//     size. ClickHouse before 26.5 gave each file the size and rows of its whole insert. Such a file is read if it
//     has no more rows than stated.
//   - A deleted position past the end of its data file is [inputformat.ErrCorrupt].
//   - A table in a bucket can name files in other buckets, but never local files.
//   - A schema may nest 100 levels deep.
//
// docs/reference/tables.md lists the features that are read and refused.
package iceberg

import (
	"context"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

// Path returns the input path for a table that was loaded through any catalog of apache/iceberg-go, such as Glue:
//
//	table, err := glue.NewCatalog(glue.WithAwsConfig(config)).LoadTable(ctx, catalog.ToIdentifier("sales.orders"))
//	...
//	in, err := s3input.New(ctx, iceberg.Structs[Order]{}, iceberg.Path(table))
//
// The path names the metadata file that was current when the table was loaded. To see later commits, load the table
// again.
func Path(t interface{ MetadataLocation() string }) string {
	return inputformat.Escape(t.MetadataLocation())
}

// At chooses a snapshot, which is read under the schema that the table had at that time. The zero At is the current
// snapshot, under the current schema.
type At struct {
	// Snapshot, if set, is the id of the snapshot to read.
	Snapshot *int64
	// Time, if set, chooses the snapshot that was current at that time.
	Time time.Time
	// Ref, if set, is the name of a branch or a tag. As in Spark, a branch is read under the table's current schema.
	Ref string
}

// Schema returns the columns of the table that a range's object is part of.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return kind.Columns(src) }

// Files implements [tabular.Files] for a snapshot of an Iceberg table. Pass it to toarrow.Batches or to a function of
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
	Name: "iceberg", Schema: resolveSchema, Deletes: resolveDeletes, HasDeleteFiles: true, SnapshotField: "At.Snapshot",
	Formats: map[table.FileFormat]tabular.Files{table.Parquet: parquet.Files{}, table.Avro: avro.Files{}, table.ORC: orc.Files{}},
}

func (f Files) snapshot(ctx context.Context, lake table.Lake, url string) (*table.Snapshot, error) {
	s, err := openSnapshot(ctx, lake, url, f.At)
	if err != nil {
		return nil, err
	}
	return &table.Snapshot{
		Schema: s.schema, Name: s.url, Reference: table.JSON(s.reference), Files: s.files, IsNamed: f.At.Snapshot != nil,
		Place: s.place(), FilesAt: s.filesAt, AddedSince: s.addedSince, Follows: s.follows, Resumes: s.resumes, Changes: s.changes,
	}, nil
}

func broken(format string, args ...any) error { return table.Broken("Iceberg", format, args...) }
func unsupported(format string, args ...any) error {
	return table.Unsupported("Iceberg", format, args...)
}
