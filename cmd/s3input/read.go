package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/printable"
)

// batchSize is how much is printed, and so committed, at a time.
const batchSize = 128 << 10

var errLimit = errors.New("the limit is reached")

var catVerb = verb{
	name: "cat", short: "Print the records, in order",
	example: `  s3input cat s3://lake/logs/ | grep ERROR
  s3input cat --limit 1000000 --rest rest.jsonl s3://lake/logs/
  s3input cat --splits rest.jsonl --rest rest.jsonl`,
	plans: true, decodes: true, runs: true, output: printed,
	run: func(ctx context.Context, s *session) error {
		left, batch := s.limit, make([]byte, 0, 2*batchSize)
		return s.runJob(ctx, !isTerminal(s.stdout), func(job *inputformat.Job[row]) error {
			return job.ScanInOrder(ctx, func(_ context.Context, r *inputformat.RecordReader[row]) error {
				if left == 0 {
					return lookPastLimit(r)
				}
				for batch = batch[:0]; left > 0 && len(batch) < batchSize && r.Next(); left-- {
					if s.withSource {
						batch = appendSource(batch, r.Position())
					}
					line := r.Record().Bytes
					if len(line) >= batchSize { // not worth a copy
						if err := s.print(batch, line); err != nil {
							return err
						}
						left, batch = left-1, append(batch[:0], '\n')
						break
					}
					batch = append(append(batch, line...), '\n')
				}
				return s.print(batch)
			})
		})
	},
}

var countVerb = verb{
	name: "count", short: "Count the records, decoding them in parallel",
	example: `  s3input count s3://lake/logs/
  s3input count --stats --memory 64MiB 's3://lake/logs/**/*.gz'`,
	plans: true, decodes: true, runs: true,
	run: func(ctx context.Context, s *session) error {
		var total atomic.Int64
		tally := func(_ context.Context, r *inputformat.RecordReader[row]) error {
			var n int64
			left := s.limit - total.Load()
			if left == 0 {
				return lookPastLimit(r)
			}
			for n < left && r.Next() {
				n++
			}
			total.Add(n)
			return nil
		}
		return s.runJob(ctx, true, func(job *inputformat.Job[row]) error {
			scan := job.Scan
			if s.limit < math.MaxInt64 {
				scan = job.ScanInOrder
			}
			err := scan(ctx, tally)
			s.stopProgress()
			// A partial count means something only beside the rest.
			if err == nil || errors.Is(err, errLimit) || s.rest != "" {
				if _, printErr := fmt.Fprintln(s.stdout, total.Load()); printErr != nil {
					return printErr
				}
			}
			return err
		})
	},
}

// lookPastLimit commits only splits with no record left, so that the rest is
// empty exactly when all was read.
func lookPastLimit(r *inputformat.RecordReader[row]) error {
	if r.Next() || r.Err() != nil {
		return errLimit
	}
	return nil
}

func appendSource(b []byte, at inputformat.Position) []byte {
	b = append(append(b, printable.String(at.Object.URL)...), '\t')
	b = append(strconv.AppendInt(b, at.Anchor, 10), '\t')
	return append(strconv.AppendInt(b, at.Ordinal, 10), '\t')
}

func (s *session) print(pieces ...[]byte) error {
	for _, piece := range pieces {
		if _, err := s.stdout.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
