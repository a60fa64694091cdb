// Package toarrow reads Parquet, ORC, Avro and tables as Apache Arrow record batches:
//
//	in, err := s3input.New(ctx, toarrow.Batches{Files: parquet.Files{}}, "s3://lake/orders/")
//	...
//	reader, err := toarrow.NewReader(ctx, in) // for ADBC, Flight or DuckDB
//
// Every field is nullable, and the types are:
//
//	bool, float32, float64, string, bytes   the same
//	int, uint                               as wide as the file says; 64 bits in a table
//	decimal                                 decimal128, or decimal256 past 38 digits
//	date, time                              date32, and time32 or time64
//	timestamp, local timestamp              timestamp in UTC, or with no zone
//	a duration                              duration
//	uuid, interval                          string, as it is printed
//	list, map, struct                       the same
//	variant, union, a recursive struct      string, with the extension name arrow.json
//
// Only a program that imports this package links Arrow's arrays.
package toarrow

import (
	"errors"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// Batches is a format whose records are Arrow record batches. A batch has up to Size rows that meet the input's
// conditions, all from one row group, stripe or block. It is never empty, and is the caller's to keep. Go's garbage
// collector frees its memory, so calling Release is optional.
type Batches struct {
	// Files is the format of the objects: parquet.Files{}, orc.Files{}, avro.Files{}, delta.Files{} or iceberg.Files{}.
	Files tabular.Files
	// Choice has the fields Columns, Optional and Partitions.
	tabular.Choice

	// Size is the most rows in a batch, 4096 by default. Checkpoints count batches, so resume with the same Size.
	Size int

	// TimeUnit, if set, is the unit of all timestamps: time.Second, Millisecond, Microsecond or Nanosecond. By
	// default a timestamp keeps its file's unit, or has microseconds in a table. A timestamp that does not fit the
	// unit, such as the year 9999 in ORC's nanoseconds, is an error that names a TimeUnit which holds it.
	TimeUnit time.Duration

	// Schema, if set, is the schema of every batch, even if the files' schemas differ. Its fields choose the columns
	// in place of Columns, and may have the types that the package's documentation lists. Each column is converted to
	// its field's type. A value that the conversion would change is an error, except that a decimal or a string
	// becomes the nearest float.
	Schema *arrow.Schema

	onSchema func(*arrow.Schema) // is told the schema of each file, or is nil
}

func (f Batches) format() inputformat.Format[arrow.RecordBatch] {
	choice := f.Choice
	if f.Schema != nil {
		choice.Columns = nil
		for _, field := range f.Schema.Fields() {
			choice.Columns = append(choice.Columns, field.Name)
		}
	}
	return tabular.Build(f.Files, choice, f.Size, f.newBuilder)
}

// Layout implements [inputformat.Format].
func (f Batches) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	if f.Files == nil {
		return inputformat.Layout{} // and Open says so
	}
	return f.format().Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Batches) Open(src *inputformat.Source) (inputformat.Decoder[arrow.RecordBatch], error) {
	if f.Files == nil {
		return nil, errors.New("toarrow.Batches needs Files, such as parquet.Files{}")
	}
	return f.format().Open(src)
}

// A builder makes the batches of one file.
type builder struct {
	batch   *array.RecordBuilder
	columns []appender
}

func (f Batches) newBuilder(columns tabular.Schema) (tabular.Builder[arrow.RecordBatch], error) {
	if _, isKnown := timeUnits[f.TimeUnit]; !isKnown && f.TimeUnit != 0 {
		return nil, fmt.Errorf("the TimeUnit %v is none of Arrow's: a second, or a thousandth, millionth or billionth of that", f.TimeUnit)
	}
	schema := f.Schema
	if schema == nil {
		schema = arrow.NewSchema(f.fieldsOf(columns), nil)
	}
	for _, field := range schema.Fields() {
		if err := checkType(field.Type); err != nil {
			return nil, blame(field.Name, err)
		}
	}
	if f.onSchema != nil {
		f.onSchema(schema)
	}
	b := &builder{batch: array.NewRecordBuilder(memory.NewGoAllocator(), schema)}
	for i, column := range columns {
		appendColumn, err := newAppender(b.batch.Field(i), schema.Field(i), column.Type)
		if err != nil {
			return nil, blame(column.Name, err)
		}
		b.columns = append(b.columns, appendColumn)
	}
	return b, nil
}

func blame(column string, err error) error {
	return fmt.Errorf("%w: the column %q, as Arrow: %w", inputformat.ErrUnsupported, column, err)
}

// Append implements [tabular.Builder].
func (b *builder) Append(rows *tabular.Vector) error {
	for i, appendColumn := range b.columns {
		if err := appendColumn(rows.Children[i]); err != nil {
			return blame(b.batch.Schema().Field(i).Name, err)
		}
	}
	return nil
}

// Finish implements [tabular.Builder].
func (b *builder) Finish() (arrow.RecordBatch, error) {
	batch := b.batch.NewRecordBatch()
	for i, column := range batch.Columns() {
		if field := batch.Schema().Field(i); hasForbiddenNull(field, column, 0) {
			return nil, blame(field.Name, errors.New("it has a null where its field in the Schema is not Nullable"))
		}
	}
	return batch, nil
}

// hasForbiddenNull allows so many nulls, which are those of the struct around the field.
func hasForbiddenNull(field arrow.Field, values arrow.Array, allowed int) bool {
	isForbidden := !field.Nullable && values.NullN() > allowed
	switch values := values.(type) {
	case *array.Struct:
		for i, inner := range field.Type.(*arrow.StructType).Fields() {
			isForbidden = isForbidden || hasForbiddenNull(inner, values.Field(i), values.NullN())
		}
	case array.ListLike:
		return isForbidden || hasForbiddenNull(field.Type.(arrow.ListLikeType).ElemField(), values.ListValues(), 0)
	}
	return isForbidden
}
