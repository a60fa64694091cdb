package columns

import (
	"math"
	"slices"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/tabular"
)

const (
	// ValueWeight is about what a value takes in memory, besides its text.
	ValueWeight = 32
	// columnWeight is about what a column takes before it has values.
	columnWeight = 512
)

// A Decoder appends records to the wanted columns. It belongs to one goroutine.
type Decoder struct {
	reader
	// Refusals are the rows so far that have a value which cannot be read, in their order.
	Refusals []Refusal

	root     *column
	calendar sparktime.Calendar
	strings  structs.Arena
}

// A Refusal is why one field of a record cannot be read. It fails a read only if that row and that field are wanted.
type Refusal struct {
	Row, Field int
	Err        error
}

// NewDecoder returns a decoder of some columns.
func NewDecoder(s *Schema, wanted tabular.Projection, calendar sparktime.Calendar, allow Allow) *Decoder {
	d := &Decoder{reader: reader{allow: allow}, root: newColumn(s.root, wanted, new(level), -1), calendar: calendar}
	d.root.addChildren()
	return d
}

// Len returns the number of records since the last Reset.
func (d *Decoder) Len() int { return d.root.Len }

// Weight returns about the memory that those records take.
func (d *Decoder) Weight() int64 { return d.weight }

// Reset empties the columns, and keeps their memory.
func (d *Decoder) Reset() {
	d.root.reset()
	d.weight, d.allowed, d.Refusals = 0, 0, d.Refusals[:0]
}

// Decode appends up to n records from the start of data, and returns the data after them. It stops
// early once the Weight is enough. After an error, the columns have the records before the fault.
func (d *Decoder) Decode(data []byte, n int, enough int64) (rest []byte, err error) {
	d.data, d.at, d.depth = data, 0, 0
	rows, end := d.Len(), 0
	defer func() {
		switch v := recover().(type) {
		case nil:
		case failure:
			d.Truncate(rows)
			rest, err = data[end:], v.error
		default:
			panic(v)
		}
	}()
	for ; n > 0 && d.weight < enough; n-- {
		d.root.level.addRows(d, 1)
		d.root.decode(d)
		rows, end = rows+1, d.at
	}
	return data[end:], nil
}

// Truncate drops the records after the first n.
func (d *Decoder) Truncate(n int) {
	d.root.truncate(n)
	d.Refusals = slices.DeleteFunc(d.Refusals, func(r Refusal) bool { return r.Row >= n })
}

// Finish returns the records as a struct vector, which is valid until Reset. No record can be appended before that.
func (d *Decoder) Finish() *tabular.Vector { return d.root.finish(d.Len()) }

// A level weighs the columns that have the same rows: those of the file's records, or those of one array's
// items. Each column in use counts for every row, since a null takes as much room as a value.
type level struct{ rows, columns int64 }

func (l *level) addRows(d *Decoder, n int64) {
	n = min(n, math.MaxInt32) // which is past any limit
	l.rows += n
	d.spend(n * l.columns * ValueWeight)
}

func (l *level) addColumns(d *Decoder, n int) {
	l.columns += int64(n)
	d.spend(int64(n) * l.rows * ValueWeight)
}
