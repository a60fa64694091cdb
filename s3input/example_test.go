package s3input_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func ExampleNew() {
	ctx := context.Background()
	in, err := s3input.New(ctx, text.Lines{}, "s3://lake/logs/2026-*/")
	if err != nil {
		log.Fatal(err)
	}
	for line, err := range in.Records(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(line.Offset, line.Text)
	}
}

// Open reads one object, by parallel ranged requests on a client of your own.
func ExampleStore_Open() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/hello.txt", []byte("hello\n"))
	ctx := context.Background()

	store, err := s3input.NewStore(ctx, s3input.Config{Client: srv.Client()})
	if err != nil {
		panic(err)
	}
	r, err := store.Open(ctx, "s3://lake/hello.txt")
	if err != nil {
		panic(err)
	}
	defer r.Close()
	fmt.Println(io.Copy(os.Stdout, r))
	// Output:
	// hello
	// 6 <nil>
}

// NewStore is for settings that the environment does not give, here an endpoint with a public bucket.
func ExampleNewStore() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/logs/a.log", []byte("hello\n"))
	ctx := context.Background()

	store, err := s3input.NewStore(ctx, s3input.Config{Endpoint: srv.URL, Region: "us-east-1", Anonymous: true})
	if err != nil {
		log.Print(err)
		return
	}
	defer store.Close()
	in := &inputformat.Input[text.Line]{Store: store, Format: text.Lines{}, Paths: []string{"s3://lake/logs/"}}
	for line, err := range in.Records(ctx) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(line.Text)
	}
	// Output:
	// hello
}
