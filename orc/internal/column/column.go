// Package column decodes the columns of one stripe to vectors.
//
// ORC stores no value for a null, and nothing in a field for a row whose struct is null. A vector has an entry for
// every row, so each column spreads its values out:
//
//	present   1 0 1 1      the vector   Valid   true false true true
//	data      7 8 9                     Words   7    0     8    9
package column

import (
	"errors"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/tabular"
)

// ErrNoRoom says that some rows take more memory than they were given. Fewer rows may fit.
var ErrNoRoom = errors.New("the rows take too much memory")

// A Room is how many more bytes the vectors of some rows may take.
type Room int64

func (r *Room) take(n int64) error {
	*r -= Room(n)
	if *r < 0 {
		return ErrNoRoom
	}
	return nil
}

// A Column reads one node of the schema, with the wanted nodes within it.
type Column struct {
	node    *meta.Node
	present *stream.Runs[bool] // nil if the column has no null of its own
	values  decoder
	vector  tabular.Vector
	valid   []bool
}

// A decoder reads the values of a column that are not null.
type decoder interface {
	// peek puts the next n values in a vector, whose Len and Valid are set. wanted narrows the fields of a struct, unless it is nil.
	peek(v *tabular.Vector, n int, wanted tabular.Projection, room *Room) error
	discard(n int64) error
}

// Peek returns the next n rows, which are valid until the column's next call. Of a struct, it returns the
// wanted fields, or all that the column was opened with if wanted is nil.
func (c *Column) Peek(n int, wanted tabular.Projection, room *Room) (*tabular.Vector, error) {
	return c.peek(n, nil, n, wanted, room)
}

// peek is for n rows of a struct. The column has only so many stored rows, which are those that outer is true for. outer may be nil.
func (c *Column) peek(n int, outer []bool, stored int, wanted tabular.Projection, room *Room) (*tabular.Vector, error) {
	const perRow = 16
	if err := room.take(perRow * int64(n)); err != nil {
		return nil, err
	}
	v := &c.vector
	*v = tabular.Vector{Type: c.node.Type, Len: n, Valid: outer}
	if c.present != nil {
		present, err := c.present.Peek(stored)
		if err != nil {
			return nil, err
		}
		stored = batch.CountTrue(present)
		if stored < len(present) {
			v.Valid = batch.Spread(&c.valid, present, outer)
		}
	}
	return v, c.values.peek(v, stored, wanted, room)
}

// Discard passes over n rows.
func (c *Column) Discard(n int64) error {
	if c.present == nil {
		return c.values.discard(n)
	}
	var stored int64
	if err := c.present.Each(n, func(present []bool) { stored += int64(batch.CountTrue(present)) }); err != nil {
		return err
	}
	return c.values.discard(stored)
}
