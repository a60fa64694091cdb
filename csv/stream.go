package csv

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// stream reads rows from the top of an object.
type stream struct {
	*tokenizer
	in         *textio.Window
	claim      *inputformat.Claim // for the tokenizer's copy of a long row
	ended      bool               // in holds all that is left
	maxLength  int64
	text       []byte // of the last row, or from its start on if it could not be cut
	line       int64  // on which it began
	nextLine   int64
	validUntil int64 // the text before this place is UTF-8
}

// next reads a row into the tokenizer, and returns its text.
func (s *stream) next() ([]byte, error) {
	text, err := s.peek()
	if err == nil {
		s.pass(text)
	}
	return text, err
}

func (s *stream) pass(row []byte) {
	s.in.Bytes, s.nextLine = s.in.Bytes[len(row):], s.line+int64(s.lines)+1
}

// peek is next, but leaves the row to be read again.
func (s *stream) peek() ([]byte, error) {
	for s.line = s.nextLine; ; {
		text := s.in.Bytes
		s.text = text
		if len(text) == 0 && s.ended {
			return nil, io.EOF
		}
		n, err := s.row(text, s.ended)
		if err == nil && int64(n) <= s.maxLength {
			s.text = text[:n]
			return s.text, nil
		}
		if err != nil && !errors.Is(err, errIncomplete) {
			return nil, err
		}
		if int64(len(text)) > s.maxLength {
			return nil, errTooLong(s.maxLength)
		}
		if err := s.extend(); err != nil {
			return nil, err
		}
	}
}

// extend gets more text for a row. That is cut again from its start, so the text
// must grow by a factor.
func (s *stream) extend() error {
	had := len(s.in.Bytes)
	wanted := min(2*int64(had)+1, s.maxLength+1)
	var err error
	s.unescaped, err = s.claim.Grow(s.unescaped[:0], wanted, wanted)
	if err != nil {
		return err
	}
	err = s.in.Extend(int(wanted))
	if len(s.in.Bytes) > had { // any error comes again after this text
		return nil
	}
	s.ended = err == io.EOF
	if s.ended {
		return nil
	}
	return err
}

func (s *stream) close() {
	s.in.Close()
	s.claim.Release()
}

// firstLine returns text that holds the next line that is not blank, unless that line is very long. It leaves the text to be read.
func (s *stream) firstLine() ([]byte, error) {
	for size := sampleSize; ; size *= 4 {
		sample, _, err := s.in.Sample(size)
		if err != nil || len(sample) < size || size >= maxSample || bytes.ContainsAny(bytes.TrimSpace(sample), "\r\n") {
			return sample, err
		}
	}
}

// skipLine passes over a line, whatever quotes it holds.
func (s *stream) skipLine() error {
	defer func(t *tokenizer) { s.tokenizer = t }(s.tokenizer)
	s.tokenizer = Rows{NoQuotes: true}.tokenizer(0)
	_, err := s.next()
	return err
}

// checkRow checks the encoding of the row that was read last. It looks ahead,
// since one long check is much faster than many short ones.
func (s *stream) checkRow(row []byte) error {
	if s.in.Offset() <= s.validUntil {
		return nil
	}
	ahead := s.in.Bytes[:min(len(s.in.Bytes), 8<<10)]
	ahead = ahead[:bytes.LastIndexAny(ahead, "\r\n")+1]
	if utf8.Valid(ahead) {
		s.validUntil = s.in.Offset() + int64(len(ahead))
	}
	return checkEncoding(row)
}

func checkEncoding(text []byte) error {
	if !utf8.Valid(text) {
		return errEncoding
	}
	return nil
}

func allEmpty(cells [][]byte) bool {
	for _, cell := range cells {
		if len(cell) > 0 {
			return false
		}
	}
	return true
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, " \r\n")) == 0 }
