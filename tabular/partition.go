package tabular

import (
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/structs"
)

// AssignPartition is like [Assign], for the value of a partition, which is a string. If the variable is a number, a
// bool or a time, then directories such as n=NULL, n=None and n= also count as null.
func AssignPartition(to reflect.Value, p inputformat.Partition) error {
	t := structs.NotNull(to.Type())
	if p.Null || isTyped(t) && expr.IsNullWord(p.Value) {
		return nil
	}
	var value any = p.Value
	if t.PkgPath() == "" && isNumber(reflect.Zero(t)) && Decimal(p.Value).isFinite() {
		value = Decimal(p.Value) // a program has written it, so 7.000 and 1.0E7 are exact
	}
	if err := Assign(to, value); err != nil {
		return fmt.Errorf("partition %q: %w", p.Key, err)
	}
	return nil
}

// isTyped holds for a number, a truth value or a time, unless a method of the user's reads it.
func isTyped(t reflect.Type) bool {
	isStandard := t.PkgPath() == "time" || t.PkgPath() == decimalType.PkgPath()
	return (isStandard || !readsText(t)) && (isNumber(reflect.Zero(t)) || t.Kind() == reflect.Bool || t == decimalType || structs.IsTime(t))
}
