package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/retry"
)

const (
	// maxHedges bounds how often one request is abandoned for being slow.
	maxHedges = 2
	// maxMismatches is how often a checksum must fail before the object is blamed.
	maxMismatches = 3
	// maxRestarts is how often a body starts over for the sake of its checksum.
	// After that it resumes, or a link that breaks every answer would never finish.
	maxRestarts = 8
)

// Object is one fixed version of something to read.
type Object struct {
	URL  string
	Size int64
	Get  func(ctx context.Context, start, end int64) (io.ReadCloser, error)
}

// ReadAt fills buf from offset, in parallel chunks. The buffer is the caller's to budget.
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

// fill reads len(buf) bytes at offset, and tells usable how many may be used so far.
func (p *Pool) fill(ctx context.Context, o Object, buf []byte, offset int64, usable func(int)) error {
	t := &transfer{pool: p, object: o, buf: buf, offset: offset, usable: usable}
	return p.retrier.Do(ctx, retry.Request{URL: o.URL, Try: t.try, Straggling: t.straggling})
}

// transfer is the attempts to fill one buffer. Each goes on where the last one
// ended, unless a checksum needs it to start over.
type transfer struct {
	pool   *Pool
	object Object
	buf    []byte
	offset int64
	usable func(int)

	filled, furthest     int
	mismatches, restarts int

	// The watchdog asks for these, from another goroutine.
	answered atomic.Bool
	hedges   atomic.Int32
}

func (t *transfer) try(ctx context.Context, progress func()) error {
	growStack()
	p := t.pool
	t.answered.Store(false)
	p.Gets.Add(1)
	began, wanted := time.Now(), len(t.buf)-t.filled
	body, err := t.object.Get(ctx, t.offset+int64(t.filled), t.offset+int64(len(t.buf)))
	if err != nil {
		return err
	}
	defer body.Close()
	t.answered.Store(true)
	retry.Heard(ctx)
	latency := time.Since(began)
	p.pace.answered(latency)

	asksForAll := int64(wanted) == t.object.Size
	err = t.read(ctx, body, progress)
	if err == nil && asksForAll {
		err = t.expectEnd(body)
	}
	switch {
	case errors.Is(err, fault.ErrUnverified):
		return t.startOver(err)
	case errors.Is(err, fault.ErrChanged):
		return err
	case t.filled < len(t.buf):
		return t.interrupted(err)
	case asksForAll && err != io.EOF:
		t.filled-- // nothing shows that the object ends here, so ask for its end again
		return t.interrupted(err)
	}
	t.usable(t.filled)
	p.pace.finished(int64(wanted), time.Since(began)-latency, int(p.running.Load()))
	return nil
}

// read fills the buffer from a body, and returns the body's last error, if any.
// A whole object is held back, since its checksum comes last.
func (t *transfer) read(ctx context.Context, body io.Reader, progress func()) (err error) {
	for t.filled < len(t.buf) && err == nil {
		var n int
		n, err = body.Read(t.buf[t.filled:])
		t.filled += n
		t.pool.received(n)
		if t.filled > t.furthest {
			t.furthest = t.filled
			progress()
		} else if n > 0 {
			retry.Heard(ctx)
		}
		if int64(len(t.buf)) < t.object.Size {
			t.usable(t.filled)
		}
	}
	return err
}

// expectEnd returns io.EOF if the body holds nothing more. An answer for a whole
// object may have neither length nor range, so only this shows that it fits.
func (t *transfer) expectEnd(body io.Reader) error {
	_, err := io.ReadFull(body, make([]byte, 1))
	if err == nil {
		return fmt.Errorf("%w, or the server inflates it: it sent more than the listed %d bytes", fault.ErrChanged, t.object.Size)
	}
	return err
}

// startOver deals with a body whose checksum is wrong, or was not reached.
func (t *transfer) startOver(why error) error {
	err := t.interrupted(why)
	switch {
	case t.filled == len(t.buf):
		t.filled = 0
		t.mismatches++
	case t.restarts < maxRestarts:
		t.filled = 0
		t.restarts++
	}
	if t.mismatches == maxMismatches {
		return fmt.Errorf("%w: fetched %d times: %s", fault.ErrCorrupt, maxMismatches, why.Error())
	}
	return err
}

func (t *transfer) interrupted(why error) error {
	// Not wrapped: the body's error must not pass for one of ours, or for io.EOF.
	return fmt.Errorf("%w at byte %d: %s", fault.ErrInterrupted, t.offset+int64(t.filled), why.Error())
}

func (t *transfer) straggling(age time.Duration) bool {
	if t.hedges.Load() >= maxHedges || !t.pool.pace.hedge(age, t.answered.Load(), int64(len(t.buf))) {
		return false
	}
	t.hedges.Add(1)
	return true
}
