package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/inputformat/inputformat"
)

// Dollars a request for S3 Standard in us-east-1.
const getPrice, listPrice = 0.0004 / 1000, 0.005 / 1000

var inspectVerb = verb[sketch]{
	usage: usage{
		name: "inspect", short: "Say what the objects are, and what reading them would cost",
		example: `  s3input inspect s3://lake/logs/
  s3input inspect --sample 100 s3://lake/warehouse/orders/`,
		plans: true, decodes: true,
	},
	format: described,
	run: func(ctx context.Context, s *session[sketch]) error {
		s.in.OnUncommitted = s.warn
		out := bufio.NewWriter(s.stdout)
		return cmp.Or(inspect(ctx, s, out), out.Flush())
	},
}

func inspect(ctx context.Context, s *session[sketch], out io.Writer) error {
	var objects, splits, bytes, gets int64
	var unreadable error
	var tables schemas
	chunk := s.in.Settings().ChunkSize
	for split, err := range s.in.Splits(ctx) {
		if err != nil {
			return err
		}
		splits, bytes = splits+1, bytes+split.Len()
		for _, r := range split.Ranges {
			gets += (r.End - r.Start + chunk - 1) / chunk
			if r.Size > chunk {
				gets++ // for the object's head, or the end of the last record
			}
			if r.Start > 0 {
				continue
			}
			objects++
			if objects <= int64(s.sample) {
				what, err := describe(ctx, s.in, r)
				if err != nil {
					unreadable, what = cmp.Or(unreadable, err), sketch{text: "cannot be read: " + message(err)}
				}
				fmt.Fprintf(out, "%s\n    %s, %s\n", inputformat.Printable(r.URL), humanize.IBytes(uint64(r.Size)), inputformat.Printable(what.text))
				tables.add(out, what.columns)
			}
		}
	}
	if more := objects - int64(s.sample); more > 0 {
		fmt.Fprintf(out, "and %d more\n", more)
	}
	tables.printDifferences(out)
	stats := s.in.Stats()
	fmt.Fprintf(out, "\nobjects   %d (%d left out)\nbytes     %d (%s)\nsplits    %d\n", objects, stats.LeftOut, bytes, humanize.IBytes(uint64(bytes)), splits)
	fmt.Fprintf(out, "requests  about %d GET and %d LIST\n", gets, stats.Lists)
	fmt.Fprintf(out, "cost      about $%.4f for those on S3 Standard in us-east-1, without transfer\n", float64(gets)*getPrice+float64(stats.Lists)*listPrice)
	return unreadable
}

func describe(ctx context.Context, in *inputformat.Input[sketch], r inputformat.Range) (sketch, error) {
	r.Where = "" // so that no row is searched for
	top := r
	top.End, r.End = min(r.End, 1), r.Size
	what, err := describeFirst(ctx, in, top) // which fetches nothing ahead
	if what.text == "" && err == nil {       // as in a zip, whose first member may lie anywhere
		what, err = describeFirst(ctx, in, r)
	}
	what.text = cmp.Or(what.text, "no records")
	return what, err
}

func describeFirst(ctx context.Context, in *inputformat.Input[sketch], r inputformat.Range) (sketch, error) {
	reader, err := in.Open(ctx, inputformat.Split{Ranges: []inputformat.Range{r}})
	if err != nil {
		return sketch{}, err
	}
	defer reader.Close()
	if !reader.Next() {
		return sketch{}, reader.Err()
	}
	what := reader.Record()
	if member := reader.Position().Member; member != "" {
		what.text = fmt.Sprintf("an archive whose first member is %q: %s", member, strings.TrimSuffix(what.text, notSplittable))
	}
	return what, nil
}
