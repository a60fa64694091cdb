package tabular

import (
	"bytes"
	"fmt"
	"time"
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

// String shows a time outside the day as it is: writers let through 24:00:00 and -01:30:00.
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

// Text returns a value as it is printed, without quotes.
func Text(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	quote := []byte(`"`)
	return string(bytes.TrimSuffix(bytes.TrimPrefix(jsonOf(value), quote), quote))
}
