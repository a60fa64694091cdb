package textio

import (
	"encoding/binary"
	"io"
	"math/bits"
	"unicode/utf8"
	"unsafe"
)

// A Buffer is a writer that lends its free space, and whose write errors need not be checked until
// the end. A *bufio.Writer and a *bytes.Buffer are Buffers.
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
		b, n = appendEscaped(b, asString(s), piece)
		_, _ = w.Write(b)
		b, s = w.AvailableBuffer(), s[n:]
	}
	b, _ = appendEscaped(b, asString(s), len(s))
	_, _ = w.Write(append(b, '"'))
}

// appendEscaped takes the characters that start before end, and returns their length.
func appendEscaped(b []byte, s string, end int) (_ []byte, i int) {
	from := 0
	for i = skipPlain(s[:end], 0); i < end; i = skipPlain(s[:end], i) {
		c := s[i]
		r, size := utf8.DecodeRuneInString(s[i:])
		if r < 0xa0 || size == 1 {
			b, from = appendEscape(append(b, s[from:i]...), c, r), i+size
		}
		i += size
	}
	return append(b, s[from:i]...), i
}

// skipPlain passes over the printable ASCII that needs no escape.
func skipPlain(s string, i int) int {
	for ; i <= len(s)-8; i += 8 {
		if stops := notPlain(wordAt(s, i)); stops != 0 {
			return i + bits.TrailingZeros64(stops)/8
		}
	}
	if i < len(s) && len(s) >= 8 && notPlain(wordAt(s, len(s)-8)) == 0 {
		return len(s)
	}
	for i < len(s) && isPlain[s[i]] {
		i++
	}
	return i
}

var isPlain = func() (table [256]bool) {
	for c := ' '; c <= '~'; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// notPlain sets the top bit of the first of eight bytes that skipPlain stops at, and perhaps of later bytes. Flipping
// one bit puts the quote just above the control characters, so that one subtraction finds both.
func notPlain(w uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return ((w ^ ones*2) - ones*0x21 | ((w ^ ones*'\\') - ones) | (w + ones)) & highs
}

func wordAt(s string, i int) uint64 { return binary.LittleEndian.Uint64(asBytes(s)[i:]) }

func asBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// asString shares the memory of s. A slice starts with the two words that a string has.
func asString[S string | []byte](s S) string { return *(*string)(unsafe.Pointer(&s)) }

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

// AppendJSONString is like [WriteJSONString], but appends to b. It is meant for short strings.
func AppendJSONString[S string | []byte](b []byte, s S) []byte { return appendQuoted(b, asString(s)) }

// appendQuoted copies plain text a word at a time while it checks that, which spares most strings any call.
func appendQuoted(b []byte, s string) []byte {
	if to := b[len(b):cap(b)]; len(s) >= 4 && len(s) <= 64 && len(to) >= len(s)+2 {
		var stops uint64
		if last := len(s) - 8; last >= 0 {
			for i := 0; i < last+8; i += 8 {
				w := wordAt(s, min(i, last))
				binary.LittleEndian.PutUint64(to[1+min(i, last):], w)
				stops |= notPlain(w)
			}
		} else {
			low, high := binary.LittleEndian.Uint32(asBytes(s)), binary.LittleEndian.Uint32(asBytes(s)[last+4:])
			binary.LittleEndian.PutUint32(to[1:], low)
			binary.LittleEndian.PutUint32(to[1+last+4:], high)
			stops = notPlain(uint64(low) | uint64(high)<<32)
		}
		if stops == 0 {
			to[0], to[1+len(s)] = '"', '"'
			return b[:len(b)+len(s)+2]
		}
	}
	b, _ = appendEscaped(append(b, '"'), s, len(s))
	return append(b, '"')
}

// WriteCompactJSON writes valid JSON without the space between its tokens. Unlike [encoding/json.Compact], it needs no copy.
func WriteCompactJSON(w io.Writer, text []byte) {
	for len(text) > 0 {
		n := untilSpace(asString(text))
		_, _ = w.Write(text[:n])
		text = text[min(n+1, len(text)):]
	}
}

// AppendCompactJSON is like [WriteCompactJSON], but appends to b. It is meant for short texts.
func AppendCompactJSON(b, text []byte) []byte {
	for len(text) > 0 {
		n := untilSpace(asString(text))
		b, text = append(b, text[:n]...), text[min(n+1, len(text)):]
	}
	return b
}

// untilSpace returns how much of some JSON lies before the first space that is in no string.
func untilSpace(s string) (i int) {
	for ; i < len(s) && s[i] > ' '; i++ {
		if s[i] != '"' {
			continue
		}
		for i = skipPlain(s, i+1); i < len(s) && s[i] != '"'; i = skipPlain(s, i+1) {
			if s[i] == '\\' {
				i++
			}
		}
	}
	return min(i, len(s))
}
