package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// decoder picks the lines that a range owns, and applies the format's settings.
type decoder struct {
	scanner
	src      *inputformat.Source
	end      int64 // of the anchors that are wanted
	overlong Overlong
	// A line is overlong past maxLength, and an error past maxKept even if it is
	// not: which lines are dropped must not depend on the memory at hand.
	maxLength, maxKept int64

	first int64 // the offset of the first line after the header
	marks bool  // or else the format that is made of the lines does
	due   int64 // the text's, as of this chunk
}

func (f Lines) open(src *inputformat.Source) (*decoder, error) {
	in, err := textio.Open(src, f.Codecs)
	if err != nil {
		return nil, err
	}
	d, err := f.openText(src, in)
	if err == nil {
		d.marks = true
	}
	return d, err
}

func (f Lines) openText(src *inputformat.Source, in *textio.Reader) (*decoder, error) {
	header, err := f.headerLinesIn(src)
	in.Whole = in.Whole || f.ambiguous()
	d := &decoder{scanner: newScanner(src, in, f.Delimiter), src: src, end: src.End, due: never, overlong: f.Overlong, maxLength: f.maxLength(), maxKept: f.maxLength()}
	if f.MaxLength <= 0 {
		d.maxKept = src.MaxRecord()
	}
	if src.Start > 0 {
		header++ // the line that is under way belongs to an earlier range
	}
	for ; header > 0 && err == nil; header-- {
		err = d.skip(src.End)
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	d.first = d.offset
	return d, nil
}

// headerLinesIn counts the header's lines that src would otherwise deliver.
func (f Lines) headerLinesIn(src *inputformat.Source) (int, error) {
	if src.Start == 0 || f.Header <= 0 {
		return f.Header, nil
	}
	top, err := textio.OpenTop(src, f.Codecs)
	if err != nil {
		return 0, err
	}
	defer top.Close()
	s, left := newScanner(src, top, f.Delimiter), f.Header
	for ; left > 0 && s.anchor < src.Start && err == nil; left-- {
		err = s.skip(src.End)
	}
	return left, err
}

// Enter implements [inputformat.MidwayDecoder].
func (d *decoder) Enter(m inputformat.Midway) error {
	if !d.in.Whole || d.offset != d.first {
		return errors.ErrUnsupported
	}
	offset, _, err := d.in.Enter(m)
	if err == nil && m.From != nil {
		d.chunk.Bytes, d.pos, d.cr, d.anchor, d.offset = nil, 0, 0, 0, offset
	}
	d.updateDue()
	return err
}

func (d *decoder) updateDue() {
	if d.marks {
		d.due = d.in.Due()
	}
}

// Next is next with a short way for most lines: those that end in LF in this chunk.
func (d *decoder) Next(view *View) (int64, error) {
	if d.delimiter != nil || d.anchor >= d.end || d.offset > d.due {
		return d.next(view)
	}
	rest := d.chunk.Bytes[d.pos:d.cr]
	n := bytes.IndexByte(rest, '\n')
	if n < 0 || int64(n) > d.maxKept {
		return d.next(view)
	}
	anchor := d.anchor
	view.Offset, view.Bytes = d.offset, rest[:n:n]
	d.moveTo(d.pos+n+1, d.chunk.AnchorAt(d.pos+n))
	return anchor, nil
}

func (d *decoder) next(view *View) (int64, error) {
	for d.anchor < d.end {
		anchor, offset := d.anchor, d.offset
		if offset > d.due {
			d.in.Mark(offset, nil)
			d.updateDue()
		}
		line, ok := d.cut()
		length := int64(len(line))
		if !ok {
			giveUp := int64(never)
			if d.overlong == Fail {
				giveUp = d.maxKept
			}
			var err error
			line, length, err = d.gather(d.maxKept, giveUp, never)
			if err != nil {
				return anchor, err
			}
			d.updateDue()
			if d.chunk.Offset < 0 {
				offset = -1
			}
		}
		if length > d.maxKept {
			switch {
			case d.overlong == Drop && length > d.maxLength:
				d.src.Dropped(anchor)
				continue
			case d.overlong == Truncate && d.maxKept == d.maxLength:
				d.src.Truncated(anchor)
				line = line[:d.maxKept]
			default:
				return d.tooLong(anchor, offset)
			}
		}
		view.Offset, view.Bytes = offset, line
		return anchor, nil
	}
	return 0, io.EOF
}

func (d *decoder) tooLong(anchor, offset int64) (int64, error) {
	which := "a line"
	if d.chunk.Stored {
		anchor = offset
	} else if offset >= 0 {
		which = fmt.Sprintf("the line at byte %d of the decoded text", offset)
	}
	err := fmt.Errorf("%w: %s is longer than the limit of %d bytes", inputformat.ErrTooLarge, which, d.maxKept)
	return anchor, inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "MaxLength"})
}

func (d *decoder) ReadOn() { d.end = never }

func (d *decoder) Close() error {
	d.in.Close()
	d.claim.Release()
	return nil
}

// skip passes over a line. It may give up once the next is sure to be anchored
// at or past end.
func (s *scanner) skip(end int64) error {
	_, ok := s.cut()
	if ok || s.anchor == never {
		return nil
	}
	_, _, err := s.gather(0, never, end)
	if err == io.EOF {
		return nil
	}
	return err
}

type lineDecoder struct {
	*decoder
	skims bool
}

func (d *lineDecoder) Enter(m inputformat.Midway) error {
	err := d.decoder.Enter(m)
	d.skims = err == nil && m.Skim
	return err
}

func (d *lineDecoder) Next(line *Line) (int64, error) {
	var view View
	anchor, err := d.decoder.Next(&view)
	if !d.skims {
		line.Offset, line.Text = view.Offset, string(view.Bytes)
	}
	return anchor, err
}
