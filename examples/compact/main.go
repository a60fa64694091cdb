// Command compact turns the small JSON objects that are new under a path into a few large ones.
// Run it as often as you like, and kill it at any moment: each record ends up in exactly one part.
//
//	go run ./examples/compact s3://lake/events/ s3://lake/compacted/
package main

import (
	"context"
	"flag"
	"log"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3input"
)

func main() {
	size := flag.Int64("size", 256<<20, "stored bytes of input for each part")
	flag.Parse()
	place, isOnS3 := strings.CutPrefix(flag.Arg(1), "s3://")
	if flag.NArg() != 2 || !isOnS3 || !strings.HasSuffix(place, "/") {
		log.Fatal("usage: compact [-size BYTES] INPUT s3://BUCKET/DIRECTORY/")
	}
	ctx := context.Background()
	in, err := s3input.New(ctx, jsonl.Views{}, flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	bucket, prefix, _ := strings.Cut(place, "/")
	out := directory{s3input.Client(in), bucket, prefix}
	isInput := func(o inputformat.Object) bool { return !strings.HasPrefix(o.URL, flag.Arg(1)+"part-") }
	in.Filters = append(in.Filters, inputformat.Keep(isInput)) // the output may lie within the input

	job := incremental.New(in, flag.Arg(1)+"_state", out.stage)
	job.Publish, job.BatchSize = out.publish, *size
	last, err := job.Run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("%s has %d parts", flag.Arg(1), last.Number)
}
