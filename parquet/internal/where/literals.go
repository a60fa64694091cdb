package where

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// A literal is a value of a condition, in the terms of its column.
type literal struct {
	floor   number
	isExact bool     // it is the floor, and does not lie between that and the next
	stored  [][]byte // each way in which PLAIN could hold it; nil if there is no telling
}

// A shortList is gone through faster than a value is hashed.
const shortList = 8

// A tester says which of a vector's values meet a comparison.
type tester func(marks []bool, v *column.Vector) error

// newTester also returns the hashes that the comparison's values have in a bloom filter, or nil if there is no telling.
func newTester(c *tabular.Comparison, l *meta.Leaf, calendar sparktime.Calendar) (_ tester, hashes []uint64, _ error) {
	if l.Kind == meta.String || l.Kind == meta.Bytes || l.Kind == meta.UUID || len(c.Values) == 0 && l.Kind == meta.Interval {
		return func(marks []bool, v *column.Vector) error {
			c.MarkStrings(marks, v.Strings)
			return nil
		}, hashesOfTexts(c.Values, l), nil
	}
	t := &numbers{Admits: c.Admits, leaf: l}
	if isTime(l) {
		t.clock = column.NewClock(l, calendar)
	}
	canHash := true
	for _, v := range c.Values {
		value, err := t.literalOf(v)
		if err != nil {
			return nil, nil, err
		}
		t.floor = value.floor
		if value.isExact {
			t.list, canHash = append(t.list, value.floor), canHash && value.stored != nil
		}
		for _, stored := range value.stored {
			hashes = append(hashes, xxhash.Sum64(stored))
		}
	}
	if len(t.list) > shortList {
		t.set = make(map[number]bool, len(t.list))
		for _, n := range t.list {
			t.set[n] = true
		}
	}
	if !canHash {
		return t.test, nil, nil
	}
	return t.test, hashes, nil
}

func hashesOfTexts(values []any, l *meta.Leaf) (hashes []uint64) {
	for _, value := range values {
		text := value.(string)
		if l.Kind == meta.UUID {
			id, _ := uuid.Parse(text) // a text that is no UUID meets no row
			text = string(id[:])
		}
		hashes = append(hashes, xxhash.Sum64String(text))
	}
	return hashes
}

func (t *numbers) literalOf(value any) (literal, error) {
	switch v := value.(type) {
	case time.Time:
		return t.ofMoment(v), nil
	case float64:
		return ofFloating(t.leaf, v), nil
	case bool:
		return literal{floor: ofInteger(map[bool]int64{true: 1}[v]), isExact: true}, nil
	case tabular.TimeOfDay:
		return exact(t.leaf, big.NewRat(int64(v), int64(t.leaf.Unit)))
	}
	x := value.(*big.Rat)
	if t.leaf.IsFloat() { // it lies between the last finite value and infinity
		return literal{floor: ofFloat(min(math.Inf(x.Sign()), math.MaxFloat64))}, nil
	}
	if n := x.Num(); x.IsInt() && n.IsInt64() && t.leaf.Scale == 0 && !t.leaf.HasBytes() { // the short way, for a long list of ids
		return literal{floor: ofInteger(n.Int64()), isExact: true, stored: [][]byte{littleEndian(t.leaf, uint64(n.Int64()))}}, nil
	}
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.leaf.Scale)), nil)
	return exact(t.leaf, new(big.Rat).Mul(x, new(big.Rat).SetInt(scale)))
}

func (t *numbers) ofMoment(moment time.Time) literal {
	value := literal{floor: ofTime(moment), isExact: true}
	switch l := t.leaf; {
	case t.clock.IsLegacy, l.Kind == meta.Int96:
	case l.Kind == meta.Date:
		value.stored = [][]byte{littleEndian(l, uint64(moment.Unix()/(24*60*60)))}
	default:
		units := moment.Unix()*int64(time.Second/l.Unit) + int64(moment.Nanosecond())/int64(l.Unit)
		value.stored = [][]byte{littleEndian(l, uint64(units))}
	}
	return value
}

// maxDigits fit a [number].
const maxDigits = 38

// exact returns the literal for so many of the units that a column counts in.
func exact(l *meta.Leaf, units *big.Rat) (literal, error) {
	floor := new(big.Int).Div(units.Num(), units.Denom())
	if floor.CmpAbs(new(big.Int).Exp(big.NewInt(10), big.NewInt(maxDigits), nil)) > 0 {
		if l.Precision > maxDigits {
			return literal{}, fmt.Errorf("a value has more than %d digits at the column's scale", maxDigits)
		}
		return literal{floor: number{high: int64(floor.Sign()) * (math.MaxInt64 - 1)}}, nil // past every value
	}
	var wide [16]byte // in two's complement
	floor.Mod(floor, new(big.Int).Lsh(big.NewInt(1), 128)).FillBytes(wide[:])
	value := literal{floor: number{int64(binary.BigEndian.Uint64(wide[:])), binary.BigEndian.Uint64(wide[8:])}, isExact: units.IsInt()}
	switch {
	case !l.HasBytes():
		value.stored = [][]byte{littleEndian(l, value.floor.low)}
	case l.Width > 0 && l.Width <= len(wide):
		value.stored = [][]byte{wide[len(wide)-l.Width:]}
	}
	return value, nil
}

func littleEndian(l *meta.Leaf, word uint64) []byte {
	return binary.LittleEndian.AppendUint64(nil, word)[:l.Width]
}

func ofFloating(l *meta.Leaf, x float64) literal {
	bits := math.Float64bits
	if l.Kind != meta.Double {
		bits = func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }
	}
	value := literal{floor: ofFloat(x), isExact: true}
	if l.Kind != meta.Float16 {
		value.stored = [][]byte{littleEndian(l, bits(x))}
	}
	if x == 0 && value.stored != nil {
		value.stored = append(value.stored, littleEndian(l, bits(-x)))
	}
	return value
}
