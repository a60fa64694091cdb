package s3lambda

import (
	"context"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/sink"
)

// NewSink returns a handler that calls fn for each record of each event or split, and writes the
// emitted records to out. A repeated invocation writes no record twice, even if the two invocations
// run at once or end at different places; see [sink.Once].
//
//	h, err := s3lambda.NewSink(ctx, jsonl.Structs[Event]{Reject: sink.Reject}, sink.New("s3://lake/orders/", toparquet.Format[Order]{}, "day"), convert)
func NewSink[In, Out any](ctx context.Context, format inputformat.Format[In], out *sink.Output[Out], fn sink.Func[In, Out]) (*Handler[In, sink.Totals], error) {
	h, err := New[In, sink.Totals](ctx, format, nil)
	if err != nil {
		return nil, err
	}
	h.Func = func(ctx context.Context, b *Batch[In]) (sink.Totals, error) {
		totals, rest, err := sink.Once(ctx, h.Input, out, b.reader, fn)
		if err == nil {
			b.taken, b.rest = totals.Read, &rest
		}
		return totals, err
	}
	return h, nil
}
