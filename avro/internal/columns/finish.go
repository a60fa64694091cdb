package columns

import (
	"slices"

	"github.com/inputformat/inputformat/tabular"
)

// finished is what finish makes of a column.
type finished struct {
	vector tabular.Vector
	own    alignment // of the column's entries, or of a record's fields
	// isDictionary says that the vector has the column's entries as a dictionary, so they must not be overwritten.
	isDictionary bool
	boxed        []any // the values of a branch column
}

// An alignment gives the fields of an optional record the rows that they lack where the record is null. For
// the records {7}, null, {9} the field's column holds 7, 9, valid is true, false, true, and rows is 0, 0, 1.
type alignment struct {
	valid []bool
	rows  []uint32
}

var onlyNull = []any{nil}

// finish returns the column's vector. outer is nil if no record around the column is ever null.
func (c *column) finish(outer *alignment) *tabular.Vector {
	if len(c.Valid) > 0 {
		c.extendValid()
	}
	v := &c.vector
	*v = c.Vector
	if outer != nil {
		v.Len, v.Valid = len(outer.valid), c.alignValid(outer)
	}
	switch {
	case c.encoding == asRecord && c.present() == 0, c.encoding == asEnum && len(c.node.symbols) == 0:
		// A constant spares a record the vectors of its fields.
		c.own.rows = append(c.own.rows[:0], make([]uint32, v.Len)...)
		*v = tabular.Vector{Type: c.Type, Len: v.Len, Values: onlyNull, Index: c.own.rows}
	case c.encoding == asRecord:
		c.finishChildren(c.alignFields(outer))
	case c.encoding == asItems:
		c.finishItems(outer)
	case c.encoding == asEnum:
		v.Strings, v.Index = c.node.symbols, align(c.Index, outer)
	case len(c.Values)+len(c.places) > 0:
		for _, p := range c.places {
			c.Values = append(c.Values, p.value())
		}
		v.Values = align(c.Values, outer)
	case outer != nil:
		v.Index, c.isDictionary = outer.rows, true
	}
	return v
}

func (c *column) finishChildren(a *alignment) {
	for i, child := range c.children {
		if child != nil {
			c.Children[i] = child.finish(a)
		}
	}
}

// alignValid returns which rows are null neither in the column nor in a record around it.
func (c *column) alignValid(outer *alignment) []bool {
	if len(c.Valid) == 0 {
		return outer.valid
	}
	c.own.valid = slices.Grow(c.own.valid[:0], len(outer.valid))[:len(outer.valid)]
	for i, row := range outer.rows {
		c.own.valid[i] = outer.valid[i] && c.Valid[row]
	}
	return c.own.valid
}

// alignFields returns the alignment of a record's fields.
func (c *column) alignFields(outer *alignment) *alignment {
	if len(c.Valid) == 0 {
		return outer
	}
	c.own.rows = append(c.own.rows[:0], make([]uint32, c.vector.Len)...)
	next := uint32(0)
	for i, isValid := range c.vector.Valid {
		if isValid {
			c.own.rows[i] = next
			next++
		}
	}
	return &alignment{valid: c.vector.Valid, rows: c.own.rows}
}

func (c *column) finishItems(outer *alignment) {
	if c.children == nil {
		c.addChildren()
	}
	c.finishChildren(nil)
	v := &c.vector
	v.Children = c.Children
	if outer == nil && c.Len > 0 {
		return
	}
	v.Offsets = make([]int32, v.Len+1)
	for i := range v.Len {
		v.Offsets[i+1] = v.Offsets[i]
		if outer.valid[i] {
			v.Offsets[i+1] = c.Offsets[outer.rows[i]+1]
		}
	}
}

// align returns an element for each row of an alignment, which is zero for a null.
func align[E any](elements []E, a *alignment) []E {
	if a == nil {
		return elements
	}
	aligned := make([]E, len(a.rows))
	for i, row := range a.rows {
		if a.valid[i] {
			aligned[i] = elements[row]
		}
	}
	return aligned
}

// value returns the value at a place, as a [tabular.Row] holds it.
func (p place) value() any {
	if p.branch == nil {
		return nil
	}
	if p.branch.boxed == nil {
		p.branch.boxed = p.branch.finish(nil).AppendValues(nil)
	}
	return p.branch.boxed[p.row]
}
