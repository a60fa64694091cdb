package toparquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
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
	// A plain value becomes a word of 8, 4 or 1 bytes, or else some bytes with their length. If neither
	// function is set, the word or the text is the column's own.
	width int
	word  func(column.Value) (uint64, error)
	bytes func(column.Value) ([]byte, error)
}

var little = binary.LittleEndian

// scalarOf also follows the options date, timestamp and decimal, as in the structs that are written for parquet-go.
func scalarOf(c *column.Column) (scalar, error) {
	_, isDecimal := option(c, "decimal")
	_, isTimestamp := option(c, "timestamp")
	switch isDate := slices.Contains(c.Options, "date"); {
	case isDecimal && (c.Kind == tabular.KindInt || c.Kind == tabular.KindUint):
		return scalar{}, errors.New("an integer would not read a decimal back; make the field a tabular.Decimal, or drop the option decimal")
	case isDecimal && c.Kind.IsFloat(), c.Kind == tabular.KindDecimal:
		return decimalScalar(c)
	case isDate && c.Kind == tabular.KindInt && c.Bits == 32:
		return number(parquet.Date(), nil), nil
	case isDate && c.Kind.IsTime(), c.Kind == tabular.KindDate:
		return dateScalar(c), nil
	case isTimestamp && c.Kind == tabular.KindInt, c.Kind.IsTime(), c.Kind == tabular.KindTimeOfDay:
		return timeScalar(c)
	}
	switch c.Kind {
	case tabular.KindBool:
		return scalar{declared: parquet.Leaf(parquet.BooleanType), width: 1}, nil
	case tabular.KindInt:
		return number(parquet.Int(c.Bits), nil), nil
	case tabular.KindUint:
		return number(parquet.Uint(c.Bits), nil), nil
	case tabular.KindFloat32:
		return number(parquet.Leaf(parquet.FloatType), nil), nil
	case tabular.KindFloat64:
		return number(parquet.Leaf(parquet.DoubleType), nil), nil
	case tabular.KindBytes:
		return scalar{declared: parquet.Leaf(parquet.ByteArrayType), bytes: func(v column.Value) ([]byte, error) { return c.Bytes(v), nil }}, nil
	case column.KindJSON:
		return scalar{declared: parquet.JSON()}, nil
	}
	return scalar{declared: parquet.String()}, nil
}

func number(declared parquet.Node, word func(column.Value) (uint64, error)) scalar {
	if kind := declared.Type().Kind(); kind == parquet.Int32 || kind == parquet.Float {
		return scalar{declared: declared, width: 4, word: word}
	}
	return scalar{declared: declared, width: 8, word: word}
}

// option returns what stands between the brackets of a tag's option, such as "9,2" for decimal(9,2).
func option(c *column.Column, name string) (arguments string, isSet bool) {
	match := regexp.MustCompile(`(?:^|,)` + name + `(?:\(([^)]*)\))?(?:,|$)`).FindStringSubmatch(strings.Join(c.Options, ","))
	if match == nil {
		return "", false
	}
	return match[1], true
}

func dateScalar(c *column.Column) scalar {
	return number(parquet.Date(), func(v column.Value) (uint64, error) {
		day := c.Day(v)
		if day != int64(int32(day)) {
			return 0, fmt.Errorf("the year %d is too far for a date", c.Time(v).Year())
		}
		return uint64(day), nil
	})
}

var timeUnits = map[string]parquet.TimeUnit{"millisecond": parquet.Millisecond, "microsecond": parquet.Microsecond, "nanosecond": parquet.Nanosecond}

func timeScalar(c *column.Column) (scalar, error) {
	arguments, mayCut := option(c, "timestamp")
	name, zone, _ := strings.Cut(cmp.Or(arguments, "millisecond"), ":")
	if !mayCut {
		name = "microsecond"
	}
	isInUTC := c.Kind != tabular.KindLocalTime && zone != "local"
	unit := timeUnits[name]
	if unit == nil {
		return scalar{}, fmt.Errorf("the unit of a timestamp is millisecond, microsecond or nanosecond, and not %q", name)
	}
	tick := uint32(unit.Duration())
	perSecond := int64(uint32(time.Second) / tick)
	mostSeconds := math.MaxInt64 / perSecond
	count := func(seconds int64, nanos uint32) (uint64, error) {
		switch {
		case nanos%tick != 0 && !mayCut:
			return 0, errTooFine
		case seconds >= mostSeconds || seconds < -mostSeconds:
			return 0, fmt.Errorf("the year %d is too far from 1970 for a count of %ss", time.Unix(seconds, 0).UTC().Year(), name)
		}
		return uint64(seconds*perSecond + int64(nanos/tick)), nil
	}
	switch c.Kind {
	case tabular.KindInt: // which is the count already
		return number(parquet.TimestampAdjusted(unit, isInUTC), nil), nil
	case tabular.KindTimeOfDay:
		return number(parquet.TimeAdjusted(unit, false), func(v column.Value) (uint64, error) {
			clock := time.Duration(c.Word(v))
			if clock < 0 || clock >= 24*time.Hour {
				return 0, fmt.Errorf("%v is no time of day", clock)
			}
			return count(int64(clock/time.Second), uint32(clock%time.Second))
		}), nil
	}
	return number(parquet.TimestampAdjusted(unit, isInUTC), func(v column.Value) (uint64, error) {
		t := c.Time(v)
		return count(t.Unix(), uint32(t.Nanosecond()))
	}), nil
}

var errTooFine = errors.New("the time has more digits than microseconds; to cut them, add the option timestamp(microsecond) to the field's parquet tag; " +
	"to keep them, though Spark cannot read that, add timestamp(nanosecond)")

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
	digitsOf := func(v column.Value) (string, error) {
		if c.Kind.IsFloat() { // only a float may round
			return unscaled(strconv.FormatFloat(c.Float(v), 'f', scale, c.Bits), precision, scale)
		}
		return unscaled(column.Text(v), precision, scale)
	}
	if precision <= 18 {
		physical := parquet.Int64Type
		if precision <= 9 {
			physical = parquet.Int32Type
		}
		return number(parquet.Decimal(scale, precision, physical), func(v column.Value) (uint64, error) {
			digits, err := digitsOf(v)
			n, _ := strconv.ParseInt(digits, 10, 64)
			return uint64(n), err
		}), nil
	}
	const size = 16
	modulus := new(big.Int).Lsh(big.NewInt(1), 8*size)
	return scalar{declared: parquet.Decimal(scale, precision, parquet.FixedLenByteArrayType(size)), bytes: func(v column.Value) ([]byte, error) {
		digits, err := digitsOf(v)
		n, _ := new(big.Int).SetString(digits, 10)
		return n.Mod(n, modulus).FillBytes(make([]byte, size)), err // in two's complement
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
	if len(whole) > precision-scale || len(fraction) > scale || strings.ContainsAny(plain, "eEIN") { // the last two are of Inf and NaN
		return "0", fmt.Errorf("%.100s does not fit decimal(%d,%d); give the field's parquet tag the option decimal(PRECISION,SCALE) with more digits", number, precision, scale)
	}
	return plain[:len(plain)-len(magnitude)] + "0" + whole + fraction + strings.Repeat("0", scale-len(fraction)), nil
}
