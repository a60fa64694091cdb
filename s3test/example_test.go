package s3test_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

// The server throttles or cuts off some requests, and the read still gets every line once.
func ExampleServer() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/logs/a.log", []byte("one\ntwo\n"))
	srv.Put("s3://lake/logs/b.log", []byte("three\n"))
	srv.SetFaults(s3test.Faults{Seed: 1, Throttle: 0.25, Cut: 0.25})

	in := &inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}, Paths: []string{"s3://lake/logs/"}}
	for line, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(line.Text)
	}
	fmt.Println("had faults:", srv.Stats().Faults > 0)
	// Output:
	// one
	// two
	// three
	// had faults: true
}
