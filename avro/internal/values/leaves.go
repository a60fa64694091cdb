package values

import (
	"cmp"
	"encoding/binary"
	"errors"
	"reflect"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/avro"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/tabular"
)

// maxScale is far past any writer's, and bounds the digits that a decimal is printed with.
const maxScale = 1000

// A leaf is a scalar type.
type leaf struct {
	kind             tabular.Kind
	precision, scale int
	held             reflect.Type // by the library
	width            int          // of a stored value in bytes, or varying or prefixed
	isBig            bool         // a decimal whose values each have their own scale
	unit             tabular.Unit // of an integer that Kafka Connect calls a time
	// rebase converts a time from Spark's legacy calendar. It is nil for any other.
	rebase func(time.Time) (time.Time, error)
}

// The widths of a number that takes as many bytes as it needs, and of bytes after their length.
const varying, prefixed = -1, -2

var widths = map[string]int{"boolean": 1, "float": 4, "double": 8, "int": varying, "long": varying, "enum": varying, "string": prefixed, "bytes": prefixed}

func holds[V any](kind tabular.Kind) leaf { return leaf{kind: kind, held: reflect.TypeFor[V]()} }

var primitives = map[string]leaf{
	"boolean": holds[bool](tabular.KindBool), "int": holds[int32](tabular.KindInt), "long": holds[int64](tabular.KindInt),
	"float": holds[float32](tabular.KindFloat32), "double": holds[float64](tabular.KindFloat64),
	"string": holds[string](tabular.KindString), "enum": holds[string](tabular.KindString),
	"bytes": holds[[]byte](tabular.KindBytes), "fixed": holds[[]byte](tabular.KindBytes),
}

// times are the logical types that the library converts as a row would.
var times = map[string]leaf{
	"date":        holds[time.Time](tabular.KindDate),
	"time-millis": holds[time.Duration](tabular.KindTimeOfDay), "time-micros": holds[time.Duration](tabular.KindTimeOfDay),
	"timestamp-millis": holds[time.Time](tabular.KindTimestamp), "local-timestamp-millis": holds[time.Time](tabular.KindLocalTime),
	"timestamp-micros": holds[time.Time](tabular.KindTimestamp), "local-timestamp-micros": holds[time.Time](tabular.KindLocalTime),
	"timestamp-nanos": holds[time.Time](tabular.KindTimestamp), "local-timestamp-nanos": holds[time.Time](tabular.KindLocalTime),
}

// connectUnits are by the property connect.name, which Debezium's times have in place of a logical type.
var connectUnits = map[string]tabular.Unit{
	"io.debezium.time.Date":           {Length: 24 * time.Hour, SinceEpoch: true},
	"io.debezium.time.Timestamp":      {Length: time.Millisecond, SinceEpoch: true},
	"io.debezium.time.MicroTimestamp": {Length: time.Microsecond, SinceEpoch: true},
	"io.debezium.time.NanoTimestamp":  {Length: time.Nanosecond, SinceEpoch: true},
	"io.debezium.time.Time":           {Length: time.Millisecond},
	"io.debezium.time.MicroTime":      {Length: time.Microsecond},
	"io.debezium.time.NanoTime":       {Length: time.Nanosecond},
	"io.debezium.time.MicroDuration":  {Length: time.Microsecond},
	"io.debezium.time.NanoDuration":   {Length: time.Nanosecond},

	"org.apache.kafka.connect.data.Date":      {Length: 24 * time.Hour, SinceEpoch: true},
	"org.apache.kafka.connect.data.Timestamp": {Length: time.Millisecond, SinceEpoch: true},
	"org.apache.kafka.connect.data.Time":      {Length: time.Millisecond},
}

func leafOf(s *avro.SchemaNode) leaf {
	l := meaningOf(s)
	l.width = cmp.Or(widths[s.Type], s.Size)
	if name, isNamed := s.Props["connect.name"].(string); isNamed && l.kind == tabular.KindInt {
		l.unit = connectUnits[name]
	}
	return l
}

