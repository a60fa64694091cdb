// Command rerun copies the lines that hold "ERROR" to a directory. Its output is right however
// often it crashes and is run again, even if the input changes in between. It needs no state.
//
//	go run ./examples/rerun s3://lake/logs/ s3://lake/errors/
package main

import (
	"bytes"
	"context"
	"log"
	"os"

	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/totext"
	"github.com/inputformat/inputformat/text"
)

// version must change whenever the same line would give other output.
const version = "v1"

func copyErrors(ctx context.Context, from, to string) error {
	in, err := s3input.New(ctx, text.Views{}, from)
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = sink.Mirror(ctx, in, sink.New(to, totext.Format[[]byte]{}), version, func(line text.View, emit func([]byte) error) error {
		if !bytes.Contains(line.Bytes, []byte("ERROR")) {
			return nil
		}
		return emit(line.Bytes)
	})
	return err
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: rerun INPUT OUTPUT")
	}
	if err := copyErrors(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}
