package jsonl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/plaintext"
	"github.com/inputformat/inputformat/text"
)

const shapeAdvice = "set Shape (--json-shape)"

var errNotUTF8 = errors.New("the text is not UTF-8")

// A framer finds the text of each record.
type framer interface {
	// next returns a record, its anchor, and its offset in the decoded text or -1.
	next() (record []byte, anchor, offset int64, err error)
	// divide takes the last record apart, if it is several.
	divide() bool
	io.Closer
}

type decoder[T any] struct {
	framer
	src     *inputformat.Source
	decode  func(text []byte, record *T) error
	reject  func([]byte, *inputformat.Error) error
	sniffed bool // the shape
	stored  bool // offsets in the text are offsets in the object
}

func open[T any](f Views, src *inputformat.Source, decode func([]byte, *T) error) (inputformat.Decoder[T], error) {
	shape := f.shape()
	d := &decoder[T]{src: src, decode: decode, reject: f.Reject}
	d.stored = f.Codecs.Detect(src.Object.URL, src.Head()) == codec.None && plaintext.Access(f.Codecs, src.Object, src.Head()) != inputformat.Whole
	if shape == Auto {
		top, err := plaintext.OpenTop(src, f.Codecs)
		if err != nil {
			return nil, err
		}
		shape, d.sniffed = detectIn(plaintext.NewWindow(top), f.namedLines(src.Object)), true
		top.Close()
	}
	switch {
	case shape == Lines:
		lines, err := text.Views{MaxLength: f.MaxLength, Codecs: f.Codecs}.Open(src)
		if err != nil {
			return nil, err
		}
		d.framer = &lineFramer{Decoder: lines}
	case src.Start > 0:
		d.framer = nothing{}
	default:
		in, err := plaintext.Open(src, f.Codecs)
		if err != nil {
			return nil, err
		}
		d.framer = newStream(plaintext.NewWindow(in), f, shape, d.sniffed, src.MaxRecord())
	}
	return d, nil
}

func (d *decoder[T]) Next(record *T) (int64, error) {
	for {
		text, anchor, offset, err := d.next()
		if err != nil {
			if errors.As(err, new(fault)) {
				err = d.locate(anchor, offset, err)
			}
			return anchor, err
		}
		if err = errNotUTF8; utf8.Valid(text) { // or the decoder would replace the bytes in silence
			err = d.decode(text, record)
		}
		if err == nil {
			return anchor, nil
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && d.divide() {
			continue
		} else if ok && syntax.Error() == "unexpected end of JSON input" {
			err = errors.New("a value does not end on its line; if values span lines, " + shapeAdvice + " to Concatenated")
		}
		// The further lines of a pretty-printed value could pass for records.
		if d.reject != nil && d.sniffed && (string(text) == "{" || string(text) == "[") {
			return anchor, d.locate(anchor, offset, fmt.Errorf("%w, and to reject each such line, to Lines", err))
		}
		why := d.locate(anchor, offset, err)
		if d.reject == nil {
			return anchor, why
		}
		if d.src.Dropped(anchor) {
			if err := cmp.Or(d.reject(text, why), d.src.Context().Err()); err != nil {
				return why.Offset, err
			}
		}
	}
}

func (d *decoder[T]) locate(anchor, offset int64, err error) *inputformat.Error {
	if d.stored {
		anchor = offset
	} else if offset >= 0 {
		err = fmt.Errorf("at byte %d of the decoded text: %w", offset, err)
	}
	return &inputformat.Error{URL: d.src.Object.URL, Offset: anchor, Err: fmt.Errorf("%w: %w", inputformat.ErrCorrupt, err)}
}

type lineFramer struct {
	inputformat.Decoder[text.View]
	line    text.View
	anchor  int64
	divided [][]byte // what is left of the line
	isWhole bool     // the last record was all of it
}

func (l *lineFramer) next() (record []byte, anchor, offset int64, err error) {
	if l.isWhole = len(l.divided) == 0; !l.isWhole {
		record, l.divided = l.divided[0], l.divided[1:]
	}
	for len(record) == 0 && err == nil {
		l.anchor, err = l.Next(&l.line)
		record = bytes.Trim(l.line.Bytes, space)
	}
	return record, l.anchor, l.line.Offset, err
}

// divide serves producers that leave out a line end now and then.
func (l *lineFramer) divide() bool {
	values, _, err := valuesIn(l.line.Bytes)
	for _, value := range values {
		if value[0] != '{' && value[0] != '[' {
			return false
		}
	}
	if err == nil && l.isWhole && len(values) > 1 {
		l.divided = values
	}
	return l.isWhole && len(l.divided) > 0
}

// nothing is the framer of a range that owns no record.
type nothing struct{}

func (nothing) next() (_ []byte, _, _ int64, _ error) { return nil, 0, 0, io.EOF }
func (nothing) divide() bool                          { return false }
func (nothing) Close() error                          { return nil }
