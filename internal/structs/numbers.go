package structs

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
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

// ParseFloat is [strconv.ParseFloat], with a short way for numbers that have no exponent.
func ParseFloat[F float32 | float64](text []byte) (x F, ok bool) {
	size := 8 * int(unsafe.Sizeof(x))
	if v, length := LeadingDecimal(text); length == len(text) && length > 0 && size == 64 {
		return F(v), true
	}
	v, err := strconv.ParseFloat(string(text), size)
	return F(v), err == nil
}

// LeadingDecimal reads the number such as -12.30 that text starts with. It needs a digit on both sides of a
// point. The length is 0 if there is no such number, or if it has more than 19 digits after its leading zeros.
func LeadingDecimal(text []byte) (x float64, length int) {
	const mostDigits = 19
	start := 0
	if len(text) > 0 && text[0] == '-' {
		start = 1
	}
	var digits uint64
	for length = start; length < len(text) && text[length]-'0' < 10; length++ {
		digits = digits*10 + uint64(text[length]-'0')
	}
	count, places := length-start, 0
	if count > 0 && length+1 < len(text) && text[length] == '.' && text[length+1]-'0' < 10 {
		first := length + 1
		digits, length = moreDigits(digits, text, first)
		places = length - first
	}
	if count == 0 || count+places > mostDigits && (places >= len(powersOfFive) || significant(text[:length]) > mostDigits) {
		return 0, 0
	}
	if digits < 1<<53 && places < len(powersOfTen) { // both are exact as floats, so the quotient is rounded once
		x = float64(int64(digits)) / powersOfTen[places]
	} else {
		x = quotient(digits, places)
	}
	if start == 1 {
		x = -x
	}
	return x, length
}

// moreDigits appends the digits from a place on to a number, eight at a time where it can.
func moreDigits(n uint64, text []byte, i int) (_ uint64, end int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		w := binary.LittleEndian.Uint64(text[i:]) - ones*'0'
		if (w|(w+ones*(0x80-10)))&highs != 0 {
			break
		}
		w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
		w = (w*100 + w>>16) & 0x0000ffff0000ffff
		n = n*1e8 + (w*10000+w>>32)&0xffffffff
	}
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		n = n*10 + uint64(text[i]-'0')
	}
	return n, i
}

// significant returns at least the number of digits after the leading zeros.
func significant(number []byte) int { return len(bytes.TrimLeft(number, "-0.")) }

// quotient returns the float that is nearest to digits / 10^places. It divides by 5^places to 62 bits or more, and
// keeps in the lowest bit whether anything is left over. That is all that rounding needs to know.
func quotient(digits uint64, places int) float64 {
	divisor := powersOfFive[places]
	up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(divisor)
	digits, divisor = digits<<up, divisor<<down
	q, rest := bits.Div64(digits>>2, digits<<62, divisor)
	return float64(int64(q|min(rest, 1))) * math.Float64frombits(uint64(1023+down-up-62-places)<<52)
}

var powersOfTen, powersOfFive = func() (tens [23]float64, fives [28]uint64) {
	for i := range tens {
		tens[i] = math.Pow10(i)
	}
	fives[0] = 1
	for i := 1; i < len(fives); i++ {
		fives[i] = 5 * fives[i-1]
	}
	return tens, fives
}()
