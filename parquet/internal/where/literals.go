package where

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

// A literal is a value of a condition, in the terms of its column.
type literal struct {
	floor   number
	isExact bool     // it is the floor, and does not lie between that and the next
	stored  [][]byte // each way in which PLAIN could hold it; nil if there is no telling
}

// parse gives the comparison its values, which take the type of its column.
func (c *comparison) parse(values []string, calendar meta.Calendar) error {
	switch c.leaf.Kind {
	case meta.Interval:
		return errors.New("intervals have no order")
	case meta.String, meta.Bytes, meta.UUID:
		return c.parseTexts(values)
	}
	t := &numbers{admits: c.admits, leaf: c.leaf}
	if isTime(c.leaf) {
		t.clock = column.NewClock(c.leaf, calendar)
	}
	canHash := true
	for _, text := range values {
		value, err := t.parse(strings.TrimSpace(text))
		if err != nil {
			return fmt.Errorf("%.100q %w", text, err)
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
	slices.SortFunc(t.list, number.compare)
	c.values = t
	return nil
}

var escapedByte = regexp.MustCompile(`\\x[[:xdigit:]]{2}`)

func (c *comparison) parseTexts(values []string) error {
	t := &texts{admits: c.admits}
	for _, text := range values {
		switch c.leaf.Kind {
		case meta.UUID:
			id, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
			if err != nil || len(id) != 16 {
				return fmt.Errorf("%.100q is not a UUID", text)
			}
			text = string(id)
		case meta.Bytes: // as they are printed
			text = escapedByte.ReplaceAllStringFunc(text, func(escape string) string {
				b, _ := hex.DecodeString(escape[2:]) // it is well formed
				return string(b)
			})
		}
		t.list, c.hashes = append(t.list, text), append(c.hashes, xxhash.Sum64String(text))
	}
	slices.Sort(t.list)
	c.values = t
	return nil
}

func isNaN(text string) bool { return strings.EqualFold(text, "NaN") }

var errNumber = errors.New("is not a number")

func (t *numbers) parse(text string) (literal, error) {
	switch l := t.leaf; {
	case isTime(l):
		return t.parseTime(text)
	case l.IsFloat():
		return parseFloat(l, text)
	case l.Kind == meta.Bool:
		truth, err := strconv.ParseBool(strings.ToLower(text))
		if err != nil {
			return literal{}, errors.New("is neither true nor false")
		}
		return literal{floor: ofInteger(map[bool]int64{true: 1}[truth]), isExact: true}, nil
	case l.Kind == meta.Time:
		d, err := parseTimeOfDay(text)
		if err != nil {
			return literal{}, err
		}
		return exact(l, big.NewRat(int64(d), int64(l.Unit)))
	case !numberSyntax.MatchString(text):
		return literal{}, errNumber
	}
	x, _ := new(big.Rat).SetString(text)
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.leaf.Scale)), nil)
	return exact(t.leaf, x.Mul(x, new(big.Rat).SetInt(scale)))
}

// The exponent's length bounds the work.
var numberSyntax = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)

// maxDigits fit a [number].
const maxDigits = 38

// exact returns the literal for so many of the units that a column counts in.
func exact(l *meta.Leaf, units *big.Rat) (literal, error) {
	floor := new(big.Int).Div(units.Num(), units.Denom())
	if floor.CmpAbs(new(big.Int).Exp(big.NewInt(10), big.NewInt(maxDigits), nil)) > 0 {
		if l.Precision > maxDigits {
			return literal{}, fmt.Errorf("has more than %d digits at the column's scale", maxDigits)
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

// parseFloat rounds as the column's writer would have, so that 0.1 finds what prints as that.
func parseFloat(l *meta.Leaf, text string) (literal, error) {
	size, bits := 64, math.Float64bits
	if l.Kind != meta.Double {
		size, bits = 32, func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }
	}
	x, err := strconv.ParseFloat(text, size)
	switch {
	case errors.Is(err, strconv.ErrRange): // between the last finite value and infinity
		return literal{floor: ofFloat(min(x, math.MaxFloat64))}, nil
	case err != nil || math.IsNaN(x):
		return literal{}, errNumber
	}
	value := literal{floor: ofFloat(x), isExact: true}
	if l.Kind != meta.Float16 {
		value.stored = [][]byte{littleEndian(l, bits(x))}
	}
	if x == 0 && value.stored != nil {
		value.stored = append(value.stored, littleEndian(l, bits(-x)))
	}
	return value, nil
}
