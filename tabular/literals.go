package tabular

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/inputformat/inputformat/internal/dates"
	"github.com/inputformat/inputformat/internal/expr"
)

// Parse converts a text, spelled as in a condition, to the value that a [Row] holds for the type. For a date,
// "2026-03-01" becomes a [Date]. It fails if the type cannot hold the value.
func (t Type) Parse(text string) (any, error) {
	if t.Kind.IsFloat() && strings.EqualFold(text, "NaN") {
		return t.inRow(math.NaN()), nil
	}
	literals, err := parseLiterals([]expr.Value{{Text: text}}, t.Kind, expr.Admits{})
	if err != nil {
		return nil, err
	}
	if value := t.inRow(literals[0]); value != nil {
		return value, nil
	}
	return nil, fmt.Errorf("%.100q does not fit %.100v", text, t)
}

// inRow returns nil for a literal that the type cannot hold.
func (t Type) inRow(literal any) any {
	switch v := literal.(type) {
	case *big.Rat:
		digits, isFinite := v.FloatPrec()
		if t.Kind == KindDecimal && isFinite && digits <= t.Scale {
			return Decimal(v.FloatString(t.Scale))
		} else if t.Kind == KindInt && v.IsInt() && v.Num().IsInt64() {
			return v.Num().Int64()
		}
		return nil
	case time.Time:
		if t.Kind == KindDate && isMidnight(v) {
			return Date(v)
		}
		return map[Kind]any{KindTimestamp: v, KindLocalTime: LocalTime(v)}[t.Kind]
	}
	switch t.Kind {
	case KindFloat32:
		return float32(literal.(float64))
	case KindBytes:
		return []byte(literal.(string))
	}
	return literal
}

// parseLiterals gives the values of a comparison the kind of its column.
func parseLiterals(list []expr.Value, kind Kind, a expr.Admits) (values []any, _ error) {
	if kind == KindInterval {
		return nil, errors.New("intervals have no order")
	}
	for _, v := range list {
		value, err := parseLiteral(v.Text, kind, a)
		if err != nil {
			return nil, fmt.Errorf("%.100q %w", v.Text, err)
		}
		values = append(values, value)
	}
	return values, nil
}

var errNumber = errors.New("is not a number")

func parseLiteral(text string, kind Kind, a expr.Admits) (any, error) {
	trimmed := strings.TrimSpace(text)
	switch {
	case kind == KindString:
		return text, nil
	case kind == KindBytes: // as they are printed
		return expr.UnescapeBytes(text), nil
	case kind == KindUUID:
		id, err := uuid.Parse(strings.ReplaceAll(text, "-", ""))
		if err != nil {
			return nil, errors.New("is not a UUID")
		}
		return id.String(), nil
	case kind == KindBool:
		truth, err := strconv.ParseBool(strings.ToLower(trimmed))
		if err != nil {
			return nil, errors.New("is neither true nor false")
		}
		return truth, nil
	case kind.IsFloat():
		return parseFloat(trimmed, kind)
	case kind.IsTime():
		return parseMoment(trimmed, kind, a)
	case kind == KindTimeOfDay:
		var clock TimeOfDay
		if clock.UnmarshalText([]byte(trimmed)) != nil {
			return nil, errors.New("is not a time of day such as 12:30:00")
		}
		return clock, nil
	}
	if x := Decimal(trimmed).Rat(); x != nil {
		return x, nil
	}
	return nil, errNumber
}

// parseFloat rounds as the column's writer would have, so that 0.1 finds what prints as that.
func parseFloat(text string, kind Kind) (any, error) {
	x, err := strconv.ParseFloat(text, map[Kind]int{KindFloat32: 32, KindFloat64: 64}[kind])
	switch {
	case errors.Is(err, strconv.ErrRange):
		return new(big.Rat).SetFloat64(math.Copysign(math.MaxFloat64, x)), nil
	case err != nil || math.IsNaN(x):
		return nil, errNumber
	}
	return x, nil
}

var errDate = errors.New("is not a date or time such as 2026-03-01, 2026-03-01T12:30:00 or 2026-03-01T12:30:00+01:00")

// parseMoment takes a day for its midnight, as SQL does, and a time with no zone for one in UTC.
func parseMoment(text string, kind Kind, a expr.Admits) (any, error) {
	m, ok := dates.ParseKnown(text)
	switch {
	case !ok:
		return nil, errDate
	case m.Precision == dates.Month && !a.IsFromStart():
		return nil, errors.New("is a whole month; compare with >= and <, or name a day")
	case m.HasZone && kind != KindTimestamp:
		return nil, errors.New("has a time zone, and the column has none")
	}
	return m.Time.UTC(), nil
}
