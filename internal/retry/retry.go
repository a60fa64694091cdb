// Package retry is the one layer that repeats failed requests: a store makes only one attempt. It also notices
// stalled requests, and limits how many run at once.
package retry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat/internal/fault"
)

var errStraggler = errors.New("far slower than other requests")

const (
	firstBackoff = 40 * time.Millisecond
	maxBackoff   = 3 * time.Second
	// A store that has never answered is more likely misnamed than down.
	firstContactPatience = 3 * time.Second
	firstAnswerPatience  = 15 * time.Second // allows for one stall
	watchInterval        = 20 * time.Millisecond
)

// Retrier runs requests to one store. It is safe for concurrent use.
type Retrier struct {
	Patience time.Duration // how long a request may go without progress
	Stall    time.Duration // how long one attempt may stay silent
	Logger   *slog.Logger
	Gate     *Gate

	Retries, Hedges atomic.Int64
	contacted       atomic.Bool
	gains           atomic.Int64 // counts the progress of all requests
}

// Request is one thing to get from the store.
type Request struct {
	URL string // for the log
	// Try makes one attempt. If it streams, it calls progress for each piece
	// that it will not have to ask for again.
	Try func(ctx context.Context, progress func()) error
	// Straggling is asked now and then whether an attempt of this age is better
	// abandoned for a new one. It is nil for requests that do not stream.
	Straggling func(age time.Duration) bool
}

// Do tries a request until it succeeds, fails for good, or has made no progress
// for too long.
func (r *Retrier) Do(ctx context.Context, req Request) error {
	since, backoff := time.Now(), firstBackoff
	for {
		leave, queued, err := r.enter(ctx)
		if err != nil {
			return err
		}
		since = since.Add(queued)
		progressed, err := r.attempt(ctx, req, leave)
		if progressed {
			since, backoff = time.Now(), firstBackoff
		}
		if ctx.Err() != nil && err != nil {
			return context.Cause(ctx)
		}
		if err == nil {
			r.gains.Add(1)
		}
		if err == nil || errors.Is(err, fault.ErrUnavailable) {
			r.contacted.Store(true)
		}
		patience := r.Patience
		switch {
		case errors.Is(err, errStraggler):
			r.Hedges.Add(1)
			continue
		case errors.Is(err, fault.ErrUnreachable):
			if !r.contacted.Load() {
				patience = min(patience, firstContactPatience)
			}
		case errors.As(err, new(stallError)) && !r.contacted.Load():
			patience, err = min(patience, firstAnswerPatience), fmt.Errorf("%w; check the endpoint URL and the network", err)
		case !errors.Is(err, fault.ErrUnavailable) && !errors.Is(err, fault.ErrInterrupted):
			return fault.NotEOF(err)
		}
		left := patience - time.Since(since)
		if left <= 0 {
			return fmt.Errorf("gave up after %v: %w", time.Since(since).Round(100*time.Millisecond), fault.NotEOF(err))
		}
		wait := min(backoff/4+rand.N(backoff*3/4), left)
		backoff = min(2*backoff, maxBackoff)
		r.Retries.Add(1)
		r.Logger.InfoContext(ctx, "retrying", "url", req.URL, "wait", wait, "error", err)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// enter waits at the gate, and returns how much of that time is not to count as
// retrying. Waiting behind requests that get on is no sign of a fault.
func (r *Retrier) enter(ctx context.Context) (leave func(error), excused time.Duration, err error) {
	began, gains := time.Now(), r.gains.Load()
	leave, err = r.Gate.enter(ctx)
	if r.gains.Load() != gains {
		excused = time.Since(began)
	}
	return leave, excused, err
}

type stallError time.Duration

func (e stallError) Error() string { return fmt.Sprintf("no data for %v", time.Duration(e)) }
func (stallError) Unwrap() error   { return fault.ErrInterrupted }

// attempt tries once, under a watchdog that cancels it when it stalls or straggles.
func (r *Retrier) attempt(ctx context.Context, req Request, leave func(error)) (progressed bool, err error) {
	defer func() { leave(err) }()
	defer fault.Recover(&err) // many goroutines call the store
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	began := time.Now()
	var heard atomic.Int64 // the attempt's age when the store was last heard
	var watchdog atomic.Pointer[time.Timer]
	var watch func()
	watch = func() {
		switch age := time.Since(began); {
		case ctx.Err() != nil:
		case age-time.Duration(heard.Load()) >= r.Stall:
			cancel(stallError(r.Stall))
		case req.Straggling != nil && req.Straggling(age):
			cancel(errStraggler)
		default:
			watchdog.Store(time.AfterFunc(max(watchInterval, age/16), watch))
		}
	}
	watchdog.CompareAndSwap(nil, time.AfterFunc(watchInterval, watch))
	hear := func() {
		heard.Store(int64(time.Since(began)))
		r.contacted.Store(true)
	}
	err = req.Try(context.WithValue(ctx, hearKey{}, hear), func() {
		progressed = true
		r.gains.Add(1)
		hear()
	})
	watchdog.Load().Stop()
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return progressed, err
}

type hearKey struct{}

// Heard tells the watchdog of the attempt that ctx belongs to that the store is
// not silent, though nothing is gained yet.
func Heard(ctx context.Context) {
	if hear, ok := ctx.Value(hearKey{}).(func()); ok {
		hear()
	}
}
