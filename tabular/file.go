package tabular

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// Files is a file format with typed columns, such as Parquet. [Structs], [Rows], [Print], [Batches] and [Count] each
// turn a Files into an [inputformat.Format]. A Files must be safe for concurrent use.
type Files interface {
	// Layout says how an object is fetched and split, as [inputformat.Format.Layout] does. Leave the fields Schema
	// and Lends unset: the shape sets them.
	Layout(o inputformat.Object, q Query) inputformat.Layout

	// Open reads the header or footer of a range's object.
	Open(src *inputformat.Source) (File, error)
}

// A Query is what a shape wants of every file, such as the columns that a struct has fields for.
type Query interface {
	// IsPartial reports whether the query may leave columns out.
	IsPartial() bool

	// Request binds the query to an object's schema. It fails if the schema lacks a column that the query needs.
	Request(o inputformat.Object, schema Schema) (Request, error)

	// Foresee opens the file of a range and returns its [File.Spans]. Use it as [inputformat.Layout.Foresee].
	Foresee(src *inputformat.Source) ([][]inputformat.Span, error)
}

// A File is one range of an object, opened far enough to know the object's schema.
type File interface {
	// Schema returns the columns. The caller must not modify them.
	Schema() Schema

	// NumRows returns the number of rows in the whole object, or -1 if the file does not say.
	NumRows() int64

	// Spans returns the byte spans that Scan would fetch with [inputformat.Source.Scatter], so that they can be
	// fetched early. It returns nil if the spans are not known yet, or if the format does not use Scatter.
	Spans(Request) ([][]inputformat.Span, error)

	// Scan begins to read the rows that the range owns. It fails if a requested column cannot be read.
	Scan(Request) (Scanner, error)
}

// A Request says which columns and rows of a file are wanted.
type Request struct {
	// Tested are the columns that decide whether a row is wanted. Output are the columns that make
	// the records, and are read only where some row is wanted. A column may be in both.
	Tested, Output Projection
	// Predicate, unless it is nil, is met by every wanted row. A scanner may leave out rows that cannot meet it.
	Predicate *Predicate
	// CountOnly says that rows are only counted. The Output columns will not be read, but Scan must still fail if
	// they are unreadable.
	CountOnly bool
	// NeedsRowNumbers says that [Run.First] must count from the object's first row, even in a range that starts
	// later. A table needs that to delete rows by position.
	NeedsRowNumbers bool
	// NextRow, if set, returns the number of the first row at or after from that may be wanted, or math.MaxInt64 if
	// there is none. A scanner may skip to that row. NextRow is set only together with NeedsRowNumbers.
	NextRow func(from int64) int64
}

// A Projection is the wanted part of a type. Its keys are indexes into [Type.Fields]. With the columns id, name and
// addr struct<street, city>, the projection {0: {}, 2: {1: {}}} wants id and addr.city.
//
// An empty projection of a struct asks only which rows are null. The projection of a list always has the item, and
// that of a map has both the key and the value.
type Projection map[int]Projection

// Add extends p, so that it also wants every column that other wants.
func (p Projection) Add(other Projection) {
	for field, within := range other {
		if p[field] == nil {
			p[field] = Projection{}
		}
		p[field].Add(within)
	}
}

// A Scanner reads the rows of a range, one [Run] after another.
//
// ReadTested and ReadOutput follow the same rules:
//
//   - first is the number of a row in the current run. It never decreases from call to call.
//   - The result is a struct vector with a child for each requested column. It may have other children too.
//   - The vector starts at the row first, and has from 1 to most rows. It is valid until the scanner's next call.
//   - A read fails only if the row first cannot be read. If a later row is damaged, the read returns the rows before
//     that row, so that they are delivered.
type Scanner interface {
	// Next returns the next run, or io.EOF after the last run. With any other error, the run's Anchor is the offset
	// of the fault, or -1 if that is not known.
	Next() (Run, error)

	// ReadTested reads the columns of [Request.Tested]. To leave a row out, such as a deleted row, make the struct
	// vector itself null in that row.
	ReadTested(first int64, most int) (*Vector, error)

	// ReadOutput reads the columns of [Request.Output].
	ReadOutput(first int64, most int) (*Vector, error)

	// Close ends any goroutines of the scanner.
	Close() error
}

// A PickingScanner is a [Scanner] that can skip the values of the rows that a condition does not want.
type PickingScanner interface {
	Scanner

	// PickOutput is like ReadOutput, but reads only the listed rows. rows are ascending offsets from first, and
	// rows[0] is 0: with first 100 and rows {0, 7}, the vector has the rows 100 and 107. It may return fewer rows,
	// from the start of the list, but at least one. If it returns [errors.ErrUnsupported], ReadOutput is called
	// instead.
	PickOutput(first int64, rows []uint32) (*Vector, error)
}

// A Run is consecutive rows of a group. A group is the rows that share an anchor, such as
// a row group of Parquet or a block of Avro.
//
// A scanner that decodes a whole run at once should make it about a thousand rows long.
type Run struct {
	// Anchor is the offset that decides which range owns the group.
	Anchor int64
	// The rows are numbered from First up to, but not including, End.
	First, End int64
	// IsLast says that no other run of the group follows. A record of [Batches] never has rows of two groups.
	IsLast bool
}

// SchemaOf opens a range's object and returns its columns, or the error of [Files.Open]. The caller must not modify
// the columns.
func SchemaOf(files Files, src *inputformat.Source) (Schema, error) {
	file, err := files.Open(src)
	if err != nil {
		return nil, err
	}
	return file.Schema(), nil
}

// These types are for a table format, whose metadata names its files. See "Writing a table format" in the package's documentation.
type (
	// A Table lists a table's data files from its metadata. It is the type of [inputformat.Layout.Table].
	Table = tablehook.Table[inputformat.Object, inputformat.Store]
	// A TableRequest asks a table for its objects.
	TableRequest = tablehook.Request[inputformat.Store]
	// A TablePart is a table's metadata for one data file. It is the type of [inputformat.Object.Table].
	TablePart = tablehook.Part
	// A Position is how far an incremental job has read a table.
	Position = tablehook.Position
)
