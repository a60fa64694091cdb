package columns

import (
	"time"

	"github.com/twmb/avro"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/tabular"
)

// maxScale is far past any writer's, and bounds the digits that a decimal is printed with.
const maxScale = 1000

var primitives = map[string]node{
	"null":    {encoding: asNothing, Type: tabular.Type{Kind: tabular.KindNull}},
	"boolean": {encoding: asBoolean, Type: tabular.Type{Kind: tabular.KindBool}, width: 1},
	"int":     {encoding: asInt, Type: tabular.Type{Kind: tabular.KindInt, Bits: 32}},
	"long":    {encoding: asLong, Type: tabular.Type{Kind: tabular.KindInt, Bits: 64}},
	"float":   {encoding: asFloat, Type: tabular.Type{Kind: tabular.KindFloat32}, width: 4},
	"double":  {encoding: asDouble, Type: tabular.Type{Kind: tabular.KindFloat64}, width: 8},
	"string":  {encoding: asBytes, Type: tabular.Type{Kind: tabular.KindString}},
	"bytes":   {encoding: asBytes, Type: tabular.Type{Kind: tabular.KindBytes}},
	"fixed":   {encoding: asFixed, Type: tabular.Type{Kind: tabular.KindBytes}},
	"enum":    {encoding: asEnum, Type: tabular.Type{Kind: tabular.KindString}},
}

// times are the logical types of integers.
var times = map[string]tabular.Type{
	"date":                   {Kind: tabular.KindDate, Unit: sparktime.Day},
	"time-millis":            {Kind: tabular.KindTimeOfDay, Unit: time.Millisecond},
	"time-micros":            {Kind: tabular.KindTimeOfDay, Unit: time.Microsecond},
	"timestamp-millis":       {Kind: tabular.KindTimestamp, Unit: time.Millisecond},
	"timestamp-micros":       {Kind: tabular.KindTimestamp, Unit: time.Microsecond},
	"timestamp-nanos":        {Kind: tabular.KindTimestamp, Unit: time.Nanosecond},
	"local-timestamp-millis": {Kind: tabular.KindLocalTime, Unit: time.Millisecond},
	"local-timestamp-micros": {Kind: tabular.KindLocalTime, Unit: time.Microsecond},
	"local-timestamp-nanos":  {Kind: tabular.KindLocalTime, Unit: time.Nanosecond},
}

// connectUnits are by the property connect.name, which Debezium's times have in place of a logical type.
var connectUnits = map[string]tabular.Type{
	"io.debezium.time.Date":           {Unit: 24 * time.Hour, SinceEpoch: true},
	"io.debezium.time.Timestamp":      {Unit: time.Millisecond, SinceEpoch: true},
	"io.debezium.time.MicroTimestamp": {Unit: time.Microsecond, SinceEpoch: true},
	"io.debezium.time.NanoTimestamp":  {Unit: time.Nanosecond, SinceEpoch: true},
	"io.debezium.time.Time":           {Unit: time.Millisecond},
	"io.debezium.time.MicroTime":      {Unit: time.Microsecond},
	"io.debezium.time.NanoTime":       {Unit: time.Nanosecond},
	"io.debezium.time.MicroDuration":  {Unit: time.Microsecond},
	"io.debezium.time.NanoDuration":   {Unit: time.Nanosecond},

	"org.apache.kafka.connect.data.Date":      {Unit: 24 * time.Hour, SinceEpoch: true},
	"org.apache.kafka.connect.data.Timestamp": {Unit: time.Millisecond, SinceEpoch: true},
	"org.apache.kafka.connect.data.Time":      {Unit: time.Millisecond},
}

// leafOf returns the node of a type that holds no others. It ignores a logical
// type that it does not know or that is not valid, as the specification asks.
func leafOf(s *avro.SchemaNode) *node {
	n := primitives[s.Type]
	if s.Type == "fixed" {
		n.width = s.Size
	}
	n.symbols, n.size, n.hasNoBytes = s.Symbols, 1, s.Type == "null" || s.Type == "fixed" && s.Size == 0
	precision, _ := s.Props["precision"].(int64)
	scale, _ := s.Props["scale"].(int64)
	switch logical := s.Props[logicalProp]; {
	case s.OkLogicalType():
		n.Type = times[s.LogicalType]
		if n.Kind == tabular.KindTimestamp && s.Props["adjust-to-utc"] == false { // Iceberg's way
			n.Kind = tabular.KindLocalTime
		}
	case n.Kind == tabular.KindInt:
		name, _ := s.Props["connect.name"].(string)
		n.Unit, n.SinceEpoch = connectUnits[name].Unit, connectUnits[name].SinceEpoch
	case n.Kind != tabular.KindBytes:
	case logical == "decimal" && precision > 0 && 0 <= scale && scale <= min(precision, maxScale):
		n.Kind, n.Precision, n.Scale = tabular.KindDecimal, int(precision), int(scale)
	case logical == "big-decimal" && s.Type == "bytes":
		n.Kind, n.encoding = tabular.KindDecimal, asBigDecimal
	case logical == "uuid" && s.Type == "fixed" && s.Size == 16:
		n.Kind = tabular.KindUUID
	case logical == "duration" && s.Type == "fixed" && s.Size == 12:
		n.Kind = tabular.KindInterval
	}
	return &n
}

// bigDecimal returns a decimal that has a scale of its own. Its bytes hold the number without its point, and then the scale.
func (r *reader) bigDecimal() tabular.Decimal {
	size := len(r.bytes())
	end := r.at
	r.at -= size
	unscaled, scale := r.bytes(), r.long()
	if r.at != end || scale > maxScale || scale < -maxScale {
		malformed("a big-decimal is not a number and a scale")
	}
	v := tabular.Vector{Type: tabular.Type{Kind: tabular.KindDecimal, Scale: int(max(scale, 0))}, Len: 1, Strings: []string{string(unscaled)}}
	number := v.AppendValues(nil)[0].(tabular.Decimal)
	for ; scale < 0 && number != "0"; scale++ {
		number += "0"
	}
	r.spend(int64(len(number)))
	return number
}
