package fill

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/inputformat/inputformat/parquet/internal/column"
)

// unscaled returns decimals as integers, if they fit.
func (src source) unscaled() values[int64] {
	if !src.leaf.HasBytes() {
		return src.words()
	}
	return converted(src.stored(), func(to []int64, from []string) error {
		for i, s := range from {
			n, fits := narrowDecimal(s)
			if !fits {
				return errSlow
			}
			to[i] = n
		}
		return nil
	})
}

func narrowDecimal(s string) (_ int64, fits bool) {
	high, low, _ := column.Unscaled(s)
	return int64(low), high == int64(low)>>63
}

// quotients returns decimals as the nearest floats, if one division gives those.
func (src source) quotients() values[float64] {
	const exactPower, exactInteger = 22, 1 << 53
	divisor := math.Pow10(src.leaf.Scale)
	return converted(src.unscaled(), func(to []float64, from []int64) error {
		for i, n := range from {
			if n > exactInteger || n < -exactInteger || src.leaf.Scale > exactPower {
				return errSlow
			}
			to[i] = float64(n) / divisor
		}
		return nil
	})
}

func appendDecimal(b []byte, n int64, scale int) []byte {
	return placePoint(strconv.AppendInt(b, n, 10), len(b), scale)
}

func appendWideDecimal(b []byte, s string, scale int) []byte {
	if n, fits := narrowDecimal(s); fits {
		return appendDecimal(b, n, scale)
	}
	n := new(big.Int).SetBytes([]byte(s))
	if s[0] >= 0x80 { // two's complement
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(s))))
	}
	return placePoint(n.Append(b, 10), len(b), scale)
}

// placePoint scales the integer that ends b, from start on.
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
