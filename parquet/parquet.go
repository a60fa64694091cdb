// Package parquet reads Parquet files, a batch of a column at a time.
//
//	Structs[T]   rows as your struct
//	Rows         rows of any schema
//	Batches[T]   columns as slices, for jobs that only aggregate
//	Count        a record with nothing in it for each row, from the footer alone
//
// A range owns the row groups that start in it. Only the wanted columns are fetched,
// in merged requests that run ahead of the decoding. Under [inputformat.Where] on a
// column, only the row groups and pages are fetched that statistics, bloom filters and
// the page index cannot rule out.
//
// The strings, lists and pointers of a record are allocated together with those of
// its neighbours. To keep a few records out of very many, clone what you keep.
//
// The files of a table include rows that were deleted, so [inputformat.Input.ListStatus]
// refuses them. Packages delta and iceberg read those.
package parquet

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/magic"
	"github.com/inputformat/inputformat/tabular"
)

// A Row is a record of [Rows], or a struct within one. It is the caller's to keep.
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
// A map's keys are as they would be printed.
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

// Schema returns the columns of a range's object, from its footer.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return tabular.SchemaOf(Files{}, src) }
