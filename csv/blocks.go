package csv

import (
	"encoding/binary"
	"errors"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// A blockDecoder reads a table from its top.
//
// Finding where each row ends would be half of all the work. So the text is cut into blocks of
// about 16 KiB, where counting quotes suggests that rows begin, and helpers decode the blocks. The
// stream then reads the blocks' text as it would any other. But if the stream's last row has ended
// exactly where a block begins, the stream takes the block's records in place of parsing its text.
// A wrong guess thus costs only time.
type blockDecoder[T any] struct {
	*reader
	recordType[T]
	src      *inputformat.Source
	pipeline *inputformat.Pipeline[block[T]]
	own      builder[T]     // of the reader's own goroutine
	uncut    *textio.Window // which the blocks are cut from

	last  *inputformat.Piece[block[T]] // that the stream has been given
	ready []T                          // its records
	taken int                          // of those
}

// A block is the first rows of a frame, up to one that has a fault or goes on past it.
type block[T any] struct {
	records []T
	ends    []rowEnd // of the rows that are not taken
	taken   rowEnd
}

// A rowEnd is how much of a block lies before the end of a row.
type rowEnd struct{ length, lines, records int32 }

func newBlockDecoder[T any](src *inputformat.Source, r *reader, k recordType[T]) *blockDecoder[T] {
	d := &blockDecoder[T]{reader: r, recordType: k, src: src, own: k.newBuilder(), uncut: r.in}
	weight := k.weightIn(&r.fitter)
	c := &blockCutter{in: r.in, fitter: r.clone(), rowWeight: weight}
	d.pipeline = inputformat.NewPipeline(src, c.cutBlock, func() func([]inputformat.Piece[block[T]]) {
		return (&blockHelper[T]{helper: newHelper(&r.fitter, d.recordType), rowWeight: weight, maxLength: r.maxLength}).decodeBlocks
	})
	d.readBlocks()
	return d
}

func (d *blockDecoder[T]) readBlocks() {
	d.in, d.ended = textio.WindowOver(d.src, d.uncut.Offset(), d.nextBlock), false
}

// Enter implements [inputformat.MidwayDecoder]. The state is the number of the line.
func (d *blockDecoder[T]) Enter(m inputformat.Midway) error {
	if d.last != nil {
		return errors.ErrUnsupported
	}
	state, err := d.uncut.Enter(m)
	if err != nil {
		return err
	}
	if m.From != nil {
		d.nextLine, _ = binary.Varint(state)
		d.readBlocks()
	}
	if m.Skim {
		d.skim()
		d.own = d.newBuilder()
	}
	return nil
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
		offset, line := d.in.Offset(), d.nextLine
		if offset > d.source.Due() {
			d.source.Mark(offset, binary.AppendVarint(nil, line))
		}
		if d.takeBlock() {
			continue
		}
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

// takeBlock stops at the first row that ends past where an entry is due, so that entries lie
// in the same places on any number of cores. It leaves any error for the stream to meet.
func (d *blockDecoder[T]) takeBlock() bool {
	if len(d.in.Bytes) == 0 && d.in.Extend(1) != nil {
		return false
	}
	b, start := &d.last.Record, d.last.Offset
	if !d.last.Done || len(b.ends) == 0 {
		return false
	}
	standsAtNextRow := d.in.Offset() == start+int64(b.taken.length)
	holdsTheRest := len(d.in.Bytes) == len(d.last.Bytes)-int(b.taken.length)
	if !standsAtNextRow || !holdsTheRest {
		return false
	}
	due := d.source.Due() - start
	i := sort.Search(len(b.ends)-1, func(i int) bool { return int64(b.ends[i].length) > due })
	from, to := b.taken, b.ends[i]
	b.taken, b.ends = to, b.ends[i+1:]
	d.ready, d.in.Bytes = b.records[from.records:to.records], d.in.Bytes[to.length-from.length:]
	d.nextLine += int64(to.lines - from.lines)
	return true
}

func (d *blockDecoder[T]) decodeRow(record *T) (isRecord bool, _ error) {
	if err := d.cutRow(); err != nil {
		return false, err
	}
	cells, isRecord, err := d.accept(d.text)
	switch {
	case isRecord:
		d.own.begin()
		return true, d.own.build(cells, record)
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
	ends      []rowEnd
}

func (h *blockHelper[T]) decodeBlocks(blocks []inputformat.Piece[block[T]]) {
	rows := 0
	for i := range blocks {
		if blocks[i].Weight > 0 {
			rows += h.rowsIn(blocks[i].Bytes)
		}
	}
	h.begin(rows)
	h.records, h.ends = slices.Grow(h.records[:0], rows), slices.Grow(h.ends[:0], rows)
	for i := range blocks {
		b := &blocks[i]
		if b.Weight > 0 && utf8.Valid(b.Bytes) {
			b.Record = h.decodeBlock(b.Bytes)
			b.Done = true
		}
	}
}

func (h *blockHelper[T]) decodeBlock(text []byte) block[T] {
	records, first := h.records, len(h.records)
	ends, end := h.ends[len(h.ends):], rowEnd{}
	for rows := min(h.maxRows(), cap(ends), cap(records)-first); len(ends) < rows; ends = append(ends, end) {
		n, err := h.cut.row(text[end.length:], false)
		if err != nil || int64(n) > h.maxLength || h.format.SingleLine && h.cut.lines > 0 {
			break
		}
		more := records[:len(records)+1]
		isRecord, err := h.make(text[end.length:][:n], &more[len(records)])
		if err != nil {
			break
		}
		if isRecord {
			records = more
		}
		end = rowEnd{end.length + int32(n), end.lines + int32(h.cut.lines) + 1, int32(len(records) - first)}
	}
	h.records, h.ends = records, h.ends[:len(h.ends)+len(ends)]
	return block[T]{records: records[first:], ends: ends}
}
