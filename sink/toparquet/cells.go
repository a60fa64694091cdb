package toparquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/parquet-go"
)

// A cellReader turns cells into parquet-go's values, a few rows at a time.
type cellReader struct {
	cells  []byte
	leaves []leafValues
}

type leafValues struct {
	kind       parquet.Kind
	definition byte // of a value that is not null
	values     []parquet.Value
	hasNaN     bool // among all values so far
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
		// A value is set where it lies, since each copy of one stalls the processor.
		leaf.values = append(leaf.values, parquet.Value{})
		value := &leaf.values[len(leaf.values)-1]
		cells = cells[at:]
		if l.definition == leaf.definition {
			cells = leaf.read(value, cells)
		}
		if leaf.definition > 0 {
			value.SetRepetitionLevel(int(l.repetition))
			value.SetDefinitionLevel(int(l.definition))
		}
	}
	r.cells = cells
	return rows > 0
}

func (l *leafValues) read(value *parquet.Value, b []byte) (rest []byte) {
	switch l.kind {
	case parquet.Int64:
		*value = parquet.Int64Value(int64(little.Uint64(b)))
		return b[8:]
	case parquet.Int32:
		*value = parquet.Int32Value(int32(little.Uint32(b)))
		return b[4:]
	case parquet.Double:
		x := math.Float64frombits(little.Uint64(b))
		*value, l.hasNaN = parquet.DoubleValue(x), l.hasNaN || math.IsNaN(x)
		return b[8:]
	case parquet.Float:
		x := math.Float32frombits(little.Uint32(b))
		*value, l.hasNaN = parquet.FloatValue(x), l.hasNaN || math.IsNaN(float64(x))
		return b[4:]
	case parquet.Boolean:
		*value = parquet.BooleanValue(b[0] != 0)
		return b[1:]
	}
	size, at := binary.Uvarint(b)
	bytes, rest := b[at:at+int(size)], b[at+int(size):]
	if l.kind == parquet.FixedLenByteArray {
		*value = parquet.FixedLenByteArrayValue(bytes)
	} else {
		*value = parquet.ByteArrayValue(bytes)
	}
	return rest
}
