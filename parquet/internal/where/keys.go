package where

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/sparktime"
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

// numbers tests a column of those.
type numbers struct {
	tabular.Admits
	leaf  *meta.Leaf
	clock *column.Clock // for dates and timestamps

	list []number // sorted: the comparison's values that the column can hold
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
		isListed := len(t.list) == 1 && key == t.list[0]
		if len(t.list) > 1 {
			_, isListed = slices.BinarySearchFunc(t.list, key, number.compare)
		}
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

func (t *numbers) mayMeet(s meta.Statistics) bool {
	var bounds column.Vector
	for _, bound := range [][]byte{s.Min, s.Max} {
		switch {
		case t.leaf.HasBytes():
			bounds.Strings = append(bounds.Strings, string(bound))
		case len(bound) == 8:
			bounds.Words = append(bounds.Words, int64(binary.LittleEndian.Uint64(bound)))
		case len(bound) == 4:
			bounds.Words = append(bounds.Words, int64(int32(binary.LittleEndian.Uint32(bound))))
		default:
			bounds.Words = append(bounds.Words, int64(bound[0]))
		}
	}
	keys, err := t.keysOf(&bounds)
	if err != nil {
		return true
	}
	least, most := keys[0], keys[1]
	isRebased := t.clock != nil && t.clock.IsLegacy && !sparktime.IsSettled(time.Unix(least.high, 0)) // which can change the order
	if isRebased || most == notANumber || least.compare(most) > 0 {
		return true
	}
	i, isLeastListed := slices.BinarySearchFunc(t.list, least, number.compare)
	if least == most && isLeastListed {
		return t.Equal
	}
	holdsListed := i < len(t.list) && t.list[i].compare(most) <= 0
	holdsLess := least.compare(t.floor) < 0 || least == t.floor && !isLeastListed
	return t.Equal && holdsListed || t.Less && holdsLess || t.Greater && most.compare(t.floor) > 0 || t.Less && t.Greater
}

// texts tests a column of strings or bytes, byte by byte.
type texts struct {
	tabular.Admits
	list []string // sorted
}

func (t *texts) test(to []bool, v *column.Vector) error {
	isEquality := t.Less == t.Greater
	for i, s := range v.Strings {
		var place int
		var isListed bool
		if isEquality && len(t.list) == 1 {
			isListed = s == t.list[0]
		} else {
			place, isListed = slices.BinarySearch(t.list, s)
		}
		to[i] = isListed && t.Equal || !isListed && (place == 0 && t.Less || place > 0 && t.Greater)
	}
	return nil
}

func (t *texts) mayMeet(s meta.Statistics) bool {
	least, most := string(s.Min), string(s.Max)
	reaches := func(text string) bool { return text <= most || strings.HasPrefix(text, most) }
	if !reaches(least) || t.Less && t.Greater {
		return true
	}
	i, _ := slices.BinarySearch(t.list, least)
	holdsListed := i < len(t.list) && reaches(t.list[i])
	return t.Equal && holdsListed || t.Less && least < t.list[0] || t.Greater && reaches(t.list[0])
}
