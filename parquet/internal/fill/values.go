package fill

import (
	"encoding/hex"
	"math"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// values returns those of a column in the batch at hand, without its nulls. The slice
// is valid until the next call, and what it holds for good.
type values[V any] func() ([]V, error)

// A source is a leaf whose values go into the slots of a scope.
type source struct {
	leaf     *meta.Leaf
	vector   *column.Vector
	scope    scope
	calendar sparktime.Calendar
}

func (b *Builder) sourceOf(l *meta.Leaf, s scope) source {
	return source{l, b.vectorOf(l), s, b.Calendar}
}

// converted applies a function to all values at once.
func converted[V, W any](get values[V], convert func(to []W, from []V) error) values[W] {
	var to []W
	return func() ([]W, error) {
		from, err := get()
		if err != nil {
			return nil, err
		}
		resize(&to, len(from))
		return to, convert(to, from)
	}
}

// each applies a function to one value after another.
func each[V, W any](get values[V], convert func(V) W) values[W] {
	return converted(get, func(to []W, from []V) error {
		for i, v := range from {
			to[i] = convert(v)
		}
		return nil
	})
}

// ValuesOf returns the values of a vector as a row holds them, without the nulls.
func ValuesOf(l *meta.Leaf, v *column.Vector, calendar sparktime.Calendar) ([]any, error) {
	return source{leaf: l, vector: v, calendar: calendar}.inRow()()
}

// boxed returns the filler of slots of type any. convert, if set, gives each value a table's type.
func (src source) boxed(convert func(any) any) Filler {
	if convert != nil {
		return filler(src, each(src.inRow(), convert))
	}
	return filler(src, src.inRow())
}

// inRow is where each kind gets its type in a row.
func (src source) inRow() (get values[any]) {
	switch src.leaf.Kind {
	case meta.Bool:
		get = box(src.bools())
	case meta.Int:
		get = box(src.words())
	case meta.Uint:
		get = box(src.unsigned())
	case meta.Float16, meta.Float:
		get = box(src.floats())
	case meta.Double:
		get = box(src.doubles())
	case meta.String, meta.UUID, meta.Interval:
		get = box(src.strings())
	case meta.Bytes:
		get = box(copied(src.strings()))
	case meta.Decimal:
		get = each(src.strings(), func(s string) any { return tabular.Decimal(s) })
	case meta.Time:
		get = box(src.durations())
	case meta.Timestamp, meta.Int96:
		get = box(src.times())
	case meta.LocalTimestamp:
		get = each(src.times(), func(t time.Time) any { return tabular.LocalTime(t) })
	case meta.Date:
		get = each(src.times(), func(t time.Time) any { return tabular.Date(t) })
	}
	return get
}

func box[V any](get values[V]) values[any] { return each(get, func(v V) any { return v }) }

func (src source) words() values[int64] {
	return func() ([]int64, error) { return src.vector.Words, nil }
}

func (src source) stored() values[string] {
	return func() ([]string, error) { return src.vector.Strings, nil }
}

func (src source) bools() values[bool] {
	return converted(src.words(), func(to []bool, from []int64) error {
		for i, word := range from {
			to[i] = word != 0
		}
		return nil
	})
}

func (src source) unsigned() values[uint64] {
	return each(src.words(), func(word int64) uint64 { return column.Unsigned(src.leaf, word) })
}

func (src source) doubles() values[float64] {
	return func() ([]float64, error) {
		words := src.vector.Words
		return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(words))), len(words)), nil
	}
}

func (src source) floats() values[float32] {
	if src.leaf.Kind == meta.Float16 {
		return each(src.stored(), column.Float16)
	}
	return each(src.words(), func(word int64) float32 { return math.Float32frombits(uint32(word)) })
}

func (src source) durations() values[tabular.TimeOfDay] {
	return each(src.words(), func(n int64) tabular.TimeOfDay { return tabular.TimeOfDay(time.Duration(n) * src.leaf.Unit) })
}

// times returns nil for a kind that is no date or timestamp.
func (src source) times() values[time.Time] {
	switch src.leaf.Kind {
	case meta.Date, meta.Timestamp, meta.LocalTimestamp, meta.Int96:
		clock := column.NewClock(src.leaf, src.calendar)
		return func() ([]time.Time, error) { return clock.Times(src.vector) }
	}
	return nil
}

// strings returns nil for a kind that a row does not hold as text or bytes.
func (src source) strings() values[string] {
	switch l := src.leaf; {
	case l.Kind == meta.String, l.Kind == meta.Bytes:
		return src.stored()
	case l.Kind == meta.UUID:
		return printed(src.stored(), appendUUID)
	case l.Kind == meta.Interval:
		return printed(src.stored(), tabular.AppendInterval)
	case l.Kind == meta.Decimal && l.HasBytes():
		return printed(src.stored(), func(b []byte, s string) []byte { return appendWideDecimal(b, s, l.Scale) })
	case l.Kind == meta.Decimal:
		return printed(src.words(), func(b []byte, n int64) []byte { return tabular.AppendDecimal(b, n, l.Scale) })
	}
	return nil
}

// printed makes texts that share one allocation.
func printed[V any](get values[V], appendText func([]byte, V) []byte) values[string] {
	var text []byte
	var ends []int
	return converted(get, func(to []string, from []V) error {
		text, ends = text[:0], ends[:0]
		for _, v := range from {
			text = appendText(text, v)
			ends = append(ends, len(text))
		}
		all, start := string(text), 0
		for i, end := range ends {
			to[i], start = all[start:end], end
		}
		return nil
	})
}

// copied makes slices that share one allocation, and no byte.
func copied(get values[string]) values[[]byte] {
	if get == nil {
		return nil
	}
	return converted(get, func(to [][]byte, from []string) error {
		size := 0
		for _, s := range from {
			size += len(s)
		}
		all := make([]byte, size)
		for i, s := range from {
			n := copy(all, s)
			to[i], all = all[:n:n], all[n:]
		}
		return nil
	})
}

func appendUUID(b []byte, s string) []byte {
	for _, part := range [...]string{s[:4], s[4:6], s[6:8], s[8:10]} {
		b = append(hex.AppendEncode(b, []byte(part)), '-')
	}
	return hex.AppendEncode(b, []byte(s[10:]))
}
