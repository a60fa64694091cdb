package csv

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// A blockDecoder reads a table from its top.
//
// Finding where each row ends would be half of all the work. So the text is cut into blocks,
// where counting quotes suggests that rows begin, and helpers decode those. The stream then reads
// the blocks' text as it would any other, but takes a block's records in its place if a row of its
// own has ended exactly where that begins. A wrong guess thus costs only time.
type blockDecoder[T any] struct {
	*reader
	pipeline *inputformat.Pipeline[block[T]]
	build    func([][]byte, *T) error
	uncut    *textio.Window // which the blocks are cut from

	last  *inputformat.Piece[block[T]] // that the stream has been given
	ready []T                          // its records
	taken int                          // of those
}

// A block is the first rows of a frame, up to one that has a fault or goes on past it.
type block[T any] struct {
	records       []T
	length, lines int
}

func newBlockDecoder[T any](src *inputformat.Source, r *reader, k recordType[T]) *blockDecoder[T] {
	d := &blockDecoder[T]{reader: r, build: k.newBuilder(), uncut: r.in}
	weight := k.weightIn(&r.fitter)
	c := &blockCutter{in: r.in, fitter: r.clone(), rowWeight: weight}
	d.pipeline = inputformat.NewPipeline(src, c.cutBlock, func() func([]inputformat.Piece[block[T]]) {
		return (&blockHelper[T]{helper: newHelper(&r.fitter, k), rowWeight: weight, maxLength: r.maxLength}).decodeBlocks
	})
	r.in, r.ended = textio.WindowOver(src, d.uncut.Offset(), d.nextBlock), false
	return d
}

func (d *blockDecoder[T]) nextBlock() (_ []byte, err error) {
	d.last, err = d.pipeline.Next()
	if err != nil {
		return nil, err
	}
	return d.last.Bytes, nil
}

func (d *blockDecoder[T]) Next(record *T) (int64, error) {
	for {
		if d.taken < len(d.ready) {
			*record = d.ready[d.taken]
			d.taken++
			return 0, nil
		}
		d.ready, d.taken = nil, 0
		if len(d.in.Bytes) == 0 && d.takeBlock() {
			continue
		}
		offset, line := d.in.Offset(), d.nextLine
		isRecord, err := d.decodeRow(record)
		if err != nil {
			if !d.stored {
				offset = -1
			}
			return offset, d.explain(err, d.text, line)
		}
		if isRecord {
			return 0, nil
		}
	}
}

// Run implements [inputformat.RunDecoder].
func (d *blockDecoder[T]) Run() []T {
	if d.taken == 0 {
		return nil
	}
	run := d.ready[d.taken-1:]
	d.taken = len(d.ready)
	return run
}

// takeBlock leaves any error for the stream to meet.
func (d *blockDecoder[T]) takeBlock() bool {
	if d.in.Extend(1) != nil || !d.last.Done || d.last.Offset != d.in.Offset() {
		return false
	}
	b := d.last.Record
	d.ready, d.in.Bytes, d.nextLine = b.records, d.in.Bytes[b.length:], d.nextLine+int64(b.lines)
	return true
}

func (d *blockDecoder[T]) decodeRow(record *T) (isRecord bool, _ error) {
	if err := d.cutRow(); err != nil {
		return false, err
	}
	cells, isRecord, err := d.accept(d.text)
	switch {
	case isRecord:
		return true, d.build(cells, record)
	case errors.Is(err, errBlankLine):
		return false, d.expectOnlyBlanks(d.cutRow)
	}
	return false, err
}

func (d *blockDecoder[T]) cutRow() error {
	row, err := d.next()
	switch {
	case d.format.SingleLine && d.tokenizer.lines > 0:
		return errMultiline
	case err != nil:
		return err
	}
	return d.checkRow(row)
}

func (d *blockDecoder[T]) Close() error {
	d.pipeline.Stop()
	d.uncut.Close()
	d.close()
	return nil
}

type blockHelper[T any] struct {
	*helper[T]
	rowWeight
	maxLength int64
	records   []T // of all blocks of a batch
}

func (h *blockHelper[T]) decodeBlocks(blocks []inputformat.Piece[block[T]]) {
	rows := 0
	for i := range blocks {
		if blocks[i].Weight > 0 {
			rows += h.rowsIn(blocks[i].Bytes)
		}
	}
	h.begin(rows)
	h.records = slices.Grow(h.records[:0], rows)
	for i := range blocks {
		b := &blocks[i]
		if b.Weight > 0 && utf8.Valid(b.Bytes) {
			b.Record = h.decodeBlock(b.Bytes)
			b.Done = true
		}
	}
}

func (h *blockHelper[T]) decodeBlock(text []byte) (b block[T]) {
	records, from, rows := h.records, len(h.records), h.maxRows()
	for len(records) < min(from+rows, cap(records)) {
		n, err := h.cut.row(text[b.length:], false)
		if err != nil || int64(n) > h.maxLength || h.format.SingleLine && h.cut.lines > 0 {
			break
		}
		more := records[:len(records)+1]
		isRecord, err := h.make(text[b.length:][:n], &more[len(records)])
		if err != nil {
			break
		}
		if isRecord {
			records = more
		}
		b.length, b.lines = b.length+n, b.lines+h.cut.lines+1
	}
	h.records, b.records = records, records[from:]
	return b
}
