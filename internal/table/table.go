// Package table is what Delta and Iceberg have in common: all but their metadata.
//
//	planner   metadata ──▶ Snapshot ──▶ Files ──▶ objects, each with its TablePart
//	reader    TablePart ──▶ schema and deletes ──▶ tabular.View ──▶ Parquet or Avro
//
// The JSON of a TablePart is in users' splits, so it must stay readable. Its Shared is
// the schema, and its Own a file's partition values and deletes. Where the schema or the
// deletes are large, it has a reference in their place, which the table's kind resolves.
package table

import (
	"context"
	"fmt"
	"iter"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A Kind is Delta or Iceberg.
type Kind struct {
	Name string
	// Schema resolves the Reference of a [Snapshot], and Deletes that of a [File].
	Schema  func(ctx context.Context, lake Lake, reference string) (*Schema, error)
	Deletes func(src *inputformat.Source, lake Lake, reference string) (*Deletes, error)
	// Avro is nil if the kind has neither such files nor files of deletes.
	Avro *Readers
}

// Readers are the formats for files of deletes.
type Readers struct {
	Positions inputformat.Format[Position]
	Rows      func(tabular.Viewer) inputformat.Format[tabular.Row]
}

// A Snapshot is one state of a table.
type Snapshot struct {
	Schema *Schema
	// Name tells it from any other, and Reference leads a reader to its schema.
	Name, Reference string
	// Files yields those that the filter may want. It may be called again, and then yields the same.
	Files func(ctx context.Context, filter *Filter) iter.Seq2[File, error]
	// Place is its zero value for a table that has no snapshot yet.
	Place Place
	// FilesAt is Files for an earlier snapshot, and AddedSince for what appends have added to one,
	// in their order. Both go by the schema of this one.
	FilesAt, AddedSince func(ctx context.Context, filter *Filter, earlier int64) iter.Seq2[File, error]
	// Follows fails unless this snapshot is some other, or descends from it.
	Follows func(earlier int64) error
}

// A File is one of a snapshot's data files.
type File struct {
	inputformat.Object `json:"-"`

	IsAvro bool `json:"avro,omitempty"`
	// Rows, if set, is how many it has. A Parquet file that has so many is read even if its size is
	// not the stated one, as after a tool has rewritten it.
	Rows int64 `json:"rows,omitempty"`
	// IsOverstated says that its size and Rows are only the most that it may have.
	IsOverstated bool `json:"overstated,omitempty"`
	// Values are those of its partition, as text, by [Schema.Key]. A null may be left out.
	Values  map[string]any `json:"values,omitempty"`
	Deletes *Deletes       `json:"deletes,omitempty"`
	// Reference stands in for Deletes where those are large, and then HasPositions says if any go by position.
	Reference    string `json:"reference,omitempty"`
	HasPositions bool   `json:"positions,omitempty"`
	// Group is the same for the files that have deletes in common.
	Group string `json:"-"`
	// After, for one that AddedSince yields, is the snapshot before the one that added it.
	After *int64 `json:"-"`
}

// A Format reads the tables of a kind.
type Format[T any] struct {
	Kind *Kind
	// Snapshot finds the one that the format's settings ask for.
	Snapshot func(ctx context.Context, lake Lake, url string) (*Snapshot, error)
	Wanted   Wanted
	// Parquet and Avro return the formats of the data files.
	Parquet, Avro func(tabular.Viewer) inputformat.Format[T]
}

// Layout implements [inputformat.Format].
func (f Format[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	var layout inputformat.Layout
	if o.Table.Format != "" && o.Table.Format != f.Kind.Name {
		return layout // which refuses it
	}
	if file, err := f.Kind.fileOf(o); err == nil { // or else it is a path, or Open reports it
		layout = f.formatOf(file).Layout(o, head)
		layout.Resizes = file.Rows > 0 && !file.IsAvro
		file.adapt(&layout)
	}
	layout.Settings, layout.Table = f.Kind.Name, f.list
	return layout
}

// adapt changes a data file's layout for the sake of its deletes.
func (file *File) adapt(layout *inputformat.Layout) {
	// Files of deletes that are larger take too much to read them for many ranges at once.
	const maxForeseen = 1 << 20
	d := file.Deletes
	switch {
	case file.IsAvro:
		if file.HasPositions || d != nil && d.hasPositions() { // those are counted from its top
			layout.Access = inputformat.Whole
		}
	case file.Reference != "", d != nil && d.filesSize() > maxForeseen:
		layout.Foresee = nil
	case d != nil && (d.Positions != nil || d.Vector != nil && d.Vector.URL != ""):
		layout.Access = inputformat.Sparse // so that even a small one is foreseen, and its deletes are fetched ahead
	}
}

func (f Format[T]) formatOf(file *File) inputformat.Format[T] {
	viewer := func(src *inputformat.Source) (*tabular.View, error) { return f.Kind.view(src, file) }
	if file.IsAvro {
		return f.Avro(viewer)
	}
	return f.Parquet(viewer)
}

// Open implements [inputformat.Format].
func (f Format[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	file, err := f.Kind.fileOf(src.Object)
	if err != nil {
		return nil, err
	}
	return f.formatOf(file).Open(src)
}

// Broken returns the error for metadata that makes no sense.
func Broken(kind, format string, args ...any) error {
	return fmt.Errorf("%w: the %s table is broken: %s", inputformat.ErrCorrupt, kind, fmt.Sprintf(format, args...))
}

// Unsupported returns the error for something of a table that is not implemented.
func Unsupported(kind, format string, args ...any) error {
	return fmt.Errorf("%w: the %s table %s", inputformat.ErrUnsupported, kind, fmt.Sprintf(format, args...))
}
