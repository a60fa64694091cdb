package column

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/tabular"
)

// decimals reads each value as its digits and its own scale, which may differ from the column's: Spark
// stores 12.30 as 123 and 1. The digits are in zigzag order, with seven bits in each byte and the lowest first.
type decimals struct {
	digits *stream.Bytes
	scales *stream.Runs[int64]

	words, spreadWords     []int64
	strings, spreadStrings []string
}

const (
	// maxDigitsSize holds the 38 digits of any decimal.
	maxDigitsSize = 19
	maxScale      = 127
)

var errDecimal = meta.Corrupt("a decimal has too many digits")

var powersOfTen = sync.OnceValue(func() (powers []*big.Int) {
	for i := range int64(maxScale + 1) {
		powers = append(powers, new(big.Int).Exp(big.NewInt(10), big.NewInt(i), nil))
	}
	return powers
})

// peekDigits returns the bytes of the next n values.
func (d *decimals) peekDigits(n int) ([]byte, error) {
	size := 0
	for left := n; left > 0; {
		data, err := d.digits.Peek(size + left)
		if err != nil {
			return nil, err
		}
		size, left = size+left, left-countEnds(data[size:size+left])
		if size > n*maxDigitsSize {
			return nil, errDecimal
		}
	}
	data, err := d.digits.Peek(size)
	return data[:size], err
}

// countEnds counts the bytes that end a value, which are those whose highest bit is 0.
func countEnds(digits []byte) (n int) {
	for ; len(digits) >= 8; digits = digits[8:] {
		n += bits.OnesCount64(^binary.LittleEndian.Uint64(digits) & 0x8080808080808080)
	}
	for _, b := range digits {
		n += int(^b >> 7)
	}
	return n
}

func (d *decimals) peek(v *tabular.Vector, n int, _ tabular.Projection, room *Room) error {
	scales, err := d.scales.Peek(n)
	if err != nil {
		return err
	}
	digits, err := d.peekDigits(n)
	if err != nil {
		return err
	}
	if words := batch.Resize(&d.words, n); decodeNarrow(words, digits, scales, v.Type.Scale) {
		v.Words = batch.Spread(&d.spreadWords, words, v.Valid)
		return nil
	}
	if err := room.take(maxDigitsSize * int64(n)); err != nil {
		return err
	}
	wide := batch.Resize(&d.strings, n)
	err = decodeWide(wide, digits, scales, v.Type.Scale)
	v.Strings = batch.Spread(&d.spreadStrings, wide, v.Valid)
	return err
}

// decodeNarrow reports false unless each value fits a word once it has the column's scale.
func decodeNarrow(to []int64, digits []byte, scales []int64, scale int) bool {
	powers := [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}
	at := 0
	for i := range to {
		var zigzag uint64
		for shift := uint(0); ; shift += 7 {
			b := digits[at]
			at++
			zigzag |= uint64(b&0x7f) << (shift & 63)
			if b < 0x80 {
				break
			} else if shift == 56 {
				return false
			}
		}
		to[i] = protowire.DecodeZigZag(zigzag)
		if lacking := uint64(int64(scale) - scales[i]); lacking != 0 {
			if lacking >= uint64(len(powers)) {
				return false
			}
			if high, _ := bits.Mul64(zigzag+1, powers[lacking]); high != 0 { // zigzag+1 is at least twice the magnitude
				return false
			}
			to[i] *= int64(powers[lacking])
		}
	}
	return true
}

// decodeWide gives each value in two's complement. It rounds away the digits past the column's scale, half up, as Hive does.
func decodeWide(to []string, digits []byte, scales []int64, scale int) error {
	var number, part big.Int
	var stored []byte
	sizes := make([]int64, len(to))
	for i := range to {
		size := slices.IndexFunc(digits, func(b byte) bool { return b < 0x80 }) + 1
		if size > maxDigitsSize || scales[i] > maxScale || scales[i] < int64(scale)-maxScale {
			return errDecimal
		}
		isNegative := setMagnitude(&number, &part, digits[:size])
		digits = digits[size:]
		if excess := int(scales[i]) - scale; excess > 0 {
			number.Add(&number, part.Rsh(powersOfTen()[excess], 1)).Quo(&number, powersOfTen()[excess])
		} else if excess < 0 {
			number.Set(part.Mul(&number, powersOfTen()[-excess]))
		}
		sizes[i] = int64(number.BitLen()/8 + 1)
		stored = slices.Grow(stored, int(sizes[i]))[:len(stored)+int(sizes[i])]
		if entry := number.FillBytes(stored[len(stored)-int(sizes[i]):]); isNegative {
			negate(entry)
		}
	}
	cut(to, string(stored), sizes)
	return nil
}

// setMagnitude sets a number to that of one value's bytes, without its sign. It uses part as scratch space.
func setMagnitude(number, part *big.Int, digits []byte) (isNegative bool) {
	number.SetUint64(0)
	for len(digits) > 0 { // the highest bytes first, up to nine at a time
		n := min(len(digits), 9)
		var word uint64
		for _, b := range slices.Backward(digits[len(digits)-n:]) {
			word = word<<7 | uint64(b&0x7f)
		}
		number.Lsh(number, uint(7*n)).Or(number, part.SetUint64(word))
		digits = digits[:len(digits)-n]
	}
	sign := number.Bit(0)
	number.Rsh(number, 1).Add(number, part.SetUint64(uint64(sign)))
	return sign == 1
}

// negate takes a number in two's complement, with its highest byte first.
func negate(number []byte) {
	carry := 1
	for i, b := range slices.Backward(number) {
		sum := int(^b) + carry
		number[i], carry = byte(sum), sum>>8
	}
}

func (d *decimals) discard(n int64) error {
	const step = 1024
	d.scales.Discard(n)
	for ; n > 0; n -= step {
		digits, err := d.peekDigits(int(min(n, step)))
		if err != nil {
			return err
		}
		d.digits.Discard(int64(len(digits)))
	}
	return nil
}
