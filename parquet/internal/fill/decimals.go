package fill

import (
	"math"

	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/tabular"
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

func appendWideDecimal(b []byte, s string, scale int) []byte {
	if n, fits := narrowDecimal(s); fits {
		return tabular.AppendDecimal(b, n, scale)
	}
	return tabular.AppendWideDecimal(b, s, scale)
}
