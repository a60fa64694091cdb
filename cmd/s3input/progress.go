package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"github.com/inputformat/inputformat"
)

const progressDelay, progressInterval = time.Second, 100 * time.Millisecond

func (s *session[T]) startProgress(ctx context.Context, mayShow bool) {
	if mayShow && s.progress && isTerminal(s.stderr.to) {
		s.stopProgress = s.showProgress(ctx)
	}
}

// showProgress draws a bar once the work has proved long, and returns what erases it.
func (s *session[T]) showProgress(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	began := time.Now()
	wg.Go(func() {
		select {
		case <-time.After(progressDelay):
		case <-ctx.Done():
			return
		}
		var total atomic.Int64
		wg.Go(func() { total.Store(s.totalBytes(ctx)) })
		for bar, known := s.newBar(-1), false; ; {
			if !known && total.Load() > 0 {
				_ = bar.Finish() // here and below: a bar that cannot be drawn is no failure
				bar, known = s.newBar(total.Load()), true
			}
			done := s.in.Stats().Done
			bar.Describe(describeProgress(done, total.Load(), time.Since(began)))
			_ = bar.Set64(done)
			select {
			case <-time.After(progressInterval):
			case <-ctx.Done():
				_ = bar.Finish()
				return
			}
		}
	})
	return func() {
		cancel()
		wg.Wait()
	}
}

func (s *session[T]) newBar(total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(s.stderr.to), progressbar.OptionFullWidth(), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionSetSpinnerChangeInterval(0))
}

// describeProgress takes a total of 0 if that is not known. The bar's own rate would be wrong: the bar
// opens late, and takes all that was read by then for the work of an instant.
func describeProgress(done, total int64, elapsed time.Duration) string {
	rate := float64(done) / elapsed.Seconds()
	text := fmt.Sprintf("%s, %s/s", humanize.IBytes(uint64(done)), humanize.IBytes(uint64(rate)))
	if done == 0 || done >= total {
		return text
	}
	return fmt.Sprintf("%s, %v left", text, time.Duration(float64(total-done)/rate)*time.Second)
}

// totalBytes lists the input a second time, since the job's own listing keeps
// only a little ahead of the reading. It returns 0 if the total is not to be had.
func (s *session[T]) totalBytes(ctx context.Context) (total int64) {
	if s.state != "" || s.shard != "" {
		return 0
	}
	filters, _ := s.filters() // checked already
	again := &inputformat.Input[T]{Store: s.in.Store, Paths: s.in.Paths, Filters: filters, Shallow: s.in.Shallow, Hidden: s.in.Hidden, Raw: s.in.Raw}
	again.Requests = 16
	for o, err := range again.ListStatus(ctx) {
		if err != nil {
			return 0
		}
		total += o.Size
	}
	return total
}
