package inputformat

import (
	"context"
	"iter"
)

// Records yields every record in order: paths as given, keys in byte order,
// then by position. Later splits are fetched while earlier ones are read. An
// error ends the sequence.
func (in *Input[T]) Records(ctx context.Context) iter.Seq2[T, error] {
	return inOrder(ctx, in, (*RecordReader[T]).Record)
}

// Located is a record with its position.
type Located[T any] struct {
	Record T
	Position
}

// LocatedRecords is [Input.Records] with the object and position of each record.
func (in *Input[T]) LocatedRecords(ctx context.Context) iter.Seq2[Located[T], error] {
	return inOrder(ctx, in, func(r *RecordReader[T]) Located[T] { return Located[T]{r.Record(), r.Position()} })
}

func inOrder[T, Item any](ctx context.Context, in *Input[T], item func(*RecordReader[T]) Item) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		job := in.Start(ctx)
		defer job.Close()
		wanted := true
		err := job.ScanInOrder(ctx, func(_ context.Context, r *RecordReader[T]) error {
			for ctx.Err() == nil && r.Next() {
				if wanted = yield(item(r), nil); !wanted {
					return ErrStop
				}
			}
			return nil
		})
		if err != nil && wanted {
			var zero Item
			yield(zero, err)
		}
	}
}

// A ScanFunc takes records from the reader of one split. If it returns before
// the end of the split it is called again, so it can work in batches.
//
// Returning nil or [ErrStop] commits: the records that this call took count as
// done. After any other error they count as left, in [Job.Rest]. An error of
// the reader fails the scan whatever the function returns.
type ScanFunc[T any] func(ctx context.Context, r *RecordReader[T]) error

// Scan reads every split, calling fn from [Tuning.Workers] goroutines at once.
// The first error or panic stops the others and is returned.
func (in *Input[T]) Scan(ctx context.Context, fn ScanFunc[T]) error {
	job := in.Start(ctx)
	defer job.Close()
	return job.Scan(ctx, fn)
}
