package tabular

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/dates"
	"github.com/inputformat/inputformat/internal/expr"
)

// A Decimal is an exact number with all the digits of its scale, such as "-12.30".
type Decimal string

// A Date is a day, as its midnight in UTC.
type Date time.Time

// A LocalTime is a date and time in no time zone, as if in UTC.
type LocalTime time.Time

// A TimeOfDay is the time since midnight.
type TimeOfDay time.Duration

func (d Date) String() string      { return time.Time(d).Format(time.DateOnly) }
func (t LocalTime) String() string { return time.Time(t).Format("2006-01-02T15:04:05.999999999") }

// String returns the time, such as 13:05:00. A time outside the day is printed as it is, since writers let through
// 24:00:00 and -01:30:00.
func (t TimeOfDay) String() string {
	sign, d := "", time.Duration(t).Abs()
	if t < 0 {
		sign = "-"
	}
	return fmt.Sprintf("%s%02d:%s", sign, d/time.Hour, time.Time{}.Add(d).Format("04:05.999999999"))
}

// MarshalText implements [encoding.TextMarshaler].
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// MarshalText implements [encoding.TextMarshaler].
func (t LocalTime) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// MarshalText implements [encoding.TextMarshaler].
func (t TimeOfDay) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler]. It takes a date, or a timestamp at midnight in UTC.
func (d *Date) UnmarshalText(text []byte) error {
	m, ok := dates.ParseKnown(string(text))
	if !ok || !isMidnight(m.Time) {
		return errors.New("it is not a date such as 2026-03-01")
	}
	*d = Date(m.Time.UTC())
	return nil
}

func isMidnight(t time.Time) bool { return t.Equal(t.Truncate(24 * time.Hour)) }

// UnmarshalText implements [encoding.TextUnmarshaler]. A timestamp with an offset becomes its time in UTC.
func (t *LocalTime) UnmarshalText(text []byte) error {
	m, ok := dates.ParseKnown(string(text))
	if !ok {
		return errors.New("it is not a timestamp such as 2026-03-01T12:30:00")
	}
	*t = LocalTime(m.Time.UTC())
	return nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *TimeOfDay) UnmarshalText(text []byte) error {
	clock, ok := dates.ParseClock(string(text))
	if !ok || clock.Abs() > 24*time.Hour {
		return errors.New("it is not a time of day such as 12:30:00")
	}
	*t = TimeOfDay(clock)
	return nil
}

// UnmarshalText implements [encoding.TextUnmarshaler]. It keeps the digits as they are. An empty text leaves the zero value.
func (d *Decimal) UnmarshalText(text []byte) error {
	number := Decimal(bytes.TrimSpace(text))
	if number != "" && !number.isFinite() {
		return errors.New("it is not a number such as -12.30")
	}
	*d = number
	return nil
}

func (d Decimal) isFinite() bool {
	return expr.IsNumber(string(d)) && !strings.ContainsAny(string(d), "iI")
}

// Rat returns the number. It returns nil if d is empty or is not a number.
func (d Decimal) Rat() *big.Rat {
	if !d.isFinite() {
		return nil
	}
	x, _ := new(big.Rat).SetString(string(d))
	return x
}

// Value implements [driver.Valuer]. An empty Decimal, which is what a null leaves in a struct field, becomes NULL.
func (d Decimal) Value() (driver.Value, error) {
	if d == "" {
		return nil, nil
	}
	return string(d), nil
}

// Value implements [driver.Valuer].
func (d Date) Value() (driver.Value, error) { return time.Time(d), nil }

// Value implements [driver.Valuer].
func (t LocalTime) Value() (driver.Value, error) { return time.Time(t), nil }

// Value implements [driver.Valuer].
func (t TimeOfDay) Value() (driver.Value, error) { return t.String(), nil }

// textOf is [Text], except that bytes stay as they are.
func textOf(value any) string {
	if b, isBytes := value.([]byte); isBytes {
		return string(b)
	}
	return Text(value)
}

// Text returns a value of a [Row] as text. A string is returned as it is. Any other value is printed as by
// [Row.MarshalJSON], without the surrounding quotes.
func Text(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	quote := []byte(`"`)
	return string(bytes.TrimSuffix(bytes.TrimPrefix(jsonOf(value), quote), quote))
}
