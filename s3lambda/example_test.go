package s3lambda_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

// The handler gets S3's notification of a new object. In Lambda, main would call h.Start in place of h.Invoke.
func ExampleNew() {
	ctx := context.Background()
	h, err := s3lambda.New(ctx, text.Lines{}, func(_ context.Context, b *s3lambda.Batch[text.Line]) (int, error) {
		n := 0
		for line, err := range b.Records() {
			if err != nil {
				return 0, err
			}
			fmt.Println(b.Position().Object.URL, line.Text)
			n++
		}
		return n, nil
	})
	if err != nil {
		log.Print(err)
		return
	}

	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/a.log", []byte("hello\n"))
	h.Input.Store = srv.Store()

	_, err = h.Invoke(ctx, []byte(`{"Records": [{"eventSource": "aws:s3", "eventName": "ObjectCreated:Put", "s3": {
		"bucket": {"name": "lake"},
		"object": {"key": "a.log", "size": 6, "eTag": "b1946ac92492d2347c6235b4d2611184"}}}]}`))
	if err != nil {
		log.Print(err)
	}
	// Output:
	// s3://lake/a.log hello
}
