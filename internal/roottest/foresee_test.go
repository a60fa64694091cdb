package roottest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
)

// farTable is 40 files that are each too large to be fetched whole.
func farTable(t *testing.T) (*inputformat.Input[identified], *link, []identified) {
	type padded struct{ Before, ID, After int64 }
	store, want := memstore.Store{}, idsFrom(0, 40*8000)
	for file := range 40 {
		var rows []padded
		for _, row := range want[file*8000:][:8000] {
			rows = append(rows, padded{ID: row.ID})
		}
		store[fmt.Sprintf("mem://b/%02d", file)] = parquetOf(t, rows, parquetgo.MaxRowsPerRowGroup(4000))
	}
	far := newLink(store)
	return &inputformat.Input[identified]{Store: far, Format: parquet.Structs[identified]{}, Paths: []string{"mem://b/"}}, far, want
}

func TestRangesAreFetchedBeforeTheirTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, far, want := farTable(t)
		began := time.Now()
		equal(t, mustCollect(t, in.Records(t.Context())), want)
		// For each file: the head, the tail and the column of two row groups, none of them twice.
		if trips := time.Since(began) / far.latency; trips > 16 || far.gets.Load() != 4*40 {
			t.Errorf("%d requests, in the time of %d", far.gets.Load(), trips)
		}
	})
}

func TestAReadThatStopsEarlyHasForeseenLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, far, _ := farTable(t)
		for range in.Records(t.Context()) {
			time.Sleep(time.Minute)
			break
		}
		// Every head, and the tail and two column chunks of the first file and of the next eight.
		if gets := far.gets.Load(); gets != 40+3*9 {
			t.Errorf("%d requests", gets)
		}
	})
}

// stuck never answers for one object.
type stuck struct {
	inputformat.Store
	url string
}

func (s stuck) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if o.URL == s.url {
		<-ctx.Done()
	}
	return s.Store.Get(ctx, o, start, end)
}

func TestAStuckObjectHoldsUpNoOther(t *testing.T) {
	for _, unpacked := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			in, far, _ := farTable(t)
			in.Store, in.Unpacked, in.Workers = stuck{far, "mem://b/01"}, unpacked, 2
			enough, began := errors.New("enough"), time.Now()
			err := in.Scan(t.Context(), func(_ context.Context, r *inputformat.RecordReader[identified]) error {
				for r.Next() {
					if !unpacked || r.Record().ID == 39*8000 {
						return enough
					}
				}
				return nil
			})
			if !errors.Is(err, enough) || time.Since(began) >= in.Settings().StallTimeout {
				t.Errorf("got %v after %v", err, time.Since(began))
			}
		})
	}
}

func TestAFaultInForesightIsTheRangesFault(t *testing.T) {
	for _, fault := range []error{inputformat.ErrDenied, inputformat.ErrUnavailable} {
		for _, from := range []int64{50, 100} { // among the tails, and among the columns
			synctest.Test(t, func(t *testing.T) {
				in, far, want := farTable(t)
				in.Skip.Corrupt = true
				far.before = func(_ context.Context, n int64) error {
					if n >= from {
						return fault
					}
					return nil
				}
				got, err := sample.All(in)
				if !errors.Is(err, fault) {
					t.Errorf("from request %d on: %v", from, err)
				}
				equal(t, got, want[:len(got)])
			})
		}
	}
}

func TestOnceIsLoadedOnceAndWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const objects, ranges, size = 12, 3, 40 * mib
		var loads atomic.Int64
		var inUse [objects]gauge
		var kept gauge
		in := &inputformat.Input[int]{Store: endless{objects: objects, size: ranges * mib}, Paths: []string{"mem://b/"}, SplitSize: mib}
		in.Workers, in.StallTimeout = 16, time.Hour
		in.Format = scripted{inputformat.Sparse, func(src *inputformat.Source) error {
			time.Sleep(time.Duration(ranges*mib - src.Start)) // so that the youngest range of each loads, and the oldest waits for it
			n, err := inputformat.Once(src, func(claim *inputformat.Claim) (int64, error) {
				err := claim.Reserve(size)
				time.Sleep(time.Second)
				return loads.Add(1) - 1, err
			})
			if err != nil || n >= objects {
				return errors.Join(err, errors.New("loaded again"))
			}
			if inUse[n].now.Add(1) == 1 {
				kept.add(size)
			}
			time.Sleep(time.Second)
			if inUse[n].now.Add(-1) == 0 {
				kept.add(-size)
			}
			return nil
		}}
		began := time.Now()
		err := drainInParallel(t.Context(), in)
		if err != nil || kept.peak.Load() > 128*mib+size || kept.peak.Load() < 2*size || time.Since(began) > time.Minute {
			t.Errorf("%d loads, of which %d MiB were in use at once, in %v; %v", loads.Load(), kept.peak.Load()/mib, time.Since(began), err)
		}
	})
}

func TestAFailedLoadIsNotKept(t *testing.T) {
	in := &inputformat.Input[int]{Store: endless{objects: 1, size: 1}, Paths: []string{"mem://b/"}}
	outcomes := []error{inputformat.ErrCorrupt, nil, inputformat.ErrCorrupt}
	in.Format = scripted{inputformat.Sparse, func(src *inputformat.Source) error {
		_, err := inputformat.Once(src, func(*inputformat.Claim) (_ int, err error) {
			err, outcomes = outcomes[0], outcomes[1:]
			return 0, err
		})
		return err
	}}
	if first, second, third := sample.Drain(in), sample.Drain(in), sample.Drain(in); first == nil || second != nil || third != nil {
		t.Errorf("got %v, %v and %v", first, second, third)
	}
}

func TestAReaderStopsWithinARun(t *testing.T) {
	in := sample.Input(parquet.Structs[identified]{}, "a", parquetOf(t, idsFrom(0, 500)))
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		r, err := in.Open(ctx, mustCollect(t, in.Splits(ctx))[0])
		for i := int64(0); err == nil && i < 10; i++ {
			if !r.Next() || r.Record().ID != i || r.Position().Ordinal != i {
				t.Fatalf("record %d is %v at %+v; %v", i, r.Record(), r.Position(), r.Err())
			}
		}
		cancel()
		synctest.Wait()
		if r.Next() || r.Close() != nil || r.Rest().Ranges[0].Delivered != 10 || in.Stats().Records != 10 {
			t.Errorf("%d records, and the rest %+v", in.Stats().Records, r.Rest())
		}
	})
}
