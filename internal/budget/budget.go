// Package budget divides one amount of memory between decoders and readahead.
//
//	├── claims of decoders ──▶ ◀── readahead ──┤          garbage          ┤
//	0                                          ½                           1
//
// Go's collector lets the heap grow to twice the memory that is in use, so only half of the budget is handed out.
// Under a GOMEMLIMIT of at most 1.5 times the budget, which holds the heap down anyway, three quarters are handed
// out.
//
// A decoder claims memory before it allocates, and the claims add up over all ranges of an input. A further reader
// waits once the claims have about three quarters of the part that is handed out. A reader that has begun may pass
// that a little. Readahead takes the memory that the claims leave at their peak, and gives back its farthest chunks
// if the claims grow past that peak.
//
// A reader may wait for memory while it holds some. Four rules keep that from deadlock:
//
//  1. The oldest [Account] of each [Group] never waits. It ends sooner or later, and then the next is the oldest.
//     Each scan is a group, and so is each reader from Input.Open, so one read inside another goes on too. A reader
//     that loads a footer for the oldest does not wait either; see [Account.Follow].
//  2. Readahead never makes anyone wait. A reader with nothing in flight gets one chunk, whatever the budget says.
//  3. Memory that only adds speed is never waited for; see [Account.TryTake]. Without that memory, a decoder works on
//     one core.
//  4. A scan's function may hold a lock. So a worker opens its first decoder before it calls the function, and keeps
//     its grant until its split ends, and so seldom waits within a call. If it does wait, and no reader of the scan
//     has moved for Tuning.StallTimeout, it gets the memory anyway.
package budget

