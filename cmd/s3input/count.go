package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

// unseen is a record that only has to decode. Its type is that of text's records, so that
// the fastest format needs no conversion.
type unseen = text.View

func decoded(f formats) auto.Format[unseen] {
	count := func(files tabular.Files, choice tabular.Choice) inputformat.Format[unseen] {
		return discard(tabular.Count(files, choice))
	}
	all := auto.Format[unseen]{
		Text: f.text, CSV: discard(f.csv), JSON: discard(f.json), SequenceFile: discard(f.seqfile),
		Parquet: count(parquet.Files{}, f.choice), ORC: count(orc.Files{}, f.choice), Avro: count(avro.Files{}, f.choice),
		Delta: formatOf(f, f.delta, count), Iceberg: formatOf(f, f.iceberg, count),
	}
	if f.picks {
		all.JSON = discard(f.picker)
	}
	return all
}

func discard[T any](f inputformat.Format[T]) inputformat.Format[unseen] {
	return inputformat.Map(f, func(*T, *unseen) error { return nil })
}

var countVerb = verb[unseen]{
	usage: usage{
		name: "count", short: "Count the records, decoding them in parallel; of Parquet and ORC, from the footers",
		example: `  s3input count s3://lake/logs/
  s3input count --stats --memory 64MiB 's3://lake/logs/**/*.gz'`,
		plans: true, decodes: true, runs: true,
	},
	format: decoded,
	run:    countRecords,
}

func countRecords(ctx context.Context, s *session[unseen]) error {
	var total atomic.Int64
	s.records = &total
	tally := func(_ context.Context, r *inputformat.RecordReader[unseen]) error {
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
	printTotal := sync.OnceValue(func() error {
		_, err := fmt.Fprintln(s.stdout, total.Load())
		return err
	})
	err := s.read(ctx, true, func(all scanner[unseen]) error {
		scan := all.scan
		if s.limit < math.MaxInt64 {
			scan = all.scanInOrder
		}
		err := cmp.Or(scan(tally), notATable(ctx))
		if err == nil && s.readsAll() {
			err = s.picker.unseen()
		}
		s.stopProgress()
		// A partial count means something only beside the rest, or a state that was asked to stop.
		isWanted := err == nil || errors.Is(err, errLimit) || s.rest != "" || s.state != "" && ctx.Err() != nil
		if !isWanted {
			return unprinted{err}
		}
		if err := printTotal(); err != nil {
			return unprinted{err}
		}
		return err
	})
	if err := cmp.Or(err, notATable(ctx)); err != nil {
		return err
	}
	s.stopProgress()
	return printTotal() // if nothing was new
}
