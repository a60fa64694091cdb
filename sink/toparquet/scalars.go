package toparquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/tabular"
)

// A scalar is how the values of a leaf are stored.
type scalar struct {
	declared parquet.Node
	// add appends a plain value as its physical type has it: a byte for a bool, 4 or 8 bytes
	// in little-endian order for a number, and otherwise a length and the bytes.
	add func(b []byte, v reflect.Value) ([]byte, error)
}

var little = binary.LittleEndian

func scalarOf(c *column.Column) (scalar, error) {
	switch c.Kind {
	case tabular.KindBool:
		return scalar{parquet.Leaf(parquet.BooleanType), func(b []byte, v reflect.Value) ([]byte, error) {
			if v.Bool() {
				return append(b, 1), nil
			}
			return append(b, 0), nil
		}}, nil
	case tabular.KindInt:
		return number(parquet.Int(c.Bits), func(v reflect.Value) (uint64, error) { return uint64(v.Int()), nil }), nil
	case tabular.KindUint:
		return number(parquet.Uint(c.Bits), func(v reflect.Value) (uint64, error) { return v.Uint(), nil }), nil
	case tabular.KindFloat32:
		return number(parquet.Leaf(parquet.FloatType), func(v reflect.Value) (uint64, error) { return uint64(math.Float32bits(float32(v.Float()))), nil }), nil
	case tabular.KindFloat64:
		return number(parquet.Leaf(parquet.DoubleType), func(v reflect.Value) (uint64, error) { return math.Float64bits(v.Float()), nil }), nil
	case tabular.KindDate:
		return number(parquet.Date(), func(v reflect.Value) (uint64, error) { return daysOf(c.Time(v)) }), nil
	case tabular.KindTimestamp, tabular.KindLocalTime, tabular.KindTimeOfDay:
		return timeScalar(c)
	case tabular.KindDecimal:
		return decimalScalar(c)
	case tabular.KindBytes:
		return scalar{parquet.Leaf(parquet.ByteArrayType), func(b []byte, v reflect.Value) ([]byte, error) { return appendSized(b, v.Bytes()), nil }}, nil
	}
	declared := parquet.String()
	if c.Kind == column.KindJSON {
		declared = parquet.JSON()
	}
	return scalar{declared, func(b []byte, v reflect.Value) ([]byte, error) { return appendSized(b, v.String()), nil }}, nil
}

// number returns the scalar whose values have the bits that a function gives.
func number(declared parquet.Node, bitsOf func(reflect.Value) (uint64, error)) scalar {
	unused := 0
	if kind := declared.Type().Kind(); kind == parquet.Int32 || kind == parquet.Float {
		unused = 4
	}
	return scalar{declared, func(b []byte, v reflect.Value) ([]byte, error) {
		bits, err := bitsOf(v)
		b = little.AppendUint64(b, bits)
		return b[:len(b)-unused], err
	}}
}

func appendSized[S string | []byte](b []byte, s S) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

// option returns what stands between the brackets of a tag's option, such as "9,2" for decimal(9,2).
func option(c *column.Column, name string) (arguments string, isSet bool) {
	match := regexp.MustCompile(`(?:^|,)` + name + `\(([^)]*)\)`).FindStringSubmatch(strings.Join(c.Options, ","))
	if match == nil {
		return "", false
	}
	return match[1], true
}

func daysOf(t time.Time) (uint64, error) {
	days := t.Truncate(24*time.Hour).Unix() / (24 * 60 * 60)
	if days != int64(int32(days)) {
		return 0, fmt.Errorf("the year %d is too far for a date", t.Year())
	}
	return uint64(days), nil
}

var timeUnits = map[string]parquet.TimeUnit{"millisecond": parquet.Millisecond, "microsecond": parquet.Microsecond, "nanosecond": parquet.Nanosecond}

