package fetch

import (
	"math"
	"sync"
	"time"
)

const (
	// coreRate is more bytes a second than one core can parse.
	coreRate = 2 << 30
	// minRequest keeps the bill for requests down. Only a slow link gets smaller ones.
	minRequest, slowRequest = 2 << 20, 1 << 20
	// minTimedBody is the smallest body whose time says anything about bandwidth.
	minTimedBody = 256 << 10
	// Hedges are earned by answers, so they add a few percent of requests at most.
	firstHedges, maxSavedHedges, hedgesPerAnswer = 10, 20, 0.04
	// hedgeMargin is added to every estimate of "too slow", to ride out jitter.
	hedgeMargin = 50 * time.Millisecond
	// fewRequests may always be in flight.
	fewRequests = 4
	// horizon is the seconds in which the link should carry all that is in flight,
	// and over which its rate is measured.
	horizon = 2.0
	// nearLatency, in seconds, is less than any store across a network takes to answer.
	nearLatency = 0.001
	// firstSeconds of silence are assumed, so that one burst is not taken for a rate.
	firstSeconds = 0.02
)

// pace learns from request times how far to read ahead, and which requests are stragglers. It does no I/O and reads
// no clock.
//
// Two limits apply. A consumer's window doubles whenever the consumer has to wait. It stops at the bytes that the
// cores could parse while one request runs: more would only push buffers out of the CPU's cache.
//
// The bytes in flight stop at what the link has lately carried in two seconds, or in the time of two lone requests if
// that is longer. So a far store gets many requests, and on a slow link the bytes that are wanted first do not queue
// behind the others.
type pace struct {
	floor, budget, chunkSize, cores int64
	parseRate                       float64

	mu             sync.Mutex
	latency        estimate // seconds to the response's header
	perByte        estimate // seconds for a byte of its body
	uncrowded      float64  // the same, for a request that shares the link with few
	bytes, seconds float64  // lately, while requests ran
	hedgesToHand   float64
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
	return &pace{
		floor: min(2*int64(max(cores, 2))*chunkSize, max(budget/2, 4*chunkSize), budget), cores: int64(max(cores, 2)), budget: budget, chunkSize: chunkSize,
		parseRate: coreRate * float64(cores), seconds: firstSeconds, hedgesToHand: firstHedges,
	}
}

// limits are what the pace allows just now.
type limits struct {
	window   int64 // the widest that is of use to a consumer
	inFlight int64 // bytes of unfinished requests
	request  int64 // bytes in one
}

func (p *pace) limits() limits {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := limits{window: p.floor, request: p.chunkSize}
	if p.latency.mean > 0 {
		useful := (p.latency.best + p.perByte.best*float64(p.chunkSize)) * p.parseRate
		l.window = max(p.floor, int64(min(useful, float64(p.budget))))
	}

	// A whole chunk costs the least CPU. Where the budget limits the window,
	// smaller requests free their room sooner.
	if p.latency.best*p.parseRate >= float64(p.budget)/2 || p.floor < 2*p.cores*p.chunkSize {
		l.request = max(p.chunkSize/2, min(p.chunkSize, minRequest))
	}
	rate := p.bytes / p.seconds
	l.request = min(l.request, max(slowRequest, int64(rate*horizon/fewRequests)))

	// Where even a lone request is slow, allow twice what the rate needs. If that
	// raises the rate, it is doubled again.
	lone := p.latency.best + p.uncrowded*float64(l.request)
	l.inFlight = max(fewRequests*slowRequest, int64(min(rate*max(horizon, 2*lone), float64(p.budget))))
	return l
}

func (p *pace) isNear() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.latency.best < nearLatency
}

// flowed notes the bytes that arrived in a time when requests ran.
func (p *pace) flowed(bytes int64, took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	kept := math.Exp(-took.Seconds() / horizon)
	p.bytes = p.bytes*kept + float64(bytes)
	p.seconds = p.seconds*kept + took.Seconds()
}

func (p *pace) answered(latency time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latency.add(latency.Seconds())
	p.hedgesToHand = min(p.hedgesToHand+hedgesPerAnswer, maxSavedHedges)
}

// finished notes the time of a body, and how many requests ran when it ended.
func (p *pace) finished(size int64, body time.Duration, running int) {
	if size < minTimedBody {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	perByte := body.Seconds() / float64(size)
	p.perByte.add(perByte)
	if running <= fewRequests || p.uncrowded == 0 || perByte < p.uncrowded {
		p.uncrowded = perByte
	}
}

// hedge reports whether to abandon and repeat a request of this age and size. If so, it spends one of the saved
// hedges.
func (p *pace) hedge(age time.Duration, answered bool, size int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	hasPeers := p.latency.mean > 0 && (!answered || p.perByte.mean > 0)
	if p.hedgesToHand < 1 || !hasPeers {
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
