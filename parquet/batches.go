package parquet

import (
	"cmp"
	"fmt"
	"io"
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/fill"
)

// Batches is the format of Parquet files as columns. Each field of T is a slice, and a
// record is a batch of rows, so all its slices have one length:
//
//	type Sales struct {
//		Country []string
//		Cents   []int64
//		Rebate  []*int64 // nil for null; other types are zero
//	}
//
// The elements take columns as the fields of [Structs] do. The slices are lent: they are
// valid until the next record is read, and must not be modified. What they hold may be kept.
//
// A batch is the next Size rows of a row group that meet the input's conditions, or all
// that are left of those. It is never empty.
type Batches[T any] struct {
	// Size is 4096 by default. Checkpoints count batches, so they hold for one size only.
	Size int
	// AllowMissing is as for [Structs].
	AllowMissing bool
}

func (f Batches[T]) size() int { return cmp.Or(max(f.Size, 0), 4096) }

func (f Batches[T]) binding() binding {
	return binding{record: reflect.TypeFor[T](), allowMissing: f.AllowMissing, hasSlices: true}
}

// Layout implements [inputformat.Format].
func (f Batches[T]) Layout(o inputformat.Object, _ []byte) inputformat.Layout {
	layout := f.binding().layout(o)
	layout.Settings += fmt.Sprint(" batch=", f.size())
	layout.Lends = true
	return layout
}

// Open implements [inputformat.Format].
func (f Batches[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	binding := f.binding()
	s, err := newScan(binding, src)
	if err != nil {
		return nil, err
	}
	d := &batchDecoder[T]{scan: s, size: int(min(int64(f.size()), s.largestGroup()))}
	for _, field := range binding.fields() {
		d.columns = append(d.columns, reflect.ValueOf(&d.batch).Elem().FieldByIndex(field.Index))
		d.rowSize += int64(field.Type.Elem().Size())
	}
	return d, nil
}

type batchDecoder[T any] struct {
	*scan
	size    int
	batch   T
	columns []reflect.Value // its fields
	rowSize int64           // in those
	held    int64
}

func (d *batchDecoder[T]) Next(record *T) (_ int64, err error) {
	defer contain(&err)
	rows := 0
	for bytes := int64(d.size) * d.rowSize; rows < d.size; {
		n, err := d.nextInGroup(d.size - rows)
		if err == io.EOF && rows == 0 {
			n, err = d.next(d.size)
		} else if err == io.EOF {
			break
		}
		if err != nil {
			return -1, err
		}
		bytes += d.bytes()
		if err := d.makeRoom(bytes); err != nil {
			return -1, err
		}
		for i, fillColumn := range d.fillers {
			if fillColumn == nil {
				continue
			}
			if err := fillColumn(fill.SlotsOf(d.columns[i].Slice(rows, rows+n))); err != nil {
				return d.anchor, ofFilling(err)
			}
		}
		rows += n
	}
	for _, column := range d.columns {
		column.SetLen(rows)
	}
	*record = d.batch
	return d.anchor, nil
}

// makeRoom claims what the batch has come to, and allocates its slices if it is the first.
func (d *batchDecoder[T]) makeRoom(bytes int64) error {
	if bytes > d.src.MaxRecord() {
		err := fmt.Errorf("%w: a batch is larger than the limit of %d bytes", inputformat.ErrTooLarge, d.src.MaxRecord())
		return inputformat.Advise(err, inputformat.Remedy{When: "for fewer rows in each", Field: "Size"})
	}
	if err := d.memory.Resize(&d.held, max(d.held, bytes)); err != nil {
		return err
	}
	for _, column := range d.columns {
		if column.IsNil() {
			column.Set(reflect.MakeSlice(column.Type(), d.size, d.size))
		}
	}
	return nil
}
