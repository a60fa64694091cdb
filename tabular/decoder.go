package tabular

import (
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat"
)

// A decoder makes a record of each row. It fills the records of many rows at once, and hands them out one by one.
type decoder[T any] struct {
	*scan
	fill    func(records []T, rows *Vector) error
	records []T
	taken   int   // of the records
	err     error // of the row after the records
}

// decoding returns the constructor of a decoder, for [shape.bind].
func decoding[T any](fill func(records []T, rows *Vector) error) func(*scan) inputformat.Decoder[T] {
	return func(s *scan) inputformat.Decoder[T] { return &decoder[T]{scan: s, fill: fill} }
}

func (d *decoder[T]) Next(record *T) (int64, error) {
	for d.taken == len(d.records) {
		if d.err != nil {
			return d.run.Anchor, d.err
		}
		if offset, err := d.refill(); err != nil {
			return offset, err
		}
	}
	*record = d.records[d.taken]
	d.taken++
	return d.run.Anchor, nil
}

// Run implements [inputformat.RunDecoder].
func (d *decoder[T]) Run() []T {
	run := d.records[d.taken-1:]
	d.taken = len(d.records)
	return run
}

func (d *decoder[T]) refill() (offset int64, err error) {
	defer contain(&err)
	// The records are written once for each column, so they should stay in the processor's cache.
	const cached = 128 << 10
	d.records, d.taken, offset = d.records[:0], 0, -1
	rows, offset, err := d.next(max(1, cached/max(1, int(unsafe.Sizeof(*new(T))))))
	if err != nil {
		return offset, err
	}
	records := slices.Grow(d.records, rows.Len)[:rows.Len]
	if d.fill(records, rows) != nil {
		records, d.err = d.fillSingly(records, rows)
	}
	d.records = records
	return offset, nil
}

// fillSingly finds the first row that does not fit its record, since the records before that row are due first.
func (d *decoder[T]) fillSingly(records []T, rows *Vector) ([]T, error) {
	var row Vector
	for i := range records {
		row.Slice(rows, i, i+1)
		if err := d.fill(records[i:i+1], &row); err != nil {
			return records[:i], err
		}
	}
	return records, nil
}
