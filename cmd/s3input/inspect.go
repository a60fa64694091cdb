package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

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

// maxCountedFiles is the most files of tables whose rows inspect counts. Each costs a request.
const maxCountedFiles = 10_000

func inspect(ctx context.Context, s *session[sketch], out io.Writer) error {
	s.depth = depth{records: 1000, bytes: 128 << 10}
	var objects, splits, bytes, gets, tableFiles int64
	var unreadable error
	var columns differences
	var partitions []string
	var ofTables []inputformat.Split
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
			if r.Table.Format != "" && tableFiles <= maxCountedFiles {
				ofTables = append(ofTables, inputformat.Split{Ranges: []inputformat.Range{r}})
			}
			if r.Start > 0 {
				continue
			}
			objects++
			if r.Table.Format != "" {
				tableFiles++
			}
			if objects <= int64(s.sample) {
				unreadable = cmp.Or(unreadable, inspectObject(ctx, s, r, &columns, out))
				partitions = appendKeys(partitions, r)
			}
		}
	}
	if more := objects - int64(s.sample); more > 0 {
		fmt.Fprintf(out, "and %d more\n", more)
	}
	columns.print(out)
	tables := s.noted.all()
	for _, t := range tables {
		fmt.Fprintf(out, "\ntable     %s\nversion   %d\n", inputformat.Printable(t.url), t.version)
		printColumns(out, columnIndent, columnLines(t.columns))
	}
	fmt.Fprintln(out)
	switch {
	case tableFiles > maxCountedFiles:
		fmt.Fprintf(out, "rows      not counted in %d files; s3input count does that\n", tableFiles)
	case len(tables) > 0 && unreadable == nil:
		rows, err := countRows(ctx, s, ofTables)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "rows      %d\n", rows)
	}
	if len(partitions) > 0 {
		fmt.Fprintf(out, "partition %s\n", inputformat.Printable(strings.Join(partitions, ", ")))
	}
	stats := s.in.Stats()
	fmt.Fprintf(out, "objects   %d (%d left out)\nbytes     %d (%s)\nsplits    %d\n", objects, stats.LeftOut, bytes, humanize.IBytes(uint64(bytes)), splits)
	fmt.Fprintf(out, "requests  about %d GET and %d LIST\n", gets, stats.Lists)
	fmt.Fprintf(out, "cost      about $%.4f for those on S3 Standard in us-east-1, without transfer\n", float64(gets)*getPrice+float64(stats.Lists)*listPrice)
	return unreadable
}

// appendKeys appends those keys of the partitions above a range's object that are new. A table has its partitions among its columns.
func appendKeys(keys []string, r inputformat.Range) []string {
	for _, p := range (inputformat.Object{URL: r.URL}).Partitions() {
		if r.Table.Format == "" && !slices.Contains(keys, p.Key) {
			keys = append(keys, p.Key)
		}
	}
	return keys
}

// inspectObject prints what a range's object is, or why it cannot be read. It returns that error too, unless some record was sound.
func inspectObject(ctx context.Context, s *session[sketch], r inputformat.Range, columns *differences, out io.Writer) error {
	r.Where = "" // so that no row is searched for
	sketches, err := describe(ctx, s.in, r, 1)
	what := sketch{text: "no records"}
	if len(sketches) > 0 {
		what = sketches[0]
	}
	if what.member != "" {
		what.text = fmt.Sprintf("an archive whose first member is %q: %s", what.member, strings.TrimSuffix(what.text, notSplittable))
	}
	switch {
	case err != nil && len(sketches) > 0:
		what.text, err = what.text+"; a later record cannot be read: "+message(err), nil
	case err != nil:
		what.text = "cannot be read: " + message(err)
	}
	fmt.Fprintf(out, "%s\n    %s, %s\n", inputformat.Printable(r.URL), humanize.IBytes(uint64(r.Size)), inputformat.Printable(what.text))
	if advice := adviseLog(ctx, s, r, what); advice != "" {
		fmt.Fprintln(out, "    "+advice)
	}
	columns.add(out, what.lines)
	return err
}

// countRows counts the rows of some splits of tables, as the verb count would.
func countRows(ctx context.Context, s *session[sketch], splits []inputformat.Split) (int64, error) {
	f, err := s.formats(s.stderr)
	if err != nil {
		return 0, err
	}
	in := &inputformat.Input[unseen]{Store: s.in.Store, Format: decoded(f), Tuning: s.in.Tuning, Skip: s.in.Skip}
	job := in.Resume(func(yield func(inputformat.Split, error) bool) {
		for _, split := range splits {
			if !yield(split, nil) {
				return
			}
		}
	})
	defer job.Close()
	var total atomic.Int64
	err = job.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[unseen]) error {
		var n int64
		for r.Next() {
			n++
		}
		total.Add(n)
		return nil
	})
	return total.Load(), err
}
