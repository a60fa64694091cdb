package s3lambda

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/inputformat/inputformat"
)

var errUnknownEvent = errors.New("the payload is not a split, an event of S3, a batch from SQS or a task of S3 Batch Operations")

// These are the events that bring a new object, as S3 and EventBridge name them. An object
// that is restored from an archive is not new: it had its event when it was written.
var arrivals = []string{"ObjectCreated:Put", "ObjectCreated:Post", "ObjectCreated:Copy", "ObjectCreated:CompleteMultipartUpload"}

const bridgedArrival = "Object Created"

// event is a payload's work.
type event struct {
	splits   []inputformat.Split
	arrivals []arrival
	isDirect bool // it is one split, whose sender waits for the rest

	// These come alone.
	messages  []events.SQSMessage
	operation *operation
}

// An arrival is an object that an event tells of. Its Modified is the event's time.
type arrival struct {
	inputformat.Object
	decodedURL string // where it is, if its key came encoded; empty if that is the same
}

func parseEvent(payload []byte) (e event, _ error) {
	var shape struct {
		Ranges, Split           json.RawMessage
		Records                 []json.RawMessage
		Event                   any // S3 sends a test when a notification is set up
		Type, Message           any // SNS wraps what it sends to a queue
		Source                  any
		InvocationSchemaVersion any
	}
	if err := unmarshal(payload, &shape); err != nil {
		return e, err
	}
	message, _ := shape.Message.(string)
	switch {
	case shape.Split != nil:
		payload = shape.Split
		fallthrough
	case shape.Ranges != nil:
		e.splits, e.isDirect = make([]inputformat.Split, 1), true
		return e, json.Unmarshal(payload, &e.splits[0])
	case shape.Event == "s3:TestEvent":
		return e, nil
	case shape.Type == "Notification":
		return e, e.addMessage(message)
	case shape.Source == "aws.s3":
		return e, e.addBridged(payload)
	case shape.InvocationSchemaVersion != nil:
		return e, unmarshal(payload, &e.operation)
	case shape.Records == nil:
		return e, errUnknownEvent
	}
	for _, record := range shape.Records {
		if err := e.addRecord(record); err != nil {
			return e, err
		}
	}
	return e, nil
}

func unmarshal(data []byte, v any) error {
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%w: %w", errUnknownEvent, err)
	}
	return nil
}

// addMessage adds what has come through SNS or SQS.
func (e *event) addMessage(message string) error {
	inner, err := parseEvent([]byte(message))
	if err == nil && (inner.messages != nil || inner.operation != nil) {
		return errUnknownEvent
	}
	e.splits, e.arrivals = append(e.splits, inner.splits...), append(e.arrivals, inner.arrivals...)
	return err
}

func (e *event) addRecord(record json.RawMessage) error {
	var shape struct {
		EventSource, EventName string
		EventTime              time.Time
		SNS                    struct{ Message string }
		S3                     struct {
			Bucket events.S3Bucket
			Object events.S3Object // which decodes its key
		}
	}
	if err := unmarshal(record, &shape); err != nil {
		return err
	}
	switch o := shape.S3.Object; {
	case shape.EventSource == "aws:sqs":
		e.messages = append(e.messages, events.SQSMessage{})
		return unmarshal(record, &e.messages[len(e.messages)-1])
	case shape.EventSource == "aws:sns":
		return e.addMessage(shape.SNS.Message)
	case !strings.HasSuffix(shape.EventSource, ":s3"):
		return errUnknownEvent
	case slices.Contains(arrivals, strings.TrimPrefix(shape.EventName, "s3:")):
		e.arrivals = append(e.arrivals, arrival{Object: inputformat.Object{
			URL: urlOf(shape.S3.Bucket.Name, o.URLDecodedKey), Size: o.Size, ETag: o.ETag, VersionID: o.VersionID, Modified: shape.EventTime,
		}})
	}
	return nil
}

// addBridged adds an event from EventBridge. AWS does not say whether its key is encoded.
func (e *event) addBridged(payload []byte) error {
	var shape struct {
		Type   string `json:"detail-type"`
		Time   time.Time
		Detail struct {
			Bucket struct{ Name string }
			Object struct {
				Key, ETag string
				Size      *int64
				VersionID string `json:"version-id"`
			}
		}
	}
	err := unmarshal(payload, &shape)
	bucket, o := shape.Detail.Bucket.Name, shape.Detail.Object
	switch {
	case err != nil:
		return err
	case !strings.HasPrefix(shape.Type, "Object "): // such as CloudTrail's record of a call, which must not pass for done
		return fmt.Errorf("%w: EventBridge has sent %.100q, and not %q", errUnknownEvent, shape.Type, bridgedArrival)
	case shape.Type != bridgedArrival:
		return nil
	case bucket == "" || o.Key == "" || o.Size == nil:
		return fmt.Errorf("%w: EventBridge's event lacks the object's bucket, key or size", errUnknownEvent)
	}
	a := arrival{Object: inputformat.Object{URL: urlOf(bucket, o.Key), Size: *o.Size, ETag: o.ETag, VersionID: o.VersionID, Modified: shape.Time}}
	if decoded, err := url.QueryUnescape(o.Key); err == nil && decoded != o.Key {
		a.decodedURL = urlOf(bucket, decoded)
	}
	e.arrivals = append(e.arrivals, a)
	return nil
}

func urlOf(bucket, key string) string { return "s3://" + bucket + "/" + key }
