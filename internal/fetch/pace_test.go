package fetch

import (
	"testing"
	"time"
)

const mib = 1 << 20

func TestTheWindowFollowsLatencyAndDemand(t *testing.T) {
	for _, c := range []struct {
		latency         time.Duration
		waits           int
		window, request int64
	}{
		{30 * time.Millisecond, 0, 16 * mib, 2 * mib}, // a consumer that never waits
		{30 * time.Millisecond, 1, 32 * mib, 2 * mib},
		{100 * time.Millisecond, 9, 192 * mib, 2 * mib},
		{time.Millisecond, 9, 16 * mib, 4 * mib}, // more would hide no latency
	} {
		p := newPace(192*mib, 4*mib, 2)
		p.answered(c.latency)
		for range c.waits {
			p.widen()
		}
		if p.window() != c.window || p.requestSize() != c.request {
			t.Errorf("%+v: a window of %d, and requests of %d", c, p.window(), p.requestSize())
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

func TestBuffersOfOneClassHaveOneSize(t *testing.T) {
	sizes := map[int]int64{}
	for size := int64(1); size < 1<<40; size += size/37 + 1 {
		capacity := (&chunk{size: size}).capacity()
		if other, ok := sizes[sizeClass(capacity)]; ok && other != capacity || capacity < size || capacity > max(minBuffer, size*5/4) {
			t.Fatalf("%d bytes get a buffer of %d, in the class of %d", size, capacity, other)
		}
		sizes[sizeClass(capacity)] = capacity
	}
}
