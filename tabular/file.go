package tabular

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// Files is a format whose objects have typed columns, such as Parquet. [Structs], [Rows], [Print],
// [Batches] and [Count] each make an [inputformat.Format] of it. It must be safe for concurrent use.
type Files interface {
	// Layout is as for [inputformat.Format]. The shape adds the hooks that are about columns.
	Layout(o inputformat.Object, q Query) inputformat.Layout

	// Open reads the header or footer of a range's object.
	Open(src *inputformat.Source) (File, error)
}

// A Query is what a shape wants of every file, such as the columns that a struct has fields for.
type Query interface {
	// IsPartial reports whether the query may leave columns out.
	IsPartial() bool

	// Request returns what the query asks of an object with some schema. It fails for a column that the schema lacks.
	Request(o inputformat.Object, schema Schema) (Request, error)

	// Foresee opens the file of a range and returns its [File.Spans]. It is meant for [inputformat.Layout.Foresee].
	Foresee(src *inputformat.Source) ([][]inputformat.Span, error)
}

// A File is a range of an object whose schema is known.
type File interface {
	// Schema returns the columns. The caller must not modify them.
	Schema() Schema

	// NumRows returns the number of rows in the whole object, or -1 if the file does not say.
	NumRows() int64

	// Spans returns the bytes that Scan would give to [inputformat.Source.Scatter], or nil if they are not known yet.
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
	// CountOnly says that the Output must be readable, but will not be read.
	CountOnly bool
	// NeedsRowNumbers says that [Run.First] must count from the top of the object, as for rows that are deleted by position.
	NeedsRowNumbers bool
	// NextRow, unless it is nil, returns the first row from some number on that may be wanted, or math.MaxInt64.
	// A scanner may leave out the rows between. It comes with NeedsRowNumbers.
	NextRow func(from int64) int64
}

// A Projection is the wanted part of a type. Its keys are places in [Type.Fields], so with the columns
// id, name and addr struct<street, city>, the projection {0: {}, 2: {1: {}}} wants id and addr.city.
// For a struct with no wanted field, only its nulls are wanted. A list or a map always wants all its fields.
type Projection map[int]Projection

// Add adds all that another projection wants.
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
// Both ways to read return a struct vector that has the requested columns for children, and perhaps others.
// It holds the rows from first on: at least one, and at most as many as asked for. It is valid until the scanner's next
// call. A read fails only if its first row cannot be read, so that the rows before a fault are delivered.
// first lies in the present run, and never goes back.
type Scanner interface {
	// Next moves on to the next run, or returns io.EOF. With any other error, the run's Anchor is the offset of the fault, or -1.
	Next() (Run, error)

	// ReadTested reads [Request.Tested]. A row for which the struct itself is null is left out, as a deleted row is.
	ReadTested(first int64, most int) (*Vector, error)

	// ReadOutput reads [Request.Output].
	ReadOutput(first int64, most int) (*Vector, error)

	// Close ends any goroutines of the scanner.
	Close() error
}

// A PickingScanner is a [Scanner] that can skip the values of the rows that a condition does not want.
type PickingScanner interface {
	Scanner

	// PickOutput is ReadOutput for a few rows, which are counted from first and begin with 0. The vector has just
	// those rows, or as many of the first as are ready. After [errors.ErrUnsupported], ReadOutput is called.
	PickOutput(first int64, rows []uint32) (*Vector, error)
}

// A Run is consecutive rows of a group. A group is the rows that share an anchor, such as
// a row group of Parquet or a block of Avro.
type Run struct {
	Anchor int64
	// The rows are numbered from First up to End.
	First, End int64
	// IsLast says that no other run of the group follows. A record of [Batches] never has rows of two groups.
	IsLast bool
}

// SchemaOf returns the columns of a range's object. The caller must not modify them.
func SchemaOf(files Files, src *inputformat.Source) (Schema, error) {
	file, err := files.Open(src)
	if err != nil {
		return nil, err
	}
	return file.Schema(), nil
}

// A table is a format whose metadata names its files. docs/your-own-format.md describes these types.
type (
	// Table is the type of [inputformat.Layout.Table].
	Table = tablehook.Table[inputformat.Object, inputformat.Store]
	// A TableRequest asks a table for its objects.
	TableRequest = tablehook.Request[inputformat.Store]
	// TablePart is the type of [inputformat.Object.Table].
	TablePart = tablehook.Part
	// A Position is how far an incremental job has read a table.
	Position = tablehook.Position
)
