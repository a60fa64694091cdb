package tabular

import (
	"math"
	"strconv"
)

// This file prints the usual numbers and times, in less than half the time that strconv and time take.

// appendShortFloat appends a number such as a price, with up to 4 places and 15 digits. No other
// number of so few digits has the same nearest float, so the text is the one that strconv gives.
func appendShortFloat(b []byte, x float64) (_ []byte, ok bool) {
	const scale = 10_000
	size := math.Abs(x)
	n := int64(size*scale + 0.5)
	if !(size < 1e11) || float64(n)/scale != size {
		return b, false
	}
	if math.Signbit(x) {
		b = append(b, '-')
	}
	b = strconv.AppendInt(b, n/scale, 10)
	if places := int(n % scale); places > 0 {
		b = trimZeros(appendPair(appendPair(append(b, '.'), places/100), places%100))
	}
	return b, true
}

// appendDay appends a day as 2026-03-01, if its year has four digits.
func appendDay(b []byte, year, month, day int) []byte {
	b = append(appendPair(appendPair(b, year/100), year%100), '-')
	return appendPair(append(appendPair(b, month), '-'), day)
}

// appendClock appends a time of day as T12:30:00.25.
func appendClock(b []byte, hour, minute, second, nanos int) []byte {
	b = appendPair(append(b, 'T'), hour)
	b = appendPair(append(appendPair(append(b, ':'), minute), ':'), second)
	if nanos == 0 {
		return b
	}
	point := len(b)
	b = trimZeros(strconv.AppendInt(b, int64(1e9+nanos), 10))
	b[point] = '.' // in place of the 1 that kept the leading zeros
	return b
}

func appendPair(b []byte, n int) []byte { return append(b, '0'+byte(n)/10, '0'+byte(n)%10) }

func trimZeros(b []byte) []byte {
	for b[len(b)-1] == '0' {
		b = b[:len(b)-1]
	}
	return b
}
