package tabular

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Kind is what the values of a column mean, however they are stored. A format may have further kinds, such
// as Avro's "union", which no condition can test.
type Kind string

// The kinds, each with the type that a [Row] holds.
const (
	KindNull      Kind = "null"            // nil
	KindBool      Kind = "bool"            // bool
	KindInt       Kind = "int"             // int64
	KindUint      Kind = "uint"            // uint64
	KindFloat32   Kind = "float32"         // float32
	KindFloat64   Kind = "float64"         // float64
	KindDecimal   Kind = "decimal"         // Decimal
	KindString    Kind = "string"          // string
	KindUUID      Kind = "uuid"            // string
	KindInterval  Kind = "interval"        // string
	KindBytes     Kind = "bytes"           // []byte
	KindDate      Kind = "date"            // Date
	KindTimeOfDay Kind = "time"            // TimeOfDay
	KindTimestamp Kind = "timestamp"       // time.Time
	KindLocalTime Kind = "local timestamp" // LocalTime
	KindStruct    Kind = "struct"          // Row
	KindList      Kind = "list"            // []any
	KindMap       Kind = "map"             // map[string]any
	KindVariant   Kind = "variant"         // any type above but uint64 and Row; it may differ from row to row. Its vector has Values.
)

// IsKnown reports whether k is one of the kinds that this package declares.
func (k Kind) IsKnown() bool {
	others := [...]Kind{KindNull, KindBool, KindInt, KindUint, KindDecimal, KindString, KindUUID, KindInterval, KindBytes, KindTimeOfDay, KindVariant}
	return k.IsNested() || k.IsTime() || k.IsFloat() || slices.Contains(others[:], k)
}

// IsNested reports whether k is a struct, a list or a map.
func (k Kind) IsNested() bool { return k == KindStruct || k == KindList || k == KindMap }

// IsTime reports whether k is a date, a timestamp or a local timestamp.
func (k Kind) IsTime() bool { return k == KindDate || k == KindTimestamp || k == KindLocalTime }

// IsFloat reports whether k is float32 or float64.
func (k Kind) IsFloat() bool { return k == KindFloat32 || k == KindFloat64 }

// A Type is the type of a column.
type Type struct {
	Kind             Kind
	Precision, Scale int // of a decimal
	Bits             int // of an integer, or 0 if that is not known
	// Fields are the fields of a struct, the item of a list, or the key and the value of a map.
	Fields []Column
	// Expand returns the fields of a recursive struct, such as the node of a tree, and takes the place of Fields. The
	// vector of such a struct has Values.
	Expand func() []Column

	// Unit is the unit of [Vector.Words] for a timestamp or a time of day: time.Second, Millisecond, Microsecond or
	// Nanosecond.
	//
	// A column of kind int has a Unit too if its writer calls it a duration, or a time since 1970. In the latter case
	// SinceEpoch is set, and the unit may also be a day. A [Row] holds the plain integer of such a column. A struct
	// field of type time.Duration or time.Time gets the duration or the time.
	Unit       time.Duration
	SinceEpoch bool

	// Label, if set, is what String returns: a more exact name than the kind, such as "timestamp(ms, UTC)".
	Label string
}

// String describes the type for people, such as "list<struct<id: int, price: decimal(9, 2)>>".
func (t Type) String() string {
	var parts []string
	for _, f := range t.Fields {
		if t.Kind == KindStruct {
			parts = append(parts, f.Name+": "+f.Type.String())
		} else {
			parts = append(parts, f.Type.String())
		}
	}
	switch {
	case t.Label != "":
		return t.Label
	case t.Kind == KindDecimal:
		return fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale)
	case t.Bits > 0:
		return fmt.Sprint(t.Kind, t.Bits)
	case len(parts) > 0:
		return fmt.Sprintf("%s<%s>", t.Kind, strings.Join(parts, ", "))
	}
	return string(t.Kind)
}

// Names returns the names of the fields.
func (t Type) Names() []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// A Column is a field of a schema.
type Column struct {
	Name string
	Type Type
	// ID is the field id by which a table may find the column in a file. It is 0 if there is none.
	ID int
}

// A Schema is the columns of a file or a table.
type Schema []Column
