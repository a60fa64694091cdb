// Package s3lambda turns a function over records into an AWS Lambda handler.
//
//	h, err := s3lambda.New(ctx, text.Lines{}, func(ctx context.Context, b *s3lambda.Batch[text.Line]) (int, error) {
//		n := 0
//		for _, err := range b.Records() {
//			if err != nil {
//				return 0, err
//			}
//			n++
//		}
//		return n, nil
//	})
//	if err != nil {
//		log.Fatal(err)
//	}
//	h.Start()
//
// Its payload is one of these:
//
//   - A split, alone or in the field "split". The handler reads until a margin
//     before the deadline, and answers with an [Output] that holds the rest.
//   - S3's notification or EventBridge's event of a new object, direct or through SNS, or a
//     split through SNS. It is read to its end, or its rest goes to [Handler.Continue].
//   - A batch from SQS, whose messages are of those kinds and are read to their
//     end likewise. If one fails, so does the batch; see [Handler.PartialBatches].
//   - The tasks of S3 Batch Operations, which are read to their end likewise. The
//     answer says of each whether it is worth another try.
package s3lambda

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
)

const maxDefaultMargin = 30 * time.Second

// A Func processes a batch. Returning nil commits the records that it took, so
// it makes its output durable first, as [Batch] describes. It may stop before the
// batch ends.
type Func[T, R any] func(ctx context.Context, batch *Batch[T]) (R, error)

// A Handler is a [lambda.Handler]. Change its fields before its first use.
type Handler[T, R any] struct {
	// Input reads the splits. An event's object is read only if a listing of the input would
	// yield it. Paths may be left empty.
	Input *inputformat.Input[T]
	Func  Func[T, R]

	// Margin is how long before the deadline a batch ends, to leave time to
	// commit. The default is a fifth of the invocation's time, at most 30 s.
	Margin time.Duration
	// Continue gets what is left of an event or message when time runs out. If it is nil, that
	// fails. It may send the rest to the function's own queue, provided that the function's
	// RecursiveLoop is Allow: Lambda otherwise stops such a chain after about 16 invocations.
	Continue func(ctx context.Context, rest inputformat.Split) error
	// PartialBatches says that the SQS event source has ReportBatchItemFailures turned on. Only the
	// messages that failed then come again. Without that setting, Lambda would delete them.
	PartialBatches bool
	// Keep, if set, chooses further among the objects of events.
	Keep func(inputformat.Object) bool
}

// New returns a handler that reads S3 with the function's own role. Its memory
// budget is a quarter of the function's memory.
func New[T, R any](ctx context.Context, format inputformat.Format[T], fn Func[T, R]) (*Handler[T, R], error) {
	in, err := s3input.New(ctx, format)
	if err != nil {
		return nil, err
	}
	in.Memory = functionMemory() / 4
	return &Handler[T, R]{Input: in, Func: fn}, nil
}

// functionMemory is 0 outside Lambda.
func functionMemory() int64 { return int64(lambdacontext.MemoryLimitInMB) << 20 }

// Start serves invocations, and never returns. Unless they are set already, it
// fits the garbage collector to the function's memory, and logs the reasons of
// failed messages to [slog.Default].
func (h *Handler[T, R]) Start() {
	if os.Getenv("GOMEMLIMIT") == "" && functionMemory() > 0 {
		debug.SetMemoryLimit(functionMemory() / 10 * 6)
	}
	if h.Input.Logger == nil {
		h.Input.Logger = slog.Default()
	}
	lambda.Start(h)
}

// Output is the answer to a split. It has no Result and no Records if all the time
// went on replaying up to the checkpoint; the Rest then starts nearer to that.
type Output[R any] struct {
	Result  R                 `json:"result"`
	Records int64             `json:"records"`
	Rest    inputformat.Split `json:"rest"` // to invoke the handler with, until Done
	Done    bool              `json:"done"`
}

// Invoke implements [lambda.Handler].
func (h *Handler[T, R]) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	e, err := parseEvent(payload)
	if err != nil {
		return nil, err
	}
	inv := &invocation[T, R]{Handler: h, ctx: ctx, reading: ctx}
	if deadline, ok := ctx.Deadline(); ok {
		margin := h.Margin
		if margin <= 0 {
			margin = min(time.Until(deadline)/5, maxDefaultMargin)
		}
		var cancel context.CancelFunc
		inv.reading, cancel = context.WithDeadlineCause(ctx, deadline.Add(-margin), errMargin)
		defer cancel()
	}

	var answer any
	switch {
	case e.isDirect:
		answer, err = inv.read(e.splits[0], payload, false)
	case e.messages != nil:
		answer, err = inv.receive(e.messages)
	case e.operation != nil:
		answer = inv.operate(e.operation, payload)
	default:
		err = inv.finish(e, payload)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}
