//go:build unix

package main

import (
	"bufio"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	standardcsv "encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

// A contestant is a function of this program, or another program.
type contestant struct {
	name    string
	want    func(dataset) int64
	run     func(ctx context.Context, prefix string) (report, error)
	program *program
}

// report is the last line that a contestant prints.
type report struct{ answer, requests, bytes int64 }

func records(d dataset) int64 { return d.Records }
func objects(d dataset) int64 { return d.Objects }

var (
	countViews  = contestant{name: "count views", want: records, run: count(text.Views{})}
	countLines  = contestant{name: "count lines", want: records, run: count(text.Lines{})}
	countPairs  = contestant{name: "count pairs", want: records, run: count(seqfile.Views{})}
	countRows   = contestant{name: "count rows", want: records, run: count(csv.Views{})}
	catViews    = contestant{name: "cat", want: records, run: cat}
	listObjects = contestant{name: "list", want: objects, run: list}

	discardRanges = contestant{name: "SDK, discarding 32 ranges at once", want: func(d dataset) int64 { return d.Bytes }, run: sdk(discard)}
	scanBytes     = contestant{name: "SDK and Scanner.Bytes", want: records, run: sdk(scan(func(s *bufio.Scanner) { s.Bytes() }))}
	scanText      = contestant{name: "SDK and Scanner.Text", want: records, run: sdk(scan(func(s *bufio.Scanner) { kept = s.Text() }))}
	readCSV       = contestant{name: "SDK and encoding/csv", want: records, run: sdk(countCSV)}
	paginate      = contestant{name: "SDK's paginator", want: objects, run: sdk(func(j *sdkJob, _ types.Object) { j.total.Add(1) })}
)

// kept makes Scanner.Text allocate, as it must for a caller who keeps the line.
var kept string //nolint:unused // only written

// play acts as the store or as a contestant.
func play(role string, args []string) error {
	ctx := context.Background()
	if role == "store" {
		return serve(ctx, args[0], args[1], args[2])
	}
	stop, err := profile()
	if err != nil {
		return err
	}
	defer stop()
	r := raceCalled(args[0])
	for _, c := range append([]contestant{r.ours}, r.peers...) {
		if c.name == role {
			got, err := c.run(ctx, args[1])
			fmt.Println(got.answer, got.requests, got.bytes)
			return err
		}
	}
	return fmt.Errorf("no contestant is called %q", role)
}

func reportOf(answer int64, s inputformat.Stats) report {
	return report{answer, s.Gets + s.Heads + s.Lists, s.Bytes}
}

func count[T any](format inputformat.Format[T]) func(context.Context, string) (report, error) {
	return func(ctx context.Context, prefix string) (report, error) {
		in, err := s3input.New(ctx, format, prefix)
		if err != nil {
			return report{}, err
		}
		var total atomic.Int64
		err = in.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[T]) error {
			var n int64
			for r.Next() {
				n++
			}
			total.Add(n)
			return nil
		})
		return reportOf(total.Load(), in.Stats()), err
	}
}

func cat(ctx context.Context, prefix string) (report, error) {
	in, err := s3input.New(ctx, text.Views{}, prefix)
	if err != nil {
		return report{}, err
	}
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	for line, err := range in.Records(ctx) {
		if err != nil {
			return report{}, err
		}
		_, _ = out.Write(line.Bytes) // Flush repeats any error
		_ = out.WriteByte('\n')
	}
	return reportOf(in.Stats().Records, in.Stats()), out.Flush()
}

func list(ctx context.Context, prefix string) (report, error) {
	in, err := s3input.New(ctx, text.Views{}, prefix)
	if err != nil {
		return report{}, err
	}
	for _, err := range in.ListStatus(ctx) {
		if err != nil {
			return report{}, err
		}
	}
	return reportOf(in.Stats().Listed, in.Stats()), nil
}

// sdkJob is what people write without the library: a paginator and 32 goroutines.
type sdkJob struct {
	ctx    context.Context
	client *s3.Client
	bucket string
	group  errgroup.Group
	total  atomic.Int64
}

func sdk(each func(*sdkJob, types.Object)) func(context.Context, string) (report, error) {
	return func(ctx context.Context, url string) (report, error) {
		store, err := s3input.NewStore(ctx, s3input.Config{}) // only for a client with the same settings
		if err != nil {
			return report{}, err
		}
		bucket, prefix := parse(url)
		j := &sdkJob{ctx: ctx, bucket: bucket, client: s3.New(store.Client().Options(), tuned)}
		j.group.SetLimit(sdkRequests)
		for pages := s3.NewListObjectsV2Paginator(j.client, &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix}); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return report{}, err
			}
			for _, o := range page.Contents {
				each(j, o)
			}
		}
		err = j.group.Wait()
		return report{answer: j.total.Load()}, err
	}
}

const sdkRequests = 32

func tuned(o *s3.Options) {
	o.HTTPClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: sdkRequests}}
	o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
}

func (j *sdkJob) get(key, span *string, consume func(io.Reader) (int64, error)) {
	j.group.Go(func() error {
		out, err := j.client.GetObject(j.ctx, &s3.GetObjectInput{Bucket: &j.bucket, Key: key, Range: span})
		if err != nil {
			return err
		}
		n, err := consume(out.Body)
		j.total.Add(n)
		return cmp.Or(err, out.Body.Close())
	})
}

func discard(j *sdkJob, o types.Object) {
	const size = 8 << 20
	for at := int64(0); at < *o.Size; at += size {
		j.get(o.Key, aws.String(fmt.Sprintf("bytes=%d-%d", at, at+size-1)), func(r io.Reader) (int64, error) {
			return io.CopyBuffer(struct{ io.Writer }{io.Discard}, r, make([]byte, 256<<10))
		})
	}
}

func countCSV(j *sdkJob, o types.Object) {
	j.get(o.Key, nil, func(body io.Reader) (rows int64, err error) {
		r := standardcsv.NewReader(bufio.NewReaderSize(body, 64<<10))
		for r.ReuseRecord = true; err == nil; rows++ {
			_, err = r.Read()
		}
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return rows - 2, err // less the header and the end
	})
}

func scan(take func(*bufio.Scanner)) func(*sdkJob, types.Object) {
	return func(j *sdkJob, o types.Object) {
		j.get(o.Key, nil, func(r io.Reader) (lines int64, err error) {
			switch path.Ext(*o.Key) {
			case ".gz":
				if r, err = gzip.NewReader(r); err != nil {
					return 0, err
				}
			case ".bz2":
				r = bzip2.NewReader(r)
			}
			scanner := bufio.NewScanner(r)
			for scanner.Buffer(make([]byte, 64<<10), 64<<20); scanner.Scan(); lines++ {
				take(scanner)
			}
			return lines, scanner.Err()
		})
	}
}
