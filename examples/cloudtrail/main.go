// Command cloudtrail says which API calls failed most often in some days of
// CloudTrail logs, which lie in partitions called dt.
//
//	go run ./examples/cloudtrail                                         # sample data in an embedded S3
//	go run ./examples/cloudtrail s3://lake/trail/ 2026-03-02 2026-03-03  # your own
package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
)

// event has the fields of a CloudTrail record that the job needs.
type event struct {
	EventSource string `json:"eventSource"`
	EventName   string `json:"eventName"`
	ErrorCode   string `json:"errorCode,omitempty"`
}

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, args []string) error {
	var config s3input.Config
	if len(args) == 0 {
		srv := s3test.NewServer()
		defer srv.Close()
		config.Client, args = srv.Client(), []string{"s3://lake/trail/", "2026-03-02", "2026-03-03"}
		if err := putSamples(srv); err != nil {
			return err
		}
	} else if len(args) != 3 {
		return errors.New("usage: cloudtrail PATH FIRST-DAY LAST-DAY")
	}
	store, err := s3input.NewStore(ctx, config)
	if err != nil {
		return err
	}
	in := &inputformat.Input[event]{
		Store: store, Format: jsonl.Values[event]{}, Paths: args[:1],
		Filters: []inputformat.Filter{inputformat.Where("dt>=" + args[1]), inputformat.Where("dt<=" + args[2])},
	}
	defer in.Close()

	failures, err := countFailures(ctx, in)
	if err != nil {
		return err
	}
	commonest := slices.SortedFunc(maps.Keys(failures), func(a, b event) int {
		return cmp.Or(failures[b]-failures[a], cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	for _, e := range commonest[:min(len(commonest), 10)] {
		fmt.Fprintf(out, "%6d %q\n", failures[e], e)
	}
	fmt.Fprintf(out, "%d events in %d objects\n", in.Stats().Records, in.Stats().Objects)
	return nil
}

func countFailures(ctx context.Context, in *inputformat.Input[event]) (map[event]int, error) {
	var mu sync.Mutex
	total := map[event]int{}
	err := in.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[event]) error {
		failures := map[event]int{}
		for r.Next() {
			if e := r.Record(); e.ErrorCode != "" {
				failures[e]++
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for e, n := range failures {
			total[e] += n
		}
		return r.Err()
	})
	return total, err
}

// putSamples makes up four days of logs, an object for each hour.
func putSamples(srv *s3test.Server) error {
	calls := []event{{"s3.amazonaws.com", "GetObject", ""}, {"s3.amazonaws.com", "GetObject", "NoSuchKey"}, {"sts.amazonaws.com", "AssumeRole", "AccessDenied"}}
	var document struct{ Records []event }
	for i := range 100 {
		document.Records = append(document.Records, calls[i%7%3])
	}
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	if err := errors.Join(json.NewEncoder(w).Encode(document), w.Close()); err != nil {
		return err
	}
	for hour := range 4 * 24 {
		srv.Put(fmt.Sprintf("s3://lake/trail/dt=2026-03-%02d/CloudTrail_%02d.json.gz", 1+hour/24, hour%24), file.Bytes())
	}
	return nil
}
