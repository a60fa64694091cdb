package csv

import (
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
)

// columns turns the cells of a row into those that are wanted.
type columns struct {
	bound     []bind.Binding
	names     []string
	constants [][]byte // for each name: its partition's value, or nil
	places    []int    // for each name: its place in the row, or -1
	areOwn    bool     // they are the row's, in its order
	picked    [][]byte
}

func (f Rows) choice() bind.Choice {
	return bind.Choice{Columns: f.Columns, Optional: f.Optional, Partitions: f.Partitions}
}

func (f Rows) columnsOf(o inputformat.Object, header []string) (columns, error) {
	bound, err := f.choice().Bind(bind.Header{Columns: header, Partitions: o.Partitions()})
	return newColumns(bound, len(header)), err
}

// newColumns is for rows that have width cells.
func newColumns(bound []bind.Binding, width int) columns {
	c := columns{bound: bound, names: make([]string, len(bound)), constants: make([][]byte, len(bound)), areOwn: len(bound) == width}
	for i, b := range bound {
		c.names[i], c.places = b.Name, append(c.places, b.Column)
		c.areOwn = c.areOwn && b.Column == i
		if b.Partition != nil && !b.Partition.Null {
			c.constants[i] = []byte(b.Partition.Value)
		}
	}
	return c
}

// pick returns cells that are valid until the next call.
func (c *columns) pick(row [][]byte) [][]byte {
	if c.areOwn {
		return row
	}
	if c.picked == nil {
		c.picked = slices.Clone(c.constants)
	}
	picked := c.picked[:len(c.places)]
	for i, place := range c.places {
		if place >= 0 {
			picked[i] = row[place]
		}
	}
	return picked
}
