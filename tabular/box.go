package tabular

import (
	"slices"
	"time"

	"github.com/inputformat/inputformat/internal/batch"
)

// AppendValues appends the value of each row, in the type that a [Row] holds. No child of the vector may be nil. The
// values stay valid after the vector is reused, and no two rows share a slice or map of values.
func (v *Vector) AppendValues(to []any) []any {
	to = slices.Grow(to, v.Len)[:len(to)+v.Len]
	values := to[len(to)-v.Len:]
	switch {
	case v.Len == 0:
	case v.isBoxed() && !v.isDictionary():
		copy(values, v.Values)
	case v.isBoxed() || !v.Type.Kind.IsNested():
		v.boxScalars(values)
	case v.Type.Kind == KindStruct && len(v.Valid) > 0 && batch.CountTrue(v.Valid) < v.Len/2:
		v.boxRareStructs(values)
	case v.Type.Kind == KindStruct:
		for i, row := range v.rows(v.Type.Names(), nil) {
			values[i] = row
		}
	case v.Type.Kind == KindList:
		items := v.Children[0].AppendValues(make([]any, 0, v.Children[0].Len))
		for i := range values {
			values[i] = slices.Clip(items[v.Offsets[i]:v.Offsets[i+1]])
		}
	default:
		v.boxMaps(values)
	}
	for i, isValid := range v.Valid {
		if !isValid {
			values[i] = nil
		}
	}
	return to
}

// rows returns the rows of a struct in the memory of to. Each row gets a slice of its own, so that a row that
// is kept holds on to no others.
func (v *Vector) rows(names []string, to []Row) []Row {
	rows, column := batch.Resize(&to, v.Len), make([]any, 0, v.Len)
	for i := range rows {
		rows[i] = Row{}
		if !v.isNull(i) {
			rows[i] = Row{Names: names, Values: make([]any, len(names))}
		}
	}
	for field, child := range v.Children {
		for i, value := range child.AppendValues(column) {
			if value != nil && rows[i].Values != nil {
				rows[i].Values[field] = value
			}
		}
	}
	return rows
}

// boxRareStructs is for a struct that is mostly null. It visits the fields only in the other rows.
func (v *Vector) boxRareStructs(to []any) {
	rows, present := appendTrue(nil, v.Valid), new(Vector)
	present.take(v, rows)
	for i, row := range present.rows(v.Type.Names(), nil) {
		to[rows[i]] = row
	}
}

func (v *Vector) boxMaps(to []any) {
	keys, values := v.Children[0].AppendValues(nil), v.Children[1].AppendValues(nil)
	for i := range to {
		if v.isNull(i) {
			continue
		}
		entries := make(map[string]any, v.Offsets[i+1]-v.Offsets[i])
		for item := v.Offsets[i]; item < v.Offsets[i+1]; item++ {
			entries[Text(keys[item])] = values[item]
		}
		to[i] = entries
	}
}

func (v *Vector) boxScalars(to []any) {
	box := v.boxer()
	if v.isDictionary() && v.entries() < v.Len && !v.isBoxed() && v.Type.Kind != KindBytes { // so rows can share a box
		boxes := make([]any, v.entries())
		for entry := range boxes {
			boxes[entry] = box(entry)
		}
		gather(to, boxes, v.Index)
		return
	}
	for row := range to {
		if !v.isNull(row) {
			to[row] = box(v.entry(row))
		}
	}
}

// boxer returns the function that gives an entry as a [Row] holds it. Here each kind gets its Go type.
func (v *Vector) boxer() func(entry int) any {
	words, texts, unit := v.Words, v.Strings, v.Type.unit()
	switch {
	case v.isBoxed() && v.isDictionary():
		return func(i int) any { return clone(v.Values[i]) }
	case v.isBoxed():
		return func(i int) any { return v.Values[i] }
	}
	switch v.Type.Kind {
	case KindBool:
		return func(i int) any { return words[i] != 0 }
	case KindInt:
		return func(i int) any { return words[i] }
	case KindUint:
		return func(i int) any { return uint64(words[i]) }
	case KindFloat32:
		return func(i int) any { return float32Of(words[i]) }
	case KindFloat64:
		return func(i int) any { return float64Of(words[i]) }
	case KindString:
		return func(i int) any { return texts[i] }
	case KindBytes:
		return func(i int) any { return []byte(texts[i]) }
	case KindUUID, KindInterval:
		return func(i int) any { return string(v.appendText(make([]byte, 0, 48), i)) }
	case KindDecimal:
		var text []byte
		return func(i int) any {
			text = v.appendText(text[:0], i)
			return Decimal(text)
		}
	case KindDate:
		return func(i int) any { return Date(timeOf(words[i], unit)) }
	case KindTimestamp:
		return func(i int) any { return timeOf(words[i], unit) }
	case KindLocalTime:
		return func(i int) any { return LocalTime(timeOf(words[i], unit)) }
	case KindTimeOfDay:
		return func(i int) any { return TimeOfDay(time.Duration(words[i]) * unit) }
	}
	return func(int) any { return nil }
}
