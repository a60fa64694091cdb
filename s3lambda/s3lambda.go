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
// The handler accepts these payloads:
//
//   - A split, alone or in the field "split". The handler reads until a margin before the deadline,
//     and answers with an [Output] that holds the function's result and the rest. Invoke the
//     handler again with the rest until Done is true.
//   - S3's notification or EventBridge's event of a new object, direct or through SNS, or a split
//     through SNS. The handler reads the object or split to its end, or passes the rest to
//     [Handler.Continue].
//   - A batch of SQS messages, each of which holds an event or a split and is read in the same way.
//     If one message fails, the whole batch comes again; see [Handler.PartialBatches].
//   - The tasks of S3 Batch Operations, in either schema, which are read in the same way. A fault
//     of the object is a PermanentFailure. Any other fault is a TemporaryFailure, and is tried
//     again.
//
// Lambda may deliver any work twice: see [Batch].
//
// # Events
//
// An event's object is pinned to the event's ETag and version. On a versioned bucket, that needs
// s3:GetObjectVersion. If EventBridge's key may or may not be URL-encoded, two HEADs find out which
// object is meant.
//
// An object is read only if a listing would choose it. The Filters, Hidden and any Paths of
// [Handler.Input] apply, so by default nothing under _temporary/ is read. The handler needs
// s3:ListBucket to tell an object outside the partitions from a mistyped name in a condition. The
// event of a restore is ignored, since its object is not new.
//
// A file of a Delta, Iceberg, Hudi or transactional Hive table is refused, unless Input.Raw is set.
// That check costs a LIST for each directory above the file, once a minute. Without s3:ListBucket
// the file is read, with a warning. A table can be recognised only after its first commit, and an
// event does not show whether Spark's streaming sink or Databricks will commit the file.
//
// If the event's version has been overwritten, the handler logs that and skips the version, since
// the new version has an event of its own. The same goes for the rest of such an event. A deleted
// object is an error, unless [inputformat.Skip.Missing] is set. So is a planned split of a version
// that is gone.
//
// # Large objects
//
// The rest of a gzip or quoted CSV object carries a hint, so one object can take any number of
// invocations. To share such an object among functions, cut it with [inputformat.Job.Index]. An
// invocation that gets no further fails with [NoProgressError].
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

// A Func processes a batch. Returning a nil error commits the records that the Func has taken, so
// the Func must first make its output durable, as [Batch] describes. It may return before the batch
// ends.
type Func[T, R any] func(ctx context.Context, batch *Batch[T]) (R, error)

// A Handler is a [lambda.Handler]. Change its fields before its first use.
type Handler[T, R any] struct {
	// Input reads the splits. An event's object is read only if a listing of Input would yield it.
	// Input.Paths may be left empty.
	Input *inputformat.Input[T]
	Func  Func[T, R]

	// Margin is how long before the deadline a batch ends, to leave time to
	// commit. The default is a fifth of the invocation's time, at most 30 s.
	Margin time.Duration
	// Continue is called with the rest of an event, message or task when time runs out. If Continue
	// is nil, that work fails. Continue may send the rest to the Lambda function's own queue,
	// provided that the function's RecursiveLoop is Allow: otherwise Lambda stops such a chain
	// after about 16 invocations. Each rest is nearer to the end, so the chain does end.
	Continue func(ctx context.Context, rest inputformat.Split) error
	// PartialBatches makes only the failed messages of an SQS batch come again. Set it only if the
	// event source has ReportBatchItemFailures turned on. Otherwise Lambda would delete the failed
	// messages.
	PartialBatches bool
	// Keep, if set, is a further filter: an event's object is read only if Keep returns true.
	Keep func(inputformat.Object) bool
}

// New returns a handler that reads S3 with the Lambda function's own role. It fails if the AWS
// configuration cannot be loaded.
//
// The memory budget is a quarter of the function's memory. A function of 128 MB is enough for text,
// CSV and JSON. Parquet needs more for each column that is read: 128 MB holds 20 columns of
// integers as pyarrow writes them by default. Past that, the error names a value for Memory. Give
// the function four times that value.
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

// Start serves invocations, and never returns. Unless GOMEMLIMIT is set, Start limits Go's memory
// to 60% of the function's. Unless Input.Logger is set, the reasons of failed messages are logged
// to [slog.Default].
func (h *Handler[T, R]) Start() {
	if os.Getenv("GOMEMLIMIT") == "" && functionMemory() > 0 {
		debug.SetMemoryLimit(functionMemory() / 10 * 6)
	}
	if h.Input.Logger == nil {
		h.Input.Logger = slog.Default()
	}
	lambda.Start(h)
}

// Output is the answer to a split. If the whole invocation went on replaying up to the checkpoint,
// as can happen after [Batch.EndAt], that is no error. Result and Records are then zero, and Rest
// has a hint that is nearer to the checkpoint.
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
