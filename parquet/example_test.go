package parquet_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/parquet"
)

// Only the pages that can hold the wanted rows are fetched.
func ExampleStructs() {
	type sale struct {
		ID   int64
		City string `parquet:"addr.city"`
	}
	in := &inputformat.Input[sale]{
		Store: local.Store{}, Format: parquet.Structs[sale]{}, Paths: []string{"testdata/writers/indexed-arrow.parquet"},
		Filters: []inputformat.Filter{inputformat.Where("day=2026-03-01"), inputformat.Where("id<593")},
	}
	for sale, err := range in.Records(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(sale.ID, sale.City)
	}
	// Output:
	// 590 Lyon
	// 591 Lyon
	// 592 Lyon
}

func ExampleBatches() {
	type sales struct {
		ID   []int64
		City []string `parquet:"addr.city"`
	}
	in := &inputformat.Input[sales]{Store: local.Store{}, Format: parquet.Batches[sales]{}, Paths: []string{"testdata/writers/indexed-arrow.parquet"}}
	var sum int64
	for batch, err := range in.Records(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		for i, city := range batch.City {
			if city == "Oslo" {
				sum += batch.ID[i]
			}
		}
	}
	fmt.Println(sum)
	// Output: 238058
}

// Rows needs no struct.
func ExampleRows() {
	in := &inputformat.Input[parquet.Row]{
		Store: local.Store{}, Format: parquet.Rows{Columns: []string{"id", "day", "addr.city"}},
		Paths:   []string{"testdata/writers/indexed-arrow.parquet"},
		Filters: []inputformat.Filter{inputformat.Where("id=590")},
	}
	for row, err := range in.Records(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Get("day"))
		fmt.Println(string(row.AppendJSON(nil)))
	}
	// Output:
	// 2026-03-01
	// {"id":590,"day":"2026-03-01","addr.city":"Lyon"}
}
