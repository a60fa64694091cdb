package jsonl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
	"github.com/inputformat/inputformat/textio"
)

// tokens reads punctuation and whole values from a text. Its methods need the next byte
// to be at hand, which skipSpace, accept, expect and key leave it.
type tokens struct {
	in        *textio.Window
	maxLength int64
}

func (t *tokens) peek() byte { return t.in.Bytes[0] }
func (t *tokens) drop(n int) { t.in.Bytes = t.in.Bytes[n:] }

// skipSpace returns io.EOF if nothing else is left.
func (t *tokens) skipSpace() error {
	for {
		t.in.Bytes = skipSpace(t.in.Bytes)
		if len(t.in.Bytes) > 0 {
			return nil
		}
		if err := t.in.Extend(1); err != nil {
			return err
		}
	}
}

// goOn is skipSpace within a document.
func (t *tokens) goOn() error {
	err := t.skipSpace()
	if err == io.EOF {
		return errTruncated
	}
	return err
}

// accept passes a mark, if that comes next.
func (t *tokens) accept(mark byte) (bool, error) {
	if err := t.goOn(); err != nil || t.peek() != mark {
		return false, err
	}
	t.drop(1)
	return true, nil
}

// expect passes a mark, and moves to what follows it.
func (t *tokens) expect(mark byte) error {
	found, err := t.accept(mark)
	switch {
	case err != nil:
		return err
	case !found:
		return t.unexpected(fmt.Sprintf("invalid character %q in place of %q", t.peek(), mark))
	}
	return t.goOn()
}

// key passes a name and its colon.
func (t *tokens) key() (string, error) {
	if t.peek() != '"' {
		return "", t.unexpected(fmt.Sprintf("invalid character %q in place of a field's name", t.peek()))
	}
	quoted, err := t.soundValue()
	if err != nil {
		return "", err
	}
	name := string(unquote(quoted))
	return name, t.expect(':')
}

// value passes a value, and returns it until the next call. It leaves one in brackets unchecked.
func (t *tokens) value() ([]byte, error) { return t.take(t.peek() != '{' && t.peek() != '[') }

func (t *tokens) soundValue() ([]byte, error) { return t.take(true) }

func (t *tokens) take(checks bool) ([]byte, error) {
	n, err := t.measure()
	if err != nil {
		return nil, err
	}
	value := t.in.Bytes[:n:n]
	if checks && !unmarshal.Valid(value) {
		more, _, _ := t.in.Sample(n + longestWord) // the fault may show only there
		return nil, unlessBroken(more, errTruncated)
	}
	t.drop(n)
	return value, nil
}

// measure gets all of the next value at hand, and returns its length.
func (t *tokens) measure() (int, error) {
	for {
		text := t.in.Bytes
		n := valueLength(text)
		if int64(cmp.Or(n, len(text))) > t.maxLength {
			return 0, unlessBroken(text[:t.maxLength], errTooLong(t.maxLength))
		}
		if n > 0 {
			return n, nil
		}
		err := t.in.Extend(int(min(2*int64(len(text)), t.maxLength) + 1))
		switch {
		case len(t.in.Bytes) > len(text): // any error comes again after this text
		case err != io.EOF:
			return 0, unlessBroken(t.in.Bytes, err)
		case isOfNumber(t.peek()):
			return len(text), nil
		default:
			return 0, unlessBroken(t.in.Bytes, errTruncated)
		}
	}
}

// unlessBroken returns err if text is the start of a value. A missing quote or bracket
// can make one seem endless.
func unlessBroken(text []byte, err error) error {
	syntax, ok := errors.AsType[*json.SyntaxError](unmarshal.Check(text))
	if !ok {
		return err
	}
	// encoding/json tries a space in place of what is missing.
	isOfEnd := syntax.Error() == unexpectedEnd || strings.HasPrefix(syntax.Error(), "invalid character ' '")
	if isOfEnd && syntax.Offset >= int64(len(text)) {
		return err
	}
	return explainValue(text)
}

// refuse returns err for a value that is not wanted, unless that is no JSON at all.
func (t *tokens) refuse(err error) error {
	if t.peek() == '{' || t.peek() == '[' {
		return err
	}
	_, broken := t.value()
	return cmp.Or(broken, err)
}

// unexpected is the error for what comes next.
func (t *tokens) unexpected(why string) error {
	next, _, _ := t.in.Sample(longestWord)
	return notJSON(cmp.Or(foreignSyntax(next), why))
}

func errTooLong(limit int64) error {
	return inputformat.Advise(fmt.Errorf("%w: a value is longer than the limit of %d bytes", inputformat.ErrTooLarge, limit),
		shapeIf("if it is an array of the records", Array),
		inputformat.Remedy{When: "if an array in it holds the records", Field: "Field"},
		inputformat.Remedy{When: "to allow more", Field: "MaxLength"})
}
