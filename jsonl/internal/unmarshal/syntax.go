package unmarshal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unicode/utf8"
	"unsafe"

	"github.com/inputformat/inputformat/internal/simd"
)

// Each function takes the place in the text where its value starts, and returns the place
// after it, or failed. That lies past the end of any text, so whatever is looked for there
// is not found, and a failure passes up without a test at every step.
const failed = math.MaxInt - 64

// maxDepth bounds the stack. It is far below the limit of encoding/json, which gets the rest.
const maxDepth = 1000

// at returns the byte at a place, or 0 past the end.
func at(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// word returns the eight bytes at a place, which the caller knows to be there. Checking
// that again would take a tenth of the decoder's time.
func word(text []byte, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), i))[:])
}

// token passes over space, and returns what it has come to.
func token(text []byte, i int) (int, byte) {
	for ; uint(i) < uint(len(text)); i++ {
		if c := text[i]; c > ' ' || !isSpace[c] {
			return i, c
		}
	}
	return i, 0
}

var isSpace = [256]bool{' ': true, '\t': true, '\n': true, '\r': true}

// first goes from an opening bracket to the first item, or else past the closing one.
func first(text []byte, i int, closing byte) (_ int, isItem bool) {
	i, c := token(text, i+1)
	if c == closing {
		return i + 1, false
	}
	return i, true
}

// next goes from the end of an item to the next, or else past the closing bracket.
func next(text []byte, i int, closing byte) (_ int, isItem bool) {
	i, c := token(text, i)
	switch c {
	case ',':
		i, _ = token(text, i+1)
		return i, true
	case closing:
		return i + 1, false
	}
	return failed, false
}

// colon goes from the end of a key to its value.
func colon(text []byte, i int) int {
	i, c := token(text, i)
	if c != ':' {
		return failed
	}
	i, _ = token(text, i+1)
	return i
}

func skip(text []byte, i, depth int) int {
	switch at(text, i) {
	case '"':
		return skipString(text, i)
	case '{':
		return skipObject(text, i, depth+1)
	case '[':
		return skipArray(text, i, depth+1)
	case 't':
		return literal(text, i, "true")
	case 'f':
		return literal(text, i, "false")
	case 'n':
		return literal(text, i, "null")
	}
	return skipNumber(text, i)
}

func skipObject(text []byte, i, depth int) int {
	if depth > maxDepth {
		return failed
	}
	i, more := first(text, i, '}')
	for more {
		i, more = next(text, skip(text, colon(text, skipString(text, i)), depth), '}')
	}
	return i
}

func skipArray(text []byte, i, depth int) int {
	if depth > maxDepth {
		return failed
	}
	i, more := first(text, i, ']')
	for more {
		i, more = next(text, skip(text, i, depth), ']')
	}
	return i
}

func literal(text []byte, i int, want string) int {
	if i <= len(text)-len(want) && string(text[i:i+len(want)]) == want {
		return i + len(want)
	}
	return failed
}

func skipNumber(text []byte, i int) int {
	if i <= len(text)-8 && text[i] != '0' { // the short way, for a small integer
		n := countDigits(word(text, i))
		if c := at(text, i+n); n > 0 && (c == ',' || c == '}') {
			return i + n
		}
	}
	if at(text, i) == '-' {
		i++
	}
	if at(text, i) == '0' {
		i++
	} else {
		i = skipDigits(text, i)
	}
	if at(text, i) == '.' {
		i = skipDigits(text, i+1)
	}
	if at(text, i)|0x20 != 'e' {
		return i
	}
	if sign := at(text, i+1); sign == '+' || sign == '-' {
		i++
	}
	return skipDigits(text, i+1)
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// countDigits returns how many of eight bytes are digits, before one that is not. The
// processor could not guess where a loop over single bytes ends.
func countDigits(w uint64) int {
	return bits.TrailingZeros64((w-ones*'0'|(w+ones*(0x7f-'9')))&highs) >> 3
}

// skipDigits wants at least one.
func skipDigits(text []byte, start int) int {
	i := start
	if i <= len(text)-8 {
		i += countDigits(word(text, i))
	}
	for at(text, i)-'0' < 10 {
		i++
	}
	if i == start {
		return failed
	}
	return i
}

func skipString(text []byte, i int) int {
	if at(text, i) != '"' {
		return failed
	}
	i = skipPlain(text, i+1)
	if at(text, i) == '"' {
		return i + 1
	}
	end, _ := finishString(text, i)
	return end
}

// skipPlain passes over ASCII that stands for itself in a string, except in the last
// seven bytes of the text. Flipping one bit puts the quote just above the control characters,
// and a byte that is not ASCII has its high bit after one of the subtractions at least.
func skipPlain(text []byte, i int) int {
	for ; i <= len(text)-8; i += 8 {
		w := word(text, i)
		if stops := ((w ^ ones*2) - ones*0x21 | ((w ^ ones*'\\') - ones)) & highs; stops != 0 {
			return i + bits.TrailingZeros64(stops)>>3
		}
	}
	return i
}

// inStrings are the bytes at which skipPlain stops.
var inStrings = simd.NewSet('"', '\\', '"', ' ', true)

// finishString goes on from where skipPlain has stopped, to past the closing quote.
func finishString(text []byte, i int) (end int, hasEscapes bool) {
	var stops uint64 // of the bytes from i on, up to scanned
	for scanned := 0; ; {
		length := 1
		switch c, following := at(text, i), at(text, i+1); {
		case c == '"':
			return i + 1, hasEscapes
		case c == '\\' && escaped[following] != 0:
			length, hasEscapes = 2, true
		case c-0xc2 <= 0xdf-0xc2 && following&0xc0 == 0x80: // a character of two bytes
			length = 2
		case c == '\\':
			_, end = escape(text, i)
			length, hasEscapes = end-i, true
		case c >= utf8.RuneSelf:
			length = skipWide(text, i) - i
		case c < ' ':
			return failed, false
		}
		i, stops = i+length, stops>>uint(length)
		for stops == 0 && max(i, scanned) <= len(text)-simd.Width {
			i = max(i, scanned)
			stops, scanned = inStrings.Find(text[i:]), i+simd.Width
		}
		if stops == 0 {
			i = skipPlain(text, max(i, scanned))
		} else {
			plain := bits.TrailingZeros64(stops)
			i, stops = i+plain, stops>>(plain&63)
		}
	}
}

// skipWide passes over characters that are not ASCII.
func skipWide(text []byte, start int) int {
	i := start
	for at(text, i) >= utf8.RuneSelf {
		i++
	}
	if !utf8.Valid(text[start:i]) {
		return failed
	}
	return i
}

var escaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escape reads one, which may be half of a surrogate pair.
func escape(text []byte, i int) (r rune, end int) {
	c := at(text, i+1)
	if escaped[c] != 0 {
		return rune(escaped[c]), i + 2
	}
	if c != 'u' {
		return 0, failed
	}
	for j := range 4 {
		switch digit := at(text, i+2+j); {
		case digit-'0' < 10:
			r = r<<4 | rune(digit-'0')
		case (digit|0x20)-'a' < 6:
			r = r<<4 | rune((digit|0x20)-'a'+10)
		default:
			return 0, failed
		}
	}
	return r, i + len(`\u0000`)
}
