package tabular

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
)

const defaultBatchSize = 4096

// Batches returns a format that delivers many rows as one record. Each field of T is a slice of one
// column's values, so all the slices of a record have one length:
//
//	type Sales struct {
//		Country []string
//		Cents   []int64
//		Rebate  []*int64 // nil for null; other types are zero
//	}
//
// Fields find their columns, and values are converted, as for [Structs]. The slices are lent: they are valid until
// the next record is read, and must not be modified. You may keep the strings and other values in them.
//
// A batch has up to size rows that meet the input's conditions. A size of 0 means 4096. A batch ends with its group
// (a Parquet row group, an ORC stripe or an Avro block), so it may be short, but it is never empty. Checkpoints count
// batches, so resume with the same size.
func Batches[T any](files Files, options StructOptions, size int) inputformat.Format[T] {
	size = cmp.Or(max(size, 0), defaultBatchSize)
	fields := bind.Fields(reflect.TypeFor[T](), options.Tag)
	s := structShape(files, options, fields, func(b *binding) (func(*scan) inputformat.Decoder[T], error) {
		elements := slices.Clone(fields)
		for i, f := range fields {
			if f.Type.Kind() != reflect.Slice || len(f.Index) > 1 {
				return nil, fmt.Errorf("each field of %v must be a slice of its own, and that for %q is not", reflect.TypeFor[T](), f.Name)
			}
			elements[i].Type = f.Type.Elem()
		}
		fillers, err := b.fields(elements)
		return func(s *scan) inputformat.Decoder[T] {
			batch := new(T)
			columns := newSliceColumns(batch, fields, fillers)
			return batchDecoder[T]{newBatcher(s, size, columns.rowSize, columns.appendRows), batch}
		}, err
	})
	s.batchSize, s.lends = size, true
	return s
}

// batchDecoder is the part of a [batcher] that depends on the record's type.
type batchDecoder[T any] struct {
	*batcher
	batch *T
}

func (d batchDecoder[T]) Next(record *T) (offset int64, err error) {
	offset, err = d.nextBatch()
	*record = *d.batch
	return offset, err
}

// A batcher cuts the rows of a scan into batches.
type batcher struct {
	*feed
	src     *inputformat.Source
	size    int
	rowSize int64 // in a batch, besides strings and lists
	claim   *inputformat.Claim
	// appendRows puts some rows after the first rows of the batch, which are filled.
	appendRows func(filled int, rows *Vector) error

	part  part
	taken int // rows of the part
	slice Vector
}

func newBatcher(s *scan, size int, rowSize int64, appendRows func(int, *Vector) error) *batcher {
	return &batcher{feed: newFeed(s, vectorRows, 0, nil), src: s.src, size: size, rowSize: rowSize, claim: s.src.NewClaim(), appendRows: appendRows}
}

func (d *batcher) nextBatch() (offset int64, err error) {
	defer contain(&err)
	offset = -1
	for filled, bytes := 0, int64(0); filled < d.size; {
		rows, err := d.take(d.size - filled)
		if err != nil || rows == nil && filled > 0 {
			return d.part.anchor, err
		} else if rows == nil {
			continue
		}
		bytes += int64(rows.Len)*d.rowSize + rows.contentSize()
		if err := d.reserve(bytes); err != nil {
			return -1, err
		}
		if err := d.appendRows(filled, rows); err != nil {
			return d.part.anchor, err
		}
		filled += rows.Len
	}
	return d.part.anchor, nil
}

// take returns up to so many rows, or none at the end of a group.
func (d *batcher) take(most int) (_ *Vector, err error) {
	if d.part.rows == nil || d.taken == d.part.rows.Len {
		d.taken = 0
		if d.part, err = d.next(); err != nil || d.part.rows == nil {
			return nil, err
		}
	}
	rows, start := d.part.rows, d.taken
	d.taken = min(start+most, rows.Len)
	if d.taken-start == rows.Len {
		return rows, nil
	}
	d.slice.Slice(rows, start, d.taken)
	return &d.slice, nil
}

func (d *batcher) reserve(bytes int64) error {
	if bytes > d.src.MaxRecord() {
		err := fmt.Errorf("%w: a batch is larger than the limit of %d bytes", inputformat.ErrTooLarge, d.src.MaxRecord())
		return inputformat.Advise(err, inputformat.Remedy{When: "for fewer rows in each", Field: "Size"})
	}
	return d.claim.Reserve(min(bytes, d.claim.MaxScratch()))
}

// sliceColumns are the fields of a record of [Batches].
type sliceColumns struct {
	columns []reflect.Value
	fillers []filler // of each column, or nil for one that stays zero
	rowSize int64
}

// newSliceColumns takes a pointer to the record.
func newSliceColumns(batch any, fields []bind.Field, fillers []filler) *sliceColumns {
	d := &sliceColumns{fillers: fillers}
	for _, field := range fields {
		d.columns = append(d.columns, reflect.ValueOf(batch).Elem().FieldByIndex(field.Index))
		d.rowSize += int64(field.Type.Elem().Size())
	}
	return d
}

func (d *sliceColumns) appendRows(filled int, rows *Vector) error {
	for i, column := range d.columns {
		column.SetLen(filled)
		column.Grow(rows.Len)
		column.SetLen(filled + rows.Len)
		if d.fillers[i] == nil {
			continue
		}
		if err := d.fillers[i](structs.SlotsIn(column).From(filled), rows); err != nil {
			return err
		}
	}
	return nil
}
