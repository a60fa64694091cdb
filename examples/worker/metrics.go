package main

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/metric"

	"github.com/inputformat/inputformat"
)

// observe publishes an input's Stats as counters of OpenTelemetry, which reads them at each collection.
func observe(meter metric.Meter, stats func() inputformat.Stats) (err error) {
	for name, count := range map[string]func(inputformat.Stats) int64{
		"inputformat.objects":  func(s inputformat.Stats) int64 { return s.Objects },
		"inputformat.records":  func(s inputformat.Stats) int64 { return s.Records },
		"inputformat.dropped":  func(s inputformat.Stats) int64 { return s.Dropped },
		"inputformat.skipped":  func(s inputformat.Stats) int64 { return s.Skipped },
		"inputformat.bytes":    func(s inputformat.Stats) int64 { return s.Bytes },
		"inputformat.requests": func(s inputformat.Stats) int64 { return s.Gets + s.Heads + s.Lists },
		"inputformat.retries":  func(s inputformat.Stats) int64 { return s.Retries },
	} {
		_, failure := meter.Int64ObservableCounter(name, metric.WithInt64Callback(func(_ context.Context, o metric.Int64Observer) error {
			o.Observe(count(stats()))
			return nil
		}))
		err = errors.Join(err, failure)
	}
	return err
}
