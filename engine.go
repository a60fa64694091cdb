package inputformat

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/fetch"
	"github.com/inputformat/inputformat/internal/retry"
)

// Stats are running totals.
type Stats struct {
	Listed  int64 // objects that listings have yielded
	LeftOut int64 // objects that were listed but hidden, unmatched or filtered out
	Objects int64 // objects opened at their start
	Skipped int64 // skips under [Skip]

	Records   int64 // delivered
	Truncated int64 // of those, cut short by the format's choice
	Dropped   int64 // passed over by the format's choice

	Bytes int64 // fetched
	Done  int64 // stored bytes of the ranges that have been read

	Lists, Heads, Gets int64 // requests, with their retries
	Retries            int64 // requests repeated after a fault
	Hedges             int64 // requests repeated for being slow
}

// engine is what the listings and readers of one Input share. It is a Store
// whose calls are retried and counted.
type engine struct {
	Store
	Tuning
	retrier *retry.Retrier
	pool    *fetch.Pool

	skip     Skip
	reporter sync.Mutex
	reported []string     // the last objects that were skipped whole
	decoding atomic.Int64 // open decoders

	listed, leftOut, objects, skipped atomic.Int64
	records, truncated, dropped       atomic.Int64
	done, lists, heads                atomic.Int64
}

func newEngine(store Store, t Tuning, skip Skip) *engine {
	t = t.withDefaults()
	retrier := &retry.Retrier{Patience: t.RetryFor, Stall: t.StallTimeout, Logger: t.Logger, Gate: retry.NewGate(t.Requests)}
	e := &engine{Store: store, Tuning: t, retrier: retrier, skip: skip}
	e.pool = fetch.NewPool(retrier, t.Memory/4*3, t.ChunkSize, t.Workers)
	return e
}

// Small budgets stop shrinking the limits where ordinary data would be refused.
func (e *engine) maxRecord() int64  { return clamp(e.Memory/4, 1<<20, DefaultMaxRecord) }
func (e *engine) maxScratch() int64 { return max(e.Memory/2, 8<<20) }

func (e *engine) List(ctx context.Context, req ListRequest) (page Page, err error) {
	err = e.retrier.Do(ctx, retry.Request{URL: req.Prefix, Try: func(ctx context.Context, _ func()) (err error) {
		e.lists.Add(1)
		page, err = e.Store.List(ctx, req)
		return err
	}})
	if err != nil {
		return Page{}, locate(req.Prefix, -1, err)
	}
	return page, nil
}

func (e *engine) Stat(ctx context.Context, url string) (o Object, err error) {
	err = e.retrier.Do(ctx, retry.Request{URL: url, Try: func(ctx context.Context, _ func()) (err error) {
		e.heads.Add(1)
		o, err = e.Store.Stat(ctx, url)
		return err
	}})
	if err != nil {
		return Object{}, locate(url, -1, err)
	}
	return o, nil
}

func (e *engine) Get(ctx context.Context, o Object, start, end int64) (io.ReadCloser, error) {
	buf := make([]byte, end-start)
	if err := e.pool.ReadAt(ctx, e.remote(o), buf, start); err != nil {
		return nil, locate(o.URL, -1, err)
	}
	return io.NopCloser(bytes.NewReader(buf)), nil
}

func (e *engine) remote(o Object) fetch.Object {
	return fetch.Object{URL: o.URL, Size: o.Size, Get: func(ctx context.Context, start, end int64) (io.ReadCloser, error) {
		return e.Store.Get(ctx, o, start, end)
	}}
}

// skips reports whether err is to be passed over, and if so reports it.
func (e *engine) skips(err *Error) bool {
	if !e.skip.covers(err) {
		return false
	}
	e.reporter.Lock()
	defer e.reporter.Unlock()
	if !errors.Is(err, ErrCorrupt) { // every range of the object meets the same error
		if slices.Contains(e.reported, err.URL) {
			return true
		}
		e.reported = append(e.reported[max(0, len(e.reported)-e.Workers):], err.URL)
	}
	if e.skipped.Add(1); e.skip.Report == nil {
		e.Logger.Warn("skipped", "url", err.URL, "reason", err.Err)
	} else {
		e.skip.Report(err)
	}
	return true
}

func (e *engine) stats() Stats {
	return Stats{
		Listed: e.listed.Load(), LeftOut: e.leftOut.Load(), Objects: e.objects.Load(), Skipped: e.skipped.Load(),
		Records: e.records.Load(), Truncated: e.truncated.Load(), Dropped: e.dropped.Load(),
		Bytes: e.pool.Bytes.Load(), Done: e.done.Load(),
		Lists: e.lists.Load(), Heads: e.heads.Load(), Gets: e.pool.Gets.Load(),
		Retries: e.retrier.Retries.Load(), Hedges: e.retrier.Hedges.Load(),
	}
}
