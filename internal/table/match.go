package table

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// match returns, for each field of a struct, its place among the fields that a file has there, or -1.
// Names are compared exactly, since a table may have both "code" and "Code", or "code ". But see [inOtherCase].
func (m mapping) match(fields []Field, stored []tabular.Column) ([]int, error) {
	// A field with no id looks like the field with the id 0. It is taken for that field if the other fields have ids.
	hasID := func(c tabular.Column) bool { return c.ID != 0 }
	hasZero := slices.ContainsFunc(fields, func(f Field) bool { return f.ID == 0 }) && (len(stored) == 1 || slices.ContainsFunc(stored, hasID))
	byID, byName := map[int]int{}, map[string]int{}
	for i, c := range stored {
		if m.schema.ByID && (hasID(c) || hasZero) {
			byID[c.ID] = i
		} else {
			byName[c.Name] = i
		}
	}
	hasNames := func(f Field) bool { return f.Stored != nil }
	if m.schema.ByID && len(byID) == 0 && len(stored) > 0 && len(fields) > 0 && !slices.ContainsFunc(fields, hasNames) {
		return nil, fmt.Errorf("%w: the table finds its columns by field ids, and the file has none", inputformat.ErrUnsupported)
	}
	find := func(f *Field) int {
		if f.ID < 0 { // a column of a change
			return slices.IndexFunc(stored, func(c tabular.Column) bool { return c.Name == f.Name })
		}
		if i, found := byID[f.ID]; found {
			return i
		}
		for _, name := range m.storedNames(f) {
			if i, found := byName[name]; found {
				return i
			}
		}
		return m.inOtherCase(f, fields, stored)
	}
	places := make([]int, len(fields))
	for i := range fields {
		places[i] = -1
		if !fields[i].IsPartition {
			places[i] = find(&fields[i])
		}
		if m.needsAll && places[i] < 0 {
			return nil, fmt.Errorf("%w: it lacks the column %q", inputformat.ErrCorrupt, fields[i].Name)
		}
	}
	return places, nil
}

// storedNames returns the names that a field may have in a file.
func (m mapping) storedNames(f *Field) []string {
	if !m.schema.ByID && f.Stored == nil {
		return []string{f.Name}
	}
	if _, isPartition := m.schema.partitionOf(f, m.partitions); isPartition { // in Iceberg, only a column with the field's id outranks the partition
		return nil
	}
	return f.Stored
}

// inOtherCase returns the stored field that has a field's name in another letter case, and is no other field's, or -1.
// Delta's column names ignore case, so Spark fills the column "code" from a file that stores "Code".
func (m mapping) inOtherCase(f *Field, fields []Field, stored []tabular.Column) int {
	names := m.storedNames(f)
	if m.schema.ByID || len(names) == 0 {
		return -1
	}
	return slices.IndexFunc(stored, func(c tabular.Column) bool {
		return strings.EqualFold(c.Name, names[0]) && !slices.ContainsFunc(fields, func(other Field) bool {
			return slices.Contains(m.storedNames(&other), c.Name)
		})
	})
}

// conversion returns the function that gives a stored value, which is not null, the type of a field. That is nil
// if the stored vector will do as it is. It fails unless every value would be kept.
func conversion(f *Field, stored tabular.Type) (func(any) any, error) {
	from, to := stored.Kind, f.Kind
	isExact := from == tabular.KindInt || from == tabular.KindUint || from == tabular.KindDecimal && stored.Scale < f.Scale
	convert, isKnown := conversions[[2]tabular.Kind{from, to}]
	switch {
	case isKnown, from == to && stored.Scale == f.Scale && !to.IsNested():
		return convert, nil
	case to == tabular.KindDecimal && isExact:
		return func(v any) any {
			x, _ := new(big.Rat).SetString(fmt.Sprint(v)) // a number
			return tabular.Decimal(x.FloatString(f.Scale))
		}, nil
	}
	return nil, fmt.Errorf("%w: the column %q is %.200v in the table, and %.200v in this file", inputformat.ErrUnsupported, f.Name, f.Type(), stored)
}

// conversions are for types that were widened, and for writers that label a type otherwise.
var conversions = map[[2]tabular.Kind]func(any) any{
	{tabular.KindFloat32, tabular.KindFloat64}: func(v any) any { return float64(v.(float32)) },
	{tabular.KindInt, tabular.KindFloat64}:     func(v any) any { return float64(v.(int64)) },
	{tabular.KindDate, tabular.KindLocalTime}:  func(v any) any { return tabular.LocalTime(v.(tabular.Date)) },

	{tabular.KindTimestamp, tabular.KindLocalTime}: func(v any) any { return tabular.LocalTime(v.(time.Time)) },
	{tabular.KindLocalTime, tabular.KindTimestamp}: func(v any) any { return time.Time(v.(tabular.LocalTime)) },
	{tabular.KindBytes, tabular.KindString}:        func(v any) any { return string(v.([]byte)) },
	{tabular.KindString, tabular.KindBytes}:        func(v any) any { return []byte(v.(string)) },
	{tabular.KindUUID, tabular.KindString}:         func(v any) any { return v },
	{tabular.KindString, tabular.KindUUID}:         func(v any) any { return v },
	{tabular.KindBytes, tabular.KindUUID}: func(v any) any {
		if id, err := uuid.FromBytes(v.([]byte)); err == nil {
			return id.String()
		}
		return string(v.([]byte))
	},
	{tabular.KindUint, tabular.KindInt}: func(v any) any {
		if n := v.(uint64); n <= math.MaxInt64 {
			return int64(n)
		}
		return v
	},
}
