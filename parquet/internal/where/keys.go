package where

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// A number stands for a value of any type but bytes, in an order that is the values' own.
type number struct {
	high int64
	low  uint64
}

var notANumber = number{math.MaxInt64, math.MaxUint64}

func (a number) compare(b number) int {
	if a.high != b.high {
		return cmp.Compare(a.high, b.high)
	}
	return cmp.Compare(a.low, b.low)
}

func ofInteger(n int64) number  { return number{n >> 63, uint64(n)} }
func ofTime(t time.Time) number { return number{t.Unix(), uint64(t.Nanosecond())} }

func ofFloat(x float64) number {
	magnitude := int64(math.Float64bits(math.Abs(x)))
	switch {
	case math.IsNaN(x):
		return notANumber
	case x < 0:
		return ofInteger(-magnitude)
	}
	return ofInteger(magnitude)
}

func isTime(l *meta.Leaf) bool {
	return l.Kind == meta.Date || l.Kind == meta.Timestamp || l.Kind == meta.LocalTimestamp || l.Kind == meta.Int96
}

// numbers tests a column whose values are not text or bytes.
type numbers struct {
	tabular.Admits
	leaf  *meta.Leaf
	clock *column.Clock // for dates and timestamps

	list []number        // the comparison's values that the column can hold
	set  map[number]bool // the same values, if the list is too long to go through
	// For an order: the greatest number that is not past the comparison's value.
	floor number
	keys  []number
}

func (t *numbers) keysOf(v *column.Vector) ([]number, error) {
	keys := t.keys[:0]
	switch l := t.leaf; {
	case isTime(l):
		times, err := t.clock.Times(v)
		if err != nil {
			return nil, err
		}
		keys = appendEach(keys, times, ofTime)
	case l.Kind == meta.Uint:
		keys = appendEach(keys, v.Words, func(word int64) number { return number{low: column.Unsigned(l, word)} })
	case l.Kind == meta.Double:
		keys = appendEach(keys, v.Words, func(word int64) number { return ofFloat(math.Float64frombits(uint64(word))) })
	case l.Kind == meta.Float:
		keys = appendEach(keys, v.Words, func(word int64) number { return ofFloat(float64(math.Float32frombits(uint32(word)))) })
	case l.Kind == meta.Float16:
		keys = appendEach(keys, v.Strings, func(s string) number { return ofFloat(float64(column.Float16(s))) })
	case l.HasBytes():
		keys = appendEach(keys, v.Strings, func(s string) number {
			high, low, _ := column.Unscaled(s) // what does not fit is past any value of a condition
			return number{high, low}
		})
	default:
		keys = appendEach(keys, v.Words, ofInteger)
	}
	t.keys = keys
	return keys, nil
}

func appendEach[V any](keys []number, values []V, key func(V) number) []number {
	for _, v := range values {
		keys = append(keys, key(v))
	}
	return keys
}

func (t *numbers) test(to []bool, v *column.Vector) error {
	keys, err := t.keysOf(v)
	for i, key := range keys {
		isListed := t.set == nil && slices.Contains(t.list, key) || t.set != nil && t.set[key]
		switch {
		case key == notANumber:
			to[i] = t.NaN
		case isListed:
			to[i] = t.Equal
		case key.compare(t.floor) <= 0:
			to[i] = t.Less
		default:
			to[i] = t.Greater
		}
	}
	return err
}
