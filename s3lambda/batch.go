package s3lambda

import (
	"encoding/json"
	"errors"
	"iter"

	"github.com/inputformat/inputformat"
)

// errMargin ends the reading of an invocation.
var errMargin = errors.New("the deadline is near")

// A NoProgressError says that a whole invocation brought no new record, so that
// another like it would not either. The usual cause is a gzip object so large
// that replaying it up to the checkpoint takes all the time. Step Functions
// knows this error by the name "NoProgressError".
type NoProgressError struct {
	Range inputformat.Range // where it is stuck
}

func (e *NoProgressError) Error() string {
	const advice = "time ran out before one new record; give the function more time or memory, or the data a format that can be split"
	return (&inputformat.Error{URL: e.Range.URL, Offset: e.Range.Start, Err: errors.New(advice)}).Error()
}

// A Batch is the records of a split, as far as there is time for them.
type Batch[T any] struct {
	// Split is the work as the batch found it. Its ID is the name for the output.
	Split inputformat.Split
	// Payload is the event or message that brought it, for fields of your own.
	Payload json.RawMessage

	reader *inputformat.RecordReader[T]
	taken  int64
}

// Records yields the records. It ends without an error at the end of the split,
// and when the deadline is near. After an error, commit nothing.
func (b *Batch[T]) Records() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for b.reader.Next() {
			if b.taken++; !yield(b.reader.Record(), nil) {
				return
			}
		}
		if err := b.err(); err != nil {
			var zero T
			yield(zero, err)
		}
	}
}

// Position returns the object and place of the record that was yielded last.
func (b *Batch[T]) Position() inputformat.Position { return b.reader.Position() }

// err is why the batch must not be committed, if there is a reason.
func (b *Batch[T]) err() error {
	switch err := b.reader.Err(); {
	case !errors.Is(err, errMargin):
		return err
	case b.stuck():
		return &NoProgressError{b.reader.Rest().Ranges[0]}
	}
	return nil
}

func (b *Batch[T]) stuck() bool { return b.taken == 0 && !b.reader.Rest().Empty() }
