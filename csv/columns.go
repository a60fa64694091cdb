package csv

import (
	"slices"

	"github.com/inputformat/inputformat"
)

// columns turns the cells of a row into those that are wanted.
type columns struct {
	names     []string
	places    []int    // of each in the row; nil if they are the row's own
	constants [][]byte // the partitions, which count as following the row's cells
	picked    [][]byte
}

func (f Rows) columnsOf(o inputformat.Object, header []string) (c columns, _ error) {
	wanted := header
	if len(f.Columns) > 0 {
		wanted = f.Columns
	}
	var partitions []inputformat.Partition
	if f.Partitions {
		partitions = o.Partitions()
	}
	var keys []string
	for _, p := range partitions {
		keys, c.constants = append(keys, p.Key), append(c.constants, cellOf(p))
	}
	if len(f.Columns)+len(keys) == 0 {
		return columns{names: header}, nil
	}

	for _, name := range wanted {
		own, partition := findColumn(header, name), findColumn(keys, name)
		switch {
		case own >= 0:
			c.add(name, own)
		case partition >= 0:
			c.add(name, len(header)+partition)
		default:
			return c, errNoColumn(slices.Concat(header, keys), name)
		}
	}
	for i, key := range keys {
		if findColumn(c.names, key) < 0 {
			c.add(key, len(header)+i)
		}
	}
	return c, nil
}

func (c *columns) add(name string, place int) {
	c.names, c.places = append(c.names, name), append(c.places, place)
}

func cellOf(p inputformat.Partition) []byte {
	if p.Null {
		return nil
	}
	return []byte(p.Value)
}

// pick returns cells that are valid until the next call.
func (c *columns) pick(row [][]byte) [][]byte {
	if c.places == nil {
		return row
	}
	c.picked = c.picked[:0]
	for _, i := range c.places {
		if i < len(row) {
			c.picked = append(c.picked, row[i])
		} else {
			c.picked = append(c.picked, c.constants[i-len(row)])
		}
	}
	return c.picked
}
