package iceberg

import (
	"cmp"
	"math/big"
	"reflect"
	"slices"
	"time"

	lib "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/inputformat/inputformat/tabular"
)

const secondsPerDay = 24 * 60 * 60

// rowValue returns what a row holds for a value of a manifest or of the library, or nil if that does not fit a type.
// Manifests may leave out a logical type, so a timestamp also comes as a plain number, and a decimal as bytes.
func rowValue(given any, t lib.Type) any {
	kind := kindOf(t)
	only := func(value any, kinds ...tabular.Kind) any {
		if slices.Contains(kinds, kind) {
			return value
		}
		return nil
	}
	switch v := given.(type) {
	case bool:
		return only(v, tabular.KindBool)
	case int32:
		return ofInteger(int64(v), t)
	case int64:
		return ofInteger(v, t)
	case float32:
		return cmp.Or(only(v, tabular.KindFloat32), only(float64(v), tabular.KindFloat64))
	case float64:
		return cmp.Or(only(v, tabular.KindFloat64), only(float32(v), tabular.KindFloat32))
	case string:
		if kind == tabular.KindUUID || kind == tabular.KindString {
			return v
		}
		return only([]byte(v), tabular.KindBytes)
	case []byte:
		return ofBytes(v, t)
	case tabular.Decimal:
		return ofDecimal(v, t)
	case lib.Decimal:
		return ofDecimal(tabular.Decimal(v.String()), t)
	case tabular.TimeOfDay:
		return only(v, tabular.KindTimeOfDay)
	case time.Time:
		return cmp.Or(only(v.UTC(), tabular.KindTimestamp), only(tabular.LocalTime(v.UTC()), tabular.KindLocalTime))
	case tabular.LocalTime:
		return rowValue(time.Time(v), t)
	case tabular.Date: // which is also the result of the transform "day", and may have been promoted
		return cmp.Or(only(v, tabular.KindDate), only(physical(v, t), tabular.KindInt), rowValue(time.Time(v), t))
	case lib.Date:
		return rowValue(ofInteger(int64(v), lib.PrimitiveTypes.Date), t)
	case lib.Time, lib.Timestamp, lib.TimestampNano:
		return ofInteger(reflect.ValueOf(v).Int(), t)
	}
	return nil
}

// ofInteger is rowValue for a number in the units of a type.
func ofInteger(n int64, t lib.Type) any {
	switch t := t.(type) {
	case lib.Int32Type, lib.Int64Type:
		return n
	case lib.DecimalType:
		return decimalOf(tabular.Vector{Words: []int64{n}}, t.Scale())
	case lib.DateType:
		return tabular.Date(time.Unix(n*secondsPerDay, 0).UTC())
	case lib.TimeType:
		return tabular.TimeOfDay(time.Duration(n) * time.Microsecond)
	}
	if hasNanoseconds(t) {
		return rowValue(time.Unix(0, n), t)
	}
	return rowValue(time.UnixMicro(n), t)
}

func ofBytes(b []byte, t lib.Type) any {
	switch t := t.(type) {
	case lib.BinaryType, lib.FixedType:
		return b
	case lib.StringType:
		return string(b)
	case lib.DecimalType:
		return decimalOf(tabular.Vector{Strings: []string{string(b)}}, t.Scale())
	case lib.UUIDType:
		if id, err := uuid.FromBytes(b); err == nil {
			return id.String()
		}
	}
	return nil
}

// ofDecimal gives a decimal the scale of its type, unless that would round it.
func ofDecimal(d tabular.Decimal, t lib.Type) any {
	decimal, isDecimal := t.(lib.DecimalType)
	x, isNumber := new(big.Rat).SetString(string(d))
	if !isDecimal || !isNumber {
		return nil
	}
	if digits, _ := x.FloatPrec(); digits > decimal.Scale() {
		return nil
	}
	return tabular.Decimal(x.FloatString(decimal.Scale()))
}

