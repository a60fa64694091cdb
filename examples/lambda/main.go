// Command lambda is a whole job for Step Functions: it copies the lines that
// hold a text from a data lake to an output bucket. README.md says how to run it.
//
// One binary serves both of the job's functions.
package main

import (
	"context"
	"log"
	"os"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/text"
)

type job struct {
	store  *s3input.Store
	client *s3.Client
	bucket string // for plans and output
}

func main() {
	ctx := context.Background()
	store, err := s3input.NewStore(ctx, s3input.Config{})
	if err != nil {
		log.Fatal(err)
	}
	j := job{store, store.Client(), os.Getenv("OUTPUT_BUCKET")}
	if os.Getenv("STEP") == "plan" {
		lambda.Start(j.plan)
	}
	handler, err := s3lambda.New(ctx, text.Views{}, j.read)
	if err != nil {
		log.Fatal(err)
	}
	handler.Start()
}
