package retry

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/inputformat/inputformat/internal/fault"
)

// minLimit keeps scattered failures from serialising a read.
const minLimit = 4

// Gate limits the attempts in flight. The limit halves when the store pushes
// back, and grows by one with each success.
type Gate struct {
	mu               sync.Mutex
	limit, max, busy int
	cuts             int
	waiting          []chan struct{}
}

// NewGate returns a gate that admits up to limit attempts.
func NewGate(limit int) *Gate { return &Gate{limit: limit, max: limit} }

// Limit returns the present limit.
func (g *Gate) Limit() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.limit
}

// enter waits for a slot. The caller passes its attempt's outcome to leave.
func (g *Gate) enter(ctx context.Context) (leave func(error), err error) {
	admitted := make(chan struct{})
	g.mu.Lock()
	g.waiting = append(g.waiting, admitted)
	g.admit()
	g.mu.Unlock()
	select {
	case <-admitted:
	case <-ctx.Done():
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	if ctx.Err() != nil {
		if i := slices.Index(g.waiting, admitted); i >= 0 {
			g.waiting = slices.Delete(g.waiting, i, i+1)
		} else {
			g.busy--
			g.admit()
		}
		return nil, context.Cause(ctx)
	}
	cuts := g.cuts
	return func(outcome error) { g.leave(cuts, outcome) }, nil
}

func (g *Gate) leave(cutsAtEntry int, outcome error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.busy--
	switch {
	case outcome == nil:
		g.limit = min(g.limit+1, g.max)
	case cutsAtEntry != g.cuts: // one wave of failures halves the limit once
	case errors.Is(outcome, fault.ErrUnavailable), errors.Is(outcome, fault.ErrUnreachable):
		g.limit = max(g.limit/2, min(minLimit, g.max))
		g.cuts++
	}
	g.admit()
}

func (g *Gate) admit() {
	for ; g.busy < g.limit && len(g.waiting) > 0; g.busy++ {
		close(g.waiting[0])
		g.waiting = g.waiting[1:]
	}
}