func hasNanoseconds(t lib.Type) bool {
	return t == lib.PrimitiveTypes.TimestampNs || t == lib.PrimitiveTypes.TimestampTzNs
}

// physical returns a row's value without its logical type: a date is its days, a time its units, and a UUID its bytes.
// The type may be nil.
func physical(value any, t lib.Type) any {
	switch v := value.(type) {
	case float32: // as in the manifests that were written after its promotion
		return float64(v)
	case tabular.Date:
		return time.Time(v).Unix() / secondsPerDay
	case tabular.TimeOfDay:
		return time.Duration(v).Microseconds()
	case tabular.LocalTime:
		return physical(time.Time(v), t)
	case time.Time:
		if hasNanoseconds(t) {
			return v.UnixNano()
		}
		return v.UnixMicro()
	case string:
		if id, err := uuid.Parse(v); err == nil && t == lib.PrimitiveTypes.UUID {
			return id[:]
		}
	}
	return value
}

// boundOf returns what a row holds for a bound in a manifest, or nil if that is of no use.
func boundOf(data []byte, t lib.Type) any {
	// A file from before a promotion has the narrower type.
	stored, isNarrow := t, len(data) == 4
	switch kind := kindOf(t); {
	case data == nil, kind == tabular.KindUUID: // which Java has ordered as signed
		return nil
	case kind == tabular.KindBytes:
		return data
	case kind == tabular.KindString:
		return string(data)
	case isNarrow && kind == tabular.KindInt:
		stored = lib.PrimitiveTypes.Int32
	case isNarrow && kind.IsFloat():
		stored = lib.PrimitiveTypes.Float32
	case isNarrow && kind.IsTime():
		stored = lib.PrimitiveTypes.Date
	}
	literal, err := lib.LiteralFromBytes(stored, data)
	if err != nil {
		return nil
	}
	return rowValue(literal.Any(), t)
}

// literalOf returns a value of a comparison as one of a type, or nil if it is none.
func literalOf(value any, t lib.Type) lib.Literal {
	var literal lib.Literal
	switch v := value.(type) {
	case string:
		literal = lib.NewLiteral(v)
		if kindOf(t) == tabular.KindBytes {
			return lib.NewLiteral([]byte(v))
		}
	case *big.Rat:
		digits, _ := v.FloatPrec()
		if decimal, isDecimal := t.(lib.DecimalType); isDecimal && digits <= decimal.Scale() {
			literal = lib.NewLiteral(v.FloatString(decimal.Scale()))
		} else if kindOf(t) == tabular.KindInt && v.IsInt() && v.Num().IsInt64() {
			literal = lib.NewLiteral(v.Num().Int64())
		}
	case time.Time:
		return literalOfTime(v, t)
	}
	if literal == nil {
		return nil
	}
	literal, err := literal.To(t)
	_, isAbove := literal.(lib.AboveMaxLiteral)
	_, isBelow := literal.(lib.BelowMinLiteral)
	if err != nil || isAbove || isBelow {
		return nil
	}
	return literal
}

// literalOfTime rounds down, which keeps the order.
func literalOfTime(moment time.Time, t lib.Type) lib.Literal {
	// Old writers put earlier times one partition too late, and later ones do not fit nanoseconds.
	if moment.Year() < 1970 || moment.Year() > 2261 {
		return nil
	}
	switch t.(type) {
	case lib.DateType:
		return lib.NewLiteral(lib.Date(moment.Unix() / secondsPerDay))
	case lib.TimestampType, lib.TimestampTzType:
		return lib.NewLiteral(lib.Timestamp(moment.UnixMicro()))
	}
	return lib.NewLiteral(lib.TimestampNano(moment.UnixNano()))
}

// decimalOf returns the decimal of a vector that has one entry.
func decimalOf(v tabular.Vector, scale int) any {
	v.Type, v.Len = tabular.Type{Kind: tabular.KindDecimal, Scale: scale}, 1
	return v.AppendValues(nil)[0]
}
