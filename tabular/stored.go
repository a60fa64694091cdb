package tabular

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"
	"strconv"
)

// AppendDecimal appends the text of a [Decimal] that is stored as an integer.
func AppendDecimal(b []byte, unscaled int64, scale int) []byte {
	return placePoint(strconv.AppendInt(b, unscaled, 10), len(b), scale)
}

// AppendWideDecimal is [AppendDecimal] for an integer of any size: its bytes, highest first and in two's complement.
func AppendWideDecimal(b []byte, unscaled string, scale int) []byte {
	isNegative := unscaled != "" && unscaled[0] >= 0x80
	if len(unscaled) <= 8 {
		var n int64
		if isNegative {
			n = -1
		}
		for i := range len(unscaled) {
			n = n<<8 | int64(unscaled[i])
		}
		return AppendDecimal(b, n, scale)
	}
	n := new(big.Int).SetBytes([]byte(unscaled))
	if isNegative {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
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

// AppendInterval appends, as ISO 8601 writes them, the months, days and milliseconds in 12 bytes.
func AppendInterval(b []byte, stored string) []byte {
	at := func(i int) uint32 { return binary.LittleEndian.Uint32([]byte(stored[i : i+4])) }
	return fmt.Appendf(b, "P%dM%dDT%sS", at(0), at(4), strconv.FormatFloat(float64(at(8))/1000, 'f', -1, 64))
}
