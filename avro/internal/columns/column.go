package columns

import (
	"cmp"
	"encoding/binary"

	"github.com/inputformat/inputformat/tabular"
)

// A column collects the values of one node. The fields of a record have no rows where the record is null, so a
// schema of many optional records costs little more than what the data holds. finish aligns the fields with the record.
type column struct {
	tabular.Vector
	node     *node
	encoding encoding
	branches []*node            // if the node lies in a union with null
	wanted   tabular.Projection // nil for all

	level, inner *level // of the column, and of its children
	// children are by the node's parts, and nil for a part that is not wanted. They are made when they are first needed.
	children []*column
	isInUse  bool // the children have had a value since the last reset
	// places are the rows of a union or of a recursive record, whose values lie in other columns.
	places []place

	finished
}

// A place is a row of a branch column. The zero place is null.
type place struct {
	branch *column
	row    int
}

func newColumn(n *node, wanted tabular.Projection, l *level) *column {
	c := &column{node: n, wanted: wanted, level: l}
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
	} else if c.branches != nil {
		l = &level{aligned: cmp.Or(c.level.aligned, c.level)}
	}
	for i, part := range c.node.parts {
		if c.wanted == nil || c.wanted[i] != nil {
			c.children[i], c.inner = newColumn(part, c.wanted[i], l), l
		}
	}
}

// decode appends the next value.
func (c *column) decode(d *Decoder) {
	if c.branches != nil && c.branches[d.place(len(c.branches))] != c.node {
		c.addNull()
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
		c.places = append(c.places, d.decodeBranch(c.node.parts[d.place(len(c.node.parts))]))
	case asReference:
		c.places = append(c.places, d.decodeBranch(c.node.parts[0]))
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
	field := d.fieldAtHand()
	if err := d.calendar.Rebase(c.Words[len(c.Words)-1:], c.Type.Unit, d.root.Type.Fields[field].Name); err != nil {
		d.Refusals = append(d.Refusals, Refusal{Row: d.Len(), Field: field, Err: err})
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
			child.level.addColumn(d)
		}
	}
}

func (c *column) decodeFields(d *Decoder) {
	if !c.isInUse {
		c.use(d)
	}
	if c.branches != nil && c.inner != nil {
		c.inner.addRows(d, 1)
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
}

func (c *column) decodeItems(d *Decoder) {
	if !c.isInUse {
		c.use(d)
	}
	d.enter()
	for count, _ := d.block(c.node); count > 0; count, _ = d.block(c.node) {
		c.inner.addRows(d, count)
		for range count {
			for _, child := range c.children {
				child.decode(d)
			}
		}
	}
	d.depth--
	c.endList()
}

// endList adds the offset at which the next row's items start.
func (c *column) endList() {
	if len(c.Offsets) == 0 {
		c.Offsets = append(c.Offsets, 0)
	}
	items := 0
	if c.children != nil {
		items = c.children[0].Len
	}
	c.Offsets = append(c.Offsets, int32(items))
}

func (c *column) addNull() {
	c.extendValid()
	c.Valid = append(c.Valid, false)
	c.Len++
	switch c.encoding {
	case asLong, asInt, asDouble, asFloat, asBoolean:
		c.Words = append(c.Words, 0)
	case asBytes, asFixed:
		c.Strings = append(c.Strings, "")
	case asEnum:
		c.Index = append(c.Index, 0)
	case asItems:
		c.endList()
	case asUnion, asReference:
		c.places = append(c.places, place{})
	case asBigDecimal, asNothing:
		c.Values = append(c.Values, nil)
	}
}

// extendValid adds the rows since the last null.
func (c *column) extendValid() {
	for len(c.Valid) < c.Len {
		c.Valid = append(c.Valid, true)
	}
}

// present returns the number of rows that are not null.
func (c *column) present() int {
	n := c.Len
	for _, isValid := range c.Valid {
		if !isValid {
			n--
		}
	}
	return n
}

// truncate drops the rows after the first so many, and any part of a value that follows them.
func (c *column) truncate(rows int) {
	c.Len, c.Offsets, c.places = min(c.Len, rows), front(c.Offsets, rows+1), front(c.places, rows)
	c.Valid, c.Words, c.Strings, c.Values, c.Index = front(c.Valid, rows), front(c.Words, rows), front(c.Strings, rows), front(c.Values, rows), front(c.Index, rows)
	rowsWithin := 0
	if c.encoding == asRecord {
		rowsWithin = c.present()
	} else if len(c.Offsets) > 0 {
		rowsWithin = int(c.Offsets[len(c.Offsets)-1])
	}
	for _, child := range c.children {
		if child != nil {
			child.truncate(rowsWithin)
		}
	}
}

func front[E any](s []E, n int) []E { return s[:min(n, len(s))] }

// reset empties the column. If sweeps is set, it also lets go of children that have had no value since the last reset.
func (c *column) reset(sweeps bool) {
	for i := 0; c.isInUse && i < len(c.children); i++ {
		if child := c.children[i]; child != nil {
			child.reset(sweeps)
		}
	}
	if sweeps && !c.isInUse {
		c.children, c.Children, c.finished = nil, nil, finished{isDictionary: c.isDictionary}
	}
	if c.isDictionary {
		c.Words, c.Strings = make([]int64, 0, len(c.Words)), make([]string, 0, len(c.Strings))
	}
	c.Len, c.isInUse, c.isDictionary, c.boxed, c.level.rows, c.level.rowWeight = 0, false, false, nil, 0, 0
	c.Valid, c.Words, c.Strings, c.Values, c.Index = c.Valid[:0], c.Words[:0], c.Strings[:0], c.Values[:0], c.Index[:0]
	c.Offsets, c.places = c.Offsets[:0], c.places[:0]
}
