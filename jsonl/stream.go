package jsonl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/plaintext"
)

// A fault is something wrong with the text, rather than with getting it.
type fault string

func (f fault) Error() string { return string(f) }

// stream frames the shapes that are read from the top.
type stream struct {
	in        *plaintext.Window
	decoder   *json.Decoder
	base      int64 // where the decoder's input begins in the text
	shape     Shape
	field     string
	sniffed   bool // so nothing may be passed over that the shape does not explain
	maxLength int64

	inArray   bool
	documents int
	value     json.RawMessage
}

func newStream(in *plaintext.Window, f Views, shape Shape, sniffed bool, maxRecord int64) *stream {
	s := &stream{in: in, base: in.Offset(), shape: shape, field: cmp.Or(f.Field, defaultField), sniffed: sniffed, maxLength: f.MaxLength}
	if s.maxLength <= 0 {
		s.maxLength = maxRecord
	}
	s.decoder = json.NewDecoder(s)
	s.decoder.UseNumber()
	return s
}

func (s *stream) offset() int64 { return s.base + s.decoder.InputOffset() }

// Read feeds the decoder, which would otherwise buffer a value of any size.
func (s *stream) Read(p []byte) (int, error) {
	room := s.maxLength + 1 - (s.in.Offset() - s.offset())
	if room <= 0 {
		return 0, fmt.Errorf("%w: a value is longer than the limit of %d bytes; if it holds the records, name their array with Field (--json-field)",
			inputformat.ErrTooLarge, s.maxLength)
	}
	return s.in.Read(p[:min(int64(len(p)), room)])
}

func (s *stream) next() (record []byte, anchor, offset int64, err error) {
	for err == nil && s.shape != Concatenated && (!s.inArray || !s.decoder.More()) {
		if s.inArray {
			err = s.leave()
		} else {
			err = s.enter()
		}
	}
	if offset = s.offset(); err == nil {
		if err = s.decoder.Decode(&s.value); s.inArray {
			err = noEOF(err)
		}
		if err == nil {
			offset = s.offset() - int64(len(s.value))
		}
	}
	if errors.As(err, new(*json.SyntaxError)) {
		err = fault(err.Error())
	} else if err == io.ErrUnexpectedEOF { //nolint:errorlint // only the decoder's own
		err = fault("the JSON is truncated")
	}
	return s.value, 0, offset, err
}

// enter moves into the array of the next document.
func (s *stream) enter() error {
	token, err := s.decoder.Token()
	if err != nil {
		return err
	}
	if s.documents++; s.shape == Array && s.sniffed && s.documents > 1 {
		return fault("more follows the array; if each array is one record, " + shapeAdvice + " to Lines or Concatenated, and otherwise to Array")
	}
	if s.shape == Field {
		if token != json.Delim('{') {
			return fault("a document is not an object; " + shapeAdvice)
		}
		if found, err := s.findField(); err != nil || !found {
			return cmp.Or(err, error(fault(fmt.Sprintf("a document has no field %q; %s or Field (--json-field)", s.field, shapeAdvice))))
		}
		if token, err = s.decoder.Token(); err != nil {
			return noEOF(err)
		}
		if token == nil { // as encoders write an empty list
			return s.endDocument()
		}
	}
	if s.inArray = token == json.Delim('['); !s.inArray {
		return fault("the records are not in an array; " + shapeAdvice)
	}
	return nil
}

func (s *stream) leave() error {
	s.inArray = false
	if _, err := s.decoder.Token(); err != nil || s.shape != Field {
		return noEOF(err)
	}
	return s.endDocument()
}

func (s *stream) endDocument() error {
	found, err := s.findField()
	if found {
		return fault(fmt.Sprintf("a document has the field %q twice", s.field))
	}
	return err
}

// findField moves to the value of the field, or else past the end of the document.
func (s *stream) findField() (found bool, _ error) {
	for {
		switch name, err := s.decoder.Token(); {
		case err != nil || name == json.Delim('}'):
			return false, noEOF(err)
		case name == s.field:
			return true, nil
		case s.sniffed:
			return false, fault(fmt.Sprintf("a document has the field %.100q besides %q; to pass over it, set Field (--json-field). To read whole documents, %s", name, s.field, shapeAdvice))
		}
		if err := s.decoder.Decode(&s.value); err != nil {
			return false, noEOF(err)
		}
	}
}

func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (*stream) divide() bool { return false }

func (s *stream) Close() error {
	s.in.Close()
	return nil
}
