// Package parquet reads Parquet files. It has four formats:
//
//	Structs[T]   rows as your struct
//	Rows         rows of any schema
//	Batches[T]   columns as slices, for jobs that only aggregate
//	Count        an empty record for each row, from the footer alone
//
// Columns are found by name. [Row] lists the Go type of each Parquet type, and [Schema] returns a file's columns.
//
// A range owns the row groups that start in it. Only the wanted columns are fetched, in merged requests that run
// ahead of the decoding. With an [inputformat.Where] on a column, a range also skips the row groups and pages that
// statistics, bloom filters or the page index rule out. Metadata that a file's writer is known to get wrong is not
// used for that.
//
// The data files of a table include rows that were deleted, so [inputformat.Input.ListStatus] refuses them. Read
// tables with the packages delta and iceberg.
//
// # Spark's legacy calendar
//
// Spark counts dates and timestamps before October 1582 in the Julian calendar if it is older than version 3 (3.1 for
// INT96), or if it writes in the mode LEGACY. The footer shows this, and the values are converted. A timestamp before
// 1900 in such a file is [inputformat.ErrUnsupported], unless the writer's time zone is UTC or a fixed offset.
//
// # Memory
//
// Strings, lists and pointers are allocated for about 1,000 rows at once, and rows share the strings of a dictionary.
// A record that you keep holds on to that memory. So to keep a few records out of very many, clone their values.
//
// A footer is fetched and parsed once for all the ranges of its file that an input reads, and is claimed from the
// budget while it is kept. A worker claims a page and a dictionary for each wanted column, which is about 1 MiB a
// column with most writers. It also claims 10 to 32 MiB for the stored bytes of a large row group. So the default
// budget lets 3 or 4 workers read 16 such columns each. The other workers wait, and their cores decode for the
// workers that run. Raise the input's Memory to run them all.
//
// If a file's pages do not fit the budget at all, the error names a Memory that is enough. That figure comes from the
// page headers: in a large file, from the 200 or so pages of each column that are likely to be largest.
package parquet

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/magic"
	"github.com/inputformat/inputformat/tabular"
)

// A Row is a record of [Rows], or the value of a struct column. It is the caller's to keep.
//
// A value is nil for null, and otherwise has one of these types:
//
//	BOOLEAN                       bool
//	integers                      int64, or uint64 if they are unsigned
//	FLOAT and FLOAT16, DOUBLE     float32, float64
//	STRING, ENUM, JSON, UUID      string
//	INTERVAL                      string, such as "P1M2DT3.5S"
//	other bytes                   []byte
//	DECIMAL                       Decimal
//	TIMESTAMP in UTC, INT96       time.Time
//	other TIMESTAMP, DATE, TIME   LocalTime, Date, TimeOfDay
//	LIST, MAP, struct             []any, map[string]any, Row
//
// A map's keys are converted to strings by [tabular.Text]. An INT96 is taken for a timestamp in UTC.
type Row = tabular.Row

// The values that Go has no type for.
type (
	// A Decimal is an exact number with all the digits of its scale, such as "-12.30".
	Decimal = tabular.Decimal
	// A Date is a day, as its midnight in UTC.
	Date = tabular.Date
	// A LocalTime is a date and time in no time zone, as if in UTC.
	LocalTime = tabular.LocalTime
	// A TimeOfDay is the time since midnight.
	TimeOfDay = tabular.TimeOfDay
)

// Detect reports whether an object's first bytes are those of a Parquet file.
func Detect(head []byte) bool { return magic.Parquet(head) }

// Schema returns the columns of a range's object, from its footer. It fails if the object is not a Parquet file, or
// is damaged there.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return tabular.SchemaOf(Files{}, src) }
