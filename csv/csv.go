// Package csv reads delimited tables: RFC 4180, and what Excel, Hive,
// PostgreSQL, Redshift and Spark write.
//
// Each object has its own header, and columns go by name. Letter case and spaces around a name
// matter only where they tell two columns apart. The separator is recognised from the header. Blank
// lines are skipped, and a cell's bytes are kept as they are. Input that could be misread, such as
// a blank line that may be a null, is an error that names the setting to change.
//
// A name in [Rows.Columns], or of a field of [Structs], means the object's column of that name. If
// there is no such column, it means the object's partition: a key=value directory above the object.
// If there is neither, the read fails, unless the name is in [Rows.Optional].
//
// A quoted cell can hold text that looks like rows, so a reader that starts midway cannot know
// where a row begins. An object's first range therefore owns all its rows, unless no cell can hold
// a line end: see [Rows.SingleLine]. The object is still fetched and decoded in parallel.
//
// # Header or row
//
// Spark, DMS, Snowflake and S3 Inventory write no header by default. So unless [Rows.Header],
// [Rows.NoHeader] or [Rows.Names] is set, the read fails if an object's first line may not be a
// header. That is so in three cases:
//
//   - The line looks like the 20 rows below it: a number above numbers, a date above dates, or a
//     bucket's name above the same name. Several years, or three numbers in even steps, count as
//     names if measures stand below them, so "country,2019,2020" is a header.
//   - The line shares no name with the header of another object, and one of the two lines could be
//     a row. The first four objects are compared before any record is delivered, and the others
//     when the read reaches them. An incremental job also compares them with the headers of its
//     earlier runs. A Lambda handler compares them with the headers of its earlier events, for as
//     long as its process lives.
//   - The line may be a title above a single column: another word follows it, and then only numbers
//     or dates.
//
// A line cannot be a row if it has words above numbers or dates, or a name that Columns or your
// struct asks for. A lone object that holds nothing but words is taken to have a header.
//
// # Dialects
//
// [Spark], [Postgres], [Hive] and [Redshift] return the settings for those writers. Each takes the
// names of the columns, and you may change the fields of the result.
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

// Get returns the cell of the named column. It returns false if the cell is null, or if there is no
// such column.
func (r Row) Get(name string) (string, bool) {
	i := bind.Find(r.Names, name)
	if i < 0 || r.Null != nil && r.Null[i] {
		return "", false
	}
	return r.Cells[i], true
}

// Tabular converts the row to a [tabular.Row], with a string for each cell and nil for each null.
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

// Rows is the format that reads each row as a [Row] of strings. Its zero value is ready to use.
type Rows struct {
	// Separator stands between cells. By default it is a comma, semicolon, tab or pipe, as the
	// header or Excel's "sep=" line shows. The default is a tab for a name that ends in .tsv, and a
	// pipe for .psv.
	Separator byte
	// Quote encloses a cell, and is '"' by default. NoQuotes says that cells are never quoted, so
	// that a quote is ordinary text.
	Quote    byte
	NoQuotes bool
	// Escape, if set, makes the byte after it part of the cell. In a dialect such as [Spark],
	// Escape follows that writer's rules.
	Escape byte
	// Null, if set, is the text that stands for null in an unquoted cell. EmptyIsNull makes an
	// empty, unquoted cell null.
	Null        string
	EmptyIsNull bool
	// Encoding is the character encoding of objects with no byte-order mark. The default is UTF-8.
	Encoding encoding.Encoding

	// SkipLines is how many lines, such as a title, come before the table.
	SkipLines int
	// Names gives the names of the columns, for objects that have no header. NoHeader also says
	// that there is no header. Without Names, the columns are then c1, c2 and so on.
	Names    []string
	NoHeader bool
	// Header declares that each object has a header, even if that line looks like a row. It
	// overrides NoHeader. If Names is set too, Names replaces the names in the header.
	Header bool
	// Columns, if set, picks the columns and their order. Rows then spell the names as Columns
	// does. A name may be a partition's. A name that an object lacks is an error, unless the name
	// is in Optional.
	Columns []string
	// Optional names the columns that an object may lack. A missing column is null. Unless Columns
	// is set, missing columns come after the object's own.
	Optional []string
	// Partitions adds each key=value directory above an object as a column, unless the object has a
	// column of that name.
	Partitions bool

	// SingleLine declares that no cell holds a line end, so that objects can be split. A cell with
	// a line end is then an error. Tables with neither quotes nor escapes are split even without
	// SingleLine.
	SingleLine bool
	// Ragged accepts rows of any length: missing cells are null, and extra ones
	// are dropped.
	Ragged bool
	// EmptyRows says how to treat a row of only separators, such as ",,". In a table of one column,
	// it applies to a blank line above a row. A spreadsheet means a gap by such a row, and a
	// database means a row of nulls, so by default the row is an error.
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

// Fail makes an empty row an error, Keep delivers it, and Skip leaves it out. A row with a quote in
// it, such as `"",""`, is always kept.
//
// In a table of one column, Fail ignores up to ten blank lines at the end of an object. Keep makes
// every blank line a row, also at the end. Under EmptyIsNull, every blank line is a null, unless
// Skip is set.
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
