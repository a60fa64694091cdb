package tabular

import (
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/batch"
)

// A recordMaker makes the records of rows. It belongs to one goroutine at a time.
type recordMaker[T any] struct {
	fill func(records []T, rows *Vector) error
	// reset, unless it is nil, is told that the records so far are out of use.
	reset func()
}

// A decoder makes a record of each row. It fills the records of many rows at once, and hands them out one by one.
type decoder[T any] struct {
	*feed
	recordMaker[T]
	own     []T // the memory of the records that no spare core has made
	records []T
	anchor  int64
	taken   int   // of the records
	err     error // of the row after the records
}

// decoding returns the [shape.bind] of records that are rows. Each spare core binds a maker of its own.
func decoding[T any](bindMaker func(*binding) (recordMaker[T], error)) func(*binding) (func(*scan) inputformat.Decoder[T], error) {
	// The records are written once for each column, so they should stay in the processor's cache.
	const cached = 128 << 10
	size := int64(unsafe.Sizeof(*new(T)))
	return func(b *binding) (func(*scan) inputformat.Decoder[T], error) {
		own, err := bindMaker(b)
		newMake := func() func([]part) {
			other, _ := bindMaker(b.fresh()) // it cannot fail, since the same call has just succeeded
			return other.ahead()
		}
		return func(s *scan) inputformat.Decoder[T] {
			return &decoder[T]{feed: newFeed(s, int(max(1, cached/max(1, size))), size, newMake), recordMaker: own}
		}, err
	}
}

// ahead returns the function that makes the records of a load.
func (m recordMaker[T]) ahead() func([]part) {
	var all []T
	return func(parts []part) {
		if m.reset != nil {
			m.reset()
		}
		n := rowsIn(parts)
		clear(all[min(n, len(all)):]) // or the records of an earlier load would keep their strings in memory
		free := batch.Resize(&all, n)
		for i, p := range parts {
			if p.rows == nil {
				continue
			}
			// The reader's core has these records in its cache. One sweep fetches them from there faster than a column's scattered writes.
			clear(free[:p.rows.Len])
			if m.fill(free[:p.rows.Len], p.rows) == nil {
				parts[i].made, free = free[:p.rows.Len], free[p.rows.Len:]
			}
		}
	}
}

func rowsIn(parts []part) (n int) {
	for _, p := range parts {
		if p.rows != nil {
			n += p.rows.Len
		}
	}
	return n
}

func (d *decoder[T]) Next(record *T) (int64, error) {
	for d.taken == len(d.records) {
		if d.err != nil {
			return d.anchor, d.err
		}
		if err := d.refill(); err != nil {
			return d.anchor, err
		}
	}
	*record = d.records[d.taken]
	d.taken++
	return d.anchor, nil
}

// Run implements [inputformat.RunDecoder].
func (d *decoder[T]) Run() []T {
	run := d.records[d.taken-1:]
	d.taken = len(d.records)
	return run
}

func (d *decoder[T]) refill() (err error) {
	defer contain(&err)
	p, err := d.next()
	d.records, _ = p.made.([]T)
	d.taken, d.anchor = 0, p.anchor
	if err != nil || p.rows == nil || d.records != nil {
		return err
	}
	if d.reset != nil {
		d.reset()
	}
	records := batch.Resize(&d.own, p.rows.Len)
	if d.fill(records, p.rows) != nil {
		records, d.err = d.fillSingly(records, p.rows)
	}
	d.records = records
	return nil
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
