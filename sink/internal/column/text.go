package column

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/inputformat/inputformat/tabular"
)

// AppendText appends a plain value that is neither null nor nested. Times are in ISO 8601, and bytes in base64.
func (c *Column) AppendText(b []byte, v Value) ([]byte, error) {
	switch c.Kind {
	case tabular.KindInt:
		return strconv.AppendInt(b, int64(c.Word(v)), 10), nil
	case tabular.KindUint:
		return strconv.AppendUint(b, c.Word(v), 10), nil
	case tabular.KindBool:
		return strconv.AppendBool(b, c.Word(v) != 0), nil
	case tabular.KindFloat32, tabular.KindFloat64:
		return appendFloat(b, c.Float(v), c.Bits), nil
	case tabular.KindBytes:
		return base64.StdEncoding.AppendEncode(b, c.Bytes(v)), nil
	case tabular.KindTimeOfDay:
		return append(b, tabular.TimeOfDay(c.Word(v)).String()...), nil
	case tabular.KindDate, tabular.KindTimestamp, tabular.KindLocalTime:
		return c.appendTime(b, c.Time(v))
	}
	return append(b, Text(v)...), nil
}

// AppendKey is like AppendText, but quicker and not for reading. Values with the same key have the same text. No key starts another.
func (c *Column) AppendKey(b []byte, v Value) []byte {
	switch c.Kind {
	case tabular.KindDate:
		return binary.AppendVarint(b, c.Day(v))
	case tabular.KindTimestamp, tabular.KindLocalTime:
		t := c.Time(v)
		return binary.AppendVarint(binary.AppendVarint(b, t.Unix()), int64(t.Nanosecond()))
	case tabular.KindString, tabular.KindDecimal:
		return append(binary.AppendUvarint(b, uint64(len(Text(v)))), Text(v)...)
	}
	return binary.AppendUvarint(b, c.Word(v))
}

// appendFloat ends a whole number in ".0". Readers that guess a column's type from its first rows would take it for an integer.
func appendFloat(b []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case size < 1e20 && size == math.Trunc(size):
		return strconv.AppendFloat(b, x, 'f', 1, bits)
	case size < 1e20 && size >= 1e-5:
		return strconv.AppendFloat(b, x, 'f', -1, bits)
	case math.IsInf(size, 0) && x > 0:
		return append(b, "Infinity"...) // Spark knows no "+Inf" in JSON
	case math.IsInf(size, 0):
		return append(b, "-Infinity"...)
	}
	return strconv.AppendFloat(b, x, 'g', -1, bits)
}

func (c *Column) appendTime(b []byte, t time.Time) ([]byte, error) {
	text, err := t.AppendText(b)
	switch {
	case err != nil:
		return b, fmt.Errorf("%v is outside the years 0 to 9999, so no reader would take its text", t)
	case c.Kind == tabular.KindDate:
		return text[:len(b)+len(time.DateOnly)], nil
	case c.Kind == tabular.KindLocalTime:
		return text[:len(text)-len("Z")], nil
	}
	return text, nil
}
