package textio

import (
	"io"
	"unicode/utf8"
)

// A Buffer is what a [bufio.Writer] and a [bytes.Buffer] both are: a writer that
// lends its free space, and whose errors can be left to the end.
type Buffer interface {
	io.Writer
	io.StringWriter
	AvailableBuffer() []byte
}

// WriteJSONString writes s in quotes, for printing rows without reflection. It
// escapes all control characters, so that the result is safe on a terminal. A
// byte that is not UTF-8, which JSON cannot hold, becomes the four characters \xNN.
func WriteJSONString[S string | []byte](w Buffer, s S) {
	const piece = 4 << 10 // escapes can make it six times as long
	b := append(w.AvailableBuffer(), '"')
	for len(s) > piece {
		var n int
		b, n = appendEscaped(b, s, piece)
		_, _ = w.Write(b)
		b, s = w.AvailableBuffer(), s[n:]
	}
	b, _ = appendEscaped(b, s, len(s))
	_, _ = w.Write(append(b, '"'))
}

// appendEscaped takes the characters that start before end, and returns their length.
func appendEscaped[S string | []byte](b []byte, s S, end int) (_ []byte, i int) {
	from := 0
	for i < end {
		c := s[i]
		if c >= ' ' && c < 0x7f && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(string(s[i:min(i+utf8.UTFMax, len(s))]))
		if r >= 0xa0 && size > 1 {
			i += size
			continue
		}
		b = appendEscape(append(b, s[from:i]...), c, r)
		i += size
		from = i
	}
	return append(b, s[from:i]...), i
}

func appendEscape(b []byte, first byte, r rune) []byte {
	const hex = "0123456789abcdef"
	switch r {
	case '"', '\\':
		return append(b, '\\', first)
	case '\n':
		return append(b, `\n`...)
	case '\r':
		return append(b, `\r`...)
	case '\t':
		return append(b, `\t`...)
	case utf8.RuneError:
		return append(b, '\\', '\\', 'x', hex[first>>4], hex[first&15])
	}
	return append(b, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
}

// AppendJSONString is [WriteJSONString] for a short string.
func AppendJSONString[S string | []byte](b []byte, s S) []byte {
	b, _ = appendEscaped(append(b, '"'), s, len(s))
	return append(b, '"')
}

// WriteCompactJSON writes valid JSON without the space between its tokens. Unlike [encoding/json.Compact], it needs no copy.
func WriteCompactJSON(w io.Writer, text []byte) {
	from, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c <= ' ' && !inString:
			_, _ = w.Write(text[from:i])
			from = i + 1
		}
	}
	_, _ = w.Write(text[from:])
}
