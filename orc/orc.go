// Package orc reads ORC files, as Hive, Athena, Spark and S3 Inventory write them.
//
//	Structs[T]   rows as your struct
//	Rows         rows of any schema
//	Batches[T]   columns as slices, for jobs that only aggregate
//	Count        an empty record for each row, from the footer alone
//
// A range owns the stripes that start in it. Only the streams of the wanted columns are fetched.
// With an [inputformat.Where] on a column, a range also skips the stripes and row groups that statistics or
// bloom filters rule out. Metadata that a file's writer is known to get wrong is not used for that.
//
// Versions 0.11 and 0.12 are read, with all types, and with zlib, Snappy, LZ4 or zstd. LZO, Brotli and encrypted
// columns are [inputformat.ErrUnsupported]. ORC has no checksums, so damage may pass for other values.
//
// A value in a [tabular.Row] is nil for null, and otherwise has one of these types:
//
//	BOOLEAN                          bool
//	TINYINT, SMALLINT, INT, BIGINT   int64
//	FLOAT, DOUBLE                    float32, float64
//	STRING, VARCHAR, CHAR            string; a CHAR keeps its padding
//	BINARY                           []byte
//	DECIMAL, DATE                    tabular.Decimal, tabular.Date
//	TIMESTAMP                        tabular.LocalTime: what the writer's clock showed
//	TIMESTAMP WITH LOCAL TIME ZONE   time.Time
//	ARRAY, MAP, STRUCT               []any, map[string]any, tabular.Row
//	UNIONTYPE                        the type of the value that it holds; no condition can test it
//
// If a file's top-level type is not a struct, the file has one column, "value".
//
// A TIMESTAMP is read in the time zone that the file names, or in UTC if it names none. The package links its own
// time zone data, so it also works on Lambda. Days before October 1582 are converted from the Julian calendar if
// the writer counted them so, as Java's writer does for Hive and Spark.
//
// The strings of neighbouring records share memory. So to keep a few records out of very many, clone their strings.
//
// The files of a transactional Hive table or of an Iceberg table include rows that were deleted, so
// [inputformat.Input.ListStatus] refuses them. Read an Iceberg table with package iceberg.
package orc

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/magic"
	"github.com/inputformat/inputformat/tabular"
)

// Detect reports whether an object's first bytes are those of an ORC file.
func Detect(head []byte) bool { return magic.ORC(head) }

// Schema returns the columns of a range's object, from its footer. It fails if the object is not an ORC file, or is
// damaged there.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return tabular.SchemaOf(Files{}, src) }
