package parquet

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/fill"
)

// A decoder fills a batch of records at a time, and hands them out one by one.
type decoder[T any] struct {
	*scan
	fill  fill.Filler
	batch []T
	taken int // of the batch
}

func newDecoder[T any](s *scan, filler fill.Filler) *decoder[T] {
	// A batch is written once for each column, so it should stay in the processor's cache.
	const cached = 128 << 10
	size := min(int64(s.step), max(1, cached/int64(max(1, unsafe.Sizeof(*new(T))))), s.largestGroup())
	return &decoder[T]{scan: s, fill: filler, batch: make([]T, 0, size)}
}

func (d *decoder[T]) Next(record *T) (int64, error) {
	if d.taken == len(d.batch) {
		if offset, err := d.refill(); err != nil {
			return offset, err
		}
	}
	*record = d.batch[d.taken]
	d.taken++
	return d.anchor, nil
}

// Run implements [inputformat.RunDecoder].
func (d *decoder[T]) Run() []T {
	run := d.batch[d.taken-1:]
	d.taken = len(d.batch)
	return run
}

func (d *decoder[T]) refill() (offset int64, err error) {
	defer contain(&err)
	d.batch, d.taken = d.batch[:0], 0
	n, err := d.next(cap(d.batch))
	if err != nil {
		return -1, err
	}
	err = d.fill(fill.SlotsOf(reflect.ValueOf(d.batch[:n])))
	switch {
	case err == nil:
		d.batch = d.batch[:n]
		return 0, nil
	case n == 1:
		return d.anchor, ofFilling(err)
	}
	// The rows before the one at fault are due first, so go through them one at a time.
	d.back()
	d.batch = d.batch[:0:1]
	return d.refill()
}

// ofFilling gives the error of a filler its kind.
func ofFilling(err error) error {
	if errors.As(err, new(fill.UnfitError)) {
		return fmt.Errorf("%w: %w", inputformat.ErrUnsupported, err)
	}
	return ofReading(err)
}
