package awslogs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/textio"
)

// CloudWatch is an event of CloudWatch Logs, as a subscription sends it through Firehose. Control
// messages are left out. In [JSON], it is the event with its owner, logGroup and logStream.
type CloudWatch struct {
	Owner, LogGroup, LogStream string

	ID              string
	Time            time.Time
	Message         string
	ExtractedFields map[string]string
}

// A message is what a subscription sends at once.
type message[Event any] struct {
	MessageType                string
	Owner, LogGroup, LogStream string
	LogEvents                  []Event
}

func (m *message[Event]) isControl() bool { return m.MessageType == "CONTROL_MESSAGE" }
func (m *message[Event]) hasEvents() bool {
	return m.MessageType == "DATA_MESSAGE" && m.LogEvents != nil
}

var (
	errUnsound   = errors.New("a record is no message of CloudWatch Logs; if Firehose extracts the messages, read them as text or JSON")
	errNoMessage = fmt.Errorf("%w: %w", inputformat.ErrCorrupt, errUnsound)
)

// checked is a message that fails to decode unless it is sound, so that Reject gets it. That takes a second pass.
type checked[Event any] struct{ message message[Event] }

func (c *checked[Event]) UnmarshalJSON(text []byte) error {
	var m message[json.RawMessage]
	isNoEvent := func(e json.RawMessage) bool { return !bytes.HasPrefix(e, []byte("{")) }
	if json.Unmarshal(text, &m) != nil || !m.isControl() && (!m.hasEvents() || slices.ContainsFunc(m.LogEvents, isNoEvent)) {
		return errUnsound
	}
	return json.Unmarshal(text, &c.message)
}

// cloudWatch takes a conversion that reports whether it was given an event.
func cloudWatch[Event, T any](s settings, convert func(*message[Event], Event) (T, bool)) inputformat.Format[T] {
	views := jsonl.Views{Reject: s.Reject, MaxLength: s.MaxLength, Codecs: s.Codecs}
	var messages inputformat.Format[message[Event]] = jsonl.Values[message[Event]](views)
	if s.Reject != nil {
		messages = inputformat.Map(jsonl.Values[checked[Event]](views), func(from *checked[Event], to *message[Event]) error {
			*to = from.message
			return nil
		})
	}
	return inputformat.FlatMap(messages, "cloudwatch", func(_ inputformat.Object, m *message[Event], emit func(T)) error {
		if m.isControl() {
			return nil
		}
		if !m.hasEvents() {
			return errNoMessage
		}
		for _, event := range m.LogEvents {
			record, isEvent := convert(m, event)
			if !isEvent {
				return errNoMessage
			}
			emit(record)
		}
		return nil
	})
}

type event struct {
	ID, Message     string
	Timestamp       int64
	ExtractedFields map[string]string
}

func typedEvent(m *message[*event], e *event) (CloudWatch, bool) {
	if e == nil {
		return CloudWatch{}, false
	}
	return CloudWatch{m.Owner, m.LogGroup, m.LogStream, e.ID, time.UnixMilli(e.Timestamp).UTC(), e.Message, e.ExtractedFields}, true
}

func rawEvent(m *message[json.RawMessage], e json.RawMessage) (json.RawMessage, bool) {
	fields, isObject := bytes.CutPrefix(e, []byte("{"))
	if !isObject {
		return nil, false
	}
	out := bytes.NewBuffer(make([]byte, 0, len(e)+len(m.LogGroup)+len(m.LogStream)+64))
	for _, f := range [][2]string{{`{"owner":`, m.Owner}, {`,"logGroup":`, m.LogGroup}, {`,"logStream":`, m.LogStream}} {
		out.WriteString(f[0])
		textio.WriteJSONString(out, f[1])
	}
	if bytes.TrimSpace(fields)[0] != '}' {
		out.WriteByte(',')
	}
	out.Write(fields)
	return out.Bytes(), true
}
