package jsonl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3test"
)

func ExampleValues() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/clicks/firehose", []byte(`{"user":7}{"user":"nobody"}{"user":9}`))

	type click struct{ User int }
	format := jsonl.Values[click]{Reject: func(record []byte, why *inputformat.Error) error {
		fmt.Printf("rejected %s at %d\n", record, why.Offset)
		return nil
	}}
	in := &inputformat.Input[click]{Store: srv.Store(), Format: format, Paths: []string{"s3://lake/clicks/"}}
	for c, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(c.User)
	}
	// Output:
	// 7
	// rejected {"user":"nobody"} at 10
	// 9
}
