package main

import (
	"bufio"
	"context"
	"strconv"

	"github.com/inputformat/inputformat"
)

// batchSize is how much is printed, and so committed, at a time.
const batchSize = 128 << 10

var catVerb = verb[row]{
	usage: usage{
		name: "cat", short: "Print the records, in order",
		example: `  s3input cat s3://lake/logs/ | grep ERROR
  s3input cat --limit 1000000 --rest rest.jsonl s3://lake/logs/
  s3input cat --splits rest.jsonl --rest rest.jsonl`,
		plans: true, decodes: true, runs: true,
	},
	format: printed,
	run: func(ctx context.Context, s *session[row]) error {
		// Only a record longer than a batch makes the buffer flush by itself.
		left, out := s.limit, bufio.NewWriterSize(s.stdout, 2*batchSize)
		printBatch := func(_ context.Context, r *inputformat.RecordReader[row]) error {
			if left == 0 {
				return lookPastLimit(r)
			}
			for before := s.stdout.offered; left > 0 && r.Next(); {
				if s.withSource {
					printSource(out, r.Position())
				}
				r.Record().print(out)
				_ = out.WriteByte('\n') // Flush returns any error
				left--
				if out.Buffered() >= batchSize || s.stdout.offered != before {
					break
				}
			}
			return out.Flush()
		}
		return s.runJob(ctx, !s.stdout.isTerminal(), func(job *inputformat.Job[row]) error { return job.ScanInOrder(ctx, printBatch) })
	},
}

func printSource(out *bufio.Writer, at inputformat.Position) {
	b := append(append(out.AvailableBuffer(), inputformat.Printable(at.Object.URL)...), '\t')
	b = append(strconv.AppendInt(b, at.Anchor, 10), '\t')
	_, _ = out.Write(append(strconv.AppendInt(b, at.Ordinal, 10), '\t'))
}
