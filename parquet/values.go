package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

const (
	secondsPerDay = 24 * 60 * 60
	julianEpoch   = 2_440_588 // the Julian day of 1970-01-01
	maxScale      = 1000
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
func (t TimeOfDay) String() string {
	d := time.Duration(t) // may be 24 hours
	return fmt.Sprintf("%02d:%s", d/time.Hour, time.Time{}.Add(d).Format("04:05.999999999"))
}

// MarshalText implements [encoding.TextMarshaler].
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// MarshalText implements [encoding.TextMarshaler].
func (t LocalTime) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// MarshalText implements [encoding.TextMarshaler].
func (t TimeOfDay) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// logicalType translates the annotations of old writers.
func logicalType(e format.SchemaElement) format.LogicalTypeValue {
	old, ok := e.ConvertedType.Get()
	if e.LogicalType.Value != nil || !ok {
		return e.LogicalType.Value
	}
	unit := format.TimeUnit{Value: &format.MicroSeconds{}}
	if old == deprecated.TimeMillis || old == deprecated.TimestampMillis {
		unit.Value = &format.MilliSeconds{}
	}
	switch old {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis, deprecated.TimeMicros:
		return &format.TimeType{Unit: unit}
	case deprecated.TimestampMillis, deprecated.TimestampMicros:
		return &format.TimestampType{Unit: unit, IsAdjustedToUTC: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{}
	}
	return nil
}

// converter returns the function that makes a column's values into those of a [Row].
func converter(e format.SchemaElement) func(parquet.Value) any {
	if old, _ := e.ConvertedType.Get(); old == deprecated.Interval {
		return interval
	}
	switch t := logicalType(e).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return func(v parquet.Value) any { return string(v.ByteArray()) }
	case *format.UUIDType:
		return func(v parquet.Value) any {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	case *format.DecimalType:
		return func(v parquet.Value) any { return decimal(v, max(0, min(int(t.Scale), maxScale))) }
	case *format.DateType:
		return func(v parquet.Value) any { return Date(time.Unix(integer(v)*secondsPerDay, 0).UTC()) }
	case *format.TimeType:
		return func(v parquet.Value) any { return TimeOfDay(time.Duration(integer(v)) * duration(t.Unit)) }
	case *format.TimestampType:
		unit := int64(duration(t.Unit))
		return func(v parquet.Value) any {
			perSecond := int64(time.Second) / unit
			at := time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*unit).UTC()
			if t.IsAdjustedToUTC {
				return at
			}
			return LocalTime(at)
		}
	case *format.Float16Type:
		return func(v parquet.Value) any { return float16(v.ByteArray()) }
	case *format.IntType:
		if !t.IsSigned {
			return unsigned
		}
	}
	return physical
}

func physical(v parquet.Value) any {
	switch v.Kind() {
	case parquet.Boolean:
		return v.Boolean()
	case parquet.Int32, parquet.Int64:
		return integer(v)
	case parquet.Int96: // nanoseconds in the day, then the Julian day
		n := v.Int96()
		return time.Unix((int64(int32(n[2]))-julianEpoch)*secondsPerDay, int64(n[1])<<32|int64(n[0])).UTC()
	case parquet.Float:
		return v.Float()
	case parquet.Double:
		return v.Double()
	}
	return append([]byte{}, v.ByteArray()...)
}

// interval writes months, days and milliseconds as ISO 8601 does.
func interval(v parquet.Value) any {
	b, n := v.ByteArray(), binary.LittleEndian.Uint32
	return fmt.Sprintf("P%dM%dDT%sS", n(b), n(b[4:]), strconv.FormatFloat(float64(n(b[8:]))/1000, 'f', -1, 64))
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsigned(v parquet.Value) any {
	if v.Kind() == parquet.Int32 {
		return uint64(v.Uint32())
	}
	return v.Uint64()
}

func duration(unit format.TimeUnit) time.Duration {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.Millisecond
	case *format.MicroSeconds:
		return time.Microsecond
	}
	return time.Nanosecond
}

func decimal(v parquet.Value, scale int) Decimal {
	var n big.Int
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		n.SetInt64(integer(v))
	} else if b := v.ByteArray(); n.SetBytes(b).BitLen() == 8*len(b) && len(b) > 0 { // two's complement
		n.Sub(&n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	digits, negative := strings.CutPrefix(n.String(), "-")
	if scale > 0 {
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	if negative {
		return Decimal("-" + digits)
	}
	return Decimal(digits)
}

func float16(b []byte) float32 {
	exponent, fraction := int(b[1]>>2&31), float64(int(b[1]&3)<<8|int(b[0]))
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		f = math.Inf(1)
	case exponent == 31:
		f = math.NaN()
	}
	return float32(math.Copysign(f, float64(int8(b[1]))))
}

// keyText is a map's key as it is printed.
func keyText(key any) string {
	if s, ok := key.(string); ok {
		return s
	}
	return string(bytes.Trim(jsonOf(key), `"`))
}
