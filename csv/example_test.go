package csv_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/s3test"
)

func ExampleStructs() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/orders/day=1/a.csv", []byte("id,item\n1,\"tea, green\"\n"))
	srv.Put("s3://lake/orders/day=2/b.csv", []byte("Item;ID\r\nkettle;2\r\n"))

	type order struct {
		ID   int    `csv:"id"`
		Item string `csv:"item"`
	}
	in := &inputformat.Input[order]{Store: srv.Store(), Format: csv.Structs[order]{}, Paths: []string{"s3://lake/orders/"}}
	for o, err := range in.LocatedRecords(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(o.Record, "on day", o.Object.Partitions()[0].Value)
	}
	// Output:
	// {1 tea, green} on day 1
	// {2 kettle} on day 2
}

// Rows needs no struct. Here an empty cell is null.
func ExampleRows() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/prices.csv", []byte("item,price\ntea,3.50\nkettle,\n"))

	in := &inputformat.Input[csv.Row]{Store: srv.Store(), Format: csv.Rows{EmptyIsNull: true}, Paths: []string{"s3://lake/prices.csv"}}
	for row, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		price, ok := row.Get("price")
		fmt.Printf("%s %q %t\n", row.Cells[0], price, ok)
	}
	// Output:
	// tea "3.50" true
	// kettle "" false
}
