package roottest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/text"
)

// scripted is a format that runs a function on each range, and has no records.
type scripted struct {
	access inputformat.Access
	run    func(*inputformat.Source) error
}

func (f scripted) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: f.access}
}

func (f scripted) Open(src *inputformat.Source) (inputformat.Decoder[int], error) {
	return f, f.run(src)
}

func (scripted) Next(*int) (int64, error) { return 0, io.EOF }
func (scripted) Close() error             { return nil }

func drainInParallel[T any](ctx context.Context, in *inputformat.Input[T]) error {
	return in.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[T]) error {
		for r.Next() {
		}
		return nil
	})
}

func TestClaimsAddUpOverAllWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const each = 8 * mib // and a range takes that four times, waiting with the earlier ones in hand
		var held, ranges gauge
		in := &inputformat.Input[int]{Store: endless{objects: 40, size: 1}, Paths: []string{"mem://b/"}, Unpacked: true}
		in.Workers = 16
		in.Format = scripted{run: func(src *inputformat.Source) error {
			defer ranges.enter()()
			for _, reserve := range []func(int64) error{src.Reserve, src.Reserve, src.NewClaim().Reserve, src.NewClaim().Reserve} {
				if err := reserve(each); err != nil {
					return err
				}
				held.add(each)
				defer held.add(-each)
				time.Sleep(time.Second)
			}
			return nil
		}}
		err := drainInParallel(t.Context(), in)
		// Only the oldest range may pass the share.
		if most := int64(inputformat.DefaultMemory/2 + 4*each); err != nil || held.peak.Load() > most || ranges.peak.Load() != 16 {
			t.Errorf("%d ranges held %d MiB at once; %v", ranges.peak.Load(), held.peak.Load()/mib, err)
		}
	})
}

func TestAClaimPastTheLimitIsRefused(t *testing.T) {
	for name, run := range map[string]func(*inputformat.Source) error{
		"a claim": func(src *inputformat.Source) error { return src.NewClaim().Reserve(src.MaxScratch() + 1) },
		"a sum":   func(src *inputformat.Source) error { return errors.Join(src.Reserve(src.MaxScratch()), src.Reserve(1)) },
	} {
		_, err := sample.Read(scripted{run: run}, "a", []byte("x"))
		if !errors.Is(err, inputformat.ErrTooLarge) || inputformat.Remedies(err)[0].Field != "Memory" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// greedy is lines whose decoder takes all the scratch, once readahead has had its fill.
type greedy struct {
	text.Views
	claimed func()
}

func (f greedy) Open(src *inputformat.Source) (inputformat.Decoder[text.View], error) {
	decoder, err := f.Views.Open(src)
	if err == nil && src.Start == 64*mib {
		time.Sleep(time.Second)
		err = src.Reserve(src.MaxScratch())
		time.Sleep(time.Second)
		f.claimed()
	}
	return decoder, err
}

func TestReadaheadMakesRoomForDecoders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, _ := farInput(160 * mib)
		in.Memory = 64 * mib
		before, held := sample.LiveHeap(), int64(-1)
		in.Format = greedy{claimed: func() { held = sample.LiveHeap() - before }}
		err := sample.Drain(in)
		if lines := in.Stats().Records; err != nil || lines != 160<<10 || held < 0 || held > in.Memory/2 {
			t.Errorf("%d lines, and %d MiB of readahead beside the claim; %v", lines, held/mib, err)
		}
	})
}

func TestTasksUseSpareCoresAndKeepTheOrder(t *testing.T) {
	for _, workers := range []int{1, 4} {
		synctest.Test(t, func(t *testing.T) {
			var running gauge
			var got []int
			in := sample.Input(scripted{run: func(src *inputformat.Source) error {
				tasks := inputformat.NewTasks[int](src)
				defer tasks.Stop()
				for i := range 9 {
					tasks.Go(func() (int, error) {
						defer running.enter()()
						time.Sleep(time.Duration(10-i) * time.Second)
						return 100 / (7 - i), nil
					})
				}
				for {
					n, err := tasks.Next()
					if err != nil {
						return err
					}
					got = append(got, n)
				}
			}}, "a", []byte("x"))
			in.Workers = workers
			err := sample.Drain(in)
			equal(t, got, []int{14, 16, 20, 25, 33, 50, 100})
			if !bytes.Contains(fmt.Append(nil, err), []byte("divide by zero")) || running.peak.Load() != int64(workers) {
				t.Errorf("%d tasks at once on %d cores; %v", running.peak.Load(), workers, err)
			}
		})
	}
}

