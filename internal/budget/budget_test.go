package budget

import (
	"context"
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"
)

const mib = 1 << 20

func TestOnlyTheOldestOfAGroupPassesTheShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(64*mib, 4)
		group := b.NewGroup(time.Hour)
		oldest, second, third, stranger := group.Open(), group.Open(), group.Open(), b.NewGroup(time.Hour).Open()
		late := group.Open()
		ctx, cancel := context.WithCancel(t.Context())
		// takes reports whether a claim is granted without waiting.
		takes := func(a *Account, n int64) (granted func() bool) {
			done := make(chan error, 1)
			go func() { done <- a.Take(ctx, n) }()
			return func() bool {
				synctest.Wait()
				return len(done) == 1
			}
		}
		expect := func(what string, holds bool) {
			if !holds {
				t.Error("it is not so that", what)
			}
		}
		expect("a claim within the room is granted", takes(second, 17*mib)())
		waiting := takes(second, 30*mib)
		expect("one past it waits", !waiting())
		expect("a wish gets what is left of the room, and no more", !third.TryTake(5*mib) && third.TryTake(3*mib))
		expect("a reader that has begun may pass the room a little", takes(third, 4*mib)())
		expect("the oldest goes on", takes(oldest, 30*mib)())
		expect("a petty claim is granted", takes(late, mib)())
		late.Close()
		expect("the oldest of another group goes on", takes(stranger, 30*mib)())
		oldest.Close()
		expect("the next is then the oldest", waiting())
		third.InUse.Store(true)
		waiting = takes(third, 30*mib)
		for range 9 {
			second.Move()
			time.Sleep(time.Hour / 2)
		}
		expect("the wait goes on while another reader moves", !waiting())
		time.Sleep(2 * time.Hour)
		expect("it ends when none does", waiting())
		waiting = takes(group.Open(), 30*mib)
		time.Sleep(9 * time.Hour)
		expect("but not for a reader that is not in use", !waiting())
		cancel()
		expect("cancelling ends the wait", waiting())
	})
}

func TestReadaheadLeavesRoomForThePeak(t *testing.T) {
	b := New(64*mib, 1)
	expect := func(wantRoom, wantMost int64) {
		t.Helper()
		if room, most := b.Readahead(); room != wantRoom*mib || most != wantMost*mib {
			t.Errorf("got %d and %d MiB", room/mib, most/mib)
		}
	}
	a := b.NewGroup(time.Hour).Open()
	expect(30, 34)
	a.TryTake(20 * mib)
	expect(10, 14)
	a.Close()
	expect(10, 34)
	b.ForgetPeak()
	expect(30, 34)
}

func TestMoreIsHandedOutOnlyUnderALimitThatHoldsTheHeap(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for limit, want := range map[int64]int64{300 * mib: 192 * mib, 1024 * mib: 124 * mib} {
		debug.SetMemoryLimit(limit)
		room, _ := New(256*mib, 2).Readahead()
		if now := debug.SetMemoryLimit(-1); room != want || now != limit {
			t.Errorf("under %d MiB, readahead has %d MiB and the limit is %d MiB", limit/mib, room/mib, now/mib)
		}
	}
}