import (
	"container/list"
	"context"
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Budget is safe for concurrent use, as is all that comes from it.
type Budget struct {
	// Grown, if set, is called after the claims have grown.
	Grown func()

	usable int64 // by claims and readahead together
	margin int64 // of that, left for the garbage that decoders make while the collector works
	share  int64 // the most for one claim
	petty  int64 // what an account may hold without waiting

	claimed, peak atomic.Int64 // written under mu
	mu            sync.Mutex
	freed         chan struct{} // closed when waiting is worth another look
	awaited       bool          // some reader waits for that
}

// Below leastShare, ordinary data would be refused.
const leastShare = 8 << 20

// New returns a budget of so many bytes, for about so many decoders at once.
func New(memory int64, decoders int) *Budget {
	const perDecoder = 2 << 20
	usable, margin := memory/2, min(int64(decoders)*perDecoder, memory/8)
	if limit := debug.SetMemoryLimit(-1); limit <= memory+memory/2 { // a negative limit only asks
		usable, margin = memory/4*3, 0
	}
	return &Budget{usable: usable, margin: margin, share: max(memory/2, leastShare), petty: usable / 8 / int64(decoders), freed: make(chan struct{})}
}

// Share returns the most that one claim may take.
func (b *Budget) Share() int64 { return b.share }

// Readahead returns how many bytes readahead should hold, and past how many it must give some back. It leaves room
// for the claims at their peak, since they are likely to reach that peak again.
func (b *Budget) Readahead() (room, most int64) {
	claimed := b.claimed.Load()
	expected := max(claimed, min(b.peak.Load(), b.ForClaims()))
	room = max(b.usable/8, b.usable-b.margin-expected)
	return room, max(room, b.usable/8*9-b.margin-claimed)
}

// ForClaims returns what the claims may take before a further reader has to wait.
func (b *Budget) ForClaims() int64 { return max(b.usable/4*3-b.margin/2, leastShare) }

// IsRoomy reports whether the claims leave most of their room, so that work can begin before it is needed.
func (b *Budget) IsRoomy() bool { return b.claimed.Load() < b.ForClaims()/2 }

// Keep claims n bytes for no account, or gives them back if n is negative. It does not
// wait, so it is for memory that an account has just held.
func (b *Budget) Keep(n int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.claimed.Add(n)
	b.wake()
}

// wake has the readers that wait look again. The caller holds mu.
func (b *Budget) wake() {
	if b.awaited {
		close(b.freed)
		b.freed, b.awaited = make(chan struct{}), false
	}
}

// ForgetPeak resets the peak of the claims. Call it when the work that made the peak is over.
func (b *Budget) ForgetPeak() { b.peak.Store(0) }

// A Group is readers whose records one consumer wants, in any order.
type Group struct {
	budget   *Budget
	patience time.Duration
	size     atomic.Int64

	// Guarded by budget.mu.
	accounts list.List // of *Account, oldest first
	watched  time.Time // when the accounts were last asked whether they move
}

// NewGroup returns a group with no account.
//
// The group's consumer may hold a lock while one reader waits for memory, and need that lock to go on with the oldest
// reader. So if no reader moves for the duration patience, a waiting account that is InUse gets its memory anyway.
func (b *Budget) NewGroup(patience time.Duration) *Group {
	return &Group{budget: b, patience: patience}
}

// Size returns the number of open accounts that are not waiting for memory.
func (g *Group) Size() int { return int(g.size.Load()) }

// isStuck reports that no reader has moved since it was last asked, long ago.
// The caller holds budget.mu.
func (g *Group) isStuck() bool {
	if time.Since(g.watched) < g.patience {
		return false
	}
	g.watched = time.Now()
	stuck := true
	for e := g.accounts.Front(); e != nil; e = e.Next() {
		moved := e.Value.(*Account).moved.Swap(false)
		stuck = stuck && !moved
	}
	return stuck
}

// An Account is the memory that the decoders of one reader hold. Granted memory stays with the account until it is
// closed. So the reader need not wait again for each range, at a time when its consumer may hold a lock.
type Account struct {
	// InUse says that the reader has been handed to the consumer, which may hold a lock while the reader waits.
	InUse atomic.Bool
	// OnWait, if set before the account is used, is called when the account starts to wait for other readers. The
	// function that it returns is called when the wait ends.
	OnWait func() (done func())
	moved  atomic.Bool

	group *Group
	// Guarded by budget.mu.
	place         *list.Element // nil once it is closed
	used, granted int64
	followers     []*Account // wait for work that this one does
}

// Open returns an account, which must be closed.
func (g *Group) Open() *Account {
	a := &Account{group: g}
	g.budget.mu.Lock()
	defer g.budget.mu.Unlock()
	a.place = g.accounts.PushBack(a)
	g.size.Add(1)
	return a
}

// Move notes that the reader has decoded a record. It costs next to nothing.
func (a *Account) Move() {
	if !a.moved.Load() {
		a.moved.Store(true)
	}
}

// urgency is how much a claim is wanted.
type urgency int

const (
	wished  urgency = iota // it only adds speed
	needed                 // the reader waits for it
	overdue                // and has done so for the group's patience
)

// Take claims n more bytes, and waits while others hold the room.
func (a *Account) Take(ctx context.Context, n int64) error {
	freed := a.take(n, needed)
	if freed == nil {
		return nil
	}
	if a.OnWait != nil {
		defer a.OnWait()()
	}
	a.group.size.Add(-1)
	defer a.group.size.Add(1)
	patience := time.NewTicker(a.group.patience)
	defer patience.Stop()
	for freed != nil {
		select {
		case <-freed:
			freed = a.take(n, needed)
		case <-patience.C:
			freed = a.take(n, overdue)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// TryTake claims n more bytes that only add speed, if there is room. It does not wait.
func (a *Account) TryTake(n int64) bool { return a.take(n, wished) == nil }

// take returns nil if it has claimed the bytes, or else what to wait for.
func (a *Account) take(n int64, u urgency) (freed <-chan struct{}) {
	b := a.group.budget
	b.mu.Lock()
	more := max(0, a.used+n-a.granted)
	switch {
	case a.place == nil: // closed, so nothing would give the bytes back
	case a.mayHave(more, u):
		a.used, a.granted = a.used+n, a.granted+more
		b.peak.Store(max(b.peak.Load(), b.claimed.Add(more)))
	default:
		b.awaited = b.awaited || u != wished
		freed = b.freed
	}
	b.mu.Unlock()
	if freed == nil && more > 0 && b.Grown != nil {
		b.Grown()
	}
	return freed
}

func (a *Account) mayHave(more int64, u urgency) bool {
	g, b := a.group, a.group.budget
	room := b.ForClaims()
	if u != wished && a.granted > b.petty && more <= b.usable/8 { // a reader that stalls midway holds its memory for nothing
		room += b.usable / 6
	}
	fits := b.claimed.Load()+more <= room
	switch {
	case more == 0, a.granted+more <= b.petty:
		return true
	case u == wished:
		return fits
	case fits, a.isOldest(), slices.ContainsFunc(a.followers, (*Account).isOldest):
		return true
	}
	return u == overdue && a.InUse.Load() && g.isStuck()
}

func (a *Account) isOldest() bool { return a.place == a.group.accounts.Front() }

// Follow waits until the reader of leader closes done. While a is the oldest account of its group, leader does not
// wait for memory either.
func (a *Account) Follow(ctx context.Context, leader *Account, done <-chan struct{}) error {
	b := a.group.budget
	b.mu.Lock()
	leader.followers = append(leader.followers, a)
	b.wake()
	mayWaitLong := !a.isOldest() && !isClosed(done)
	b.mu.Unlock()
	if mayWaitLong && a.OnWait != nil {
		defer a.OnWait()()
	}
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		leader.followers = slices.DeleteFunc(leader.followers, func(other *Account) bool { return other == a })
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Granted returns what the account holds of the budget.
func (a *Account) Granted() int64 {
	a.group.budget.mu.Lock()
	defer a.group.budget.mu.Unlock()
	return a.granted
}

// Shed returns to the budget the granted bytes beyond n that the account does not use.
func (a *Account) Shed(n int64) {
	b := a.group.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if spare := a.granted - max(n, a.used); spare > 0 && a.place != nil {
		a.granted -= spare
		b.claimed.Add(-spare)
		b.wake()
	}
}

// Give makes n bytes free for the account's next claims.
func (a *Account) Give(n int64) {
	a.group.budget.mu.Lock()
	defer a.group.budget.mu.Unlock()
	a.used = max(0, a.used-n)
}

// GiveAll is Give for all that is claimed.
func (a *Account) GiveAll() { a.Give(math.MaxInt64) }

// Close gives all that the account was granted back to the budget.
func (a *Account) Close() {
	g, b := a.group, a.group.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.place == nil {
		return
	}
	g.accounts.Remove(a.place)
	g.size.Add(-1)
	a.place = nil
	b.claimed.Add(-a.granted)
	b.wake()
}
