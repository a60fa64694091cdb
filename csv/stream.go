package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/plaintext"
)

const errEncoding fault = "the text is not UTF-8; set Encoding (--encoding), for instance to windows-1252"

// stream reads rows from the top of an object.
type stream struct {
	*tokenizer
	in         *plaintext.Window
	ahead      *ahead // or nil
	ended      bool   // in holds all that is left
	maxLength  int64
	line       int64 // on which the last row began
	nextLine   int64
	validUntil int64 // the text before this place is UTF-8
}

// next reads a row into the tokenizer, and returns its text.
func (s *stream) next() ([]byte, error) {
	if s.ahead != nil {
		if n := s.ahead.take(s); n > 0 {
			text := s.in.Bytes[:n]
			s.line = s.nextLine
			s.pass(text)
			return text, nil
		}
	}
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
		if len(text) == 0 && s.ended {
			return nil, io.EOF
		}
		n, err := s.row(text, s.ended)
		if err == nil && int64(n) <= s.maxLength {
			return text[:n], nil
		}
		if err != nil && !errors.Is(err, errIncomplete) {
			return nil, err
		}
		if int64(len(text)) > s.maxLength {
			return nil, fmt.Errorf("%w: a row is longer than the limit of %d bytes, or %s", inputformat.ErrTooLarge, s.maxLength, errOpenQuote.Error())
		}
		// The row is cut again from its start, so it must grow by a factor.
		s.ahead.stop()
		wanted := min(2*int64(len(text))+1, s.maxLength+1)
		if err := s.in.Extend(int(wanted)); err != nil && len(s.in.Bytes) == len(text) {
			if s.ended = errors.Is(err, io.EOF); !s.ended {
				return nil, err
			}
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

// locate adds the line to an error about the last row.
func (s *stream) locate(err error) error {
	if f, ok := errors.AsType[fault](err); ok {
		return fmt.Errorf("%w: line %d: %w", inputformat.ErrCorrupt, s.line, f)
	}
	if errors.Is(err, inputformat.ErrTooLarge) {
		return fmt.Errorf("line %d: %w", s.line, err)
	}
	return err
}

// checkRow checks the encoding of the row that was read last. It looks ahead,
// since one long check is much faster than many short ones.
func (s *stream) checkRow(row []byte) error {
	if s.in.Offset() <= s.validUntil {
		return nil
	}
	ahead := s.in.Bytes[:min(len(s.in.Bytes), 8<<10)]
	if ahead = ahead[:bytes.LastIndexAny(ahead, "\r\n")+1]; utf8.Valid(ahead) {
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
