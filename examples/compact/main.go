// Command compact turns the small JSON objects that are new under a path into a few large ones.
// Run it as often as you like, and kill it at any moment: each record ends up in exactly one part.
//
//	go run ./examples/compact s3://lake/events/ s3://lake/compacted/
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"strings"

	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/tojsonl"
)

func main() {
	size := flag.Int64("size", 256<<20, "stored bytes of input for each commit")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: compact [-size BYTES] INPUT OUTPUT")
	}
	ctx := context.Background()
	in, err := s3input.New(ctx, jsonl.Views{}, flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	out := sink.New(flag.Arg(1), tojsonl.Format[json.RawMessage]{})
	out.Compression = sink.Gzip
	state := strings.TrimSuffix(out.Path, "/") + "/_state"
	job := sink.Incremental(in, out, state, func(record json.RawMessage, emit func(json.RawMessage) error) error { return emit(record) })
	job.BatchSize = *size
	last, err := job.Run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("%d records are compacted into %d parts", last.Written, last.Files)
}
