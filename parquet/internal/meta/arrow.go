package meta

import (
	"encoding/base64"
	"iter"
	"slices"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"
)

// arrowKey is where pandas, Polars and other users of Arrow keep Arrow's schema. Parquet has no
// type for a duration, so they store a plain integer, and only that schema has the unit.
const arrowKey = "ARROW:schema"

// The places of fields in the tables of Arrow's Message.fbs and Schema.fbs, and the number of the type Duration.
const (
	messageHeader, schemaFields                          = 8, 6
	fieldName, fieldTypeNumber, fieldType, fieldChildren = 4, 8, 10, 14
	durationUnit, durationType                           = 4, 18
)

var arrowUnits = []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

// noteDurations sets the DurationUnit of the leaves. It sets none if Arrow's schema is malformed or describes
// other columns, so a time.Duration is then refused, and any other type is read as ever.
func (f *Footer) noteDurations(encoded string) {
	if encoded == "" || !slices.ContainsFunc(f.Leaves, func(l *Leaf) bool { return l.Kind == Int && l.Width == 8 }) {
		return
	}
	defer func() { _ = recover() }() // package flatbuffers checks no offset
	data, _ := base64.StdEncoding.DecodeString(encoded)
	const prefix = 8 // a marker and the length
	message := flatbuffers.Table{Bytes: data[prefix:], Pos: flatbuffers.GetUOffsetT(data[prefix:])}
	var units []time.Duration // by leaf
	for i, column := range tablesAt(unionAt(message, messageHeader), schemaFields) {
		if string(column.ByteVector(column.Pos+flatbuffers.UOffsetT(column.Offset(fieldName)))) != f.Root.Children[i].Name {
			return
		}
		units = appendUnits(units, column, len(f.Leaves), 0)
	}
	for i := 0; i < len(units) && len(units) == len(f.Leaves); i++ {
		if f.Leaves[i].Kind == Int {
			f.Leaves[i].DurationUnit = units[i]
		}
	}
}

// appendUnits appends the unit of each leaf of a field, or 0 for a leaf that is no duration. A malformed
// schema may hold itself, so this stops past the most leaves and the greatest depth that the file can have.
func appendUnits(units []time.Duration, field flatbuffers.Table, most, depth int) []time.Duration {
	if field.GetByteSlot(fieldTypeNumber, 0) == durationType {
		duration := unionAt(field, fieldType)
		return append(units, arrowUnits[duration.GetInt16Slot(durationUnit, 1)])
	}
	before := len(units)
	for _, child := range tablesAt(field, fieldChildren) {
		if len(units) > most || depth > maxDepth {
			break
		}
		units = appendUnits(units, child, most, depth+1)
	}
	if len(units) == before {
		return append(units, 0)
	}
	return units
}

func unionAt(t flatbuffers.Table, place flatbuffers.VOffsetT) (inner flatbuffers.Table) {
	t.Union(&inner, flatbuffers.UOffsetT(t.Offset(place)))
	return inner
}

// tablesAt yields the tables of a vector, which may be left out.
func tablesAt(t flatbuffers.Table, place flatbuffers.VOffsetT) iter.Seq2[int, flatbuffers.Table] {
	return func(yield func(int, flatbuffers.Table) bool) {
		offset := flatbuffers.UOffsetT(t.Offset(place))
		for i := 0; offset != 0 && i < t.VectorLen(offset); i++ {
			position := t.Indirect(t.Vector(offset) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT))
			if !yield(i, flatbuffers.Table{Bytes: t.Bytes, Pos: position}) {
				return
			}
		}
	}
}
