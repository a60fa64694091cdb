package sample

import (
	"bytes"
	"cmp"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// CheckPruning compares each column of an input, and some paths, with each of its values in every
// way. What the condition picks must be what going through all rows does.
func CheckPruning(t *testing.T, input func() *inputformat.Input[tabular.Row], paths ...string) {
	t.Helper()
	all, err := All(input())
	if err != nil || len(all) == 0 {
		t.Fatalf("got %d rows, %v", len(all), err)
	}
	check := func(condition string, isMet func(tabular.Row) bool) {
		t.Helper()
		in := input()
		in.Filters = []inputformat.Filter{inputformat.Where(condition)}
		want := slices.DeleteFunc(slices.Clone(all), func(row tabular.Row) bool { return !isMet(row) })
		if got, err := All(in); err != nil || Printed(got) != Printed(want) {
			t.Errorf("%s: got %d rows, want %d; %v", condition, len(got), len(want), err)
		}
	}
	for _, name := range slices.Concat(all[0].Names, paths) {
		seen := map[string]bool{}
		for _, row := range all {
			value, text := row.Get(name), printed(row.Get(name))
			if _, isOrdered := order(value, value); !isOrdered || seen[text] || len(seen) == 4 {
				continue
			}
			seen[text] = true
			for operator, orders := range map[string][]int{"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}} {
				check(name+operator+"'"+text+"'", func(other tabular.Row) bool {
					o, isOrdered := order(other.Get(name), value)
					return isOrdered && slices.Contains(orders, o)
				})
			}
		}
		if len(seen) > 0 {
			check(name+"=__HIVE_DEFAULT_PARTITION__", func(row tabular.Row) bool { return row.Get(name) == nil })
		}
	}
}

func printed(value any) string {
	if b, isBytes := value.([]byte); isBytes {
		return inputformat.Printable(string(b))
	}
	return tabular.Text(value)
}

func order(a, b any) (_ int, isOrdered bool) {
	switch a := a.(type) {
	case nil, tabular.Row, []any, map[string]any:
		return 0, false
	case []byte:
		return bytes.Compare(a, b.([]byte)), true
	case time.Time:
		return a.Compare(b.(time.Time)), true
	case int64, float32, float64, tabular.Decimal:
		x, _ := new(big.Rat).SetString(tabular.Text(a))
		y, _ := new(big.Rat).SetString(tabular.Text(b))
		return x.Cmp(y), true
	}
	return cmp.Compare(tabular.Text(a), tabular.Text(b)), true
}
