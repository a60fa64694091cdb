package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/printable"
)

// Dollars a request for S3 Standard in us-east-1.
const getPrice, listPrice = 0.0004 / 1000, 0.005 / 1000

var inspectVerb = verb{
	name: "inspect", short: "Say what the objects are, and what reading them would cost",
	example: `  s3input inspect s3://lake/logs/
  s3input inspect --sample 100 s3://lake/warehouse/orders/`,
	plans: true, decodes: true, output: described,
	run: func(ctx context.Context, s *session) error {
		out := bufio.NewWriter(s.stdout)
		return cmp.Or(s.inspect(ctx, out), out.Flush())
	},
}

func (s *session) inspect(ctx context.Context, out io.Writer) error {
	var objects, splits, bytes, gets int64
	var unreadable error
	chunk := s.in.Settings().ChunkSize
	for split, err := range s.in.Splits(ctx) {
		if err != nil {
			return err
		}
		splits, bytes = splits+1, bytes+split.Len()
		for _, r := range split.Ranges {
			if gets += (r.End - r.Start + chunk - 1) / chunk; r.Size > chunk {
				gets++ // for the object's head, or the end of the last record
			}
			if r.Start > 0 {
				continue
			}
			if objects++; objects <= int64(s.sample) {
				what, err := s.describe(ctx, r)
				if unreadable = cmp.Or(unreadable, err); err != nil {
					what = "cannot be read: " + err.Error()
				}
				fmt.Fprintf(out, "%s\n    %s, %s\n", printable.String(r.URL), humanize.IBytes(uint64(r.Size)), printable.String(what))
			}
		}
	}
	if more := objects - int64(s.sample); more > 0 {
		fmt.Fprintf(out, "and %d more\n", more)
	}
	stats := s.in.Stats()
	fmt.Fprintf(out, "\nobjects   %d (%d left out)\nbytes     %d (%s)\nsplits    %d\n", objects, stats.LeftOut, bytes, humanize.IBytes(uint64(bytes)), splits)
	fmt.Fprintf(out, "requests  about %d GET and %d LIST\n", gets, stats.Lists)
	fmt.Fprintf(out, "cost      about $%.4f for those on S3 Standard in us-east-1, without transfer\n", float64(gets)*getPrice+float64(stats.Lists)*listPrice)
	return unreadable
}

func (s *session) describe(ctx context.Context, r inputformat.Range) (string, error) {
	r.End = min(r.End, 1) // so that nothing is fetched ahead
	reader, err := s.in.Open(ctx, inputformat.Split{Ranges: []inputformat.Range{r}})
	if err != nil {
		return "", err
	}
	defer reader.Close()
	if !reader.Next() {
		return "no records", reader.Err()
	}
	return string(reader.Record().Bytes), nil
}

// description is a format with one record, which says what the inner format
// makes of the object.
type description[T any] struct {
	rendered[T]
	describe func(src *inputformat.Source, first *T) string
}

// Layout keeps the plan as it would be, but reads nothing ahead.
func (d description[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	if head == nil {
		return d.Format.Layout(o, nil)
	}
	return inputformat.Layout{Access: inputformat.Sparse}
}

func (d description[T]) Open(src *inputformat.Source) (inputformat.Decoder[row], error) {
	decoder, err := d.Format.Open(src)
	if err != nil {
		return nil, err
	}
	first := new(T)
	if _, err = decoder.Next(first); errors.Is(err, io.EOF) {
		first = nil
	} else if err != nil {
		return nil, cmp.Or(err, decoder.Close())
	}
	what := d.describe(src, first)
	if d.Format.Layout(src.Object, src.Head()).Access == inputformat.Whole {
		what += ", not splittable"
	}
	return &oneRow{decoder, what}, nil
}

type oneRow struct {
	io.Closer
	text string
}

func (d *oneRow) Next(r *row) (int64, error) { //nolint:unparam // it implements Decoder
	if d.text == "" {
		return 0, io.EOF
	}
	r.Bytes, d.text = []byte(d.text), ""
	return 0, nil
}
