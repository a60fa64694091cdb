// Package table has the code that Delta and Iceberg share, which is everything but the reading of their metadata.
//
//	planner   metadata ──▶ Snapshot ──▶ Files ──▶ objects, each with its TablePart
//	reader    TablePart ──▶ schema and deletes ──▶ the vectors of Parquet, ORC or Avro, mapped to the table's
//
// The plan comes from the metadata alone: no data directory is listed, and no data file of a snapshot is looked up.
//
// The reader wraps the [tabular.File] of a data file, so Parquet, ORC and Avro know nothing of tables. The wrapper
// translates the request and its predicate to the file's columns. It maps the file's vectors to the table's columns,
// which may have been renamed, added or widened. It makes each deleted row null in the tested vector, and package
// tabular drops that row along with the rows that fail the condition.
//
// Metadata and deletes are read by inputs of their own, through [inputformat.Source.Store]. Those inputs share the outer
// input's budget, requests and retries. Delta holds in memory only what the commits since its checkpoint have changed,
// and Iceberg only the names of its delete files. All other metadata is streamed.
//
// The JSON of a TablePart is in users' splits, so it must stay readable. Its Shared is
// the schema, and its Own a file's partition values and deletes. Where the schema or the
// deletes are large, it has a reference in their place, which the table's kind resolves.
package table

import (
	"context"
	"encoding/json"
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
	// Formats read the files that such a table may have.
	Formats        map[FileFormat]tabular.Files
	HasDeleteFiles bool
	// SnapshotField is the format's setting that names a snapshot by its number, for remedies.
	SnapshotField string
}

// StructOptions are how a struct's fields find a table's columns, whatever the format of a data file.
var StructOptions = tabular.StructOptions{Tag: "parquet"}

// A FileFormat names the format of a data file or a file of deletes.
type FileFormat string

// The formats. Parquet's name is empty, so that splits need not mention it.
const (
	Parquet FileFormat = ""
	Avro    FileFormat = "avro"
	ORC     FileFormat = "orc"
)

// MarshalJSON writes Avro as true, which is how splits have it. A release that lacks any further format refuses that format's name.
func (f FileFormat) MarshalJSON() ([]byte, error) {
	if f == Avro {
		return json.Marshal(true)
	}
	return json.Marshal(string(f))
}

// UnmarshalJSON reads what MarshalJSON writes.
func (f *FileFormat) UnmarshalJSON(text []byte) error {
	if string(text) == "true" {
		*f = Avro
		return nil
	}
	return json.Unmarshal(text, (*string)(f))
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
	// IsNamed says that the settings name this snapshot by its number.
	IsNamed bool
	// FilesAt is Files for an earlier snapshot, and AddedSince for what appends have added to one,
	// in their order. Both go by the schema of this one.
	FilesAt, AddedSince func(ctx context.Context, filter *Filter, earlier int64) iter.Seq2[File, error]
	// Follows fails unless this snapshot is some other, or descends from it.
	Follows func(earlier int64) error
	// Resumes fails unless an incremental job can go on, which has stored from and seen as its [tabular.Position].
	Resumes func(ctx context.Context, filter *Filter, from, seen Place) error
	// Changes emits the files whose rows the commits after an earlier snapshot have changed, each with its Change. Commits
	// come oldest first, and each commit's removals before its additions. If withRows is set, that snapshot's own files come first, as additions.
	Changes func(ctx context.Context, filter *Filter, earlier int64, withRows bool, emit func(File) error) error
}

// A File is one of a snapshot's data files.
type File struct {
	inputformat.Object `json:"-"`

	Format FileFormat `json:"avro,omitempty"`
	// Rows, if set, is how many it has. A Parquet file that has so many is read even if its size is
	// not the stated one, as after a tool has rewritten it.
	Rows int64 `json:"rows,omitempty"`
	// IsOverstated says that its size and Rows are only the most that it may have.
	IsOverstated bool `json:"overstated,omitempty"`
	// Values are those of its partition, as text, by [Schema.Key]. A null may be left out.
	Values map[string]any `json:"values,omitempty"`
	Deleted
	// Change is set in a read of changes.
	Change *Change `json:"change,omitempty"`
	// Group is the same for the files that have deletes in common.
	Group string `json:"-"`
	// After, for the file of a commit, is the snapshot before that commit.
	After *int64 `json:"-"`
}

// Files are the data files of one snapshot of each table of a kind. They implement [tabular.Files].
type Files struct {
	*Kind
	// Snapshot finds the snapshot that the format's settings ask for.
	Snapshot func(ctx context.Context, lake Lake, url string) (*Snapshot, error)
	// AreChanges asks for the changes that lead to that snapshot: from the snapshot After, or else from an empty table.
	AreChanges bool
	After      *int64
}

// Layout implements [tabular.Files].
func (f Files) Layout(o inputformat.Object, q tabular.Query) inputformat.Layout {
	var layout inputformat.Layout
	if o.Table.Format != "" && o.Table.Format != f.Name {
		return layout // which refuses it
	}
	if file, err := f.fileOf(o); err == nil && f.Formats[file.Format] != nil { // or else it is a path, or Open reports it
		layout = f.Formats[file.Format].Layout(o, q)
		file.adapt(&layout)
	}
	layout.Settings = f.Name
	layout.Table.List = func(ctx context.Context, req tabular.TableRequest) iter.Seq2[inputformat.Object, error] {
		return f.list(ctx, req, q)
	}
	return layout
}

// adapt changes a data file's layout for the sake of its table and its deletes.
func (file *File) adapt(layout *inputformat.Layout) {
	// Files of deletes that are larger take too much to read them for many ranges at once.
	const maxForeseen = 1 << 20
	layout.Table.MayResize = file.Rows > 0 && hasFooter(*layout)
	for _, deleted := range file.allDeleted() {
		switch d := deleted.Deletes; {
		case !hasFooter(*layout):
			if deleted.HasPositions || d != nil && d.hasPositions() { // its rows can be numbered only from its top
				layout.Access = inputformat.Whole
			}
		case deleted.Reference != "", d != nil && d.filesSize() > maxForeseen:
			layout.Foresee = nil
		case d != nil && (d.Positions != nil || d.Vector != nil && d.Vector.URL != ""):
			layout.Access = inputformat.Sparse // so that even a small file is foreseen, and its deletes are fetched ahead
		}
	}
}

// allDeleted returns the deletes that the file's reader loads.
func (file *File) allDeleted() []Deleted {
	if file.Change == nil || file.Change.Only == nil {
		return []Deleted{file.Deleted}
	}
	return []Deleted{file.Deleted, *file.Change.Only}
}

// Broken returns the error for metadata that makes no sense.
func Broken(kind, format string, args ...any) error {
	return fmt.Errorf("%w: the %s table is broken: %s", inputformat.ErrCorrupt, kind, fmt.Sprintf(format, args...))
}

// Unsupported returns the error for something of a table that is not implemented.
func Unsupported(kind, format string, args ...any) error {
	return fmt.Errorf("%w: the %s table %s", inputformat.ErrUnsupported, kind, fmt.Sprintf(format, args...))
}
