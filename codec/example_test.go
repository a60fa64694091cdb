package codec_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

// This Set adds a codec for objects named *.b64. A codec for Brotli would look the same, with
// brotli.NewReader. The built-in codecs are still detected.
func ExampleSet() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/logs/a.b64", []byte("aGVsbG8Kd29ybGQK"))

	b64 := &codec.Codec{
		Name: "base64", Extensions: []string{".b64"},
		NewReader: func(r io.Reader, _ codec.Budget) (io.ReadCloser, error) {
			return io.NopCloser(base64.NewDecoder(base64.StdEncoding, r)), nil
		},
	}
	format := text.Lines{Codecs: codec.Set{Extra: []*codec.Codec{b64}}}
	in := &inputformat.Input[text.Line]{Store: srv.Store(), Format: format, Paths: []string{"s3://lake/logs/"}}
	for line, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(line.Text)
	}
	// Output:
	// hello
	// world
}
