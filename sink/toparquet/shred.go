package toparquet

import (
	"encoding/binary"
	"math"
	"reflect"

	"github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/tabular"
)

// Until there are enough for a row group, rows wait as a run of cells:
//
//	leaf         its number, as a varint
//	levels       repetition and definition, a byte each, unless the leaf is always present
//	value        as scalar.add appends it, unless the cell is null

// shred appends the cells of a value. repetition is the level of the value's first cell.
func (n *node) shred(b []byte, v reflect.Value, repetition byte) ([]byte, error) {
	v, err := n.Plain(v)
	switch {
	case err != nil:
		return b, err
	case !v.IsValid():
		return n.shredNull(b, levels{repetition, n.present.definition - 1}), nil
	case n.children == nil:
		return n.add(n.beginCell(b, levels{repetition, n.present.definition}), v)
	case n.Kind == tabular.KindStruct:
		return n.shredFields(b, v, repetition)
	case v.Len() == 0:
		return n.shredNull(b, levels{repetition, n.present.definition}), nil
	case n.Kind == tabular.KindList:
		for i := 0; i < v.Len() && err == nil; i++ {
			b, err = n.children[0].shred(b, v.Index(i), repetition)
			repetition = n.present.repetition + 1
		}
		return b, err
	}
	for _, entry := range column.Entries(v) {
		for i := 0; i < len(entry) && err == nil; i++ {
			b, err = n.children[i].shred(b, entry[i], repetition)
		}
		repetition = n.present.repetition + 1
	}
	return b, err
}

func (n *node) shredFields(b []byte, v reflect.Value, repetition byte) (_ []byte, err error) {
	for _, child := range n.children {
		b, err = child.shred(b, child.Field(v), repetition)
		if err != nil {
			return b, child.Blame(err)
		}
	}
	return b, nil
}

// shredNull appends a cell without a value for each leaf below a null or an empty list.
func (n *node) shredNull(b []byte, l levels) []byte {
	if n.children == nil {
		return n.beginCell(b, l)
	}
	for _, child := range n.children {
		b = child.shredNull(b, l)
	}
	return b
}

func (n *node) beginCell(b []byte, l levels) []byte {
	b = binary.AppendUvarint(b, uint64(n.leaf))
	if n.present.definition == 0 {
		return b
	}
	return append(b, l.repetition, l.definition)
}

// A cellReader turns cells into parquet-go's values, a few rows at a time.
type cellReader struct {
	cells  []byte
	leaves []leafValues
}

type leafValues struct {
	kind       parquet.Kind
	definition byte // of a value that is not null
	values     []parquet.Value
}

func (s *schema) newCellReader(cells []byte) *cellReader {
	r := &cellReader{cells: cells}
	for _, n := range s.leaves {
		kind := n.declared.Type().Kind()
		r.leaves = append(r.leaves, leafValues{kind: kind, definition: n.present.definition})
	}
	return r
}

// next sets the values of each leaf to those of the next rows, and reports whether there were any.
// It takes up to mostRows, and stops early after a row that takes it past mostBytes.
func (r *cellReader) next(mostRows, mostBytes int) bool {
	for i := range r.leaves {
		r.leaves[i].values = r.leaves[i].values[:0]
	}
	cells, rows := r.cells, 0
	for len(cells) > 0 {
		number, at := binary.Uvarint(cells)
		leaf := &r.leaves[number]
		var l levels
		if leaf.definition > 0 {
			l, at = levels{cells[at], cells[at+1]}, at+2
		}
		if number == 0 && l.repetition == 0 { // a row begins
			if rows == mostRows || len(r.cells)-len(cells) > mostBytes {
				break
			}
			rows++
		}
		var value parquet.Value
		cells = cells[at:]
		if l.definition == leaf.definition {
			value, cells = leaf.read(cells)
		}
		leaf.values = append(leaf.values, value.Level(int(l.repetition), int(l.definition), int(number)))
	}
	r.cells = cells
	return rows > 0
}

func (l *leafValues) read(b []byte) (_ parquet.Value, rest []byte) {
	switch l.kind {
	case parquet.Int64:
		return parquet.Int64Value(int64(little.Uint64(b))), b[8:]
	case parquet.Int32:
		return parquet.Int32Value(int32(little.Uint32(b))), b[4:]
	case parquet.Double:
		return parquet.DoubleValue(math.Float64frombits(little.Uint64(b))), b[8:]
	case parquet.Float:
		return parquet.FloatValue(math.Float32frombits(little.Uint32(b))), b[4:]
	case parquet.Boolean:
		return parquet.BooleanValue(b[0] == 1), b[1:]
	}
	size, at := binary.Uvarint(b)
	bytes, rest := b[at:at+int(size)], b[at+int(size):]
	if l.kind == parquet.FixedLenByteArray {
		return parquet.FixedLenByteArrayValue(bytes), rest
	}
	return parquet.ByteArrayValue(bytes), rest
}
