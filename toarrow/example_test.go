package toarrow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/toarrow"
)

func ExampleNewReader() {
	in, err := s3input.New(context.Background(), toarrow.Batches{Files: orc.Files{}}, "../orc/internal/orctest/testdata/value.orc")
	if err != nil {
		log.Fatal(err)
	}
	reader, err := toarrow.NewReader(context.Background(), in)
	if err != nil {
		log.Fatal(err)
	}
	defer reader.Release()
	for reader.Next() {
		fmt.Println(reader.Schema().Field(0).Type, reader.RecordBatch().Column(0))
	}
	fmt.Println(reader.Err())
	// Output:
	// int64 [5 -6]
	// <nil>
}
