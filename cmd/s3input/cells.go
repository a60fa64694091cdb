package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"math"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/textio"
)

// cellLines turns the rows of a CSV into JSON. That is most of cat's work on them, so it
// is done on spare cores.
type cellLines struct {
	*packer
	printer   *printer
	printLast func(*bufio.Writer)
	pipeline  *inputformat.Pipeline[[]byte]
	mark      func(inputformat.Entry)
}

// A packer copies the cells of each row into one frame.
type packer struct {
	inputformat.Decoder[csv.View]
	last   csv.View // that was cut
	keys   [][]byte // what comes before each cell
	size   int      // of those
	packed []byte

	// Rows are cut ahead of their turn, so the entry before one waits here, under its frame's Offset.
	entries sync.Map
	rows    int64
	marked  int64 // the number of the row that is being cut, if it has one
}

func (p *printer) cellLines(src *inputformat.Source, d inputformat.Decoder[csv.View]) inputformat.Decoder[line] {
	c := &cellLines{packer: &packer{Decoder: d}, printer: p}
	c.printLast = func(out *bufio.Writer) { printCells(out, c.keys, c.last.Cells) }
	c.pipeline = inputformat.NewPipeline(src, c.cut, c.newPrinter)
	return c
}

func (c *cellLines) Enter(m inputformat.Midway) error {
	c.mark = m.Mark
	m.Mark = func(e inputformat.Entry) {
		c.marked = c.rows
		c.entries.Store(c.rows, e)
	}
	return m.Enter(c.Decoder)
}

func (c *cellLines) Next(to *line) (int64, error) {
	piece, err := c.pipeline.Next()
	if err == nil && piece.Offset > 0 {
		e, _ := c.entries.LoadAndDelete(piece.Offset)
		c.mark(e.(inputformat.Entry))
	}
	to.Bytes, c.printer.printRest = piece.Record, nil
	if !piece.Done { // so it has come alone, and nothing is cut after it
		c.printer.printRest = c.printLast
	}
	return piece.Anchor, err
}

// cut packs each cell after its length, which is -1 for null.
func (p *packer) cut(frame *inputformat.Frame) (err error) {
	p.rows++
	frame.Anchor, err = p.Next(&p.last)
	frame.Offset, p.marked = p.marked, 0
	if err != nil {
		return err
	}
	if p.keys == nil {
		p.setKeys(p.last.Names)
	}
	packed := p.packed[:0]
	for _, cell := range p.last.Cells {
		length := len(cell)
		if len(packed)+length > batchSize { // it is streamed, and never copied
			frame.Bytes, frame.Weight = nil, math.MaxInt64/2
			return nil
		}
		if cell == nil {
			length = -1
		}
		packed = append(binary.LittleEndian.AppendUint32(packed, uint32(length)), cell...)
	}
	p.packed, frame.Bytes, frame.Weight = packed, packed, int64(p.size+2*len(packed))
	return nil
}

func (p *packer) setKeys(names []string) {
	before := "{"
	for _, name := range names {
		key := bytes.NewBufferString(before)
		textio.WriteJSONString(key, name)
		key.WriteByte(':')
		p.keys, p.size, before = append(p.keys, key.Bytes()), p.size+key.Len(), ","
	}
}

func (c *cellLines) newPrinter() func([]inputformat.Piece[[]byte]) {
	var lines bytes.Buffer
	var cells [][]byte
	return func(pieces []inputformat.Piece[[]byte]) {
		keys := c.keys
		lines.Reset()
		for i := range pieces {
			from := lines.Len()
			cells = unpack(cells[:0], pieces[i].Bytes)
			printCells(&lines, keys, cells)
			pieces[i].Record, pieces[i].Done = lines.Bytes()[from:], true
		}
	}
}

func unpack(cells [][]byte, packed []byte) [][]byte {
	for len(packed) > 0 {
		var cell []byte
		length := int32(binary.LittleEndian.Uint32(packed))
		packed = packed[4:]
		if length >= 0 {
			cell, packed = packed[:length], packed[length:]
		}
		cells = append(cells, cell)
	}
	return cells
}

func printCells(out textio.Buffer, keys, cells [][]byte) {
	for i, cell := range cells {
		_, _ = out.Write(keys[i])
		if cell == nil {
			_, _ = out.WriteString("null")
		} else {
			textio.WriteJSONString(out, cell)
		}
	}
	_, _ = out.WriteString("}")
}

func (c *cellLines) Close() error {
	c.pipeline.Stop()
	return c.Decoder.Close()
}
