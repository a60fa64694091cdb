package sink

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/runner"
)

const defaultFileSize, maxFileSize = 128 << 20, 4 << 30

// A writer is an [Output] that is checked and ready for attempts.
type writer[T any] struct {
	*workshop
	encoding     Encoding[T]
	partitioning partitioning
}

// A workshop is what all attempts of a writer share, whatever the type of their records.
type workshop struct {
	*destination
	pool     *pool
	packing  *packing
	fileSize int64
	// isInput reports whether the job's input would list a file at some URL.
	isInput func(url string) (bool, error)
}

// newWriter takes memory from the input's budget. Closing the writer's pool gives that back.
func newWriter[In, Out any](in *inputformat.Input[In], out *Output[Out]) (_ *writer[Out], err error) {
	w := &writer[Out]{workshop: &workshop{fileSize: cmp.Or(out.FileSize, defaultFileSize), isInput: runner.Input(in).Lists}}
	w.destination, err = newDestination(in, out)
	switch {
	case err != nil:
		return nil, err
	case w.fileSize < 0 || w.fileSize > maxFileSize:
		return nil, fmt.Errorf("the output's FileSize is %d, and must be between 0 and %d", w.fileSize, int64(maxFileSize))
	}
	w.encoding, err = out.encoding()
	if err != nil {
		return nil, err
	}
	w.packing, err = newPacking(w.encoding, out.Compression)
	if err != nil {
		return nil, err
	}
	w.partitioning, err = newPartitioning(reflect.TypeFor[Out](), w.encoding.Tag, out.PartitionBy)
	if err != nil {
		return nil, err
	}
	w.pool = newPool(in.Settings(), w.fileSize, runner.Input(in).Keep)
	return w, nil
}

func (o *Output[T]) encoding() (Encoding[T], error) {
	if o.Format == nil {
		return Encoding[T]{}, errors.New("the output has no format")
	}
	return o.Format.Encoding(o.PartitionBy, o.Compression)
}
