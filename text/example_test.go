package text_test

import (
	"context"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func ExampleLines() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/rows.xml", []byte("names</row>Ada</row>Alan</row>"))

	in := &inputformat.Input[text.Line]{
		Store:  srv.Store(),
		Format: text.Lines{Delimiter: "</row>", Header: 1},
		Paths:  []string{"s3://lake/rows.xml"},
	}
	for line, err := range in.Records(context.Background()) {
		fmt.Println(line.Offset, line.Text, err)
	}
	// Output:
	// 11 Ada <nil>
	// 20 Alan <nil>
}
