// Package budget divides one amount of memory between decoders and readahead.
//
//	├──── claims of decoders ───▶ ◀──────── readahead ────────┤ the rest ┤
//	0                 up to ½                                 ¾          1
//
// Decoders claim memory before they allocate it, and readahead makes do with
// what they leave. The rest is for listings, connections and garbage.
//
// A decoder may have to wait for room while it holds some, which could deadlock.
// So the oldest account of each Group never waits. It ends sooner or later, and
// then the next is the oldest.
package budget

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
)

// A Budget is safe for concurrent use, as is all that comes from it.
type Budget struct {
	// Grown, if set, is called after the claims have grown.
	Grown func()

	memory int64
	share  int64 // for all claims
	petty  int64 // what an account may hold without waiting

	claimed, peak atomic.Int64 // written under mu
	mu            sync.Mutex
	freed         chan struct{} // closed when waiting is worth another look; nil if none waits
}

// New returns a budget of so many bytes, for about so many decoders at once.
func New(memory int64, decoders int) *Budget {
	const leastShare = 8 << 20 // below this, ordinary data would be refused
	return &Budget{memory: memory, share: max(memory/2, leastShare), petty: memory / 8 / int64(decoders)}
}

// Share returns what all claims may take without waiting.
func (b *Budget) Share() int64 { return b.share }

// Readahead returns how much readahead should hold, and past how much it must
// give some back. It leaves room for the claims at their peak, which are likely
// to come again.
func (b *Budget) Readahead() (room, most int64) {
	claimed := b.claimed.Load()
	expected := max(claimed, min(b.peak.Load(), b.memory/2))
	least := b.memory / 8
	room = max(least, b.memory/4*3-expected)
	return room, max(room, b.memory/8*7-claimed)
}

// ForgetPeak is for when the work that made the peak is over.
func (b *Budget) ForgetPeak() { b.peak.Store(0) }

// A Group is decoders whose records one consumer wants, in any order.
type Group struct {
	budget   *Budget
	accounts list.List // oldest first; guarded by budget.mu
	size     atomic.Int64
}

// NewGroup returns a group with no account.
func (b *Budget) NewGroup() *Group { return &Group{budget: b} }

// Size returns the number of open accounts.
func (g *Group) Size() int { return int(g.size.Load()) }

// An Account is what the decoder of one range holds.
type Account struct {
	group *Group
	place *list.Element // nil once it is closed
	held  int64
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

// Take claims n more bytes, and waits while others hold the room.
func (a *Account) Take(ctx context.Context, n int64) error {
	for {
		freed := a.take(n, true)
		if freed == nil {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// TryTake claims n more bytes if there is room that no other decoder waits for.
func (a *Account) TryTake(n int64) bool { return a.take(n, false) == nil }

// refused is what take returns to those that do not wait.
var refused = make(chan struct{})

// take returns nil if it has claimed the bytes, or else what to wait for.
func (a *Account) take(n int64, needed bool) <-chan struct{} {
	b := a.group.budget
	b.mu.Lock()
	fits := b.claimed.Load()+n <= b.share
	isPetty := a.held+n <= b.petty
	isOldest := a.place == a.group.accounts.Front()
	var wait chan struct{}
	switch {
	case a.place == nil: // closed, so nothing would give the bytes back
	case isPetty, needed && (fits || isOldest), fits && b.freed == nil:
		a.held += n
		b.peak.Store(max(b.peak.Load(), b.claimed.Add(n)))
	case !needed:
		wait = refused
	default:
		if b.freed == nil {
			b.freed = make(chan struct{})
		}
		wait = b.freed
	}
	b.mu.Unlock()
	if wait == nil && b.Grown != nil {
		b.Grown()
	}
	return wait
}

// Give gives back n bytes.
func (a *Account) Give(n int64) {
	a.group.budget.mu.Lock()
	defer a.group.budget.mu.Unlock()
	a.give(min(n, a.held))
}

// Close gives back all that the account holds.
func (a *Account) Close() {
	g := a.group
	g.budget.mu.Lock()
	defer g.budget.mu.Unlock()
	if a.place != nil {
		g.accounts.Remove(a.place)
		g.size.Add(-1)
		a.place = nil
		a.give(a.held)
	}
}

func (a *Account) give(n int64) {
	b := a.group.budget
	a.held -= n
	b.claimed.Add(-n)
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}
