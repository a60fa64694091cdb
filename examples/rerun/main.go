// Command rerun copies the lines that hold "ERROR" to a directory on S3. Its
// output is right however often it crashes and is run again, even if the input
// changes in between. docs/reruns.md explains it.
//
//	go run ./examples/rerun s3://lake/logs/ s3://lake/errors/
package main

import (
	"bytes"
	"context"
	"log"
	"os"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/text"
)

// version must change whenever the same split would give other output.
const version = "v1"

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: rerun INPUT s3://BUCKET/DIRECTORY/")
	}
	if err := start(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func start(ctx context.Context, from, to string) error {
	store, err := s3input.NewStore(ctx, s3input.Config{})
	if err != nil {
		return err
	}
	out, err := newS3Directory(store.Client(), to)
	if err != nil {
		return err
	}
	in := &inputformat.Input[text.View]{Store: store, Format: text.Views{}, Paths: []string{from}}
	defer in.Close()
	return run(ctx, in, out, version)
}

// process is the job's own work. It takes all of a split, so that a part's
// content depends on its name alone.
func process(r *inputformat.RecordReader[text.View]) ([]byte, error) {
	var part []byte
	for r.Next() {
		line := r.Record().Bytes
		if bytes.Contains(line, []byte("ERROR")) {
			part = append(append(part, line...), '\n')
		}
	}
	return part, r.Err()
}
