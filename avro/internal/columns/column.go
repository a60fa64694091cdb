package columns

import (
	"encoding/binary"

	"github.com/inputformat/inputformat/tabular"
)

// A column collects the values of one node. Nulls are added lazily: while a record is null its fields are not
// visited, and they catch up when the record next has a value. So a schema of many optional records costs
// only what the data holds.
type column struct {
	tabular.Vector
	node     *node
	encoding encoding
	branches []*node            // if the node lies in a union with null
	wanted   tabular.Projection // nil for all
	field    int                // of the file's records, that the column lies in

	level *level
	// children are by the node's parts, and nil for one that is not wanted. They are made when they are first needed.
	children []*column
	isInUse  bool // since the last reset
	caughtUp int  // how many rows the fields of a record have

	allNull tabular.Vector
}

func newColumn(n *node, wanted tabular.Projection, l *level, field int) *column {
	c := &column{node: n, wanted: wanted, level: l, field: field}
	if n.only != nil {
		c.node, c.branches = n.only, n.parts
	}
	c.Type, c.encoding = c.node.Type, c.node.encoding
	return c
}

// addChildren makes the columns of a record's fields, or of the items of an array or a map.
func (c *column) addChildren() {
	c.children, c.Children = make([]*column, len(c.node.parts)), make([]*tabular.Vector, len(c.node.parts))
	l := c.level
	if c.encoding == asItems {
		l = new(level)
	}
	for i, part := range c.node.parts {
		field := c.field
		if field < 0 {
			field = i
		}
		if c.wanted == nil || c.wanted[i] != nil {
			c.children[i] = newColumn(part, c.wanted[i], l, field)
		}
	}
}

// decode appends the next value.
func (c *column) decode(d *Decoder) {
	if c.branches != nil && c.branches[d.place(len(c.branches))] != c.node {
		c.addNulls(c.Len + 1)
		return
	}
	switch c.encoding {
	case asLong:
		c.appendNumber(d, d.long())
	case asInt:
		c.appendNumber(d, d.int())
	case asDouble:
		c.Words = append(c.Words, int64(binary.LittleEndian.Uint64(d.take(8))))
	case asFloat:
		c.Words = append(c.Words, int64(binary.LittleEndian.Uint32(d.take(4))))
	case asBoolean:
		c.Words = append(c.Words, int64(min(d.take(1)[0], 1)))
	case asBytes:
		c.appendString(d, d.bytes())
	case asFixed:
		c.appendString(d, d.take(int64(c.node.width)))
	case asEnum:
		c.Index = append(c.Index, uint32(d.place(len(c.node.symbols))))
	case asRecord:
		c.decodeFields(d)
	case asItems:
		c.decodeItems(d)
	case asBigDecimal:
		c.Values = append(c.Values, d.bigDecimal())
	case asUnion:
		c.decodeBranch(d, d.place(len(c.node.parts)))
	case asReference:
		c.decodeBranch(d, 0)
	case asNothing:
		c.Values = append(c.Values, nil)
	}
	c.Len++
}

func (c *column) appendNumber(d *Decoder, n int64) {
	c.Words = append(c.Words, n)
	if d.calendar.IsLegacy {
		c.rebase(d)
	}
}

// rebase converts the last number from Spark's legacy calendar, if it is a date or a timestamp.
func (c *column) rebase(d *Decoder) {
	if c.Type.Kind != tabular.KindDate && c.Type.Kind != tabular.KindTimestamp {
		return
	}
	if err := d.calendar.Rebase(c.Words[len(c.Words)-1:], c.Type.Unit, d.root.Type.Fields[c.field].Name); err != nil {
		d.Refusals = append(d.Refusals, Refusal{Row: d.Len(), Field: c.field, Err: err})
	}
}

func (c *column) appendString(d *Decoder, text []byte) {
	d.spend(int64(len(text)))
	c.Strings = append(c.Strings, d.strings.String(text))
}

// use makes and weighs the children, for the first value since the last reset.
func (c *column) use(d *Decoder) {
	isNew := c.children == nil
	if isNew {
		c.addChildren()
	}
	c.isInUse = true
	for _, child := range c.children {
		if child != nil && isNew {
			d.spend(columnWeight)
		}
		if child != nil {
			child.level.addColumns(d, 1)
		}
	}
}

func (c *column) decodeFields(d *Decoder) {
	if !c.isInUse {
		c.use(d)
	}
	for i := 0; c.caughtUp < c.Len && i < len(c.children); i++ {
		if child := c.children[i]; child != nil {
			child.addNulls(c.Len)
		}
	}
	d.enter()
	for i, child := range c.children {
		if child != nil {
			child.decode(d)
		} else {
			d.skip(c.node.parts[i])
		}
	}
	d.depth--
	c.caughtUp = c.Len + 1
}

func (c *column) decodeItems(d *Decoder) {
	if !c.isInUse {
		c.use(d)
	}
	d.enter()
	for count, _ := d.block(c.node); count > 0; count, _ = d.block(c.node) {
		c.children[0].level.addRows(d, count)
		for range count {
			for _, child := range c.children {
				child.decode(d)
			}
		}
	}
	d.depth--
	c.endLists(c.Len + 1)
}

// endLists gives the lists up to some row their ends. All but the last of them are empty.
func (c *column) endLists(rows int) {
	if len(c.Offsets) == 0 {
		c.Offsets = append(c.Offsets, 0)
	}
	for len(c.Offsets) <= rows {
		c.Offsets = append(c.Offsets, int32(c.items()))
	}
}

func (c *column) items() int {
	if c.children == nil {
		return 0
	}
	return c.children[0].Len
}

// decodeBranch is for a value that only a [tabular.Row]'s types can hold. The branch has a column of its own, with
// no rows for the other branches. Until finish, that column stands in Values for its next value.
func (c *column) decodeBranch(d *Decoder, i int) {
	if c.children == nil {
		c.children = make([]*column, len(c.node.parts))
	}
	if c.children[i] == nil {
		c.children[i] = newColumn(c.node.parts[i], nil, new(level), c.field)
		d.spend(columnWeight)
	}
	branch := c.children[i]
	if branch.level.columns == 0 {
		branch.level.addColumns(d, 1)
	}
	c.isInUse = true
	branch.level.addRows(d, 1)
	branch.decode(d)
	c.Values = append(c.Values, branch)
}

// addNulls makes the column so many rows long.
func (c *column) addNulls(rows int) {
	nulls := rows - c.Len
	if nulls == 0 {
		return
	}
	c.extendValid()
	c.Valid, c.Len = append(c.Valid, make([]bool, nulls)...), rows
	switch c.encoding {
	case asLong, asInt, asDouble, asFloat, asBoolean:
		c.Words = append(c.Words, make([]int64, nulls)...)
	case asBytes, asFixed:
		c.Strings = append(c.Strings, make([]string, nulls)...)
	case asEnum:
		c.Index = append(c.Index, make([]uint32, nulls)...)
	case asItems:
		c.endLists(rows)
	case asBigDecimal, asUnion, asReference, asNothing:
		c.Values = append(c.Values, make([]any, nulls)...)
	}
}

// extendValid adds the rows since the last null.
func (c *column) extendValid() {
	for len(c.Valid) < c.Len {
		c.Valid = append(c.Valid, true)
	}
}
