package main

import (
	"context"
	"io"
	"iter"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/text"
)

// row is a record of any format, as cat prints it: a borrowed line.
type row = text.View

// output is what a verb wants of each record.
type output int

const (
	counted output = iota // only that it decodes
	printed
	described // one row for each object, which says what it is
)

type presenter struct {
	output         output
	withPartitions bool
	stderr         io.Writer
}

// present adapts a format to what a verb wants of it. render appends a record to
// a buffer. describe gets the first record, or nil if there is none.
func present[T any](p presenter, f inputformat.Format[T], style style, render func([]byte, *T) ([]byte, error), describe func(*inputformat.Source, *T) string) inputformat.Format[row] {
	switch {
	case p.output == counted:
		return rendered[T]{Format: f}
	case p.output == described:
		return description[T]{rendered[T]{Format: f}, describe}
	case p.withPartitions:
		return rendered[T]{f, render, style}
	}
	return rendered[T]{Format: f, render: render}
}

// rendered is a format whose records are made into rows, unless render is nil.
type rendered[T any] struct {
	inputformat.Format[T]
	render       func([]byte, *T) ([]byte, error)
	addPartition style // or nil
}

func (f rendered[T]) Open(src *inputformat.Source) (inputformat.Decoder[row], error) {
	decoder, err := f.Format.Open(src)
	r := &renderer[T]{Decoder: decoder, rendered: f}
	if f.addPartition != nil {
		r.partitions = src.Object.Partitions()
	}
	return r, err
}

func (f rendered[T]) Refine(ctx context.Context, store inputformat.Store, objects iter.Seq2[inputformat.Object, error]) iter.Seq2[inputformat.Object, error] {
	return inputformat.Refine(ctx, f.Format, store, objects)
}

type renderer[T any] struct {
	inputformat.Decoder[T]
	rendered[T]
	partitions []inputformat.Partition
	record     T
	line       []byte
}

func (r *renderer[T]) Next(to *row) (int64, error) {
	anchor, err := r.Decoder.Next(&r.record)
	if err != nil || r.render == nil {
		return anchor, err
	}
	r.line, err = r.render(r.line[:0], &r.record)
	for i := 0; i < len(r.partitions) && err == nil; i++ {
		r.line, err = r.addPartition(r.line, r.partitions[i])
	}
	to.Bytes = r.line
	return anchor, err
}
