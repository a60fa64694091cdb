package iceberg

import (
	"cmp"
	"math/big"
	"slices"
	"time"

	lib "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/inputformat/inputformat/tabular"
)

const secondsPerDay = 24 * 60 * 60

// rowValue returns what a row holds for a value of the library, or nil if that does not fit a type.
func rowValue(given any, t lib.Type) any {
	kind := kindOf(t)
	only := func(value any, kinds ...tabular.Kind) any {
		if slices.Contains(kinds, kind) {
			return value
		}
		return nil
	}
	moment := func(t time.Time) any {
		return cmp.Or(only(t.UTC(), tabular.KindTimestamp), only(tabular.LocalTime(t.UTC()), tabular.KindLocalTime))
	}
	switch v := given.(type) {
	case bool:
		return only(v, tabular.KindBool)
	case int:
		return rowValue(int64(v), t)
	case int32:
		return rowValue(int64(v), t)
	case int64:
		return only(v, tabular.KindInt)
	case float32:
		return cmp.Or(only(v, tabular.KindFloat32), only(float64(v), tabular.KindFloat64))
	case float64:
		return only(v, tabular.KindFloat64)
	case string:
		return only(v, tabular.KindString, tabular.KindUUID)
	case uuid.UUID:
		return only(v.String(), tabular.KindUUID)
	case []byte:
		if id, err := uuid.FromBytes(v); err == nil && kind == tabular.KindUUID {
			return id.String()
		}
		return only(v, tabular.KindBytes)
	case lib.DecimalLiteral:
		return rowValue(lib.Decimal(v), t)
	case lib.Decimal:
		return only(tabular.Decimal(v.Val.ToString(int32(v.Scale))), tabular.KindDecimal)
	case lib.Date:
		day := time.Unix(int64(v)*secondsPerDay, 0).UTC()
		return cmp.Or(only(tabular.Date(day), tabular.KindDate), moment(day))
	case lib.Time:
		return only(tabular.TimeOfDay(time.Duration(v)*time.Microsecond), tabular.KindTimeOfDay)
	case lib.Timestamp:
		return moment(time.UnixMicro(int64(v)))
	case lib.TimestampNano:
		return moment(time.Unix(0, int64(v)))
	}
	return nil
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
