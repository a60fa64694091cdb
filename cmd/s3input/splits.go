package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"

	"github.com/inputformat/inputformat"
)

var splitsVerb = verb[unseen]{
	usage: usage{
		name: "splits", short: "Print the plan: one split a line, as JSON",
		example: `  s3input splits --split-size 128MiB s3://lake/logs/ > plan.jsonl
  head -1 plan.jsonl | s3input cat --splits -
  s3input splits --index s3://lake/huge.csv.gz | parallel --pipe -N1 s3input count --splits -`,
		plans: true, decodes: true,
	},
	format: decoded,
	run: func(ctx context.Context, s *session[unseen]) error {
		if s.index {
			return s.runJob(ctx, !isTerminal(s.stdout.to), func(job *inputformat.Job[unseen]) error { return printIndex(ctx, s, job) })
		}
		out := bufio.NewWriter(s.stdout)
		return cmp.Or(inputformat.WriteSplits(out, s.in.Splits(ctx)), out.Flush())
	},
}

// printIndex prints each split as soon as it is found, so that its reader can start.
func printIndex(ctx context.Context, s *session[unseen], job *inputformat.Job[unseen]) error {
	out, left := json.NewEncoder(s.stdout), s.limit
	if left == 0 {
		return nil
	}
	return job.Index(ctx, func(split inputformat.Split) error {
		left--
		err := out.Encode(split)
		if err == nil && left == 0 {
			return inputformat.ErrStop
		}
		return err
	})
}
