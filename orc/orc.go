// Package orc reads ORC files, as Hive, Athena, Spark and S3 Inventory write them.
//
//	Structs[T]   rows as your struct
//	Rows         rows of any schema
//	Batches[T]   columns as slices, for jobs that only aggregate
//	Count        a record with nothing in it for each row, from the footer alone
//
// A range owns the stripes that start in it. Only the streams of the wanted columns are fetched.
// Under [inputformat.Where] on a column, only the stripes and row groups are fetched that
// statistics and bloom filters cannot rule out.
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
//	UNIONTYPE                        that of its value
//
// A file that has no struct at its top has one column, named value.
//
// The strings of a record are allocated together with those of its neighbours. To keep a few records out of
// very many, clone what you keep.
//
// The files of a transactional Hive table or of an Iceberg table include rows that were deleted, so
// [inputformat.Input.ListStatus] refuses them. Package iceberg reads the latter.
package orc

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/magic"
	"github.com/inputformat/inputformat/tabular"
)

// Detect reports whether an object's first bytes are those of an ORC file.
func Detect(head []byte) bool { return magic.ORC(head) }

// Schema returns the columns of a range's object, from its footer.
func Schema(src *inputformat.Source) (tabular.Schema, error) { return tabular.SchemaOf(Files{}, src) }
