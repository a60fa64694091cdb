// Command etl turns the JSON events that are new under a path into Parquet, partitioned by day. Run it as
// often as you like, and kill it at any moment: each line ends up once in the output, or once in OUT/_rejects/.
//
//	go run ./examples/etl s3://lake/events/ s3://lake/orders/ s3://lake/_state/orders
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/toparquet"
	"github.com/inputformat/inputformat/tabular"
)

// An Event is a line such as {"id":1,"time":"2026-03-01T12:00:00Z","cents":3}.
type Event struct {
	ID    int64     `json:"id"`
	Time  time.Time `json:"time" parquet:"time,timestamp(microsecond)"`
	Cents int64     `json:"cents"`
}

// A Row is an event in the directory of its day.
type Row struct {
	Event
	Day tabular.Date
}

func etl(ctx context.Context, from, to, state string) error {
	in, err := s3input.New(ctx, jsonl.Values[Event]{Reject: sink.Reject}, from)
	if err != nil {
		return err
	}
	defer in.Close()
	in.Logger = slog.Default()
	out := sink.New(to, toparquet.Format[Row]{}, "day")
	job := sink.Incremental(in, out, state, func(e Event, emit func(Row) error) error {
		if e.Time.IsZero() {
			return fmt.Errorf("%w: it has no time", sink.ErrBadRecord)
		}
		return emit(Row{Event: e, Day: tabular.Date(e.Time.UTC())})
	})
	_, err = job.Run(ctx)
	return err
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: etl IN OUT STATE")
	}
	if err := etl(context.Background(), os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}
