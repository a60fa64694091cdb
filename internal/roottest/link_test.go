package roottest_test

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat"
)

// gauge counts what is under way, and remembers the most.
type gauge struct{ now, peak atomic.Int64 }

func (g *gauge) add(n int64) {
	for now := g.now.Add(n); ; {
		peak := g.peak.Load()
		if now <= peak || g.peak.CompareAndSwap(peak, now) {
			return
		}
	}
}

func (g *gauge) enter() (leave func()) {
	g.add(1)
	return func() { g.add(-1) }
}

// link is a store behind a network. It is for a fake clock, on which the machine's
// own speed takes no time, so that every run counts the same.
type link struct {
	inputformat.Store
	latency time.Duration
	rate    int64 // bytes a second, which all answers share; 0 for no limit
	// before, if set, may hold up or fail the n'th GET.
	before func(ctx context.Context, n int64) error

	gets, sent atomic.Int64
	requests   gauge
	turn       chan struct{}
}

func newLink(store inputformat.Store) *link {
	return &link{Store: store, latency: 30 * time.Millisecond, turn: make(chan struct{}, 1)}
}

func (l *link) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	defer l.requests.enter()()
	n := l.gets.Add(1)
	time.Sleep(l.latency)
	if l.before != nil {
		if err := l.before(ctx, n); err != nil {
			return nil, err
		}
	}
	body, err := l.Store.Get(ctx, o, start, end)
	return linkBody{body, l, ctx}, err
}

type linkBody struct {
	io.ReadCloser
	link *link
	ctx  context.Context
}

func (b linkBody) Read(p []byte) (int, error) {
	if b.ctx.Err() != nil {
		return 0, b.ctx.Err()
	}
	if b.link.rate > 0 {
		p = p[:min(len(p), 16<<10)]
		b.link.turn <- struct{}{}
		time.Sleep(time.Duration(int64(len(p)) * int64(time.Second) / b.link.rate))
		<-b.link.turn
	}
	n, err := b.ReadCloser.Read(p)
	b.link.sent.Add(int64(n))
	return n, err
}
