package tabular

import "github.com/inputformat/inputformat/internal/bind"

// A Row is a record of any schema, or the value of a struct column within such a record. It is the caller's to keep.
//
// A value is nil for null, and otherwise a bool, int64, uint64, float32, float64, string, []byte, [Decimal],
// [time.Time] in UTC, [LocalTime], [Date], [TimeOfDay], []any, map[string]any or Row. A map's keys are converted to
// strings by [Text]. A row that you build for printing may also hold a [json.RawMessage], which must be valid JSON.
type Row struct {
	Names  []string // shared between rows, so do not modify them
	Values []any    // one for each name
}

// Get returns the value of a column, or nil if the value is null or there is no such column. The name may be a path
// such as addr.city. A path through a list gives a list: items.price is a []any with the price of each item.
func (r Row) Get(name string) any {
	value, _ := r.lookUp(name)
	return value
}

func (r Row) lookUp(name string) (_ any, isFound bool) {
	if i := bind.Find(r.Names, name); i >= 0 {
		return r.Values[i], true
	}
	for dot := range len(name) {
		if name[dot] != '.' {
			continue
		}
		if i := bind.Find(r.Names, name[:dot]); i >= 0 {
			if value, isFound := lookUpIn(r.Values[i], name[dot+1:]); isFound {
				return value, true
			}
		}
	}
	return nil, false
}

func lookUpIn(value any, name string) (_ any, isFound bool) {
	switch v := value.(type) {
	case Row:
		return v.lookUp(name)
	case map[string]any:
		return rowOf(v).lookUp(name)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i], isFound = lookUpIn(item, name)
			if !isFound {
				return nil, false
			}
		}
		return items, true
	}
	return nil, value == nil
}
