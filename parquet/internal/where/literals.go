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

// take gives the comparison its values, which are those of a [tabular.Comparison].
func (c *comparison) take(values []any, calendar sparktime.Calendar) error {
	if kind := c.leaf.Kind; kind == meta.String || kind == meta.Bytes || kind == meta.UUID {
		c.takeTexts(values)
		return nil
	}
	t := &numbers{Admits: c.Admits, leaf: c.leaf}
	if isTime(c.leaf) {
		t.clock = column.NewClock(c.leaf, calendar)
	}
	canHash := true
	for _, v := range values {
		value, err := t.literalOf(v)
		if err != nil {
			return err
		}
		t.floor = value.floor
		if value.isExact {
			t.list, canHash = append(t.list, value.floor), canHash && value.stored != nil
		}
		for _, stored := range value.stored {
			c.hashes = append(c.hashes, xxhash.Sum64(stored))
		}
	}
	if !canHash {
		c.hashes = nil
	}
	c.values = t
	return nil
}

func (c *comparison) takeTexts(values []any) {
	t := &texts{Admits: c.Admits}
	for _, value := range values {
		text := value.(string)
		if c.leaf.Kind == meta.UUID {
			id := uuid.MustParse(text)
			text = string(id[:])
		}
		t.list, c.hashes = append(t.list, text), append(c.hashes, xxhash.Sum64String(text))
	}
	c.values = t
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
