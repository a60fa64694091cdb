package fetch

import (
	"testing"
	"time"
)

const mib = 1 << 20

func TestTheLimitsFollowLatencyAndRate(t *testing.T) {
	for _, c := range []struct {
		name    string
		latency time.Duration
		rate    int64         // bytes in a second
		lone    time.Duration // for the body of one MiB
		want    limits
	}{
		{"far and fast", 100 * time.Millisecond, 1000 * mib, 0, limits{192 * mib, 192 * mib, 2 * mib}},
		{"near, where more would hide no latency", time.Millisecond, 1000 * mib, 0, limits{16 * mib, 192 * mib, 4 * mib}},
		{"nothing has arrived", 100 * time.Millisecond, 0, 0, limits{192 * mib, 4 * mib, mib}},
		{"a slow link", 100 * time.Millisecond, mib, 0, limits{192 * mib, 4 * mib, mib}},
		{"slow connections get twice as many", 100 * time.Millisecond, mib, 3900 * time.Millisecond, limits{192 * mib, 8 * mib, mib}},
	} {
		p := newPace(192*mib, 4*mib, 2)
		p.answered(c.latency)
		for range 100 {
			p.flowed(c.rate, time.Second)
		}
		p.finished(mib, c.lone, fewRequests)
		p.finished(mib, 10*c.lone, 40) // which must not raise the limit again
		got := p.limits()
		got.inFlight = (got.inFlight + mib/2) / mib * mib
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestHedgesAreForStragglersAndMustBeEarned(t *testing.T) {
	p := newPace(192*mib, 4*mib, 2)
	if p.hedge(time.Minute, false, mib) {
		t.Error("a hedge with no other request to compare")
	}
	p.answered(30 * time.Millisecond)
	if p.hedge(60*time.Millisecond, false, mib) {
		t.Error("a hedge for twice the usual latency")
	}
	hedges := 0
	for range 1000 {
		if p.answered(30 * time.Millisecond); p.hedge(time.Second, false, mib) {
			hedges++
		}
	}
	if hedges < 40 || hedges > 51 {
		t.Errorf("%d hedges for 1,000 stragglers", hedges)
	}
}
