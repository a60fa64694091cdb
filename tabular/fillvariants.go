package tabular

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/structs"
)

// variants fills slots from a variant. An object fills a struct as an object of JSON does: a key that it lacks leaves the field zero.
func (b *binding) variants(t reflect.Type, name string) filler {
	a := assigner{StructOptions{Tag: b.binder.Key}, true, new(printer)}
	var values []any
	return func(to structs.Slots, v *Vector) error {
		values = v.AppendValues(values[:0])
		for i, value := range values[:to.Len] {
			slot := to.Value(t, i)
			slot.SetZero()
			if v.isNull(i) || v.isDictionary() && value == nil { // the column's null, and not the variant's own
				continue
			}
			if err := a.assign(slot, value); err != nil {
				return fmt.Errorf("%w: column %q: %w; a json.RawMessage or an any takes every variant", inputformat.ErrUnsupported, name, err)
			}
		}
		return nil
	}
}

// takesJSON holds for a type such as [json.RawMessage]. A time is left to [Assign], which also reads dates.
var takesJSON = structs.Cached(func(t reflect.Type) bool { return structs.Has[json.Unmarshaler](t) && !structs.IsTime(t) })

// rowOf returns the entries of a map in the order of their keys.
func rowOf(entries map[string]any) Row {
	row := Row{Names: slices.Sorted(maps.Keys(entries)), Values: make([]any, len(entries))}
	for i, name := range row.Names {
		row.Values[i] = entries[name]
	}
	return row
}
