package toarrow

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inputformat/inputformat/tabular"
)

const extensionKey, jsonExtension = "ARROW:extension:name", "arrow.json"

var (
	timeUnits = map[time.Duration]arrow.TimeUnit{
		time.Second: arrow.Second, time.Millisecond: arrow.Millisecond, time.Microsecond: arrow.Microsecond, time.Nanosecond: arrow.Nanosecond,
	}
	signed   = map[int]arrow.DataType{8: arrow.PrimitiveTypes.Int8, 16: arrow.PrimitiveTypes.Int16, 32: arrow.PrimitiveTypes.Int32}
	unsigned = map[int]arrow.DataType{8: arrow.PrimitiveTypes.Uint8, 16: arrow.PrimitiveTypes.Uint16, 32: arrow.PrimitiveTypes.Uint32}

	plainTypes = map[tabular.Kind]arrow.DataType{
		tabular.KindNull: arrow.Null, tabular.KindBool: arrow.FixedWidthTypes.Boolean,
		tabular.KindInt: arrow.PrimitiveTypes.Int64, tabular.KindUint: arrow.PrimitiveTypes.Uint64,
		tabular.KindFloat32: arrow.PrimitiveTypes.Float32, tabular.KindFloat64: arrow.PrimitiveTypes.Float64,
		tabular.KindBytes: arrow.BinaryTypes.Binary, tabular.KindDate: arrow.FixedWidthTypes.Date32,
	}
)

func (f Batches) fieldsOf(columns []tabular.Column) []arrow.Field {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = f.fieldOf(c.Name, c.Type)
	}
	return fields
}

func (f Batches) fieldOf(name string, t tabular.Type) arrow.Field {
	if hasNoArrowType(t) {
		metadata := arrow.NewMetadata([]string{extensionKey, "ARROW:extension:metadata"}, []string{jsonExtension, ""})
		return arrow.Field{Name: name, Type: arrow.BinaryTypes.String, Nullable: true, Metadata: metadata}
	}
	return arrow.Field{Name: name, Type: f.typeOf(t), Nullable: true}
}

// hasNoArrowType holds for the types whose values differ in kind from row to row, or may be nested to any depth.
func hasNoArrowType(t tabular.Type) bool {
	return t.Kind == tabular.KindVariant || !t.Kind.IsKnown() || t.Expand != nil
}

func (f Batches) typeOf(t tabular.Type) arrow.DataType {
	const digits128, digits256 = 38, 76
	unit, hasUnit := timeUnits[t.Unit]
	if !hasUnit {
		unit = arrow.Microsecond
	}
	switch kind := t.Kind; {
	case kind == tabular.KindInt && hasUnit && !t.SinceEpoch:
		return &arrow.DurationType{Unit: unit}
	case kind == tabular.KindInt && signed[t.Bits] != nil:
		return signed[t.Bits]
	case kind == tabular.KindUint && unsigned[t.Bits] != nil:
		return unsigned[t.Bits]
	case kind == tabular.KindDecimal && t.Precision > 0 && t.Precision <= digits128:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case kind == tabular.KindDecimal && t.Precision > 0 && t.Precision <= digits256:
		return &arrow.Decimal256Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case kind == tabular.KindTimeOfDay && unit <= arrow.Millisecond:
		return &arrow.Time32Type{Unit: unit}
	case kind == tabular.KindTimeOfDay:
		return &arrow.Time64Type{Unit: unit}
	case kind == tabular.KindTimestamp:
		return &arrow.TimestampType{Unit: timeUnits[cmp.Or(f.TimeUnit, unit.Multiplier())], TimeZone: "UTC"}
	case kind == tabular.KindLocalTime:
		return &arrow.TimestampType{Unit: timeUnits[cmp.Or(f.TimeUnit, unit.Multiplier())]}
	case kind == tabular.KindStruct:
		return arrow.StructOf(f.fieldsOf(t.Fields)...)
	case kind == tabular.KindList:
		return arrow.ListOfField(f.fieldOf("item", t.Fields[0].Type))
	case kind == tabular.KindMap:
		key := f.fieldOf("key", t.Fields[0].Type)
		key.Nullable = false
		return arrow.MapOfFields(key, f.fieldOf("value", t.Fields[1].Type))
	}
	return cmp.Or[arrow.DataType](plainTypes[t.Kind], arrow.BinaryTypes.String)
}

// checkType fails if a field of [Batches.Schema] has a type that no column can be converted to, such as a dictionary.
func checkType(t arrow.DataType) (err error) {
	given := []arrow.Type{
		arrow.NULL, arrow.BOOL, arrow.FLOAT32, arrow.FLOAT64, arrow.STRING, arrow.BINARY, arrow.DECIMAL128, arrow.DECIMAL256,
		arrow.DATE32, arrow.TIME32, arrow.TIME64, arrow.TIMESTAMP, arrow.DURATION, arrow.LIST, arrow.MAP, arrow.STRUCT,
	}
	if !arrow.IsInteger(t.ID()) && !slices.Contains(given, t.ID()) {
		return fmt.Errorf("the Schema has the type %v, to which no column is converted", t)
	}
	if nested, isNested := t.(arrow.NestedType); isNested {
		for _, field := range nested.Fields() {
			err = cmp.Or(err, checkType(field.Type))
		}
	}
	return err
}
