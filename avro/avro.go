// Package avro reads Avro's container files.
//
//	Structs[T]   rows as your struct
//	Rows         rows of any schema
//	Batches[T]   columns as slices, for jobs that only aggregate
//	Count        a record with nothing in it for each row
//
// A file is a header and blocks, each of which ends with the header's 16 random bytes:
//
//	Obj 1 │ schema, codec │ sync │ count size ⟨records⟩ sync │ count size ⟨records⟩ sync │ …
//
// ⟨…⟩ is compressed by any codec of the specification. A record belongs to the range that
// holds the start of the sync mark before its block. Blocks are decoded on all cores.
//
// Each file is read under its own schema, and its columns go by name, as Parquet's do. If
// the schema is not a record, there is one column, "value". The defaults in a schema are
// for readers of older files, and are not used.
package avro

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/magic"
	"github.com/inputformat/inputformat/tabular"
)

// A Row is a record of [Rows], or a record within one. It is the caller's to keep.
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
//	union                            that of its value
type Row = tabular.Row

// Detect reports whether an object's first bytes are those of a container file.
func Detect(head []byte) bool { return magic.Avro(head) }

// Schema returns the columns of a range's object, from its header.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return tabular.SchemaOf(Files{}, src) }
