// Command cloudtrail says which API calls failed most often in some days of a trail, in all
// its accounts and regions. It lists only those days:
//
//	AWSLogs/111122223333/CloudTrail/eu-west-1/2026/03/02/111122223333_CloudTrail_eu-west-1_….json.gz
//
//	go run ./examples/cloudtrail                                            # sample data in an embedded S3
//	go run ./examples/cloudtrail s3://trail/AWSLogs/ 2026-03-02 2026-03-03  # your own
package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
)

type failure struct{ source, name, code string }

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, args []string) error {
	var config s3input.Config
	if len(args) == 0 {
		srv := sampleTrail()
		defer srv.Close()
		config.Client, args = srv.Client(), []string{"s3://trail/AWSLogs/", "2026-03-02", "2026-03-03"}
	} else if len(args) != 3 {
		return errors.New("usage: cloudtrail PATH FIRST-DAY LAST-DAY")
	}
	store, err := s3input.NewStore(ctx, config)
	if err != nil {
		return err
	}
	in := &inputformat.Input[awslogs.CloudTrail]{
		Store: store, Format: awslogs.Format[awslogs.CloudTrail]{}, Paths: args[:1],
		Filters: []inputformat.Filter{inputformat.Dates(args[1], args[2])},
	}
	defer in.Close()

	failures, err := countFailures(ctx, in)
	if err != nil {
		return err
	}
	commonest := slices.SortedFunc(maps.Keys(failures), func(a, b failure) int {
		return cmp.Or(failures[b]-failures[a], cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	for _, f := range commonest[:min(len(commonest), 10)] {
		fmt.Fprintf(out, "%6d %q\n", failures[f], f)
	}
	fmt.Fprintf(out, "%d events in %d objects\n", in.Stats().Records, in.Stats().Objects)
	return nil
}

func countFailures(ctx context.Context, in *inputformat.Input[awslogs.CloudTrail]) (map[failure]int, error) {
	var mu sync.Mutex
	total := map[failure]int{}
	err := in.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[awslogs.CloudTrail]) error {
		failures := map[failure]int{}
		for r.Next() {
			if e := r.Record(); e.ErrorCode != "" {
				failures[failure{e.EventSource, e.EventName, e.ErrorCode}]++
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for f, n := range failures {
			total[f] += n
		}
		return nil
	})
	return total, err
}

// sampleTrail makes up four days in two regions, with a log and a digest for every other hour.
func sampleTrail() *s3test.Server {
	calls := []string{
		`{"eventSource":"s3.amazonaws.com","eventName":"GetObject"}`,
		`{"eventSource":"s3.amazonaws.com","eventName":"GetObject","errorCode":"NoSuchKey"}`,
		`{"eventSource":"sts.amazonaws.com","eventName":"AssumeRole","errorCode":"AccessDenied"}`,
	}
	var events []string
	for i := range 100 {
		events = append(events, calls[i%7%3])
	}
	files := map[string][]byte{
		"CloudTrail":        gzipped(`{"Records":[` + strings.Join(events, ",") + `]}`),
		"CloudTrail-Digest": gzipped(`{"awsAccountId":"111122223333","logFiles":[]}`),
	}
	srv := s3test.NewServer()
	for kind, file := range files {
		for hour := range 4 * 24 {
			region, day := []string{"eu-west-1", "us-east-1"}[hour%2], 1+hour/24
			dir := fmt.Sprintf("s3://trail/AWSLogs/111122223333/%s/%s/2026/03/%02d/", kind, region, day)
			srv.Put(dir+fmt.Sprintf("111122223333_%s_%s_202603%02dT%02d00Z.json.gz", kind, region, day, hour%24), file)
		}
	}
	return srv
}

func gzipped(text string) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	io.WriteString(w, text)
	_ = w.Close() // writing to memory does not fail
	return file.Bytes()
}
