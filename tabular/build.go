package tabular

import (
	"cmp"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
)

// A Builder makes one record of many rows, such as an Arrow record batch. A Builder need not be safe for concurrent
// use.
type Builder[T any] interface {
	// Append adds rows to the record. rows is a struct vector with one child for each chosen column, and is valid
	// only during the call.
	Append(rows *Vector) error
	// Finish returns the record, which is the caller's to keep. The next Append begins a new record.
	Finish() (T, error)
}

// Build is like [Batches], but a [Builder] makes each record, so T can be any type.
//
// newBuilder is called for each range, with the chosen columns of the range's file. In that schema, a partition has
// [KindString], and so has an optional column that the file lacks. An error from newBuilder or from the builder fails
// the read.
func Build[T any](files Files, choice Choice, size int, newBuilder func(columns Schema) (Builder[T], error)) inputformat.Format[T] {
	size = cmp.Or(max(size, 0), defaultBatchSize)
	bindBuilder := func(b *binding) (func(*scan) inputformat.Decoder[T], error) {
		c, err := b.chooser(bind.Choice(choice))
		if err != nil {
			return nil, err
		}
		builder, err := newBuilder(c.chosen.Type.Fields)
		return func(s *scan) inputformat.Decoder[T] {
			const perValue = 8
			appendRows := func(_ int, rows *Vector) error { return builder.Append(c.choose(rows)) }
			return builtDecoder[T]{newBatcher(s, size, perValue*int64(len(c.names)), appendRows), builder}
		}, err
	}
	return shape[T]{files: files, bind: bindBuilder, lacks: bind.Choice(choice).Lacks, isPartial: len(choice.Columns) > 0, batchSize: size}
}

type builtDecoder[T any] struct {
	*batcher
	builder Builder[T]
}

func (d builtDecoder[T]) Next(record *T) (offset int64, err error) {
	if offset, err = d.nextBatch(); err == nil {
		*record, err = d.builder.Finish()
	}
	return offset, err
}
