package main

import (
	"context"
	"encoding/json"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3lambda"
)

// serve gives a handler the messages of a queue, one at a time, as Lambda would. It returns only with an error, as when ctx ends.
func serve[T, R any](ctx context.Context, h *s3lambda.Handler[T, R], queue *sqs.Client, url string) error {
	const visibility = 5 * time.Minute
	h.Continue = func(ctx context.Context, rest inputformat.Split) error { // what takes longer becomes a message of its own
		body, _ := json.Marshal(rest)
		_, err := queue.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: &url, MessageBody: new(string(body))})
		return err
	}
	for {
		got, err := queue.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: &url, WaitTimeSeconds: 20, VisibilityTimeout: int32(visibility.Seconds())})
		if err != nil {
			return err
		}
		for _, m := range got.Messages {
			payload, _ := json.Marshal(events.SQSEvent{Records: []events.SQSMessage{{EventSource: "aws:sqs", MessageId: *m.MessageId, Body: *m.Body}}})
			working, cancel := context.WithTimeout(ctx, visibility-30*time.Second)
			_, err := h.Invoke(working, payload)
			cancel()
			if err != nil {
				continue // the handler has logged it, and the message comes again
			}
			if _, err := queue.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: &url, ReceiptHandle: m.ReceiptHandle}); err != nil {
				return err
			}
		}
	}
}
