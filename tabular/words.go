package tabular

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/batch"
)

// This file puts the values of a comparison in the terms of a vector, so that no entry has to be converted.
// A key is an int64 that sorts as the value of a word does.

const keyOfNaN = math.MaxInt64

func floatKey(x float64) int64 {
	magnitude := int64(math.Float64bits(math.Abs(x)))
	switch {
	case math.IsNaN(x):
		return keyOfNaN
	case x < 0:
		return -magnitude
	}
	return magnitude
}

// setKeys is for the kinds whose words do not sort as they are: floats, and unsigned numbers.
func setKeys(keys, words []int64, kind Kind) {
	switch kind {
	case KindFloat64:
		for i, word := range words {
			keys[i] = floatKey(float64Of(word))
		}
	case KindFloat32:
		for i, word := range words {
			keys[i] = floatKey(float64(float32Of(word)))
		}
	default:
		for i, word := range words {
			keys[i] = word ^ math.MinInt64
		}
	}
}

// A wordTest tests keys.
type wordTest struct {
	// floor is the greatest key that is not past the comparison's value. So for x < 2.5 on integers it is 2.
	floor int64
	// answers are the results for the keys below the floor, at it and above it.
	answers [3]bool
	// listed takes the place of the floor for a comparison with several values.
	listed map[int64]struct{}
}

func newWordTest(c *Comparison, t *Type) *wordTest {
	test := &wordTest{answers: [3]bool{c.Less, c.Equal, c.Greater}}
	if len(c.Values) != 1 {
		test.listed = make(map[int64]struct{}, len(c.Values))
	}
	for _, value := range c.Values {
		key, order := nearestKey(value, t)
		if test.listed == nil {
			test.floor, test.answers[1] = key, test.answers[1+order]
		} else if order == 0 {
			test.listed[key] = struct{}{}
		}
	}
	return test
}

func (t *wordTest) match(matches []bool, keys []int64) {
	if t.listed != nil {
		for i, key := range keys {
			_, isListed := t.listed[key]
			matches[i] = t.answers[batch.OneIf(isListed)]
		}
		return
	}
	floor, answers := t.floor, t.answers
	for i, key := range keys {
		matches[i] = answers[batch.OneIf(key >= floor)+batch.OneIf(key > floor)]
	}
}

// nearestKey returns the key that is nearest below a comparison's value, and the key's order against the value: 0 if the two
// are equal, and otherwise -1. For a value below all keys it returns the least key, and +1.
func nearestKey(value any, t *Type) (key int64, order int) {
	if x, isFloat := value.(float64); isFloat {
		return floatKey(x), 0
	}
	if t.Kind.IsFloat() { // the value lies between the last finite float and infinity
		return floatKey(min(math.Inf(value.(*big.Rat).Sign()), math.MaxFloat64)), -1
	}
	floor, isExact := floorOf(value, t)
	if t.Kind == KindUint {
		floor = new(big.Int).Add(floor, big.NewInt(math.MinInt64))
	}
	switch {
	case floor.IsInt64():
		return floor.Int64(), batch.OneIf(isExact) - 1
	case floor.Sign() < 0:
		return math.MinInt64, +1
	}
	return math.MaxInt64, -1
}

// floorOf returns a comparison's value as a count of the column's units, rounded down: 1.239 at scale 2 is 123, and is not exact.
// The result must not be modified.
func floorOf(value any, t *Type) (floor *big.Int, isExact bool) {
	var units *big.Rat
	switch v := value.(type) {
	case bool:
		return big.NewInt(int64(batch.OneIf(v))), true
	case TimeOfDay:
		units = big.NewRat(int64(v), int64(t.unit()))
	case time.Time:
		nanos := new(big.Int).Mul(big.NewInt(v.Unix()), big.NewInt(int64(time.Second)))
		units = new(big.Rat).SetFrac(nanos.Add(nanos, big.NewInt(int64(v.Nanosecond()))), big.NewInt(int64(t.unit())))
	case *big.Rat:
		units = v
		if t.Scale > 0 {
			units = new(big.Rat).Mul(v, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil)))
		}
	}
	if units.IsInt() {
		return units.Num(), true
	}
	return new(big.Int).Div(units.Num(), units.Denom()), false
}

// twosComplement returns a number as the entry of a decimal, in as few bytes as its size allows.
func twosComplement(n *big.Int) string {
	size := n.BitLen()/8 + 1
	return string(new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size))).FillBytes(make([]byte, size)))
}

// appendDecimalKey appends bytes that sort as the decimals of one scale do: the count of a decimal's bytes after
// those that only repeat its sign, and then those bytes.
func appendDecimalKey(key []byte, stored string) []byte {
	if stored != "" && stored[0] >= 0x80 {
		for stored != "" && stored[0] == 0xff {
			stored = stored[1:]
		}
		return append(binary.BigEndian.AppendUint32(key, uint32(math.MaxInt32-len(stored))), stored...)
	}
	stored = strings.TrimLeft(stored, "\x00")
	return append(binary.BigEndian.AppendUint32(key, 1<<31+uint32(len(stored))), stored...)
}

// Listed returns the values of an = or an IN as a vector of the column's type t, to be looked up in a bloom filter.
// Decimals are in Strings. It returns nil if any other value, or a null, could meet the comparison.
func (c *Comparison) Listed(t Type) *Vector {
	if c.Less || c.Greater || c.NaN || c.Null {
		return nil
	}
	v := &Vector{Type: t}
	for _, value := range c.Values {
		switch x := value.(type) {
		case string:
			v.Strings = append(v.Strings, c.keyOf(x))
		case float64:
			v.Words = append(v.Words, floatBits(x, t.Kind))
			if x == 0 {
				v.Words = append(v.Words, floatBits(-x, t.Kind))
			}
		default:
			v.appendExact(value)
		}
	}
	v.Len = v.entries()
	return v
}

func floatBits(x float64, kind Kind) int64 {
	if kind == KindFloat32 {
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}

// appendExact appends a comparison's value as an entry, unless no entry can equal it.
func (v *Vector) appendExact(value any) {
	if v.Type.Kind == KindDecimal {
		if floor, isExact := floorOf(value, &v.Type); isExact {
			v.Strings = append(v.Strings, twosComplement(floor))
		}
	} else if key, order := nearestKey(value, &v.Type); order == 0 && v.Type.Kind == KindUint {
		v.Words = append(v.Words, key^math.MinInt64)
	} else if order == 0 {
		v.Words = append(v.Words, key)
	}
}
