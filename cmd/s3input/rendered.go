package main

import (
	"context"
	"iter"

	"github.com/inputformat/inputformat"
)

// rendered is a format whose records are made into rows, unless render is nil.
// That gets a buffer that it may append to.
type rendered[T any] struct {
	inputformat.Format[T]
	render func(b []byte, record *T) (row, error)
}

func (f rendered[T]) Open(src *inputformat.Source) (inputformat.Decoder[row], error) {
	decoder, err := f.Format.Open(src)
	return &renderer[T]{Decoder: decoder, render: f.render}, err
}

func (f rendered[T]) Refine(ctx context.Context, store inputformat.Store, objects iter.Seq2[inputformat.Object, error]) iter.Seq2[inputformat.Object, error] {
	return inputformat.Refine(ctx, f.Format, store, objects)
}

type renderer[T any] struct {
	inputformat.Decoder[T]
	render func([]byte, *T) (row, error)
	record T
	last   []byte
}

func (r *renderer[T]) Next(to *row) (int64, error) {
	anchor, err := r.Decoder.Next(&r.record)
	if err == nil && r.render != nil {
		*to, err = r.render(r.last[:0], &r.record)
		r.last = to.line
	}
	return anchor, err
}
