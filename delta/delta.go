// Package delta reads one snapshot of a Delta Lake table, whose path is its root:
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
	"reflect"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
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

// Structs is the format of Delta tables whose rows fill a struct. Its fields take the table's
// columns as those of [parquet.Structs] do, also with the same tags.
type Structs[T any] struct{ At At }

func (f Structs[T]) format() table.Format[T] {
	return formatOf(f.At, table.Wanted{Struct: reflect.TypeFor[T]()}, parquet.Structs[T]{}.Through)
}

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.format().Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return f.format().Open(src)
}

// Rows is the format of Delta tables of any schema. Its zero value is ready to use.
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
	return formatOf(f.At, table.Wanted{Choice: f.choice()}, parquet.Rows(f.choice()).Through)
}

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.format().Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[tabular.Row], error) {
	return f.format().Open(src)
}

// Count is [Rows] for counting, as [parquet.Count] is. It also fetches the deletion vectors.
type Count Rows

func (f Count) format() table.Format[struct{}] {
	return formatOf(f.At, table.Wanted{Choice: Rows(f).choice()}, parquet.Count(Rows(f).choice()).Through)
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

var kind = &table.Kind{Name: "delta", Schema: resolveSchema, Deletes: resolveDeletes}

func formatOf[T any](at At, wanted table.Wanted, files func(tabular.Viewer) inputformat.Format[T]) table.Format[T] {
	open := func(ctx context.Context, lake table.Lake, url string) (*table.Snapshot, error) {
		s, err := newLog(lake, url).snapshotAt(ctx, at)
		if err != nil {
			return nil, err
		}
		return &table.Snapshot{
			Schema: s.schema, Name: s.root, Reference: s.reference(""), Files: s.files,
			Place: table.Place{Kind: kind.Name, Table: s.metadata.ID, Snapshot: s.version}, FilesAt: s.filesAt, AddedSince: s.addedSince, Follows: s.follows,
		}, nil
	}
	return table.Format[T]{Kind: kind, Snapshot: open, Wanted: wanted, Parquet: files}
}

func broken(format string, args ...any) error { return table.Broken("Delta", format, args...) }
func unsupported(format string, args ...any) error {
	return table.Unsupported("Delta", format, args...)
}
