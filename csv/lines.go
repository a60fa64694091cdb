package csv

import (
	"errors"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
)

// A lineDecoder reads a table whose rows are lines, and which can therefore be split.
type lineDecoder[T any] struct {
	*reader
	recordType[T]
	lines    text.Decoder
	pipeline *inputformat.Pipeline[T]
	own      builder[T] // of the reader's own goroutine
	hasBegun bool
}

func newLineDecoder[T any](src *inputformat.Source, r *reader, k recordType[T]) (inputformat.Decoder[T], error) {
	f := r.format
	in, err := textio.Open(src, f.Codecs)
	if err != nil {
		return nil, err
	}
	lines, err := text.Views{Header: r.table.lines, MaxLength: f.MaxLength, Codecs: f.Codecs}.OpenText(src, in)
	if err != nil {
		return nil, err
	}
	var line text.View
	perRow := int64(k.weightIn(&r.fitter))
	cut := func(frame *inputformat.Frame) error {
		anchor, err := lines.Next(&line)
		*frame = inputformat.Frame{Bytes: line.Bytes, Anchor: anchor, Offset: line.Offset, Weight: perRow + int64(len(line.Bytes))}
		return err
	}
	r.source = in
	d := &lineDecoder[T]{reader: r, recordType: k, lines: lines, own: k.newBuilder()}
	d.pipeline = inputformat.NewPipeline(src, cut, func() func([]inputformat.Piece[T]) { return newHelper(&r.fitter, d.recordType).decodeLines })
	return d, nil
}

// Enter implements [inputformat.MidwayDecoder].
func (d *lineDecoder[T]) Enter(m inputformat.Midway) error {
	if d.hasBegun {
		return errors.ErrUnsupported
	}
	err := d.lines.Enter(m)
	if err == nil && m.Skim {
		d.skim()
		d.own = d.newBuilder()
	}
	return err
}

func (h *helper[T]) decodeLines(lines []inputformat.Piece[T]) {
	h.begin(len(lines))
	for i := range lines {
		line := &lines[i]
		if h.cutLine(line.Bytes) == nil {
			isRecord, err := h.make(line.Bytes, &line.Record)
			line.Done, line.IsUnwanted = isRecord && err == nil, !isRecord && err == nil
		}
	}
}

func (d *lineDecoder[T]) Next(record *T) (int64, error) {
	d.hasBegun = true
	for {
		line, err := d.pipeline.Next()
		if err != nil {
			return line.Anchor, err
		}
		d.source.Mark(line.Offset, nil)
		if line.IsUnwanted {
			continue
		}
		if line.Done {
			*record = line.Record
			return line.Anchor, nil
		}
		frame := line.Frame
		isRecord, err := d.decodeLine(frame.Bytes, record)
		if errors.Is(err, errBlankLine) {
			err = d.expectOnlyBlanks(d.cutPastEnd)
		}
		if err != nil {
			if !d.stored {
				frame.Offset = frame.Anchor
			}
			return frame.Offset, d.explain(err, frame.Bytes, 0)
		}
		if isRecord {
			return frame.Anchor, nil
		}
	}
}

func (d *lineDecoder[T]) decodeLine(line []byte, record *T) (isRecord bool, _ error) {
	if err := d.cutLine(line); err != nil {
		return false, err
	}
	cells, isRecord, err := d.accept(line)
	if !isRecord {
		return false, err
	}
	d.own.begin()
	return true, d.own.build(cells, record)
}

// cutPastEnd cuts the next line, even if that is another range's.
func (d *lineDecoder[T]) cutPastEnd() error {
	line, err := d.pipeline.Next()
	if err == io.EOF { // so no task is cutting
		d.lines.ReadOn()
		line, err = d.pipeline.Next()
	}
	if err != nil {
		return err
	}
	return d.cutLine(line.Bytes)
}

func (d *lineDecoder[T]) Close() error {
	d.pipeline.Stop()
	return d.lines.Close()
}