// meaningOf ignores a logical type that it does not know or that is not valid, as the specification asks.
func meaningOf(s *avro.SchemaNode) leaf {
	if s.OkLogicalType() {
		l := times[s.LogicalType]
		if l.kind == tabular.KindTimestamp && s.Props["adjust-to-utc"] == false { // Iceberg's way
			l.kind = tabular.KindLocalTime
		}
		return l
	}
	l := primitives[s.Type]
	precision, _ := s.Props["precision"].(int64)
	scale, _ := s.Props["scale"].(int64)
	switch logical := s.Props[logicalProp]; {
	case l.kind != tabular.KindBytes:
	case logical == "decimal" && precision > 0 && 0 <= scale && scale <= min(precision, maxScale):
		l.kind, l.precision, l.scale = tabular.KindDecimal, int(precision), int(scale)
	case logical == "big-decimal" && s.Type == "bytes":
		l.kind, l.isBig = tabular.KindDecimal, true
	case logical == "uuid" && s.Type == "fixed" && s.Size == 16:
		l.kind = tabular.KindUUID
	case logical == "duration" && s.Type == "fixed" && s.Size == 12:
		l.kind = tabular.KindInterval
	}
	return l
}

// rebasing returns the rebase of a leaf.
func rebasing(calendar sparktime.Calendar, kind tabular.Kind, column string) func(time.Time) (time.Time, error) {
	switch {
	case calendar.IsLegacy && kind == tabular.KindDate:
		return func(t time.Time) (time.Time, error) { return sparktime.Date(t), nil }
	case calendar.IsLegacy && kind == tabular.KindTimestamp:
		return func(t time.Time) (time.Time, error) { return calendar.Timestamp(t, column) }
	}
	return nil
}

// inRow returns what the library has decoded as a row holds it.
func (l *leaf) inRow(v reflect.Value) (any, error) {
	switch l.kind {
	case tabular.KindString:
		return v.String(), nil
	case tabular.KindInt:
		return v.Int(), nil
	case tabular.KindTimeOfDay:
		return tabular.TimeOfDay(v.Int()), nil
	case tabular.KindBool:
		return v.Bool(), nil
	case tabular.KindDate:
		t, err := l.timeIn(v)
		return tabular.Date(t), err
	case tabular.KindLocalTime:
		t, err := l.timeIn(v)
		return tabular.LocalTime(t), err
	case tabular.KindTimestamp:
		return l.timeIn(v)
	case tabular.KindUUID:
		return uuid.UUID(v.Bytes()).String(), nil
	case tabular.KindInterval:
		return string(tabular.AppendInterval(nil, string(v.Bytes()))), nil
	case tabular.KindDecimal:
		if l.isBig {
			return bigDecimal(v.Bytes())
		}
		return decimal(v.Bytes(), l.scale), nil
	}
	return v.Interface(), nil
}

func (l *leaf) timeIn(v reflect.Value) (time.Time, error) {
	t, _ := reflect.TypeAssert[time.Time](v)
	if l.rebase != nil {
		return l.rebase(t)
	}
	return t, nil
}

func decimal(unscaled []byte, scale int) tabular.Decimal {
	return tabular.Decimal(tabular.AppendWideDecimal(make([]byte, 0, 48), string(unscaled), scale))
}

var errBigDecimal = errors.New("a big-decimal is malformed")

// bigDecimal reads the unscaled bytes, after their length, and then the scale.
func bigDecimal(b []byte) (any, error) {
	length, n := binary.Varint(b)
	if n <= 0 || length < 0 || length > int64(len(b)-n) {
		return nil, errBigDecimal
	}
	unscaled, rest := b[n:][:length], b[n:][length:]
	scale, n := binary.Varint(rest)
	if n <= 0 || n != len(rest) || scale > maxScale || scale < -maxScale {
		return nil, errBigDecimal
	}
	number := decimal(unscaled, int(max(scale, 0)))
	for ; scale < 0 && number != "0"; scale++ {
		number += "0"
	}
	return number, nil
}
