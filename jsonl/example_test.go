package jsonl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/tabular"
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

// Day comes from the directory's name, and City from a nested JSON object.
func ExampleStructs() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/orders/day=7/a.jsonl", []byte(`{"id":1,"addr":{"city":"Graz"}}
{"id":2}
`))

	type order struct {
		ID   int
		City string `json:"addr.city"`
		Day  int
	}
	in := &inputformat.Input[order]{Store: srv.Store(), Format: jsonl.Structs[order]{}, Paths: []string{"s3://lake/orders/"}}
	for o, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Printf("%+v\n", o)
	}
	// Output:
	// {ID:1 City:Graz Day:7}
	// {ID:2 City: Day:7}
}

// Rows needs no struct. Each record has its own columns.
func ExampleRows() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/items.json", []byte(`[{"item":"tea","price":3.50}, {"item":"kettle","tags":["steel"]}]`))

	in := &inputformat.Input[tabular.Row]{Store: srv.Store(), Format: jsonl.Rows{}, Paths: []string{"s3://lake/items.json"}}
	for row, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(row.Names, row.Values)
	}
	// Output:
	// [item price] [tea 3.50]
	// [item tags] [kettle [steel]]
}
