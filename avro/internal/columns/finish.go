package columns

import "github.com/inputformat/inputformat/tabular"

var onlyNull = []any{nil}

// finish returns the vector of a column that has so many rows.
func (c *column) finish(rows int) *tabular.Vector {
	isEmpty := c.encoding == asRecord && !c.isInUse || c.encoding == asEnum && len(c.node.symbols) == 0
	if isEmpty { // a constant spares a record the vectors of its fields
		index := append(c.allNull.Index[:0], make([]uint32, rows)...)
		c.allNull = tabular.Vector{Type: c.Type, Len: rows, Values: onlyNull, Index: index}
		return &c.allNull
	}
	c.addNulls(rows)
	if len(c.Valid) > 0 {
		c.extendValid()
	}
	switch c.encoding {
	case asEnum:
		c.Strings = c.node.symbols
	case asUnion, asReference:
		c.boxBranches()
	case asItems:
		if c.children == nil {
			c.addChildren()
		}
		c.endLists(rows)
		c.finishChildren(c.items())
	case asRecord:
		c.finishChildren(rows)
	}
	return &c.Vector
}

func (c *column) finishChildren(rows int) {
	for i, child := range c.children {
		if child != nil {
			c.Children[i] = child.finish(rows)
		}
	}
}

// boxBranches puts the values of the branches in the places of their columns.
func (c *column) boxBranches() {
	boxed := map[*column][]any{}
	for _, branch := range c.children {
		if branch != nil {
			boxed[branch] = branch.finish(branch.Len).AppendValues(nil)
		}
	}
	for row, value := range c.Values {
		if branch, isBranch := value.(*column); isBranch {
			c.Values[row], boxed[branch] = boxed[branch][0], boxed[branch][1:]
		}
	}
}

// truncate drops the rows after the first so many, and any part of a value that follows them.
func (c *column) truncate(rows int) {
	c.Len, c.caughtUp, c.Offsets = min(c.Len, rows), min(c.caughtUp, rows), front(c.Offsets, rows+1)
	c.Valid, c.Words, c.Strings, c.Values, c.Index = front(c.Valid, rows), front(c.Words, rows), front(c.Strings, rows), front(c.Values, rows), front(c.Index, rows)
	for _, child := range c.children {
		switch {
		case child == nil:
		case c.encoding == asRecord:
			child.truncate(rows)
		case c.encoding == asItems && len(c.Offsets) > 0:
			child.truncate(int(c.Offsets[len(c.Offsets)-1]))
		default:
			child.truncate(c.rowsOf(child))
		}
	}
}

func front[E any](s []E, n int) []E { return s[:min(n, len(s))] }

// rowsOf returns how many rows have their value in a branch.
func (c *column) rowsOf(branch *column) (n int) {
	for _, value := range c.Values {
		if value == branch {
			n++
		}
	}
	return n
}

// reset empties the column. It lets go of children that have had no value since the last reset, so that
// the memory of rare fields does not add up.
func (c *column) reset() {
	if !c.isInUse && c.field >= 0 {
		c.children = nil
	}
	if c.encoding == asEnum {
		c.Strings = nil
	}
	c.Len, c.caughtUp, c.isInUse, *c.level = 0, 0, false, level{}
	c.Valid, c.Words, c.Strings, c.Values, c.Index, c.Offsets = c.Valid[:0], c.Words[:0], c.Strings[:0], c.Values[:0], c.Index[:0], c.Offsets[:0]
	for _, child := range c.children {
		if child != nil {
			child.reset()
		}
	}
}
