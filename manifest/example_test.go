package manifest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/manifest"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

// Only the objects that the manifest names are read.
func ExampleFiles() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/logs/a.log", []byte("from a\n"))
	srv.Put("s3://lake/logs/b.log", []byte("from b\n"))
	srv.Put("s3://lake/logs/c.log", []byte("from c\n"))
	srv.Put("s3://lake/wanted.txt", []byte("s3://lake/logs/a.log\ns3://lake/logs/c.log\n"))

	in := &inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}, Manifest: manifest.Files("s3://lake/wanted.txt")}
	for line, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(line.Text)
	}
	// Output:
	// from a
	// from c
}
