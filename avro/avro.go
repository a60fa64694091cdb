// Package avro reads Avro's container files.
//
//	Structs[T]   rows as your struct
//	Rows         rows of any schema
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
	"github.com/inputformat/inputformat/avro/internal/values"
	"github.com/inputformat/inputformat/internal/bind"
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
func Schema(src *inputformat.Source) ([]tabular.Column, error) {
	f, err := open(src, nil)
	if err != nil {
		return nil, err
	}
	return f.root.Columns(), nil
}

// Rows is the format of Avro files of any schema. Its zero value is ready to use.
type Rows struct {
	// Columns, if set, picks the columns and their order. A name may be in any letter
	// case, a path such as addr.city, or the key of a partition, and the rows have it
	// as it is spelled here. One that a file lacks is an error.
	Columns []string
	// Optional columns are null in a file that lacks them, also for a condition.
	Optional []string
	// Partitions adds each key=value directory above a file as a column of strings,
	// unless the row has one of that name.
	Partitions bool
}

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.Through(nil).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[Row], error) {
	return f.Through(nil).Open(src)
}

// Through returns the format for the files of a table.
func (f Rows) Through(viewer tabular.Viewer) inputformat.Format[Row] {
	return format[Row]{viewer: viewer, lacks: bind.Choice(f).Lacks, plan: f.plan}
}

func (f Rows) plan(file *file) (values.Plan[Row], error) {
	return values.Rows(file.schema, file.root, file.partitions, bind.Choice(f))
}

// Count is [Rows] for counting: it has a record for each row, and makes no values but those of a condition.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.Through(nil).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return f.Through(nil).Open(src)
}

// Through returns the format for the files of a table.
func (f Count) Through(viewer tabular.Viewer) inputformat.Format[struct{}] {
	plan := func(file *file) (values.Plan[struct{}], error) {
		_, err := Rows(f).plan(file)
		return values.Skip(file.schema), err
	}
	return format[struct{}]{viewer: viewer, lacks: bind.Choice(f).Lacks, plan: plan}
}
