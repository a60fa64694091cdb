package orc_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/s3input"
)

func ExampleStructs() {
	type row struct {
		ID   int64
		Text string
	}
	in, err := s3input.New(context.Background(), orc.Structs[row]{}, "internal/orctest/testdata/mixed.spark-zlib.orc")
	if err != nil {
		log.Fatal(err)
	}
	in.Filters = []inputformat.Filter{inputformat.Where("id < -895")}
	for r, err := range in.Records(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.ID, r.Text)
	}
	// Output:
	// -900 row 0
	// -897 row 3619.
}
