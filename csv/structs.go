package csv

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jszwec/csvutil"

	"github.com/inputformat/inputformat"
)

// Structs is the format of tables whose rows fill a struct, by the csv tags of
// package [csvutil]:
//
//	type Order struct {
//		ID    int      `csv:"id"`
//		Price *float64 `csv:"price"` // nil if the cell is empty or null
//	}
//
// Columns with no field are left out.
type Structs[T any] struct {
	Rows
	// AllowMissing leaves a field zero if an object has no column for it. By
	// default that is an error.
	AllowMissing bool
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	var zero T
	fields, err := csvutil.Header(zero, "")
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%T has no exported field", zero)
	}
	d, err := f.open(src)
	if err != nil {
		return nil, err
	}
	s := &structDecoder[T]{rows: &rowDecoder{decoder: d}}
	if len(d.columns) == 0 {
		return s, nil
	}
	header := slices.Clone(d.columns)
	for _, field := range fields {
		if i := findColumn(header, field); i >= 0 && (header[i] == field || !slices.Contains(fields, header[i])) {
			header[i] = field
		} else if !f.AllowMissing {
			return nil, cmp.Or(fmt.Errorf("%w; to leave its field zero, set AllowMissing", lacks(d.columns, field)), d.Close())
		}
	}
	if s.filler, err = csvutil.NewDecoder(&s.row, header...); err != nil {
		return nil, cmp.Or(err, d.Close())
	}
	return s, nil
}

type structDecoder[T any] struct {
	rows   *rowDecoder
	row    heldRow
	filler *csvutil.Decoder
}

// heldRow is a [csvutil.Reader] of the row that is at hand.
type heldRow Row

func (r *heldRow) Read() ([]string, error) { return r.Cells, nil }

func (d *structDecoder[T]) Next(record *T) (int64, error) {
	anchor, err := d.rows.Next((*Row)(&d.row))
	if err != nil {
		return anchor, err
	}
	var zero T // so that no record shares what the one before points to
	*record = zero
	if err := d.filler.Decode(record); err != nil {
		return d.rows.offset, d.rows.explain(fault(err.Error()))
	}
	return anchor, nil
}

func (d *structDecoder[T]) Close() error { return d.rows.Close() }
