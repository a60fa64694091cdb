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
	columnWeight = 1024
	// alignedWeight is about what a field takes for a row in which its record is null.
	alignedWeight = 4
	// sweepWeight is how much is decoded between two sweeps, which keep the memory of rare fields from adding up.
	sweepWeight = 2 << 20
)

// A Decoder appends records to the wanted columns. It belongs to one goroutine.
type Decoder struct {
	reader
	// Refusals are the rows so far that have a value which cannot be read, in their order.
	Refusals []Refusal

	root     *column
	branches map[branchKey]*column
	unswept  int64 // the weight since the last sweep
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
	d := &Decoder{reader: reader{allow: allow}, root: newColumn(s.root, wanted, new(level)), branches: map[branchKey]*column{}, calendar: calendar}
	return d
}

// Len returns the number of records since the last Reset.
func (d *Decoder) Len() int { return d.root.Len }

// Weight returns about the memory that those records take.
func (d *Decoder) Weight() int64 { return d.weight }

// Reset empties the columns, and keeps their memory.
func (d *Decoder) Reset() {
	d.unswept += d.weight
	sweeps := d.unswept > sweepWeight
	d.root.reset(sweeps)
	for key, branch := range d.branches {
		if sweeps && branch.Len == 0 {
			delete(d.branches, key)
		}
		branch.reset(sweeps)
	}
	if sweeps {
		d.unswept = 0
	}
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
	for _, branch := range d.branches {
		branch.truncate(branch.Len) // a whole row that no place names does no harm
	}
	d.Refusals = slices.DeleteFunc(d.Refusals, func(r Refusal) bool { return r.Row >= n })
}

// Finish returns the records as a struct vector, which is valid until Reset. No record can be appended before that.
func (d *Decoder) Finish() *tabular.Vector { return d.root.finish(nil) }

// fieldAtHand returns the field of the file's records that is being decoded.
func (d *Decoder) fieldAtHand() int {
	return slices.IndexFunc(d.root.children, func(c *column) bool { return c != nil && c.Len == d.root.Len })
}

// A branchKey names the column of a union's branch, or of a record that refers to itself. All values of one node at
// one depth share a column, so a tree needs a column for each of its levels and not for each of its paths.
type branchKey struct {
	node  *node
	depth int
}

// decodeBranch decodes a value that only a [tabular.Row]'s types can hold.
func (d *Decoder) decodeBranch(n *node) place {
	key := branchKey{n, d.depth}
	branch := d.branches[key]
	if branch == nil {
		d.spend(columnWeight)
		branch = newColumn(n, nil, new(level))
		d.branches[key] = branch
	}
	if branch.level.rowWeight == 0 {
		branch.level.addColumn(d)
	}
	branch.level.addRows(d, 1)
	branch.decode(d)
	return place{branch, branch.Len - 1}
}

// A level weighs the columns that have the same rows: the fields of the file's records or of an optional record,
// or the items of an array. Each column in use counts for every row, since a null takes as much room as a value.
type level struct {
	rows, rowWeight int64
	aligned         *level // for the fields of an optional record, the level whose rows finish gives them
}

func (l *level) addRows(d *Decoder, n int64) {
	n = min(n, math.MaxInt32) // which is past any limit
	l.rows += n
	d.spend(n * l.rowWeight)
}

func (l *level) addColumn(d *Decoder) {
	l.widen(d, ValueWeight)
	if l.aligned != nil {
		l.aligned.widen(d, alignedWeight)
	}
}

func (l *level) widen(d *Decoder, weight int64) {
	l.rowWeight += weight
	d.spend(weight * l.rows)
}
