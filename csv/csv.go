// Package csv reads delimited tables: RFC 4180, and what Excel, Hive,
// PostgreSQL, Redshift and Spark write.
//
// Each object has its own header, and columns go by name. Letter case and spaces
// around a name matter only where they tell two columns apart. The separator is
// recognised from the header. Blank lines are skipped, and a cell's bytes are
// kept as they are. What could be misread is an error that names the setting
// that helps: a header that may be a row, say, or a blank line that may be a null.
//
// A name that is asked for, in [Rows.Columns] or by a field of [Structs], is the
// object's column, or else its partition: a key=value directory above it. With
// neither it is an error, unless it is [Rows.Optional].
//
// A quoted cell can hold text that looks like rows, so no reader that starts
// midway can know where a row begins. An object therefore belongs to its first
// range, unless cells can hold no line end: see [Rows.SingleLine]. It is fetched and
// decoded in parallel all the same.
package csv

import (
	"cmp"
	"strconv"

	"golang.org/x/text/encoding"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/tabular"
)

// A Row is a record of [Rows]. It is the caller's to keep.
type Row struct {
	Names []string // of the columns; shared, so not to be modified
	Cells []string // one for each name
	Null  []bool   // which cells are null; nil if none is
}

// Get returns the cell of a column. It returns false if that is null, or if
// there is no such column.
func (r Row) Get(name string) (string, bool) {
	i := bind.Find(r.Names, name)
	if i < 0 || r.Null != nil && r.Null[i] {
		return "", false
	}
	return r.Cells[i], true
}

// Tabular returns the row as the formats with typed columns would, with a string or nil for each cell.
func (r Row) Tabular() tabular.Row {
	values := make([]any, len(r.Cells))
	for i, cell := range r.Cells {
		if r.Null == nil || !r.Null[i] {
			values[i] = cell
		}
	}
	return tabular.Row{Names: r.Names, Values: values}
}

// A View is a record of [Views]. It is valid only until the next record is read,
// and must not be modified.
type View struct {
	Names []string
	Cells [][]byte // nil for null
}

// Rows is the format of tables. Its zero value is ready to use.
type Rows struct {
	// Separator is by default a comma, semicolon, tab or pipe, as the header or
	// Excel's "sep=" line shows. Under the endings .tsv and .psv it is a tab or a pipe.
	Separator byte
	// Quote is '"' by default. NoQuotes makes it a byte like any other.
	Quote    byte
	NoQuotes bool
	// Escape, if set, makes the byte after it part of the cell, or in a dialect such
	// as [Spark] does what it does for that writer.
	Escape byte
	// Null, if set, is the text of a cell that is null, unless it is quoted.
	// EmptyIsNull says the same of a cell with no text.
	Null        string
	EmptyIsNull bool
	// Encoding is that of objects with no byte-order mark. The default is UTF-8.
	Encoding encoding.Encoding

	// SkipLines is how many lines, such as a title, come before the table.
	SkipLines int
	// Names are the columns of objects that have no header. NoHeader calls them
	// c1, c2 and so on.
	Names    []string
	NoHeader bool
	// Header declares that each object has a header, even one that looks like a row.
	// It overrides NoHeader, and Names then take the place of the header's.
	Header bool
	// Columns, if set, picks the columns and their order, and rows spell the names
	// as it does. A name may be that of a partition. One that an object lacks is an
	// error, unless it is optional.
	Columns []string
	// Optional columns are null in an object that lacks them. Unless Columns is set,
	// they then follow the object's own.
	Optional []string
	// Partitions adds each key=value directory above an object as a column,
	// unless the row has one of that name.
	Partitions bool

	// SingleLine declares that no cell holds a line end, so that objects can be
	// split. If one does, that is an error. Tables with neither quotes nor escapes
	// are split anyway.
	SingleLine bool
	// Ragged accepts rows of any length: missing cells are null, and extra ones
	// are dropped.
	Ragged bool
	// EmptyRows says what a row of only separators is, and in a table of one column
	// a blank line above a row. Spreadsheets write those for blank lines and
	// databases for rows of nulls, so by default one is an error.
	EmptyRows EmptyRows

	// MaxLength is the longest row in bytes. The default is 64 MiB, or a quarter
	// of a small memory budget.
	MaxLength int64
	// Codecs adds codecs or forces one.
	Codecs codec.Set

	escaping escaping
	// If the rows fill a struct: the names of all its fields, and of the fields that an object may lack.
	fields, optionalFields []string
}

// Views is [Rows] without the copy: it lends each row's cells out of the read buffer.
type Views Rows

// EmptyRows is a way to treat a row of only separators.
type EmptyRows int

// A row with a quote in it, such as `"",""`, is always kept. In a table of one
// column, Keep makes every blank line a row, also at the end. So does EmptyIsNull,
// unless they are skipped.
const (
	Fail EmptyRows = iota
	Keep
	Skip
)

func (e EmptyRows) String() string {
	return cmp.Or(map[EmptyRows]string{Fail: "Fail", Keep: "Keep", Skip: "Skip"}[e], strconv.Itoa(int(e)))
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[Row], error) {
	r, err := f.open(src)
	if err != nil {
		return nil, err
	}
	return decode(src, r, recordType[Row]{newBuilder: func() builder[Row] {
		return builder[Row]{build: (&rowBuilder{names: r.columns.names}).build}
	}})
}

// Layout implements [inputformat.Format].
func (f Views) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := Rows(f).Layout(o, head)
	layout.Lends = true
	return layout
}

// Open implements [inputformat.Format].
func (f Views) Open(src *inputformat.Source) (inputformat.Decoder[View], error) {
	r, err := Rows(f).open(src)
	if err != nil {
		return nil, err
	}
	return decode(src, r, recordType[View]{lends: true, newBuilder: func() builder[View] {
		return builder[View]{build: viewBuilder(r.columns.names).build}
	}})
}

func (f Rows) hasHeader() bool { return f.Header || !f.NoHeader && len(f.Names) == 0 }

// blankLines says what those are in a table of one column.
func (f Rows) blankLines() EmptyRows {
	if f.EmptyRows == Fail && f.EmptyIsNull {
		return Keep
	}
	return f.EmptyRows
}

// quote is -1 if there is none.
func (f Rows) quote() int {
	if f.NoQuotes {
		return -1
	}
	return int(cmp.Or(f.Quote, '"'))
}
