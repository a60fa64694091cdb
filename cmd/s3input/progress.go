package main

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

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
			_ = bar.Set64(s.in.Stats().Done)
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
		progressbar.OptionShowBytes(true), progressbar.OptionUseIECUnits(true), progressbar.OptionShowCount(),
		progressbar.OptionSetSpinnerChangeInterval(0))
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
