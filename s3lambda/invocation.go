package s3lambda

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/runner"
)

var errUnfinished = errors.New("time ran out before the end, and the handler has no Continue")

type invocation[T, R any] struct {
	*Handler[T, R]
	ctx     context.Context
	reading context.Context // ends a margin before ctx
	begun   int             // splits
}

// read calls the function on a split: once, or else for as long as there is time
// and the reader stands where the last batch ended.
func (inv *invocation[T, R]) read(split inputformat.Split, payload []byte, repeat bool) (out Output[R], _ error) {
	inv.begun++
	r, err := inv.Input.Open(inv.reading, split)
	if err != nil {
		return out, err
	}
	defer r.Close()
	for out.Rest = split; ; {
		batch := &Batch[T]{Split: out.Rest, Payload: payload, reader: r}
		result, err := inv.Func(inv.ctx, batch)
		if errors.As(batch.err(), new(*NoProgressError)) && batch.cameNearer() { // the function has committed nothing
			out.Rest = r.Rest()
			return out, nil
		}
		err = cmp.Or(batch.err(), err)
		if err != nil {
			return out, err
		}
		if batch.stuck() {
			return out, errors.New("the function returned without taking a record")
		}
		rest := *cmp.Or(batch.rest, new(r.Rest()))
		out = Output[R]{Result: result, Records: out.Records + batch.taken, Rest: rest, Done: rest.Empty()}
		if !repeat || out.Done || batch.rest != nil || inv.reading.Err() != nil {
			return out, nil
		}
	}
}

// finish reads all the work of an event, or hands over what is left of it.
func (inv *invocation[T, R]) finish(e event, payload []byte) error {
	for _, split := range e.splits {
		var err error
		if len(split.Ranges) == 1 && *runner.Notified(&split.Ranges[0]) {
			err = inv.finishNotified(split, payload)
		} else {
			err = inv.finishSplit(split, payload, false)
		}
		if err != nil {
			return err
		}
	}
	for _, a := range e.arrivals {
		if err := inv.finishArrival(a, payload); err != nil {
			return err
		}
	}
	return nil
}

func (inv *invocation[T, R]) finishSplit(rest inputformat.Split, payload []byte, isNotified bool) error {
	for !rest.Empty() && (inv.begun == 0 || inv.reading.Err() == nil) {
		isFirst := inv.begun == 0
		out, err := inv.read(rest, payload, true)
		// Only work that had the invocation to itself is sure to get no further in the next.
		hadLessTime := !isFirst || out.Records > 0
		if err != nil && (!hadLessTime || !errors.As(err, new(*NoProgressError))) {
			return err
		}
		rest = out.Rest
	}
	switch {
	case rest.Empty():
		return nil
	case inv.Continue == nil:
		return &inputformat.Error{URL: rest.Ranges[0].URL, Offset: rest.Ranges[0].Start, Err: errUnfinished}
	}
	*runner.Notified(&rest.Ranges[0]) = isNotified
	return inv.Continue(inv.ctx, rest)
}

// receive works through a batch from SQS, and names the messages to deliver again.
func (inv *invocation[T, R]) receive(messages []events.SQSMessage) (answer events.SQSEventResponse, _ error) {
	answer.BatchItemFailures = []events.SQSBatchItemFailure{}
	var first error
	for _, m := range messages {
		var e event
		err := e.addMessage(m.Body)
		switch {
		case first != nil && strings.HasSuffix(m.EventSourceARN, ".fifo"):
			err = errors.New("an earlier message of this FIFO queue failed")
		case err == nil:
			err = inv.finish(e, []byte(m.Body))
		}
		if err != nil {
			inv.Input.Settings().Logger.ErrorContext(inv.ctx, "message failed", "id", m.MessageId, "error", err)
			first = cmp.Or(first, err)
			answer.BatchItemFailures = append(answer.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: m.MessageId})
		}
	}
	if !inv.PartialBatches || len(answer.BatchItemFailures) == len(messages) { // an error also shows in the function's metrics
		return answer, first
	}
	return answer, nil
}
