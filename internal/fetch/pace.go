package fetch

import (
	"sync"
	"time"
)

const (
	// coreRate is more bytes a second than one core can parse.
	coreRate = 2 << 30
	// minRequest keeps the bill for requests down.
	minRequest = 2 << 20
	// minTimedBody is the smallest body whose time says anything about bandwidth.
	minTimedBody = 256 << 10
	// Hedges are earned by answers, so they add a few percent of requests at most.
	firstHedges, maxSavedHedges, hedgesPerAnswer = 10, 20, 0.04
	// hedgeMargin is added to every estimate of "too slow", to ride out jitter.
	hedgeMargin = 50 * time.Millisecond
)

// pace learns from request times how far to read ahead, and which requests are
// stragglers. It does no I/O and reads no clock.
//
// The window starts small and doubles whenever a reader has to wait, so a slow
// consumer never fills the budget. It stops at what the cores could parse while
// one request runs: more would only push buffers out of the CPU's cache.
type pace struct {
	floor, budget, chunkSize int64
	rate                     float64

	mu           sync.Mutex
	wanted       int64
	latency      estimate // seconds to the response's header
	perByte      estimate // seconds for a byte of its body
	hedgesToHand float64
}

// estimate smooths samples as TCP does round-trip times.
type estimate struct{ mean, deviation, best float64 }

func (e *estimate) add(sample float64) {
	if e.mean == 0 {
		*e = estimate{sample, sample / 4, sample}
		return
	}
	e.deviation += (max(sample-e.mean, e.mean-sample) - e.deviation) / 8
	e.mean += (sample - e.mean) / 8
	e.best = min(sample, e.best*1.02) // forgets, in case the store has slowed
}

func (e *estimate) tooSlow() float64 { return 2*e.mean + 4*e.deviation }

func newPace(budget, chunkSize int64, cores int) *pace {
	floor := min(2*int64(max(cores, 2))*chunkSize, budget)
	return &pace{floor: floor, budget: budget, chunkSize: chunkSize, rate: coreRate * float64(cores), wanted: floor, hedgesToHand: firstHedges}
}

func (p *pace) window() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return min(p.wanted, p.ceiling())
}

func (p *pace) ceiling() int64 {
	if p.latency.mean == 0 {
		return p.floor
	}
	useful := (p.latency.best + p.perByte.best*float64(p.chunkSize)) * p.rate
	return max(p.floor, int64(min(useful, float64(p.budget))))
}

// requestSize is a whole chunk, which costs the least CPU, unless the budget
// limits the window. Then smaller requests free their room sooner.
func (p *pace) requestSize() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.latency.best*p.rate < float64(p.budget)/2 {
		return p.chunkSize
	}
	return max(p.chunkSize/2, min(p.chunkSize, minRequest))
}

// widen notes that a reader waits, and reports whether the window grew.
func (p *pace) widen() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.wanted >= p.ceiling() {
		return false
	}
	p.wanted *= 2
	return true
}

func (p *pace) answered(latency time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latency.add(latency.Seconds())
	p.hedgesToHand = min(p.hedgesToHand+hedgesPerAnswer, maxSavedHedges)
}

func (p *pace) finished(size int64, body time.Duration) {
	if size >= minTimedBody {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.perByte.add(body.Seconds() / float64(size))
	}
}

// hedge reports whether to give up on a request of this age and size, and if so
// pays for it.
func (p *pace) hedge(age time.Duration, answered bool, size int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hedgesToHand < 1 || p.latency.mean == 0 || answered && p.perByte.mean == 0 {
		return false
	}
	limit := p.latency.tooSlow() + hedgeMargin.Seconds()
	if answered {
		limit = 2 * (limit + p.perByte.tooSlow()*float64(size))
	}
	if age.Seconds() < limit {
		return false
	}
	p.hedgesToHand--
	return true
}
