// Package iceberg reads one snapshot of an Apache Iceberg table, of versions 1 to 3:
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
	"reflect"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/table"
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
}

// Structs is the format of Iceberg tables whose rows fill a struct. Its fields take the table's
// columns as those of [parquet.Structs] do, also with the same tags.
type Structs[T any] struct{ At At }

func (f Structs[T]) format() table.Format[T] {
	return formatOf(f.At, table.Wanted{Struct: reflect.TypeFor[T]()}, parquet.Structs[T]{}.Through, avro.Structs[T]{Tag: table.TagKey}.Through)
}

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.format().Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return f.format().Open(src)
}

// Rows is the format of Iceberg tables of any schema. Its zero value is ready to use.
type Rows struct {
	At At
	// Columns, if set, picks the columns and their order, as for [parquet.Rows].
	Columns []string
	// Optional columns are null if the snapshot lacks them.
	Optional []string
}

func (f Rows) choice() bind.Choice {
	return bind.Choice{Columns: f.Columns, Optional: f.Optional}
}

func (f Rows) format() table.Format[tabular.Row] {
	return formatOf(f.At, table.Wanted{Choice: f.choice()}, parquet.Rows(f.choice()).Through, avro.Rows(f.choice()).Through)
}

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.format().Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[tabular.Row], error) {
	return f.format().Open(src)
}

// Count is [Rows] for counting, as [parquet.Count] is. It also fetches the deletes, and the columns that they compare.
type Count Rows

func (f Count) format() table.Format[struct{}] {
	choice := Rows(f).choice()
	return formatOf(f.At, table.Wanted{Choice: choice}, parquet.Count(choice).Through, avro.Count(choice).Through)
}

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.format().Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return f.format().Open(src)
}

// Schema returns the columns of the table that a range's object is part of.
func Schema(src *inputformat.Source) ([]tabular.Column, error) { return kind.Columns(src) }

var kind = &table.Kind{
	Name: "iceberg", Schema: resolveSchema, Deletes: resolveDeletes,
	Avro: &table.Readers{Positions: avro.Structs[table.Position]{}, Rows: avro.Rows{}.Through},
}

func formatOf[T any](at At, wanted table.Wanted, asParquet, asAvro func(tabular.Viewer) inputformat.Format[T]) table.Format[T] {
	open := func(ctx context.Context, lake table.Lake, url string) (*table.Snapshot, error) {
		s, err := openSnapshot(ctx, lake, url, at)
		if err != nil {
			return nil, err
		}
		return &table.Snapshot{
			Schema: s.schema, Name: s.url, Reference: table.JSON(s.reference), Files: s.files,
			Place: s.place(), FilesAt: s.filesAt, AddedSince: s.addedSince, Follows: s.follows,
		}, nil
	}
	return table.Format[T]{Kind: kind, Snapshot: open, Wanted: wanted, Parquet: asParquet, Avro: asAvro}
}

func broken(format string, args ...any) error { return table.Broken("Iceberg", format, args...) }
func unsupported(format string, args ...any) error {
	return table.Unsupported("Iceberg", format, args...)
}
