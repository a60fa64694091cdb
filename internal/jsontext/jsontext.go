// Package jsontext appends JSON strings, for printing rows without reflection.
package jsontext

import (
	"fmt"
	"unicode/utf8"
)

// AppendString appends s in quotes. It escapes all control characters, so that
// the result is safe on a terminal. A byte that is not UTF-8, which JSON cannot
// hold, becomes the four characters \xNN.
func AppendString[S string | []byte](b []byte, s S) []byte {
	b = append(b, '"')
	from := 0
	for i := 0; i < len(s); {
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
		switch b = append(b, s[from:i]...); {
		case c == '"', c == '\\':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, `\n`...)
		case c == '\r':
			b = append(b, `\r`...)
		case c == '\t':
			b = append(b, `\t`...)
		case r == utf8.RuneError:
			b = fmt.Appendf(b, `\\x%02x`, c)
		default:
			b = fmt.Appendf(b, `\u%04x`, r)
		}
		i += size
		from = i
	}
	return append(append(b, s[from:]...), '"')
}
