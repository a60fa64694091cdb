package structs

import (
	"math"
	"strconv"
	"unsafe"
)

// Integer is the types that [LeadingInt] reads.
type Integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

// LeadingInt reads the digits that text starts with, after a minus sign if N may have one.
// The length is 0 if there are none, or if N cannot hold them.
func LeadingInt[N Integer](text []byte) (n N, length int) {
	const sure = 18 // so many digits fit any 64 bits
	isSigned, start := ^N(0) < 0, 0
	if isSigned && len(text) > 0 && text[0] == '-' {
		start = 1
	}
	var value int64
	for length = start; length < len(text) && text[length]-'0' < 10; length++ {
		value = value*10 + int64(text[length]-'0')
	}
	if start == 1 {
		value = -value
	}
	switch {
	case length-start > sure:
		return longInt[N](text[:length], isSigned)
	case length == start || int64(N(value)) != value:
		return 0, 0
	}
	return N(value), length
}

func longInt[N Integer](digits []byte, isSigned bool) (n N, length int) {
	size := 8 * int(unsafe.Sizeof(n))
	if v, err := strconv.ParseInt(string(digits), 10, size); isSigned && err == nil {
		return N(v), len(digits)
	}
	if v, err := strconv.ParseUint(string(digits), 10, size); !isSigned && err == nil {
		return N(v), len(digits)
	}
	return 0, 0
}

// ParseFloat is [strconv.ParseFloat], with a short way for numbers such as prices.
func ParseFloat[F float32 | float64](text []byte) (x F, ok bool) {
	size := 8 * int(unsafe.Sizeof(x))
	if v, ok := shortDecimal(text); ok && size == 64 {
		return F(v), true
	}
	v, err := strconv.ParseFloat(string(text), size)
	return F(v), err == nil
}

// shortDecimal takes up to 15 digits and a point. Both they and the power of ten are then
// exact in a float64, so their quotient is rounded once, and rightly.
func shortDecimal(text []byte) (_ float64, ok bool) {
	if len(text) > 15 {
		return 0, false
	}
	sign := 1.0
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	digits, places, hasPoint := int64(0), 0, false
	for i, c := range text {
		switch {
		case c-'0' < 10:
			digits = digits*10 + int64(c-'0')
		case c == '.' && !hasPoint && i > 0:
			places, hasPoint = len(text)-1-i, true
		default:
			return 0, false
		}
	}
	return sign * float64(digits) / math.Pow10(places), len(text) > 0
}
