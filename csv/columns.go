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
	available := slices.Clip(header)
	c.names = available
	if len(f.Columns) > 0 {
		c.names = slices.Clip(f.Columns)
	}
	var partitions []inputformat.Partition
	if f.Partitions {
		partitions = o.Partitions()
	}
	for _, p := range partitions {
		if findColumn(available, p.Key) < 0 {
			available, c.constants = append(available, p.Key), append(c.constants, cellOf(p))
		}
		if findColumn(c.names, p.Key) < 0 {
			c.names = append(c.names, p.Key)
		}
	}
	if slices.Equal(c.names, header) {
		return c, nil
	}
	for _, name := range c.names {
		i := findColumn(available, name)
		if i < 0 {
			return c, errNoColumn(available, name)
		}
		c.places = append(c.places, i)
	}
	return c, nil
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
