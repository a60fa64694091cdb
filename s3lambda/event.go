package s3lambda

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"github.com/inputformat/inputformat"
)

var errUnknownEvent = errors.New("the payload is not a split, an S3 notification or a batch from SQS")

// arrivals are the events that bring an object to read.
var arrivals = []string{"ObjectCreated:Put", "ObjectCreated:Post", "ObjectCreated:Copy", "ObjectCreated:CompleteMultipartUpload", "ObjectRestore:Completed"}

// event is a payload's work. At most one field is set.
type event struct {
	split    *inputformat.Split
	objects  []inputformat.Object
	messages []events.SQSMessage
}

func parseEvent(payload []byte) (e event, _ error) {
	var shape struct {
		Ranges, Split json.RawMessage
		Records       []json.RawMessage
		Event         any // S3 sends a test when a notification is set up
		Type, Message any // SNS wraps what it sends to a queue
	}
	if err := json.Unmarshal(payload, &shape); err != nil {
		return e, fmt.Errorf("%w: %w", errUnknownEvent, err)
	}
	message, _ := shape.Message.(string)
	switch {
	case shape.Split != nil:
		payload = shape.Split
		fallthrough
	case shape.Ranges != nil:
		e.split = new(inputformat.Split)
		return e, json.Unmarshal(payload, e.split)
	case shape.Event == "s3:TestEvent":
		return e, nil
	case shape.Type == "Notification":
		return parseEvent([]byte(message))
	case shape.Records == nil:
		return e, errUnknownEvent
	}
	for _, record := range shape.Records {
		if err := e.add(record); err != nil {
			return e, err
		}
	}
	return e, nil
}

func (e *event) add(record json.RawMessage) error {
	var shape struct {
		EventSource, EventName string
		SNS                    struct{ Message string }
		S3                     struct {
			Bucket events.S3Bucket
			Object events.S3Object // which decodes its key
		}
	}
	if err := json.Unmarshal(record, &shape); err != nil {
		return fmt.Errorf("%w: %w", errUnknownEvent, err)
	}
	switch o := shape.S3.Object; {
	case shape.EventSource == "aws:sqs":
		e.messages = append(e.messages, events.SQSMessage{})
		return json.Unmarshal(record, &e.messages[len(e.messages)-1])
	case shape.EventSource == "aws:sns":
		inner, err := parseEvent([]byte(shape.SNS.Message))
		e.objects = append(e.objects, inner.objects...)
		if inner.split != nil || inner.messages != nil {
			return cmp.Or(err, errUnknownEvent)
		}
		return err
	case !strings.HasSuffix(shape.EventSource, ":s3"):
		return errUnknownEvent
	case slices.Contains(arrivals, strings.TrimPrefix(shape.EventName, "s3:")):
		url := "s3://" + shape.S3.Bucket.Name + "/" + o.URLDecodedKey
		e.objects = append(e.objects, inputformat.Object{URL: url, Size: o.Size, ETag: o.ETag, VersionID: o.VersionID})
	}
	return nil
}
