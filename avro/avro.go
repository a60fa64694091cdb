// Package avro reads Avro's container files.
//
//	Structs[T]   rows as your struct
//	Rows         rows of any schema
//	Batches[T]   columns as slices, for jobs that only aggregate
//	Count        an empty record for each row
//
// A file is a header and blocks, each of which ends with the header's 16 random bytes:
//
//	Obj 1 │ schema, codec │ sync │ count size ⟨records⟩ sync │ count size ⟨records⟩ sync │ …
//
// Those 16 bytes are the sync marker. A record belongs to the range that holds the start of the sync marker before
// its block. ⟨…⟩ may be compressed by any codec of the specification: deflate, Snappy, bzip2, xz or Zstandard.
//
// Unwanted fields are skipped, but all bytes are fetched. Blocks of up to 1 MiB are decoded on all cores. A larger
// block, such as Polars writes, is streamed on one core, and a checkpoint within the block replays it from its start.
//
// Truncation, a bad sync marker and a bad checksum are [inputformat.ErrCorrupt]. A file that is cut exactly between
// two blocks looks whole. Blocks with deflate or with no codec have no checksum.
//
// # Schemas
//
// [Row] lists the Go type of each Avro type.
//
//   - Each file is read under its own schema, and columns are found by name. A schema's defaults and aliases are not
//     used.
//   - If the schema is not a record, the file has one column, "value".
//   - A union is read as the value that it holds. A condition can test a union of null and one type, but not a union
//     of several types.
//   - A record may be recursive, as the nodes of a tree are. Records, arrays and maps may nest 2,000 levels deep.
//   - A logical type that is unknown or not valid is ignored.
//   - Dates and timestamps in Spark's legacy calendar are converted, as in package parquet.
package avro

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/magic"
	"github.com/inputformat/inputformat/tabular"
)

// A Row is a record of [Rows], or the value of a nested Avro record. It is the caller's to keep.
//
// A value is nil for null, and otherwise has one of these types:
//
//	boolean                          bool
//	int, long                        int64
//	float, double                    float32, float64
//	string, enum, uuid               string
//	duration                         string, such as "P1M2DT3.5S"
//	bytes, fixed                     []byte
//	decimal, big-decimal             tabular.Decimal
//	timestamp                        time.Time
//	local-timestamp, date, time      tabular.LocalTime, Date, TimeOfDay
//	array, map, record               []any, map[string]any, Row
//	union                            the type of the value that it holds
type Row = tabular.Row

// Detect reports whether an object's first bytes are those of a container file.
func Detect(head []byte) bool { return magic.Avro(head) }

// Schema returns the columns of a range's object, from its header. It fails if the object is not an Avro file, or is
// damaged there.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return tabular.SchemaOf(Files{}, src) }
