package incremental_test

import (
	"context"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3test"
)

type Event struct {
	Country string
	Cents   int64
}

type Revenue struct{ Cents map[string]int64 }

func hourly(ctx context.Context, in *inputformat.Input[Event]) (Revenue, error) {
	job := incremental.New(in, "s3://lake/_state/revenue", func(_ context.Context, batch *incremental.Batch[Event], revenue *Revenue) error {
		for event, err := range batch.Records() {
			if err != nil {
				return err
			}
			revenue.Cents[event.Country] += event.Cents
		}
		return nil // commits the revenue and the progress, in one write
	})
	return job.Run(ctx)
}

func Example() {
	srv := s3test.NewServer()
	defer srv.Close()
	in := &inputformat.Input[Event]{Store: srv.Store(), Format: jsonl.Values[Event]{}, Paths: []string{"s3://lake/events/"}}

	srv.Put("s3://lake/events/10h.json", []byte(`{"country":"DE","cents":5}`))
	fmt.Println(hourly(context.Background(), in))
	srv.Put("s3://lake/events/09h-late.json", []byte(`{"country":"DE","cents":2}`))
	fmt.Println(hourly(context.Background(), in))
	// Output:
	// {map[DE:5]} <nil>
	// {map[DE:7]} <nil>
}
