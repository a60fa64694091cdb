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

	joiner  *joiner // nil if each line is a record
	isPlain bool    // each is, and has one of the usual terminators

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
	header, isAtTop, err := f.headerLinesIn(src)
	in.Whole = in.Whole || f.ambiguous()
	d := &decoder{scanner: newScanner(src, in, f.Delimiter), src: src, end: src.End, due: never, overlong: f.Overlong, maxLength: f.maxLength(), maxKept: f.maxLength()}
	if f.MaxLength <= 0 {
		d.maxKept = src.MaxRecord()
	}
	if f.RecordStart != nil {
		d.joiner = f.newJoiner(src, isAtTop)
	}
	d.isPlain = d.joiner == nil && d.delimiter == nil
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

// headerLinesIn counts the header's lines that src would otherwise deliver, and says
// whether no line after the header comes before the range.
func (f Lines) headerLinesIn(src *inputformat.Source) (left int, isAtTop bool, _ error) {
	if src.Start == 0 || f.Header <= 0 {
		return f.Header, src.Start == 0, nil
	}
	top, err := textio.OpenTop(src, f.Codecs)
	if err != nil {
		return 0, false, err
	}
	defer top.Close()
	s := newScanner(src, top, f.Delimiter)
	for left = f.Header; left > 0 && s.anchor < src.Start && err == nil; left-- {
		err = s.skip(src.End)
	}
	return left, s.anchor >= src.Start, err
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
	if !d.isPlain || d.anchor >= d.end || d.offset > d.due {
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

// A piece is a line or a record of several. Its text is the first maxKept bytes at most.
type piece struct {
	text                   []byte
	length, anchor, offset int64
}

func (d *decoder) next(view *View) (int64, error) {
	for {
		p, err := d.nextPiece()
		switch {
		case err != nil:
			return p.anchor, err
		case p.length <= d.maxKept:
		case d.overlong == Drop && p.length > d.maxLength:
			d.src.Dropped(p.anchor)
			continue
		case d.overlong == Truncate && d.maxKept == d.maxLength:
			d.src.Truncated(p.anchor)
		default:
			return d.tooLong(p.anchor, p.offset)
		}
		view.Offset, view.Bytes = p.offset, p.text
		return p.anchor, nil
	}
}

func (d *decoder) nextPiece() (piece, error) {
	if d.joiner != nil {
		return d.joiner.next(d)
	}
	if d.anchor >= d.end {
		return piece{}, io.EOF
	}
	d.mark(d.offset)
	return d.take(d.giveUp())
}

// mark offers an entry before the record at an offset.
func (d *decoder) mark(offset int64) {
	if offset > d.due {
		d.in.Mark(offset, nil)
		d.updateDue()
	}
}

// giveUp is the length past which a record need not be read to its end.
func (d *decoder) giveUp() int64 {
	if d.overlong == Fail {
		return d.maxKept
	}
	return never
}

// take reads the next line, whichever range owns it.
func (d *decoder) take(giveUp int64) (p piece, err error) {
	p.anchor, p.offset = d.anchor, d.offset
	if line, ok := d.cut(); ok {
		p.length = int64(len(line))
		p.text = line[:min(p.length, d.maxKept)]
		return p, nil
	}
	p.text, p.length, err = d.gather(d.maxKept, giveUp, never)
	p.text = p.text[:min(int64(len(p.text)), d.maxKept)]
	d.updateDue()
	if d.chunk.Offset < 0 {
		p.offset = -1
	}
	return p, err
}

func (d *decoder) tooLong(anchor, offset int64) (int64, error) {
	what, remedies := "line", []inputformat.Remedy{{When: "to allow more", Field: "MaxLength"}}
	if d.joiner != nil {
		what, remedies = "record", append(remedies, inputformat.Remedy{When: "if the pattern misses the lines that start one", Field: "RecordStart"})
	}
	if d.marks && d.overlong == Fail { // so it is read as text, and not by another format
		remedies = append(remedies, inputformat.Remedy{When: "to truncate or skip such", Field: "Overlong"})
	}
	which := "a " + what
	if d.chunk.Stored {
		anchor = offset
	} else if offset >= 0 {
		which = fmt.Sprintf("the %s at byte %d of the decoded text", what, offset)
	}
	err := fmt.Errorf("%w: %s is longer than the limit of %d bytes", inputformat.ErrTooLarge, which, d.maxKept)
	return anchor, inputformat.Advise(err, remedies...)
}

func (d *decoder) ReadOn() { d.end = never }

func (d *decoder) Close() error {
	d.in.Close()
	d.claim.Release()
	if d.joiner != nil {
		d.joiner.claim.Release()
	}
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
