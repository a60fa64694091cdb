package parser_test

import (
	"context"
	"fmt"
	"io"
	"iter"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parser"
	"github.com/inputformat/inputformat/s3test"
)

func ExampleNew() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/numbers/a", []byte("3 14\n15"))

	numbers := parser.New("numbers", func(_ inputformat.Object, r io.Reader) iter.Seq2[int, error] {
		return func(yield func(int, error) bool) {
			for {
				var n int
				_, err := fmt.Fscan(r, &n)
				if err == io.EOF || !yield(n, err) {
					return
				}
			}
		}
	})
	in := &inputformat.Input[int]{Store: srv.Store(), Format: numbers, Paths: []string{"s3://lake/numbers/"}}
	for n, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(n)
	}
	// Output:
	// 3
	// 14
	// 15
}
