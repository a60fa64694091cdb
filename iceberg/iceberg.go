// Package iceberg reads an Apache Iceberg table, of versions 1 to 3. It reads one snapshot, or the table's [Changes]:
//
//	in, err := s3input.New(ctx, iceberg.Structs[Order]{}, "s3://lake/orders/metadata/00007-8912f478.metadata.json")
//
// A path is a metadata file, or the root of a table that has a version-hint.text. For a table of
// a catalog, [Path] gives it. Which metadata file is current is never guessed from a listing.
//
//	metadata ──▶ manifest list ──▶ manifests ──▶ data files, each with its deletes ──▶ splits
//
// [inputformat.Where] rules manifests and files out by their partition values and statistics,
// and then applies within the others. A split carries all that its reader needs, so that takes
// no snapshot. docs/tables.md lists what is read, and what is refused.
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

// Path returns the path of a table that was loaded through a catalog of apache/iceberg-go,
// such as Glue or REST. It stays that of the table as it was then.
func Path(t interface{ MetadataLocation() string }) string {
	return inputformat.Escape(t.MetadataLocation())
}

// At chooses a snapshot, which is then read under the schema that it had. The zero value is
// the current one, under the current schema.
type At struct {
	// Snapshot, if set, is the id of the one to read.
	Snapshot *int64
	// Time, if set, asks for the one that was current then.
	Time time.Time
	// Ref, if set, is the name of a branch or a tag. As in Spark, a branch is read under the table's current schema.
	Ref string
}

// Schema returns the columns of the table that a range's object is part of.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return kind.Columns(src) }

// Files is Iceberg tables for the shapes of package tabular. [Structs] and the other formats here are made of it.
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
