package tabular

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Parse returns the value that a row holds for a text, which is spelled as in a condition. It
// fails for one that the type cannot hold.
func (t Type) Parse(text string) (any, error) {
	if t.Kind.IsFloat() && strings.EqualFold(text, "NaN") {
		return t.inRow(math.NaN()), nil
	}
	literals, err := parseLiterals([]string{text}, t.Kind, Admits{})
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
		if t.Kind == KindDate && v.Equal(v.Truncate(24*time.Hour)) {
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
func parseLiterals(texts []string, kind Kind, a Admits) (values []any, _ error) {
	if kind == KindInterval {
		return nil, errors.New("intervals have no order")
	}
	for _, text := range texts {
		value, err := parseLiteral(text, kind, a)
		if err != nil {
			return nil, fmt.Errorf("%.100q %w", text, err)
		}
		values = append(values, value)
	}
	return values, nil
}

var (
	escapedByte = regexp.MustCompile(`\\x[[:xdigit:]]{2}`)
	// The exponent's length bounds the work.
	exactSyntax = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)

	errNumber = errors.New("is not a number")
)

func parseLiteral(text string, kind Kind, a Admits) (any, error) {
	switch trimmed := strings.TrimSpace(text); {
	case kind == KindString:
		return text, nil
	case kind == KindBytes: // as they are printed
		return escapedByte.ReplaceAllStringFunc(text, func(escape string) string {
			b, _ := hex.DecodeString(escape[2:]) // it is well formed
			return string(b)
		}), nil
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
		d, err := parseTimeOfDay(trimmed)
		return TimeOfDay(d), err
	case exactSyntax.MatchString(trimmed):
		x, _ := new(big.Rat).SetString(trimmed)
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

const clockSyntax = `(\d\d):(\d\d)(?::(\d\d(?:\.\d{1,9})?))?`

var (
	timeOfDaySyntax = regexp.MustCompile(`^(-?)` + clockSyntax + `$`)
	dateSyntax      = regexp.MustCompile(`^(-?\d{4,7})[-/](\d\d?)(?:[-/](\d\d?)(?:[T ]` + clockSyntax + ` ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?)?)?$`)
	bareDateSyntax  = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)$`)

	errDate = errors.New("is not a date or time such as 2026-03-01, 2026-03-01T12:30:00 or 2026-03-01T12:30:00+01:00")
)

// clock returns the time that three groups of clockSyntax spell.
func clock(groups []string) (_ time.Duration, isValid bool) {
	hours, minutes, seconds := cmp.Or(groups[0], "00"), cmp.Or(groups[1], "00"), cmp.Or(groups[2], "00")
	d, err := time.ParseDuration(hours + "h" + minutes + "m" + seconds + "s")
	return d, err == nil && minutes < "60" && seconds < "60" && d <= 24*time.Hour
}

func parseTimeOfDay(text string) (time.Duration, error) {
	if m := timeOfDaySyntax.FindStringSubmatch(text); m != nil {
		if d, isValid := clock(m[2:]); isValid && m[1] == "-" {
			return -d, nil
		} else if isValid {
			return d, nil
		}
	}
	return 0, errors.New("is not a time of day such as 12:30:00")
}

// parseMoment takes a day for its midnight, as SQL does, and a time with no zone for one in UTC.
func parseMoment(text string, kind Kind, a Admits) (any, error) {
	m := dateSyntax.FindStringSubmatch(bareDateSyntax.ReplaceAllString(text, "$1-$2-$3"))
	if m == nil {
		return nil, errDate
	}
	year, _ := strconv.Atoi(m[1])
	month, _ := strconv.Atoi(m[2])
	day, _ := strconv.Atoi(cmp.Or(m[3], "1"))
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	sinceMidnight, isValid := clock(m[4:])
	zone := m[7]
	// Only from its start on, or before it, does a month mean the same as its first day.
	isFromStart := a.Less != a.Greater && a.Equal == a.Greater
	switch {
	case !isValid || int(date.Month()) != month || date.Day() != day:
		return nil, errDate
	case m[3] == "" && !isFromStart:
		return nil, errors.New("is a whole month; compare with >= and <, or name a day")
	case zone != "" && kind != KindTimestamp:
		return nil, errors.New("has a time zone, and the column has none")
	}
	return date.Add(sinceMidnight - offsetOf(zone)), nil
}

func offsetOf(zone string) time.Duration {
	digits := strings.ReplaceAll(zone, ":", "") + "00000"
	offset, _ := time.ParseDuration(digits[:3] + "h" + digits[3:5] + "m") // 0 for UTC by any name
	return offset
}