func TestScatterMergesSmallSpansAndStreamsLargeOnes(t *testing.T) {
	data := make([]byte, 16*mib)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	var small, large [][]inputformat.Span
	for at := int64(mib); at < 2*mib; at += 2100 {
		small = append(small, []inputformat.Span{{Start: at + 1000, End: at + 2000}, {Start: at, End: at + 1000}})
	}
	for at := int64(mib); at < 15*mib; at += 7 * mib {
		large = append(large, []inputformat.Span{{Start: at, End: at + 3*mib}, {Start: at + 4*mib, End: at + 7*mib}})
	}
	for _, c := range []struct {
		groups      [][]inputformat.Span
		gets, bytes int64
	}{{small, 6, mib + 64<<10}, {large, 60, 12*mib + 64<<10}} {
		synctest.Test(t, func(t *testing.T) {
			store := newLink(memstore.Store{"mem://b/a": data})
			in := &inputformat.Input[int]{Store: store, Paths: []string{"mem://b/a"}}
			in.Memory, in.ChunkSize = 16*mib, mib
			var ahead int64
			in.Format = scripted{inputformat.Sparse, func(src *inputformat.Source) error {
				spans := src.Scatter(c.groups)
				defer spans.Close()
				piece, read := make([]byte, 1000), int64(0)
				for _, group := range c.groups {
					if err := spans.NextGroup(); err != nil {
						return err
					}
					for at := int64(0); at+1000 <= group[0].End-group[0].Start; at += 1000 {
						for _, span := range group {
							if _, err := spans.ReadAt(piece, span.Start+at); err != nil || !bytes.Equal(piece, data[span.Start+at:][:1000]) {
								return fmt.Errorf("wrong bytes at %d: %w", span.Start+at, err)
							}
							read += 1000
							ahead = max(ahead, store.sent.Load()-read)
						}
					}
				}
				return nil
			}}
			err := sample.Drain(in)
			if err != nil || store.gets.Load() > c.gets || store.sent.Load() > c.bytes || ahead > 3*mib || store.requests.peak.Load() < 3 {
				t.Errorf("%d GETs, %d at once, for %d bytes, up to %d ahead; %v", store.gets.Load(), store.requests.peak.Load(), store.sent.Load(), ahead, err)
			}
		})
	}
}

// careless is lines whose Open drops the error of a read.
type careless struct{ text.Lines }

func (f careless) Open(src *inputformat.Source) (inputformat.Decoder[text.Line], error) {
	_, _ = src.ReadAt(make([]byte, 1), src.Object.Size-1)
	return f.Lines.Open(src)
}

func TestNoRecordFollowsAFailedRead(t *testing.T) {
	_, data := numbered("a", 10_000)
	in := sample.Input(careless{}, "a", data)
	in.SplitSize = 50_000
	in.Store = failing{in.Store, func(start, _ int64) bool { return start == int64(len(data))-1 }}
	if lines, err := sample.All(in); len(lines) > 0 || !errors.Is(err, inputformat.ErrDenied) {
		t.Errorf("%d lines, and %v", len(lines), err)
	}
}

// failing is a store that denies some GETs.
type failing struct {
	inputformat.Store
	denies func(start, end int64) bool
}

func (s failing) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if s.denies(start, end) {
		return nil, inputformat.ErrDenied
	}
	return s.Store.Get(ctx, o, start, end)
}

// hungry is lines whose decoder claims a third of the scratch: at once, or late.
type hungry struct {
	text.Lines
	late bool
}

func (f hungry) Open(src *inputformat.Source) (inputformat.Decoder[text.Line], error) {
	claim, lines := src.NewClaim(), 0
	reserve := func() error { return claim.Reserve(src.MaxScratch() / 3) }
	if !f.late {
		if err := reserve(); err != nil {
			return nil, err
		}
	}
	return inputformat.Map(f.Lines, func(_, _ *text.Line) error {
		lines++
		if lines < 3 {
			return nil
		}
		return reserve()
	}).Open(src)
}

// The workers that hold the memory wait for the lock, and the one with the lock for memory.
func TestAScanWhoseBatchesTakeALockEnds(t *testing.T) {
	for _, late := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			in := &input{Store: endless{objects: 64, size: 9 << 10}, Format: hungry{late: late}, Paths: []string{"mem://b/"}, SplitSize: 40 << 10}
			in.Workers = 8
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			lock, began := make(chan struct{}, 1), time.Now()
			err := in.Scan(ctx, func(_ context.Context, r *reader) error {
				lock <- struct{}{}
				defer func() { <-lock }()
				time.Sleep(time.Millisecond)
				for n := 0; n < 2 && r.Next(); n++ { //nolint:revive // the records do not matter
				}
				return nil
			})
			stalled := time.Since(began) > in.Settings().StallTimeout
			if err != nil || in.Stats().Records != 64*9 || stalled != late {
				t.Errorf("late %t: %d records after %v on the fake clock; %v", late, in.Stats().Records, time.Since(began), err)
			}
		})
	}
}
