package avro_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/local"
)

// The file's second row is all nulls, which leave the fields zero.
func ExampleStructs() {
	type visit struct {
		ID   int64
		Tags []int
		City string `avro:"place.city"`
	}
	in := &inputformat.Input[visit]{Store: local.Store{}, Format: avro.Structs[visit]{}, Paths: []string{"testdata/polars.snappy.avro"}}
	for visit, err := range in.Records(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%+v\n", visit)
	}
	// Output:
	// {ID:1 Tags:[1 2] City:Oslo}
	// {ID:0 Tags:[] City:}
}
