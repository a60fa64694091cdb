package archive_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat/archive"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/s3input"
)

func ExampleOf() {
	type order struct {
		ID   int
		City string
	}
	in, err := s3input.New(context.Background(), archive.Of(csv.Structs[order]{}, "*.csv"), "internal/archivetest/testdata/drop.zip")
	if err != nil {
		log.Fatal(err)
	}
	for r, err := range in.LocatedRecords(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Member, r.Record)
	}
	// Output:
	// drop/a.csv {1 Lyon}
	// drop/a.csv {2 Graz}
}
