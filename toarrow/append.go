package toarrow

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/inputformat/inputformat/tabular"
)

// An appender adds the rows of a vector to one of Arrow's builders.
type appender func(*tabular.Vector) error

// errSlowWay says that nothing was appended, and that the rows must go one value at a time.
var errSlowWay = errors.New("there is no fast way")

// newAppender returns the appender of a column that has some type. It copies whole vectors where it can. Boxed
// values, conversions and values that do not fit go by [appendValue].
func newAppender(b array.Builder, field arrow.Field, t tabular.Type) (appender, error) {
	if t.Kind == tabular.KindString { // which a Schema can call JSON only if it is JSON already
		field.Metadata = arrow.Metadata{}
	}
	fast, err := newFastAppender(b, t)
	if err != nil {
		return nil, err
	}
	if isJSON(field) {
		fast = nil
	}
	return func(v *tabular.Vector) error {
		if v.Len == 0 {
			return nil
		}
		if fast != nil && len(v.Values) == 0 {
			if err := fast(v); !errors.Is(err, errSlowWay) {
				return err
			}
		}
		for _, value := range v.AppendValues(nil) {
			if err := appendValue(b, field, value); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// newFastAppender returns nil if the column must always go the slow way.
func newFastAppender(b array.Builder, t tabular.Type) (appender, error) {
	switch {
	case hasNoArrowType(t), t.Kind == tabular.KindNull:
		return nil, nil
	case t.Kind == tabular.KindString, t.Kind == tabular.KindBytes:
		return ofStrings(b), nil
	case t.Kind.IsNested():
		return ofNested(b, t)
	case t.Kind == tabular.KindInt, t.Kind == tabular.KindUint:
		return ofIntegers(b, t), nil
	}
	isTimestamp := t.Kind == tabular.KindTimestamp || t.Kind == tabular.KindLocalTime
	switch b := b.(type) {
	case *array.BooleanBuilder:
		return ofWords(t.Kind == tabular.KindBool, b.AppendValues, func(word int64) (bool, bool) { return word != 0, true }), nil
	case *array.Float32Builder:
		return ofWords(t.Kind == tabular.KindFloat32, b.AppendValues, func(word int64) (float32, bool) { return math.Float32frombits(uint32(word)), true }), nil
	case *array.Float64Builder:
		return ofWords(t.Kind == tabular.KindFloat64, b.AppendValues, func(word int64) (float64, bool) { return math.Float64frombits(uint64(word)), true }), nil
	case *array.Date32Builder:
		return ofWords(t.Kind == tabular.KindDate, b.AppendValues, narrow[arrow.Date32]), nil
	case *array.Decimal128Builder:
		to := b.Type().(*arrow.Decimal128Type)
		fits := t.Kind == tabular.KindDecimal && int(to.Scale) == t.Scale && int(to.Precision) >= t.Precision
		return ofDecimals(fits, b), nil
	case *array.TimestampBuilder:
		return inUnit(b, ofWords(isTimestamp, b.AppendValues, narrow[arrow.Timestamp])), nil
	case *array.Time64Builder:
		perDay := uint64(24 * time.Hour / unitOf(b))
		inDay := func(word int64) (arrow.Time64, bool) { return arrow.Time64(word), uint64(word) < perDay }
		return inUnit(b, ofWords(t.Kind == tabular.KindTimeOfDay, b.AppendValues, inDay)), nil
	}
	return nil, nil
}

func ofIntegers(b array.Builder, t tabular.Type) appender {
	isSigned := t.Kind == tabular.KindInt
	switch b := b.(type) {
	case *array.Int8Builder:
		return ofWords(isSigned, b.AppendValues, narrow[int8])
	case *array.Int16Builder:
		return ofWords(isSigned, b.AppendValues, narrow[int16])
	case *array.Int32Builder:
		return ofWords(isSigned, b.AppendValues, narrow[int32])
	case *array.Int64Builder:
		return ofWords(isSigned, b.AppendValues, narrow[int64])
	case *array.Uint8Builder:
		return ofWords(true, b.AppendValues, narrow[uint8])
	case *array.Uint16Builder:
		return ofWords(true, b.AppendValues, narrow[uint16])
	case *array.Uint32Builder:
		return ofWords(true, b.AppendValues, narrow[uint32])
	case *array.Uint64Builder:
		return ofWords(!isSigned, b.AppendValues, narrow[uint64])
	case *array.DurationBuilder:
		return ofDurations(b)
	}
	return nil
}

func narrow[E ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](word int64) (E, bool) {
	return E(word), int64(E(word)) == word
}

// ofWords returns nil unless it applies. convert reports false for a word that does not fit.
func ofWords[E any](applies bool, appendAll func([]E, []bool), convert func(word int64) (E, bool)) appender {
	if !applies {
		return nil
	}
	var values []E
	return func(v *tabular.Vector) error {
		if len(v.Words) == 0 {
			return errSlowWay
		}
		values = slices.Grow(values[:0], v.Len)[:v.Len]
		for row := range values {
			value, fits := convert(v.Words[entry(v, row)])
			if !fits {
				return errSlowWay
			}
			values[row] = value
		}
		appendAll(values, v.Valid)
		return nil
	}
}

func entry(v *tabular.Vector, row int) int {
	if len(v.Index) > 0 {
		return int(v.Index[row])
	}
	return row
}

func unitOf(b array.Builder) time.Duration {
	return b.Type().(arrow.TemporalWithUnit).TimeUnit().Multiplier()
}

// inUnit lets an appender, which may be nil, have only the vectors that count in its builder's unit.
func inUnit(b array.Builder, fast appender) appender {
	unit := unitOf(b)
	return func(v *tabular.Vector) error {
		if fast == nil || v.Type.Unit != unit {
			return errSlowWay
		}
		return fast(v)
	}
}

// ofDurations has no slow way, since a row holds a duration as a number with no unit.
func ofDurations(b *array.DurationBuilder) appender {
	fast := ofWords(true, b.AppendValues, narrow[arrow.Duration])
	return func(v *tabular.Vector) error {
		if v.Type.Unit != 0 && v.Type.Unit != unitOf(b) {
			return fmt.Errorf("it counts units of %v, and its field in the Schema is %v", v.Type.Unit, b.Type())
		}
		return fast(v)
	}
}

// ofDecimals is for decimals of the builder's own scale, in words or in up to 16 bytes.
func ofDecimals(applies bool, b *array.Decimal128Builder) appender {
	if !applies {
		return nil
	}
	ofNarrow := ofWords(true, b.AppendValues, func(word int64) (decimal128.Num, bool) { return decimal128.FromI64(word), true })
	return func(v *tabular.Vector) error {
		if len(v.Strings) == 0 {
			return ofNarrow(v)
		}
		values := make([]decimal128.Num, v.Len)
		for row := range values {
			stored := v.Strings[entry(v, row)]
			if len(stored) > 16 {
				return errSlowWay
			}
			var high, low int64
			if stored != "" && stored[0] >= 0x80 {
				high, low = -1, -1
			}
			for _, next := range []byte(stored) {
				high, low = high<<8|low>>56&0xff, low<<8|int64(next)
			}
			values[row] = decimal128.New(high, uint64(low))
		}
		b.AppendValues(values, v.Valid)
		return nil
	}
}

func ofStrings(b array.Builder) appender {
	bytes, isBytes := b.(*array.BinaryBuilder)
	if text, isText := b.(*array.StringBuilder); isText {
		bytes = text.BinaryBuilder
	} else if !isBytes {
		return nil
	}
	var values []string
	return func(v *tabular.Vector) error {
		values = slices.Grow(values[:0], v.Len)[:v.Len]
		defer clear(values) // or they would keep their pages in memory
		size := 0
		for row := range values {
			if len(v.Valid) > 0 && !v.Valid[row] {
				continue
			}
			values[row] = v.Strings[entry(v, row)]
			size += len(values[row])
			if !isBytes && !utf8.ValidString(values[row]) {
				return errNotUTF8
			}
		}
		bytes.ReserveData(size)
		bytes.AppendStringValues(values, v.Valid)
		return nil
	}
}
