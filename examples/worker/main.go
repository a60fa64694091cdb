// Command worker takes S3's events from an SQS queue, outside Lambda, and adds each new object's records to a
// directory exactly once. It is a module of its own, so that nobody else inherits its dependencies.
// It is tested against an imitation of SQS, and has not been run on AWS.
//
//	go run . https://sqs.us-east-1.amazonaws.com/123456789012/arrivals s3://lake/copied/
package main

import (
	"context"
	"encoding/json"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"go.opentelemetry.io/otel"

	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/tojsonl"
)

func run(ctx context.Context, queueURL, to string) error {
	settings, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return err
	}
	keep := func(record json.RawMessage, emit func(json.RawMessage) error) error { return emit(record) }
	h, err := s3lambda.NewSink(ctx, jsonl.Views{Reject: sink.Reject}, sink.New(to, tojsonl.Format[json.RawMessage]{}), keep)
	if err != nil {
		return err
	}
	defer h.Input.Close()
	h.Input.Logger = slog.Default()
	if err := observe(otel.Meter("worker"), h.Input.Stats); err != nil { // otel.SetMeterProvider says where the metrics go
		return err
	}
	return serve(ctx, h, sqs.NewFromConfig(settings), queueURL)
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: worker QUEUE_URL OUTPUT")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1], os.Args[2])
	isSignalled := ctx.Err() != nil
	stop()
	if !isSignalled {
		log.Fatal(err)
	}
}
