package auto_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/tabular"
)

// One struct reads both CSV and JSON.
func ExampleStructs() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/orders/a.csv", []byte("id,city\n1,Lyon\n"))
	srv.Put("s3://lake/orders/b.jsonl", []byte(`{"id": 2, "city": "Graz"}`))

	type order struct {
		ID   int
		City string
	}
	in := &inputformat.Input[order]{Store: srv.Store(), Format: auto.Structs[order](), Paths: []string{"s3://lake/orders/"}}
	for order, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(order.ID, order.City)
	}
	// Output:
	// 1 Lyon
	// 2 Graz
}

// The type of a value depends on the format of its object.
func ExampleRows() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/orders/a.csv", []byte("id,city\n1,Lyon\n"))
	srv.Put("s3://lake/orders/b.jsonl", []byte(`{"id": 2, "city": "Graz"}`))

	format := auto.Rows(tabular.Choice{Columns: []string{"city", "id"}})
	in := &inputformat.Input[tabular.Row]{Store: srv.Store(), Format: format, Paths: []string{"s3://lake/orders/"}}
	for row, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Printf("%v %T\n", row.Values, row.Get("id"))
	}
	// Output:
	// [Lyon 1] string
	// [Graz 2] int64
}
