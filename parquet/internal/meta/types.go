package meta

import (
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// maxScale is far past any writer's, and bounds the digits that a decimal is printed with.
const maxScale = 1000

// A Kind is what values mean, however they are stored.
type Kind uint8

// The kinds. A Timestamp is in UTC, and a LocalTimestamp in no zone.
const (
	Bool Kind = iota
	Int
	Uint
	Float16
	Float
	Double
	String
	Bytes
	UUID
	Interval
	Decimal
	Date
	Time
	Timestamp
	LocalTimestamp
	Int96
)

// A Type is how the values of a column are stored, and what they mean.
type Type struct {
	Physical format.Type
	Width    int // of a value in bytes: 1 for a truth value, and 0 if it varies
	Kind     Kind
	IsNull   bool // the writer saw only nulls, and so knew no type

	Bits             int           // of an integer
	Precision, Scale int           // of a decimal
	Unit             time.Duration // of a time or timestamp
}

// HasBytes reports whether a value is stored as bytes, and not as a number.
func (t Type) HasBytes() bool {
	return t.Physical == format.ByteArray || t.Physical == format.FixedLenByteArray || t.Physical == format.Int96
}

// IsFloat reports whether a value can be NaN.
func (t Type) IsFloat() bool { return t.Kind == Float16 || t.Kind == Float || t.Kind == Double }

func (t Type) String() string {
	if t.IsNull {
		return "null"
	}
	unit := map[time.Duration]string{time.Millisecond: "ms", time.Microsecond: "us", time.Nanosecond: "ns"}[t.Unit]
	switch t.Kind {
	case Int:
		return fmt.Sprint("int", t.Bits)
	case Uint:
		return fmt.Sprint("uint", t.Bits)
	case Decimal:
		return fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale)
	case Time:
		return "time(" + unit + ")"
	case Timestamp:
		return "timestamp(" + unit + ", UTC)"
	case LocalTimestamp:
		return "timestamp(" + unit + ")"
	}
	return map[Kind]string{
		Bool: "bool", Float16: "float16", Float: "float32", Double: "float64", String: "string", Bytes: "bytes",
		UUID: "uuid", Interval: "interval", Date: "date", Int96: "timestamp(int96)",
	}[t.Kind]
}

var physicalTypes = map[format.Type]Type{
	format.Boolean: {Kind: Bool, Width: 1}, format.Int96: {Kind: Int96, Width: 12},
	format.Int32: {Kind: Int, Width: 4, Bits: 32}, format.Int64: {Kind: Int, Width: 8, Bits: 64},
	format.Float: {Kind: Float, Width: 4}, format.Double: {Kind: Double, Width: 8},
	format.ByteArray: {Kind: Bytes}, format.FixedLenByteArray: {Kind: Bytes},
}

// typeOf ignores an annotation that it does not know, or that does not fit the physical type.
func typeOf(e format.SchemaElement) (Type, error) {
	t, isKnown := physicalTypes[e.Type.V]
	t.Physical = e.Type.V
	if t.Physical == format.FixedLenByteArray {
		t.Width = int(e.TypeLength.V)
	}
	if !isKnown || t.Width < 0 {
		return t, errSchema
	}
	isInt, isBytes := t.Kind == Int, t.Kind == Bytes
	become := func(fits bool, kind Kind) {
		if fits {
			t.Kind = kind
		}
	}
	switch logical := logicalType(e).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		become(isBytes, String)
	case *format.NullType:
		t.IsNull = true
	case *format.UUIDType:
		become(isBytes && t.Width == 16, UUID)
	case *format.Float16Type:
		become(isBytes && t.Width == 2, Float16)
	case *format.DateType:
		become(isInt, Date)
	case *format.DecimalType:
		become(isInt || isBytes, Decimal)
		t.Precision, t.Scale = int(logical.Precision), max(0, min(int(logical.Scale), maxScale))
	case *format.TimeType:
		become(isInt, Time)
		t.Unit = duration(logical.Unit)
	case *format.TimestampType:
		become(isInt, LocalTimestamp)
		become(isInt && logical.IsAdjustedToUTC, Timestamp)
		t.Unit = duration(logical.Unit)
	case *format.IntType:
		become(isInt && !logical.IsSigned, Uint)
		t.Bits = int(logical.BitWidth)
	}
	old, isOld := e.ConvertedType.Get()
	become(isBytes && t.Width == 12 && isOld && old == deprecated.Interval, Interval)
	return t, nil
}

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
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis, deprecated.TimeMicros:
		return &format.TimeType{Unit: unit}
	case deprecated.TimestampMillis, deprecated.TimestampMicros:
		return &format.TimestampType{Unit: unit, IsAdjustedToUTC: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (old - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (old - deprecated.Int8), IsSigned: true}
	}
	return nil
}

func duration(unit format.TimeUnit) time.Duration {
	if unit.Value == nil {
		return time.Nanosecond
	}
	return unit.Value.Duration()
}
