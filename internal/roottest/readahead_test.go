package roottest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/text"
)

const mib = 1 << 20

// farInput reads one large object, of lines of 1 KiB, over a link.
func farInput(size int64) (*inputformat.Input[text.View], *link) {
	store := newLink(endless{objects: 1, size: size})
	return &inputformat.Input[text.View]{Store: store, Format: text.Views{}, Paths: []string{"mem://b/"}}, store
}

func TestLittleIsFetchedPastASplit(t *testing.T) {
	_, data := numbered("a", 100_000)
	long := strings.Repeat("y", 300_000)
	objects := memstore.Store{"mem://b/a": data, "mem://b/long": []byte(string(data[:199_990]) + long + string(data))}
	for name, most := range map[string]int64{"a": 125_000, "long": 1_100_000} {
		synctest.Test(t, func(t *testing.T) {
			store := newLink(objects)
			in := &input{Store: store, Format: text.Lines{}, Paths: []string{"mem://b/" + name}, SplitSize: 100_000}
			lines, err := readSplit(t, in, mustCollect(t, in.Splits(t.Context()))[1])
			isComplete := err == nil && (name != "long" || strings.Contains(lines[len(lines)-1], long))
			if !isComplete || store.sent.Load() > most {
				t.Errorf("%s: fetched %d bytes, want at most %d; %v", name, store.sent.Load(), most, err)
			}
		})
	}
}

func TestSmallObjectsCostOneGetEachAndArePrefetched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		objects := memstore.Store{}
		for i := range 50 {
			objects[fmt.Sprint("mem://b/", i)] = []byte(strings.Repeat("line\n", 5000))
		}
		store := newLink(objects)
		in := &input{Store: store, Format: text.Lines{}, Paths: []string{"mem://b/"}, Unpacked: true}
		mustCollect(t, in.Records(t.Context()))
		got := in.Stats()
		if got.Gets != 50 || got.Heads != 0 || got.Lists != 1+probesOfABucket || got.Objects != 50 || got.Records != 250_000 || store.requests.peak.Load() != 50 {
			t.Errorf("%+v, and %d requests at once", got, store.requests.peak.Load())
		}
	})
}

func TestReadaheadStaysWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, store := farInput(24 * mib)
		in.Memory = 4 * mib
		var ahead int64
		for line, err := range in.Records(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			if line.Offset%mib == 0 {
				time.Sleep(time.Second)
				ahead = max(ahead, store.sent.Load()-line.Offset)
			}
		}
		if ahead > in.Memory || ahead < in.Memory/4 {
			t.Errorf("read up to %d bytes ahead on a budget of %d", ahead, in.Memory)
		}
	})
}

func TestASlowLinkServesTheFrontFirst(t *testing.T) {
	for _, workers := range []int{2, 16} {
		synctest.Test(t, func(t *testing.T) {
			in, store := farInput(1 << 30)
			store.rate, in.Workers = mib, workers
			for line, err := range in.Records(t.Context()) {
				if err != nil {
					t.Fatal(err)
				}
				if sent := store.sent.Load(); sent > line.Offset+16*mib {
					t.Fatalf("%d workers: %d bytes were fetched for the first %d", workers, sent, line.Offset)
				}
				if line.Offset == 40*mib {
					break
				}
			}
		})
	}
}

// Where the latency is the limit, and not the link, more requests do help.
func TestAFarStoreGetsManyRequests(t *testing.T) {
	for _, latency := range []time.Duration{30 * time.Millisecond, 3 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			in, store := farInput(512 * mib)
			store.latency = latency
			if err := sample.Drain(in); err != nil || store.requests.peak.Load() < 32 {
				t.Errorf("at %v: at most %d requests at once; %v", latency, store.requests.peak.Load(), err)
			}
		})
	}
}

func TestWaitingAtTheGateIsNotRetrying(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newLink(endless{objects: 200, size: 64 << 10})
		store.rate = 256 << 10
		store.before = func(_ context.Context, n int64) error {
			if n%3 == 0 {
				return inputformat.ErrUnavailable
			}
			return nil
		}
		in := &input{Store: store, Format: text.Lines{}, Paths: []string{"mem://b/"}}
		in.RetryFor = 10 * time.Second
		if lines, err := sample.All(in); err != nil || len(lines) != 200*64 {
			t.Errorf("%d lines, %v", len(lines), err)
		}
	})
}

func TestAStragglerIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, store := farInput(64 * mib)
		store.before = func(ctx context.Context, n int64) error {
			if n == 10 {
				<-ctx.Done()
			}
			return ctx.Err()
		}
		err := sample.Drain(in)
		if stats := in.Stats(); err != nil || stats.Hedges != 1 || stats.Retries != 0 {
			t.Errorf("%+v, %v", stats, err)
		}
	})
}

func TestIdleReadersLeaveTheRoomToAScan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, store := farInput(256 * mib)
		in.Memory, in.Workers, in.ChunkSize = 100*mib, 2, 2*mib
		var idle []*inputformat.RecordReader[text.View]
		for _, split := range mustCollect(t, in.Splits(t.Context())) {
			r, err := in.Open(t.Context(), split)
			if err != nil || !r.Next() {
				t.Fatal(err)
			}
			defer r.Close()
			idle = append(idle, r)
		}
		time.Sleep(time.Minute)

		store.requests.peak.Store(0)
		if err := sample.Drain(in); err != nil || store.requests.peak.Load() < 12 {
			t.Errorf("beside %d idle readers, at most %d requests at once; %v", len(idle), store.requests.peak.Load(), err)
		}
		lines := len(idle)
		for _, r := range idle { // what was taken from them is fetched again
			for ; r.Next(); lines++ {
				if len(r.Record().Bytes) != 1023 {
					t.Fatalf("a line of %d bytes", len(r.Record().Bytes))
				}
			}
		}
		if lines != 256<<10 {
			t.Errorf("the idle readers went on to give %d lines", lines)
		}
	})
}
