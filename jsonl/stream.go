package jsonl

import (
	"cmp"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// stream frames the shapes that are read from the top. It checks the syntax around
// the records, and leaves that within them to the decoder.
type stream struct {
	tokens
	shape   Shape
	field   string
	sniffed bool // so nothing may be passed over that the shape does not explain
	batches bool // so more arrays may follow the first

	documents int
	inArray   bool
	isFirst   bool // no comma comes before the next item
	atRecord  bool // it has just been entered
}

func newStream(src *inputformat.Source, in *textio.Window, f Views, t top) *stream {
	s := &stream{
		tokens: tokens{in: in, maxLength: f.MaxLength},
		shape:  t.shape, field: cmp.Or(f.Field, defaultField), sniffed: f.shape() == Auto, batches: t.hasBatches,
	}
	if s.maxLength <= 0 {
		s.maxLength = src.MaxRecord()
	}
	return s
}

// Enter needs no state: at a record, all follows from the shape.
func (s *stream) Enter(m inputformat.Midway) error {
	_, err := s.in.Enter(m)
	if err == nil && m.From != nil {
		s.documents, s.inArray, s.atRecord = 1, s.shape != Concatenated, true
	}
	return err
}

func (s *stream) next(frame *inputformat.Frame) error {
	err := s.seek()
	frame.Bytes, frame.Anchor, frame.Offset = nil, 0, s.in.Offset()
	if err == nil {
		frame.Bytes, err = s.value()
	}
	return err
}

// seek moves to the first byte of the next record.
func (s *stream) seek() error {
	if s.atRecord {
		s.atRecord = false
		return s.goOn()
	}
	for {
		if s.inArray {
			more, err := s.hasItem(']')
			if more || err != nil {
				return err
			}
			if err := s.leave(); err != nil {
				return err
			}
		}
		if err := s.skipSpace(); err != nil || s.shape == Concatenated {
			return err
		}
		if err := s.enter(); err != nil {
			return err
		}
	}
}

// hasItem moves to the next item of an array or object, or else past the bracket that ends it.
func (s *stream) hasItem(bracket byte) (bool, error) {
	isFirst := s.isFirst
	s.isFirst = false
	ends, err := s.accept(bracket)
	if ends || err != nil {
		return false, err
	}
	if !isFirst {
		err = s.expect(',')
	}
	return err == nil, err
}

// enter moves into the array of the next document.
func (s *stream) enter() error {
	s.documents++
	if s.shape == Array && s.sniffed && !s.batches && s.documents > 1 {
		return s.refuse(faultf([]inputformat.Remedy{shapeIf("if each array is one record", Concatenated), shapeIf("otherwise", Array)}, "more follows the array"))
	}
	if s.shape == Field {
		if err := s.enterField(); err != nil {
			return err
		}
		if s.peek() == 'n' { // null, as encoders write an empty list
			if _, err := s.soundValue(); err != nil {
				return err
			}
			return s.leave()
		}
	}
	s.inArray = s.open('[')
	if !s.inArray {
		return s.refuse(faultf(setShape, "the records are not in an array"))
	}
	return nil
}

func (s *stream) open(bracket byte) bool {
	s.isFirst = s.peek() == bracket
	if s.isFirst {
		s.drop(1)
	}
	return s.isFirst
}

// enterField goes from the start of a document to the value of its field.
func (s *stream) enterField() error {
	if !s.open('{') {
		return s.refuse(faultf(setShape, "a document is not an object"))
	}
	found, err := s.findField()
	if err == nil && !found {
		return faultf([]inputformat.Remedy{{When: "if another holds the records", Field: "Field"}, {When: "if none does", Field: "Shape"}}, "a document has no field %q", s.field)
	}
	return err
}

// leave goes from the end of the array to that of its document.
func (s *stream) leave() error {
	s.inArray = false
	if s.shape != Field {
		return nil
	}
	found, err := s.findField()
	if found {
		return fault(fmt.Sprintf("a document has the field %q twice", s.field))
	}
	return err
}

// findField moves to the value of the field, or else past the end of the document.
func (s *stream) findField() (found bool, _ error) {
	for {
		more, err := s.hasItem('}')
		if !more {
			return false, err
		}
		name, err := s.key()
		switch {
		case err != nil:
			return false, err
		case name == s.field:
			return true, nil
		case s.sniffed:
			return false, faultf([]inputformat.Remedy{
				{When: "to pass over it", Field: "Field", Value: s.field},
				shapeIf("to read whole documents", Concatenated),
			}, "a document has the field %.100q besides %q", name, s.field)
		}
		if _, err := s.soundValue(); err != nil {
			return false, err
		}
	}
}

func (s *stream) Close() error {
	s.in.Close()
	return nil
}
