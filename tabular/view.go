package tabular

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/inputformat/inputformat"
)

// A View is how a table sees one of its files: with the table's columns, and without
// the rows that were deleted.
type View struct {
	Columns []Column
	// ByID says that columns go by their IDs, where the file has those.
	ByID bool
	// NeedsAll says that the file must have each of them.
	NeedsAll bool

	// CheckRows, if set, is told how many rows the file says that it has.
	CheckRows func(n int64) error

	// Unmark, if set, clears the marks of the rows that are deleted by their position.
	// The first mark is that of the given row, counted from 0 in the file.
	Unmark func(first int64, marks []bool)
	// Keys delete rows by their values.
	Keys []Keys
}

// Keys are the values, in some columns, of rows that are deleted.
type Keys struct {
	Columns []Column
	// Has gets a row of those columns.
	Has func(Row) bool
}

// A Viewer returns the view of a range's object.
type Viewer func(*inputformat.Source) (*View, error)

// StoredFields are the fields that a file has in one struct.
type StoredFields struct {
	Names []string
	IDs   []int // -1 for one that has none
}

// Match returns, for each of the columns of a struct, its index among the stored fields, or -1.
// Names are compared exactly, since a table may have both "code" and "Code", or "code ". But see [inOtherCase].
func (v *View) Match(columns []Column, stored StoredFields) ([]int, error) {
	byID, byName := map[int]int{}, map[string]int{}
	for i, id := range stored.IDs {
		byName[stored.Names[i]] = i
		if v.ByID && id >= 0 {
			byID[id] = i
		}
	}
	hasNames := func(c Column) bool { return c.Stored != nil }
	if v.ByID && len(byID) == 0 && len(stored.Names) > 0 && len(columns) > 0 && !slices.ContainsFunc(columns, hasNames) {
		return nil, fmt.Errorf("%w: the table finds its columns by field ids, and the file has none", inputformat.ErrUnsupported)
	}
	find := func(c Column) int {
		if i, found := byID[c.ID]; found {
			return i
		}
		for _, name := range c.Stored {
			if i, found := byName[name]; found && (!v.ByID || stored.IDs[i] < 0) {
				return i
			}
		}
		return -1
	}
	indexes := make([]int, len(columns))
	for i, c := range columns {
		indexes[i] = -1
		if !c.IsConstant {
			indexes[i] = find(c)
		}
		if indexes[i] < 0 && !v.ByID && !c.IsConstant {
			indexes[i] = inOtherCase(c, stored.Names, columns)
		}
		if v.NeedsAll && indexes[i] < 0 {
			return nil, fmt.Errorf("%w: it lacks the column %q", inputformat.ErrCorrupt, c.Name)
		}
	}
	return indexes, nil
}

// inOtherCase returns the stored field that has a column's name in another letter case, and is no other column's, or -1.
// Delta's column names ignore case, so Spark fills the column "code" from a file that stores "Code".
func inOtherCase(c Column, stored []string, columns []Column) int {
	return slices.IndexFunc(stored, func(name string) bool {
		isAlike := len(c.Stored) > 0 && strings.EqualFold(name, c.Stored[0])
		return isAlike && !slices.ContainsFunc(columns, func(other Column) bool { return slices.Contains(other.Stored, name) })
	})
}

// Convert returns the function that gives a value of a stored type, which is not null, the
// column's. That is nil if there is nothing to do. It fails unless every value would be kept.
// It does not look into lists, maps and structs.
func (c Column) Convert(stored Type) (func(any) any, error) {
	from, to := stored.Kind, c.Type.Kind
	isExact := from == KindInt || from == KindUint || from == KindDecimal && stored.Scale < c.Type.Scale
	switch {
	case from == to && stored.Scale == c.Type.Scale:
		return nil, nil
	case to == KindDecimal && isExact:
		return func(v any) any {
			x, _ := new(big.Rat).SetString(fmt.Sprint(v)) // a number
			return Decimal(x.FloatString(c.Type.Scale))
		}, nil
	case conversions[[2]Kind{from, to}] != nil:
		return conversions[[2]Kind{from, to}], nil
	}
	return nil, fmt.Errorf("%w: the column %q is %.200v in the table, and %.200v in this file", inputformat.ErrUnsupported, c.Name, c.Type, stored)
}

// conversions are for types that were widened, and for writers that label a type otherwise.
var conversions = map[[2]Kind]func(any) any{
	{KindFloat32, KindFloat64}: func(v any) any { return float64(v.(float32)) },
	{KindInt, KindFloat64}:     func(v any) any { return float64(v.(int64)) },
	{KindDate, KindLocalTime}:  func(v any) any { return LocalTime(v.(Date)) },

	{KindTimestamp, KindLocalTime}: func(v any) any { return LocalTime(v.(time.Time)) },
	{KindLocalTime, KindTimestamp}: func(v any) any { return time.Time(v.(LocalTime)) },
	{KindBytes, KindString}:        func(v any) any { return string(v.([]byte)) },
	{KindString, KindBytes}:        func(v any) any { return []byte(v.(string)) },
	{KindUUID, KindString}:         func(v any) any { return v },
	{KindString, KindUUID}:         func(v any) any { return v },
	{KindBytes, KindUUID}: func(v any) any {
		if id, err := uuid.FromBytes(v.([]byte)); err == nil {
			return id.String()
		}
		return string(v.([]byte))
	},
	{KindUint, KindInt}: func(v any) any {
		if n := v.(uint64); n <= math.MaxInt64 {
			return int64(n)
		}
		return v
	},
}

// Refusal returns the error for a column of a type that cannot be read, or else nil.
func (c Column) Refusal() error {
	switch c.Type.Kind {
	case KindNull, KindBool, KindInt, KindUint, KindFloat32, KindFloat64, KindDecimal, KindString, KindUUID, KindInterval,
		KindBytes, KindDate, KindTimeOfDay, KindTimestamp, KindLocalTime, KindStruct, KindList, KindMap:
		return nil
	}
	err := fmt.Errorf("%w: the column %q has the type %.100s", inputformat.ErrUnsupported, c.Name, c.Type.Kind)
	return inputformat.Advise(err, inputformat.Remedy{When: "to read the others", Field: "Columns"})
}
