package s3lambda

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
)

// endFormat is the number of ranges that are left, then the first one's start,
// skip and settings. Users store it, so it must stay as it is.
const endFormat = "%d:%d:%d:%s"

// errMargin ends the reading of an invocation.
var errMargin error = margin{}

type margin struct{}

func (margin) Error() string        { return "the deadline is near" }
func (margin) Is(target error) bool { return target == context.DeadlineExceeded }

// A NoProgressError says that a whole invocation brought no new record, so a retry would bring none
// either. The usual cause is data that can be replayed only from its start, such as one large frame
// of zstd. Step Functions knows this error by the name "NoProgressError".
type NoProgressError struct {
	Range inputformat.Range // where it is stuck
}

func (e *NoProgressError) Error() string {
	const advice = "time ran out before one new record; give the function more time or memory, or the data a format that can be split"
	return (&inputformat.Error{URL: e.Range.URL, Offset: e.Range.Start, Err: errors.New(advice)}).Error()
}

// A Batch is the records of a split that one call of a [Func] has time to read.
//
// Lambda may deliver any work twice, and where a batch ends depends on the clock. So it is not
// enough to overwrite the output: a second attempt would end elsewhere. [NewSink] writes each
// record once all the same. For output of your own, let the first attempt stand:
//
//  1. Name the output by Split.ID.
//  2. Store [Batch.End] with the output, in a write that fails if the output exists.
//  3. If the output exists already when the Func starts, pass the stored end to [Batch.EndAt] and
//     return.
type Batch[T any] struct {
	// Split is the work that was left when the batch began.
	Split inputformat.Split
	// Payload is the event or message that brought the split. Read fields of your own from it.
	Payload json.RawMessage

	reader *inputformat.RecordReader[T]
	taken  int64
	rest   *inputformat.Split // as EndAt has set it
}

// Records yields the records. It ends without an error at the end of the split,
// and when the deadline is near. After an error, commit nothing.
func (b *Batch[T]) Records() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for b.reader.Next() {
			b.taken++
			if !yield(b.reader.Record(), nil) {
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

// End returns a short text that says how far the batch has been read.
func (b *Batch[T]) End() string {
	var first inputformat.Range
	rest := b.reader.Rest().Ranges
	if len(rest) > 0 {
		first = rest[0]
	}
	return fmt.Sprintf(endFormat, len(rest), first.Start, first.Delivered, first.Fingerprint+"-")
}

// EndAt ends the batch where an earlier batch of the same split ended, without reading. end is the
// result of that batch's [Batch.End]. If end is malformed or does not fit the split, EndAt returns
// [inputformat.ErrBadSplit].
func (b *Batch[T]) EndAt(end string) error {
	var left int
	var at inputformat.Range
	if _, err := fmt.Sscanf(end, endFormat, &left, &at.Start, &at.Delivered, &at.Fingerprint); err != nil || left < 0 || left > len(b.Split.Ranges) {
		return fmt.Errorf("%w: %q is not an end of this batch", inputformat.ErrBadSplit, end)
	}
	rest := slices.Clone(b.Split.Ranges[len(b.Split.Ranges)-left:])
	if left > 0 {
		rest[0].Start, rest[0].Delivered, rest[0].Fingerprint = at.Start, at.Delivered, strings.TrimSuffix(at.Fingerprint, "-")
	}
	b.rest = &inputformat.Split{Ranges: rest}
	return nil
}

// err is why the batch must not be committed, if there is a reason.
func (b *Batch[T]) err() error {
	switch err := b.reader.Err(); {
	case b.rest != nil:
	case !errors.Is(err, errMargin):
		return err
	case b.stuck():
		return &NoProgressError{b.reader.Rest().Ranges[0]}
	}
	return nil
}

// cameNearer reports that the replay which took all of the batch's time need not be repeated.
func (b *Batch[T]) cameNearer() bool {
	rest := b.reader.Rest()
	return rest.ID() == b.Split.ID() && rest.Ranges[0].Hint != b.Split.Ranges[0].Hint // only a better one replaces it
}

func (b *Batch[T]) stuck() bool {
	if b.rest != nil {
		return !b.rest.Empty() && slices.Equal(b.rest.Ranges, b.Split.Ranges)
	}
	return b.taken == 0 && !b.reader.Rest().Empty()
}
