package unmarshal

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
)

// null is what a function returns for a value of another kind than its own.
func null(text []byte, i int) int { return literal(text, i, "null") }

func decodeBool(_ *state, text []byte, i int, p unsafe.Pointer) int {
	switch at(text, i) {
	case 't':
		*(*bool)(p) = true
		return literal(text, i, "true")
	case 'f':
		*(*bool)(p) = false
		return literal(text, i, "false")
	}
	return null(text, i)
}

// decodeInt stops at a fraction or an exponent, on which its caller then fails.
func decodeInt[N structs.Integer](_ *state, text []byte, i int, p unsafe.Pointer) int {
	if i >= len(text) || text[i] == 'n' {
		return null(text, i)
	}
	n, length := structs.LeadingInt[N](text[i:])
	if length == 0 || hasLeadingZero(text, i) {
		return failed
	}
	*(*N)(p) = n
	return i + length
}

// hasLeadingZero holds for a number such as -07, which JSON does not allow.
func hasLeadingZero(text []byte, i int) bool {
	if text[i] == '-' {
		i++
	}
	return at(text, i) == '0' && at(text, i+1)-'0' < 10
}

func decodeFloat[F float32 | float64](_ *state, text []byte, i int, p unsafe.Pointer) int {
	if unsafe.Sizeof(F(0)) == 8 && i < len(text) {
		x, length := structs.LeadingDecimal(text[i:])
		if length > 0 && at(text, i+length)|0x20 != 'e' && !hasLeadingZero(text, i) {
			*(*F)(p) = F(x)
			return i + length // the caller fails at a point with no digit after it
		}
	}
	end := skipNumber(text, i)
	if end == failed {
		return null(text, i)
	}
	x, ok := structs.ParseFloat[F](text[i:end])
	if !ok {
		return failed
	}
	*(*F)(p) = x
	return end
}

func decodeNumber(s *state, text []byte, i int, p unsafe.Pointer) int {
	number, end := s.unquote(text, i)
	if end == failed {
		end = skipNumber(text, i)
		if end == failed {
			return null(text, i)
		}
		number = text[i:end]
	} else if skipNumber(number, 0) != len(number) {
		return failed
	}
	*(*json.Number)(p) = json.Number(s.arena.String(number))
	return end
}

func decodeString(s *state, text []byte, i int, p unsafe.Pointer) int {
	if at(text, i) != '"' {
		return null(text, i)
	}
	end := skipPlain(text, i+1)
	if at(text, end) == '"' { // the short way through unquote
		*(*string)(p) = s.arena.String(text[i+1 : end])
		return end + 1
	}
	value, end := s.unquote(text, i)
	*(*string)(p) = s.arena.String(value)
	return end
}

func decodeStringPointer(s *state, text []byte, i int, p unsafe.Pointer) int {
	value, end := s.unquote(text, i)
	if end == failed {
		*(**string)(p) = nil
		return null(text, i)
	}
	*(**string)(p) = &s.arena.Strings(s.arena.String(value))[0]
	return end
}

// base64Or is for a slice of bytes, which may also be written as any other.
func base64Or(decodeArray decodeFunc) decodeFunc {
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		if at(text, i) != '"' {
			return decodeArray(s, text, i, p)
		}
		value, end := s.unquote(text, i)
		decoded, err := base64.StdEncoding.AppendDecode([]byte{}, value)
		if err != nil {
			return failed
		}
		*(*[]byte)(p) = decoded
		return end
	}
}

// unquote returns a string's value, which is in the text or in the scratch.
func (s *state) unquote(text []byte, i int) (value []byte, end int) {
	if at(text, i) != '"' {
		return nil, failed
	}
	end = skipPlain(text, i+1)
	if at(text, end) == '"' {
		return text[i+1 : end], end + 1
	}
	end, hasEscapes := finishString(text, end)
	switch {
	case end == failed:
		return nil, failed
	case hasEscapes:
		s.scratch = appendUnescaped(reused(s.scratch), text[i+1:end-1])
		return s.scratch, end
	}
	return text[i+1 : end-1], end
}

// appendUnescaped takes the inside of a valid string. Half a surrogate pair becomes U+FFFD.
func appendUnescaped(buf, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(buf, text...)
		}
		if c := escaped[text[i+1]]; c != 0 {
			buf, text = append(append(buf, text[:i]...), c), text[i+2:]
			continue
		}
		r, end := escape(text, i)
		if utf16.IsSurrogate(r) && at(text, end) == '\\' {
			low, lowEnd := escape(text, end)
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				r, end = pair, lowEnd
			}
		}
		buf, text = utf8.AppendRune(append(buf, text[:i]...), r), text[end:]
	}
}

// maxScratch is the most elements that a buffer holds on to.
const maxScratch = 64 << 10

func reused[E any](buf []E) []E {
	if cap(buf) > maxScratch {
		return nil
	}
	return buf[:0]
}
