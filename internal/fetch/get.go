package fetch

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat/internal/retry"
)

// maxHedges bounds how often one request is abandoned for being slow.
const maxHedges = 2

// Object is one fixed version of something to read.
type Object struct {
	URL  string
	Size int64
	Get  func(ctx context.Context, start, end int64) (io.ReadCloser, error)
}

// ReadAt fills buf from offset, in parallel chunks and outside the budget.
func (p *Pool) ReadAt(ctx context.Context, o Object, buf []byte, offset int64) error {
	size := max(p.chunkSize, 64<<10)
	if int64(len(buf)) <= size {
		return p.fill(ctx, o, buf, offset, func(int) {})
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(p.retrier.Gate.Limit())
	for at := int64(0); at < int64(len(buf)); at += size {
		part := buf[at:min(at+size, int64(len(buf)))]
		group.Go(func() error { return p.fill(ctx, o, part, offset+at, func(int) {}) })
	}
	return group.Wait()
}

// fill reads len(buf) bytes at offset, and tells arrived how many it has so far.
// Each attempt goes on where the last one ended.
func (p *Pool) fill(ctx context.Context, o Object, buf []byte, offset int64, arrived func(int)) error {
	var (
		filled   int
		answered atomic.Bool
		hedges   atomic.Int32
	)
	try := func(ctx context.Context, progress func()) error {
		answered.Store(false)
		p.Gets.Add(1)
		began, wanted := time.Now(), len(buf)-filled
		body, err := o.Get(ctx, offset+int64(filled), offset+int64(len(buf)))
		if err != nil {
			return err
		}
		defer body.Close()
		answered.Store(true)
		retry.Heard(ctx)
		latency := time.Since(began)
		p.pace.answered(latency)
		for filled < len(buf) {
			n, err := body.Read(buf[filled:])
			if n > 0 {
				filled += n
				p.Bytes.Add(int64(n))
				progress()
				arrived(filled)
			}
			if err != nil && filled < len(buf) {
				// Not wrapped: an io.EOF here must never pass for the end of the data.
				return fmt.Errorf("%w at byte %d: %s", retry.ErrInterrupted, offset+int64(filled), err.Error())
			}
		}
		p.pace.finished(int64(wanted), time.Since(began)-latency)
		return nil
	}
	straggling := func(age time.Duration) bool {
		if hedges.Load() >= maxHedges || !p.pace.hedge(age, answered.Load(), int64(len(buf))) {
			return false
		}
		hedges.Add(1)
		return true
	}
	return p.retrier.Do(ctx, retry.Request{URL: o.URL, Try: try, Straggling: straggling})
}
