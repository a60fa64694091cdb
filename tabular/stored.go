package tabular

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
)

// This file turns the entries of a vector into the values that they stand for.

const day = 24 * time.Hour

func float32Of(word int64) float32 { return math.Float32frombits(uint32(word)) }
func float64Of(word int64) float64 { return math.Float64frombits(uint64(word)) }

// unit returns what the words of a type count.
func (t *Type) unit() time.Duration {
	if t.Kind == KindDate {
		return day
	}
	return cmp.Or(t.Unit, time.Nanosecond)
}

// timeOf returns the time in UTC that lies so many units after 1970. The usual units divide by a constant, which is faster.
func timeOf(count int64, unit time.Duration) time.Time {
	switch {
	case unit == time.Microsecond:
		return time.UnixMicro(count).UTC()
	case unit == time.Millisecond:
		return time.UnixMilli(count).UTC()
	case unit >= time.Second:
		return time.Unix(count*int64(unit/time.Second), 0).UTC()
	}
	return time.Unix(0, count*int64(unit)).UTC()
}

// appendText appends the text of an entry that is a decimal, a UUID or an interval.
func (v *Vector) appendText(b []byte, entry int) []byte {
	switch {
	case v.Type.Kind == KindUUID:
		return appendUUID(b, v.Strings[entry])
	case v.Type.Kind == KindInterval:
		return appendInterval(b, v.Strings[entry])
	case len(v.Words) > 0:
		return placePoint(strconv.AppendInt(b, v.Words[entry], 10), len(b), v.Type.Scale)
	}
	stored := v.Strings[entry]
	if n, fits := narrowDecimal(stored); fits {
		return placePoint(strconv.AppendInt(b, n, 10), len(b), v.Type.Scale)
	}
	n := new(big.Int).SetBytes([]byte(stored))
	if stored[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	return placePoint(n.Append(b, 10), len(b), v.Type.Scale)
}

// narrowDecimal returns the integer that some bytes hold, highest first and in two's complement, if it fits 64 bits.
func narrowDecimal(stored string) (n int64, fits bool) {
	if stored != "" && stored[0] >= 0x80 {
		n = -1
	}
	sign := n
	for i := range len(stored) {
		if n>>55 != sign {
			return 0, false
		}
		n = n<<8 | int64(stored[i])
	}
	return n, true
}

// placePoint scales the integer that ends b, from start on: "-5" at scale 2 becomes "-0.05".
func placePoint(b []byte, start, scale int) []byte {
	if scale == 0 {
		return b
	}
	if b[start] == '-' {
		start++
	}
	for len(b)-start <= scale {
		b = slices.Insert(b, start, '0')
	}
	return slices.Insert(b, len(b)-scale, '.')
}

func appendUUID(b []byte, stored string) []byte {
	var id [16]byte // the entry of a null row is empty
	copy(id[:], stored)
	for _, part := range [...][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		b = append(hex.AppendEncode(b, part), '-')
	}
	return hex.AppendEncode(b, id[10:])
}

// appendInterval appends the months, days and milliseconds in 12 bytes, as ISO 8601 writes them.
func appendInterval(b []byte, stored string) []byte {
	var parts [12]byte // the entry of a null row is empty
	copy(parts[:], stored)
	at := func(i int) uint32 { return binary.LittleEndian.Uint32(parts[i:]) }
	return fmt.Appendf(b, "P%dM%dDT%sS", at(0), at(4), strconv.FormatFloat(float64(at(8))/1000, 'f', -1, 64))
}
