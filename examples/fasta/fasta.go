package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/textio"
)

// blank is what may stand around a line's text.
const blank = " \t\r\n"

var (
	errNoHeader = fmt.Errorf("%w: there is text before the first line that begins with '>'", inputformat.ErrCorrupt)
	errLoneCR   = fmt.Errorf("%w: a line ends in a lone CR", inputformat.ErrCorrupt)
)

// A Record is one sequence. It is the caller's to keep.
type Record struct {
	Header   string // the first line, without its '>'
	Sequence []byte // the other lines, joined
}

// FASTA is the format of records that begin with '>' at the start of a line. A record is anchored at the LF before
// its '>', or at 0 if it starts the object.
type FASTA struct {
	// MaxLength is the most bytes of text in a record. The default is 64 MiB, or
	// a quarter of a small memory budget.
	MaxLength int64
	// Codecs adds codecs or forces one.
	Codecs codec.Set
}

// Layout implements [inputformat.Format].
func (f FASTA) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := textio.Layout(f.Codecs, o, head)
	layout.Settings = "fasta " + layout.Settings
	return layout
}

// Open implements [inputformat.Format].
func (f FASTA) Open(src *inputformat.Source) (inputformat.Decoder[Record], error) {
	text, err := textio.Open(src, f.Codecs)
	if err != nil {
		return nil, err
	}
	d := &decoder{
		src:   src,
		lines: scanner{text: text, atLineStart: src.Start == 0, lastAnchor: src.Start},
		limit: cmp.Or(f.MaxLength, src.MaxRecord()),
		claim: src.NewClaim(),
	}
	d.err = d.findFirst()
	return d, nil
}

// A decoder reads the records of one range. Between calls, piece is the start of the next record, unless err is set.
type decoder struct {
	src   *inputformat.Source
	lines scanner
	piece piece
	err   error

	limit int64
	claim *inputformat.Claim // for text
	text  []byte             // of the record that is being read
}

// findFirst skips to the first record, past the end of a record that an earlier range owns. Only the range at 0 can
// tell that text before the first record is an error. Any other range gives up at its End, or all the ranges within
// one long record would read to the end of that record.
func (d *decoder) findFirst() (err error) {
	isTop := d.src.Start == 0
	for {
		d.piece, err = d.lines.next()
		switch {
		case err != nil, d.piece.beginsRecord:
			return err
		case isTop && len(bytes.Trim(d.piece.bytes, blank)) > 0:
			return errNoHeader
		case !isTop && d.piece.anchor >= d.src.End: // one record spans the whole range
			return io.EOF
		}
	}
}

// Enter implements [inputformat.MidwayDecoder]. If m has a restart point, Enter moves the text there and finds the
// next record.
func (d *decoder) Enter(m inputformat.Midway) error {
	text := d.lines.text
	if !text.Whole {
		return errors.ErrUnsupported // the anchors are enough
	}
	_, _, err := text.Enter(m)
	if err == nil && m.From != nil {
		d.lines = scanner{text: text, atLineStart: true}
		d.err = d.findFirst()
	}
	return err
}

// Next implements [inputformat.Decoder].
func (d *decoder) Next(record *Record) (int64, error) {
	anchor := d.piece.anchor
	if d.err != nil {
		return anchor, d.err
	}
	if anchor >= d.src.End {
		return anchor, io.EOF
	}
	d.lines.text.Mark(d.piece.offset, nil)
	d.err = d.gather()
	if d.err != nil && d.err != io.EOF {
		return anchor, d.err
	}
	return anchor, parse(d.text, record)
}

// gather reads a record's text, up to the next record or io.EOF.
func (d *decoder) gather() (err error) {
	d.text = d.text[:0]
	for {
		if err := d.keep(d.piece.bytes); err != nil {
			return err
		}
		d.piece, err = d.lines.next()
		if err != nil || d.piece.beginsRecord {
			return err
		}
	}
}

// keep appends to the record's text, within the limit on a record and the memory budget.
func (d *decoder) keep(more []byte) (err error) {
	size := int64(len(d.text) + len(more))
	if size > d.limit {
		err := fmt.Errorf("%w: a record is longer than the limit of %d bytes", inputformat.ErrTooLarge, d.limit)
		return inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "MaxLength"})
	}
	d.text, err = d.claim.Grow(d.text, size, d.limit)
	if err != nil {
		return err
	}
	d.text = append(d.text, more...)
	return nil
}

// Close implements [inputformat.Decoder].
func (d *decoder) Close() error {
	d.lines.text.Close()
	d.claim.Release()
	return nil
}

// parse copies a record out of its text.
func parse(text []byte, record *Record) error {
	header, body, _ := bytes.Cut(text[len(">"):], []byte("\n"))
	*record = Record{Header: string(bytes.Trim(header, blank)), Sequence: make([]byte, 0, len(body))}
	for line := range bytes.Lines(body) {
		record.Sequence = append(record.Sequence, bytes.Trim(line, blank)...)
	}
	// Where lines end in CR alone, a whole file would pass for one record.
	if strings.Contains(record.Header, "\r") || bytes.Contains(record.Sequence, []byte("\r")) {
		return errLoneCR
	}
	return nil
}
