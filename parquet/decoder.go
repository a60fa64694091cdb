package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
)

// valueSize is about what a value takes in a row, besides its bytes.
const valueSize = 24

var errLevels = errors.New("a column does not hold the rows that the footer says")

// decoder puts rows together from columns, by their definition and repetition levels.
type decoder struct {
	chunks    *inputformat.Scatter
	row       *node
	groups    []group
	begun     int   // of the groups
	left      int64 // rows in the last of those
	size      int64 // of the row so far
	maxRecord int64
	err       error
}

func (d *decoder) Next(row *Row) (anchor int64, err error) {
	defer asCorrupt(&err)
	if d.left == 0 {
		if err := d.nextGroup(); err != nil {
			return -1, err
		}
	}
	d.left, d.size, anchor = d.left-1, 0, d.groups[d.begun-1].anchor
	*row = d.fields(d.row)
	return anchor, d.err
}

func (d *decoder) nextGroup() error {
	for _, l := range d.row.leaves {
		more, err := l.fill()
		if more || err != nil {
			return errors.Join(errLevels, err)
		}
		l.close()
	}
	if d.begun == len(d.groups) {
		return io.EOF
	}
	g := d.groups[d.begun]
	if err := d.chunks.NextGroup(); err != nil {
		return err
	}
	for _, l := range d.row.leaves {
		l.pages = g.ColumnChunks()[l.column].Pages()
	}
	d.begun, d.left = d.begun+1, g.NumRows()
	return nil
}

func (d *decoder) fields(n *node) Row {
	row := Row{Names: n.names, Values: make([]any, len(n.children))}
	for i, child := range n.children {
		row.Values[i] = d.field(child)
	}
	return row
}

// field reads a field of a group that is there.
func (d *decoder) field(n *node) any {
	first := n.leaves[0]
	isThere := d.peek(first).DefinitionLevel() >= n.definition
	if !isThere { // each column below holds one placeholder
		for _, l := range n.leaves {
			d.take(l)
		}
	}
	switch {
	case !n.repeated && isThere:
		return d.value(n)
	case !n.repeated:
		return nil
	}
	items := []any{}
	for ; isThere && d.err == nil; isThere = d.repeats(first, n.repetition) {
		items = append(items, d.value(n))
	}
	return items
}

func (d *decoder) value(n *node) any {
	switch n.kind {
	case leafKind:
		v := d.take(n.leaves[0])
		if d.err == nil {
			return n.leaves[0].convert(v)
		}
		return nil
	case structKind:
		return d.fields(n)
	case mapKind:
		entries := map[string]any{}
		for _, entry := range d.field(n.children[0]).([]any) {
			pair := entry.(Row).Values
			entries[keyText(pair[0])] = pair[1]
		}
		return entries
	default:
		return d.field(n.children[0])
	}
}

func (d *decoder) more(l *leaf) bool {
	if len(l.values) > 0 || d.err != nil {
		return d.err == nil
	}
	more, err := l.fill()
	d.err = err
	return more
}

func (d *decoder) repeats(l *leaf, level int) bool {
	return d.more(l) && l.values[0].RepetitionLevel() == level
}

func (d *decoder) peek(l *leaf) parquet.Value {
	if d.more(l) {
		return l.values[0]
	}
	if d.err == nil {
		d.err = errLevels
	}
	return parquet.Value{}
}

func (d *decoder) take(l *leaf) parquet.Value {
	v := d.peek(l)
	if d.err != nil {
		return v
	}
	l.values, d.size = l.values[1:], d.size+valueSize
	if v.Kind() == parquet.ByteArray {
		d.size += int64(len(v.ByteArray()))
	}
	if d.size > d.maxRecord {
		d.err = fmt.Errorf("%w: a row is longer than the limit of %d bytes", inputformat.ErrTooLarge, d.maxRecord)
	}
	return v
}

func (d *decoder) Close() error {
	for _, l := range d.row.leaves {
		l.close()
	}
	d.chunks.Close()
	return nil
}

// cursor reads the values of a column in one row group.
type cursor struct {
	pages  parquet.Pages
	page   parquet.Page
	reader parquet.ValueReader
	values []parquet.Value // unread, and valid until the next fill
	buf    [128]parquet.Value
}

// fill reports whether there are values left.
func (c *cursor) fill() (bool, error) {
	for len(c.values) == 0 && c.pages != nil {
		if c.reader == nil {
			parquet.Release(c.page)
			page, err := c.pages.ReadPage()
			c.page = page
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return false, err
			}
			c.reader = page.Values()
		}
		n, err := c.reader.ReadValues(c.buf[:])
		c.values = c.buf[:n]
		if errors.Is(err, io.EOF) || n == 0 && err == nil {
			c.reader = nil
		} else if err != nil {
			return false, err
		}
	}
	return len(c.values) > 0, nil
}

func (c *cursor) close() {
	if c.pages != nil {
		parquet.Release(c.page)
		_ = c.pages.Close() // it has only read
	}
	c.pages, c.page, c.reader, c.values = nil, nil, nil, nil
}