func timeScalar(c *column.Column) (scalar, error) {
	name, mayCut := option(c, "timestamp")
	if !mayCut {
		name = "microsecond"
	}
	unit := timeUnits[name]
	if unit == nil {
		return scalar{}, fmt.Errorf("the unit of a timestamp is millisecond, microsecond or nanosecond, and not %q", name)
	}
	tick := int64(unit.Duration())
	perSecond := int64(time.Second) / tick
	count := func(seconds, nanos int64, shown func() any) (uint64, error) {
		switch {
		case nanos%tick != 0 && !mayCut:
			return 0, fmt.Errorf(`%v has more digits than microseconds; to cut them, add the option timestamp(microsecond) to the field's parquet tag; `+
				`to keep them, though Spark cannot read that, add timestamp(nanosecond)`, shown())
		case seconds >= math.MaxInt64/perSecond || seconds < math.MinInt64/perSecond:
			return 0, fmt.Errorf("%v is too far from 1970 for a count of %ss", shown(), name)
		}
		return uint64(seconds*perSecond + nanos/tick), nil
	}
	if c.Kind == tabular.KindTimeOfDay {
		return number(parquet.TimeAdjusted(unit, false), func(v reflect.Value) (uint64, error) {
			if clock := time.Duration(v.Int()); clock < 0 || clock > 24*time.Hour {
				return 0, fmt.Errorf("%v is no time of day", clock)
			}
			return count(0, v.Int(), v.Interface)
		}), nil
	}
	return number(parquet.TimestampAdjusted(unit, c.Kind == tabular.KindTimestamp), func(v reflect.Value) (uint64, error) {
		t := c.Time(v)
		return count(t.Unix(), int64(t.Nanosecond()), v.Interface)
	}), nil
}

func decimalScalar(c *column.Column) (scalar, error) {
	const widest = 38
	precision, scale := widest, 18
	if arguments, isSet := option(c, "decimal"); isSet {
		_, err := fmt.Sscanf(arguments, "%d,%d", &precision, &scale)
		if err != nil { // parquet-go's own tags have it the other way round
			_, err = fmt.Sscanf(arguments, "%d:%d", &scale, &precision)
		}
		if err != nil || precision < 1 || precision > widest || scale < 0 || scale > precision {
			return scalar{}, fmt.Errorf("a decimal has a precision of 1 to %d and a scale of no more, such as decimal(9,2), and not decimal(%s)", widest, arguments)
		}
	}
	if precision <= 18 {
		physical := parquet.Int64Type
		if precision <= 9 {
			physical = parquet.Int32Type
		}
		return number(parquet.Decimal(scale, precision, physical), func(v reflect.Value) (uint64, error) {
			digits, err := unscaled(v.String(), precision, scale)
			n, _ := strconv.ParseInt(digits, 10, 64)
			return uint64(n), err
		}), nil
	}
	const size = 16
	modulus := new(big.Int).Lsh(big.NewInt(1), 8*size)
	return scalar{parquet.Decimal(scale, precision, parquet.FixedLenByteArrayType(size)), func(b []byte, v reflect.Value) ([]byte, error) {
		digits, err := unscaled(v.String(), precision, scale)
		n, _ := new(big.Int).SetString(digits, 10)
		return appendSized(b, n.Mod(n, modulus).FillBytes(make([]byte, size))), err // in two's complement
	}}, nil
}

// unscaled returns a number without its point: "-1230" for -12.3 at scale 2. With an error it returns "0".
func unscaled(number string, precision, scale int) (string, error) {
	plain := number
	if strings.ContainsAny(number, "eE") {
		if x := tabular.Decimal(number).Rat(); x != nil {
			digits, _ := x.FloatPrec()
			plain = x.FloatString(digits)
		}
	}
	magnitude := strings.TrimLeft(plain, "+-")
	whole, fraction, _ := strings.Cut(magnitude, ".")
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	if len(whole) > precision-scale || len(fraction) > scale || strings.ContainsAny(plain, "eE") {
		return "0", fmt.Errorf("%.100s does not fit decimal(%d,%d); give the field's parquet tag the option decimal(PRECISION,SCALE) with more digits", number, precision, scale)
	}
	return plain[:len(plain)-len(magnitude)] + "0" + whole + fraction + strings.Repeat("0", scale-len(fraction)), nil
}
