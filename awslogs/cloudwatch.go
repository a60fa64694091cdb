package awslogs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/untyped"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/textio"
)

// CloudWatch is an event of CloudWatch Logs, as a subscription sends it through Firehose. Control
// messages are left out. In [JSON], a record has the event's fields, and also owner, logGroup and
// logStream.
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

var errNoMessage = fmt.Errorf("%w: a record is no message of CloudWatch Logs; if Firehose extracts the messages, read them as text or JSON", inputformat.ErrCorrupt)

// checked is a message that fails to decode unless it is sound, so that Reject gets it. That takes a second pass.
type checked[Event any] struct{ message message[Event] }

func (c *checked[Event]) UnmarshalJSON(text []byte) error {
	var m message[json.RawMessage]
	isNoEvent := func(e json.RawMessage) bool { return !bytes.HasPrefix(e, []byte("{")) }
	if json.Unmarshal(text, &m) != nil || !m.isControl() && (!m.hasEvents() || slices.ContainsFunc(m.LogEvents, isNoEvent)) {
		return errNoMessage
	}
	return json.Unmarshal(text, &c.message)
}

// cloudWatch is the format of the events in messages.
type cloudWatch[Event, T any] struct {
	settings
	// convert reports whether it was given an event.
	convert func(*message[Event], Event) (T, bool)
}

func (f cloudWatch[Event, T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.events(nil).Layout(o, head)
	layout.Schema.Lacks = func(_ *inputformat.Source, tested []string) (map[string]error, error) {
		return bind.Lacking(slices.DeleteFunc(slices.Clone(tested), isEventColumn), func(column string) error {
			return bind.Choice{Optional: f.Optional}.Lacks(bind.Header{Columns: eventColumns}, column)
		}), nil
	}
	return layout
}

func (f cloudWatch[Event, T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	filter, err := untyped.FilterOf(src)
	if err != nil {
		return nil, err
	}
	// The condition is on the events, so the reader of the messages must not see it.
	defer func(where inputformat.Selection) { src.Object.Where = where }(src.Object.Where)
	src.Object.Where = ""
	return f.events(filter).Open(src)
}

func (f cloudWatch[Event, T]) messages() inputformat.Format[message[Event]] {
	views := jsonl.Views{Reject: f.Reject, MaxLength: f.MaxLength, Codecs: f.Codecs}
	if f.Reject == nil {
		return jsonl.Values[message[Event]](views)
	}
	return inputformat.Map(jsonl.Values[checked[Event]](views), func(from *checked[Event], to *message[Event]) error {
		*to = from.message
		return nil
	})
}

// events takes a filter that may be nil.
func (f cloudWatch[Event, T]) events(filter *untyped.Filter) inputformat.Format[T] {
	return inputformat.FlatMap(f.messages(), "cloudwatch", func(_ inputformat.Object, m *message[Event], emit func(T)) error {
		if m.isControl() {
			return nil
		}
		if !m.hasEvents() {
			return errNoMessage
		}
		for _, event := range m.LogEvents {
			record, isEvent := f.convert(m, event)
			if !isEvent {
				return errNoMessage
			}
			err := checkEvent(filter, m, event)
			if err == nil {
				emit(record)
			} else if !errors.Is(err, errUnwanted) {
				return err
			}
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
