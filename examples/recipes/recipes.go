// Package recipes holds short jobs, to be copied and not imported. docs/guides/recipes.md shows some of them.
package recipes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/manifest"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/text"
)

// An Order is the record of most recipes.
type Order struct {
	ID    int64
	Cents int64
	Day   time.Time // from the directory day=2026-03-01
}

// Total sums the orders from some day on.
func Total(ctx context.Context, path string, firstDay time.Time) (int64, error) {
	in, err := s3input.New(ctx, auto.Structs[Order](), path)
	if err != nil {
		return 0, err
	}
	in.Filters = []inputformat.Filter{inputformat.Col("day").Ge(firstDay)}
	var total atomic.Int64
	err = in.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[Order]) error {
		var cents int64
		for r.Next() {
			cents += r.Record().Cents
		}
		total.Add(cents)
		return nil // an error of the reader fails the scan by itself
	})
	return total.Load(), err
}

// Denied counts by address the requests that S3 refused.
func Denied(ctx context.Context, path, firstDay, lastDay string) (map[string]int, error) {
	in, err := s3input.New(ctx, awslogs.Format[awslogs.S3Access]{}, path)
	if err != nil {
		return nil, err
	}
	in.Filters = []inputformat.Filter{inputformat.Dates(firstDay, lastDay)}
	denied := map[string]int{}
	for request, err := range in.Records(ctx) {
		if err != nil {
			return nil, err
		}
		if request.HTTPStatus == 403 {
			denied[request.RemoteIP.String()]++
		}
	}
	return denied, nil
}

// Traces prints each stack trace, and where it stands.
func Traces(ctx context.Context, path string, out io.Writer) error {
	in, err := s3input.New(ctx, text.Lines{RecordStart: regexp.MustCompile(`^\d{4}-\d\d-\d\d `)}, path)
	if err != nil {
		return err
	}
	for entry, err := range in.LocatedRecords(ctx) {
		if err != nil {
			return err
		}
		if strings.Contains(entry.Record.Text, "\n\tat ") {
			fmt.Fprintf(out, "%q at %d: %q\n", entry.Object.URL, entry.Record.Offset, entry.Record.Text)
		}
	}
	return nil
}

// Sift counts the sound orders, and writes the others to a log.
func Sift(ctx context.Context, path string, rejects io.Writer) (sound int, _ error) {
	in, err := s3input.New(ctx, jsonl.Values[Order]{Reject: func(record []byte, why *inputformat.Error) error {
		_, err := fmt.Fprintf(rejects, "%q: %v\n", record, why)
		return err
	}}, path)
	if err != nil {
		return 0, err
	}
	for _, err := range in.Records(ctx) {
		if err != nil {
			return 0, err
		}
		sound++
	}
	return sound, nil
}

// Hourly adds the orders that are new to the total of all earlier runs.
func Hourly(ctx context.Context, path, state string) (int64, error) {
	in, err := s3input.New(ctx, auto.Structs[Order](), path)
	if err != nil {
		return 0, err
	}
	return incremental.New(in, state, func(_ context.Context, batch *incremental.Batch[Order], total *int64) error {
		for order, err := range batch.Records() {
			if err != nil {
				return err
			}
			*total += order.Cents
		}
		return nil
	}).Run(ctx)
}

// Plan sends a message for each split of what an inventory has below orders/.
func Plan(ctx context.Context, inventory string, send func(message []byte) error) error {
	in, err := s3input.New(ctx, auto.Structs[Order]())
	if err != nil {
		return err
	}
	in.Manifest, in.Filters = manifest.Files(inventory), []inputformat.Filter{inputformat.Include("/orders/")}
	for split, err := range in.Splits(ctx) {
		if err != nil {
			return err
		}
		message, err := json.Marshal(split)
		if err != nil {
			return err
		}
		if err := send(message); err != nil {
			return err
		}
	}
	return nil
}

// Work sums the orders of one message. The input needs the same format, and no paths.
func Work(ctx context.Context, in *inputformat.Input[Order], message []byte) (cents int64, _ error) {
	var split inputformat.Split
	if err := json.Unmarshal(message, &split); err != nil {
		return 0, err
	}
	r, err := in.Open(ctx, split)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	for r.Next() {
		cents += r.Record().Cents
	}
	return cents, r.Err()
}

// UntilStopped reads until ctx ends, and keeps what is left in a file, from which it goes on the next time.
func UntilStopped(ctx context.Context, in *inputformat.Input[Order], rest string, process inputformat.ScanFunc[Order]) error {
	var job *inputformat.Job[Order]
	switch file, err := os.Open(rest); {
	case err == nil:
		defer file.Close()
		job = in.Resume(inputformat.ReadSplits(file))
	case errors.Is(err, os.ErrNotExist):
		job = in.Start(context.WithoutCancel(ctx)) // the listing must outlive ctx
	default:
		return err
	}
	defer job.Close()
	scanErr := job.Scan(ctx, process)
	return errors.Join(scanErr, inputformat.SaveSplits(rest, job.Rest()))
}
