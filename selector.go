package inputformat

import (
	"reflect"

	"github.com/inputformat/inputformat/internal/expr"
)

// newSelector returns the listing's test of objects. The test sets Object.Where to the part
// of the condition that the object's path does not settle.
func newSelector(rowsOf func(Object, string) (Condition, error), layoutOf func(Object) Layout) func(*Object, string) (bool, error) {
	var last Condition // most objects get the same condition, and share its text
	var quoted, unquoted Selection
	return func(o *Object, rel string) (bool, error) {
		rows, err := rowsOf(*o, rel)
		if err != nil || expr.IsAlways(rows, true) || expr.IsAlways(rows, false) {
			return expr.IsAlways(rows, true), err
		}
		if !reflect.DeepEqual(rows, last) {
			last, quoted, unquoted = rows, selectionOf(rows), selectionOf(expr.Unquoted(rows))
		}
		o.Where = unquoted
		if len(quoted) > len(unquoted) && layoutOf(*o).Untyped {
			o.Where = quoted
		}
		return true, nil
	}
}
