package tabular_test

import (
	"fmt"
	"math/big"

	"github.com/inputformat/inputformat/tabular"
)

func ExampleRow() {
	item := func(price tabular.Decimal) tabular.Row {
		return tabular.Row{Names: []string{"price"}, Values: []any{price}}
	}
	row := tabular.Row{
		Names:  []string{"id", "note", "items"},
		Values: []any{int64(7), nil, []any{item("12.30"), item("0.99")}},
	}
	fmt.Println(row.Get("id"), row.Get("note"), row.Get("items.price"))
	fmt.Println(string(row.AppendJSON(nil)))
	// Output:
	// 7 <nil> [12.30 0.99]
	// {"id":7,"note":null,"items":[{"price":12.30},{"price":0.99}]}
}

// Use Rat for exact arithmetic.
func ExampleDecimal() {
	total := new(big.Rat)
	for _, price := range []tabular.Decimal{"0.10", "0.20"} {
		total.Add(total, price.Rat())
	}
	fmt.Println(total.FloatString(2))
	// Output: 0.30
}
