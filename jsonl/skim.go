package jsonl

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"strings"
)

// These functions find their way through JSON without checking it, which costs far less
// than decoding. On broken text, what they return at least includes the first fault.

// valueLength returns the length of the value that text starts with, or 0 if it may go on.
func valueLength(text []byte) int {
	n := 1
	switch c := text[0]; {
	case c == '{', c == '[':
		return bracketsLength(text)
	case c == '"':
		return stringLength(text)
	case c == 't', c == 'n':
		n = len("true")
	case c == 'f':
		n = len("false")
	case isOfNumber(c):
		for n < len(text) && isOfNumber(text[n]) {
			n++
		}
		if n == len(text) {
			return 0
		}
	}
	if n > len(text) {
		return 0
	}
	return n
}

func isOfNumber(c byte) bool {
	return '0' <= c && c <= '9' || c == '-' || c == '+' || c == '.' || c == 'e' || c == 'E'
}

func stringLength(text []byte) int {
	for end := 0; ; {
		n := bytes.IndexByte(text[end+1:], '"')
		if n < 0 {
			return 0
		}
		end += 1 + n
		backslashes := 0
		for text[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return end + 1
		}
	}
}

// bracketsLength is the serial part of reading a stream of objects, so it takes eight bytes
// at a time. It stops only at [ \ ] { | }, and tells strings by counting the quotes between.
func bracketsLength(text []byte) int {
	const ones, lows, highs = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x8080808080808080
	depth, quotes := 0, 0
	for i := 0; i < len(text); {
		if i+8 <= len(text) {
			word := binary.LittleEndian.Uint64(text[i:])
			folded, unquoted := word&lows|ones*0x20, word^ones*'"'
			stops := (folded + ones*(0x80-'{')) &^ (folded + ones*(0x7f-'}')) &^ word & highs
			isQuote := ^(unquoted&lows + lows | unquoted) & highs
			if stops == 0 {
				i, quotes = i+8, quotes+bits.OnesCount64(isQuote)
				continue
			}
			i, quotes = i+bits.TrailingZeros64(stops)/8, quotes+bits.OnesCount64(isQuote&(stops-1)&^stops)
		}
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quotes++
		case quotes%2 == 1:
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
		i++
	}
	return 0
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func skipSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	return text
}

func trimSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return skipSpace(text)
}

// cutItem takes the inside of a valid array or object, with its closing bracket. It returns
// the first element, key or value, and what follows the comma or colon after that. At the
// bracket it returns nothing.
func cutItem(text []byte) (item, rest []byte) {
	text = skipSpace(text)
	if len(text) <= 1 {
		return nil, nil
	}
	n := valueLength(text)
	return text[:n:n], skipSpace(text[n:])[1:]
}

// findFields notes in has which names a valid object has fields of, in any letter case.
func findFields(object []byte, names []string, has []bool) {
	for key := range members(object) {
		for i, name := range names {
			has[i] = has[i] || strings.EqualFold(key, name)
		}
	}
}

// unquote takes a valid string.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var s string
	_ = json.Unmarshal(quoted, &s)
	return []byte(s)
}
