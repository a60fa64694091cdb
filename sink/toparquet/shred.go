package toparquet

import (
	"encoding/binary"
	"unsafe"

	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/tabular"
)

// Until there are enough for a row group, rows wait as a run of cells:
//
//	leaf         its number, as a varint
//	levels       repetition and definition, a byte each, unless the leaf is always present
//	value        a word or some bytes, as its scalar says, unless the cell is null

// shred appends the cells of a value. repetition is the level of the value's first cell.
func (n *node) shred(b []byte, v column.Value, repetition byte) ([]byte, error) {
	v, err := n.Plain(v)
	switch {
	case err != nil:
		return b, err
	case v == nil:
		return n.shredNull(b, levels{repetition, n.present.definition - 1}), nil
	case n.children == nil:
		return n.appendValue(n.beginCell(b, levels{repetition, n.present.definition}), v)
	case n.Kind == tabular.KindStruct:
		return n.shredFields(b, v, repetition)
	}
	start := len(b)
	if n.Kind == tabular.KindList {
		first, items, size := n.Items(v)
		for i := 0; i < items && err == nil; i++ {
			b, err = n.children[0].shred(b, unsafe.Add(first, i*size), repetition)
			repetition = n.present.repetition + 1
		}
	} else {
		for _, entry := range n.Entries(v) {
			for i := 0; i < len(entry) && err == nil; i++ {
				b, err = n.children[i].shred(b, entry[i], repetition)
			}
			repetition = n.present.repetition + 1
		}
	}
	if len(b) == start { // so the list or map is empty
		b = n.shredNull(b, levels{repetition, n.present.definition})
	}
	return b, err
}

func (n *node) appendValue(b []byte, v column.Value) (_ []byte, err error) {
	var word uint64
	switch {
	case n.bytes != nil:
		bytes, err := n.bytes(v)
		return append(binary.AppendUvarint(b, uint64(len(bytes))), bytes...), err
	case n.width == 0:
		return append(binary.AppendUvarint(b, uint64(len(column.Text(v)))), column.Text(v)...), nil
	case n.word != nil:
		word, err = n.word(v)
	default:
		word = n.Word(v)
	}
	return little.AppendUint64(b, word)[:len(b)+n.width], err
}

func (n *node) shredFields(b []byte, v column.Value, repetition byte) (_ []byte, err error) {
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
