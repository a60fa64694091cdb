package jsonl

import (
	"bytes"
	"encoding/json"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/text"
)

// lineFramer frames the shape Lines.
type lineFramer struct {
	inputformat.Decoder[text.View]
	line    text.View
	anchor  int64
	divided []byte // what is left of the line
	isWhole bool   // the last record was all of it
}

func (l *lineFramer) next() (record []byte, anchor, offset int64, err error) {
	l.isWhole = len(l.divided) == 0
	if !l.isWhole {
		record, l.divided = cutValue(l.divided)
	}
	for len(record) == 0 && err == nil {
		l.anchor, err = l.Next(&l.line)
		record = bytes.Trim(l.line.Bytes, space)
	}
	return record, l.anchor, l.line.Offset, err
}

// divide serves producers that leave out a line end now and then. The line must
// be nothing but sound objects and arrays.
func (l *lineFramer) divide() bool {
	if !l.isWhole {
		return false
	}
	line, count := bytes.Trim(l.line.Bytes, space), 0
	for rest := line; len(rest) > 0; count++ {
		var value []byte
		value, rest = cutValue(rest)
		if !json.Valid(value) {
			return false
		}
	}
	if count > 1 {
		l.divided = line
	}
	return count > 1
}

// cutValue cuts text after the bracket that closes its first one, and after any
// space. If it starts with none, or that is never closed, the value is nil.
func cutValue(text []byte) (value, rest []byte) {
	if text[0] != '{' && text[0] != '[' {
		return nil, nil
	}
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			depth--
		}
		if depth == 0 {
			return text[: i+1 : i+1], bytes.TrimLeft(text[i+1:], space)
		}
	}
	return nil, nil
}
