package column

import (
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/inputformat/inputformat/tabular"
)

// AppendText appends a plain value that is neither null nor nested. Times are in ISO 8601, and bytes in base64.
func (c *Column) AppendText(b []byte, v reflect.Value) ([]byte, error) {
	switch c.Kind {
	case tabular.KindInt:
		return strconv.AppendInt(b, v.Int(), 10), nil
	case tabular.KindUint:
		return strconv.AppendUint(b, v.Uint(), 10), nil
	case tabular.KindBool:
		return strconv.AppendBool(b, v.Bool()), nil
	case tabular.KindFloat32:
		return appendFloat(b, float32(v.Float()), 32), nil
	case tabular.KindFloat64:
		return appendFloat(b, v.Float(), 64), nil
	case tabular.KindBytes:
		return base64.StdEncoding.AppendEncode(b, v.Bytes()), nil
	case tabular.KindTimeOfDay:
		return append(b, tabular.TimeOfDay(v.Int()).String()...), nil
	case tabular.KindDate, tabular.KindTimestamp, tabular.KindLocalTime:
		return c.appendTime(b, c.Time(v))
	}
	return append(b, v.String()...), nil
}

// appendFloat ends a whole number in ".0". Readers that guess a column's type from its first rows would take it for an integer.
func appendFloat[F float32 | float64](b []byte, x F, bits int) []byte {
	switch size := math.Abs(float64(x)); {
	case size < 1e20 && size == math.Trunc(size):
		return strconv.AppendFloat(b, float64(x), 'f', 1, bits)
	case size < 1e20 && size >= 1e-5:
		return strconv.AppendFloat(b, float64(x), 'f', -1, bits)
	case math.IsInf(size, 0) && x > 0:
		return append(b, "Infinity"...) // Spark knows no "+Inf" in JSON
	case math.IsInf(size, 0):
		return append(b, "-Infinity"...)
	}
	return strconv.AppendFloat(b, float64(x), 'g', -1, bits)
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
