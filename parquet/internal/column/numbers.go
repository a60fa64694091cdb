package column

import (
	"math"

	"github.com/inputformat/inputformat/parquet/internal/meta"
)

// Unsigned returns a word of an unsigned column.
func Unsigned(l *meta.Leaf, word int64) uint64 {
	if l.Width == 4 {
		return uint64(uint32(word))
	}
	return uint64(word)
}

// Float16 returns the number that two bytes hold.
func Float16(s string) float32 {
	exponent, fraction := int(s[1]>>2&31), float64(int(s[1]&3)<<8|int(s[0]))
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		f = math.Inf(1)
	case exponent == 31:
		f = math.NaN()
	}
	return float32(math.Copysign(f, float64(int8(s[1]))))
}

// Unscaled returns the integer that a decimal's bytes hold, highest first and in two's
// complement. If that has over 128 bits, it reports false and returns one of its sign.
func Unscaled(s string) (high int64, low uint64, fits bool) {
	if len(s) > 0 && s[0] >= 0x80 {
		high, low = -1, math.MaxUint64
	}
	sign := high
	for i := range len(s) {
		if high>>55 != sign {
			return math.MaxInt64 ^ sign, 0, false
		}
		high, low = high<<8|int64(low>>56), low<<8|uint64(s[i])
	}
	return high, low, true
}
