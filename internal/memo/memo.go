// Package memo keeps what the ranges of an object would otherwise each work out
// again, such as a parsed footer, and keeps it within the budget.
//
// A value is claimed from the budget for as long as it is kept. It is kept while a
// range uses it, and for a little longer, since the next range may be about to.
package memo

import (
	"context"
	"slices"
	"sync"

	"github.com/inputformat/inputformat/internal/budget"
)

// maxIdle bounds the number of values that no range uses.
const maxIdle = 64

// A Memo is safe for concurrent use.
type Memo struct {
	budget *budget.Budget
	room   int64 // for the idle values, besides the one that was used last

	mu      sync.Mutex
	entries map[any]*entry
	idle    []*entry // oldest first
}

type entry struct {
	key    any
	loader *budget.Account
	done   chan struct{} // closed when the loading has ended

	// Guarded by mu.
	isLoaded bool
	value    any
	size     int64
	users    int
}

// New returns a memo that keeps idle values in about so many bytes.
func New(b *budget.Budget, room int64) *Memo {
	return &Memo{budget: b, room: room, entries: map[any]*entry{}}
}

// A Load makes a value, with memory that it claims and gives back on the caller's account.
type Load func() (value any, size int64, err error)

// A Use is a value that is kept until its Release.
type Use struct {
	Value   any
	Size    int64
	Release func()
}

// Get returns the value of a key. One caller loads it while the others wait. If that
// fails, the next tries for itself.
func (m *Memo) Get(ctx context.Context, account *budget.Account, key any, load Load) (Use, error) {
	for {
		e, isNew := m.enter(key, account)
		release := func() { m.leave(e) }
		var err error
		if isNew {
			err = m.fill(e, load)
		} else {
			err = account.Follow(ctx, e.loader, e.done)
		}
		if err == nil && e.isLoaded {
			return Use{e.value, e.size, release}, nil
		}
		release()
		if err != nil {
			return Use{}, err
		}
	}
}

func (m *Memo) enter(key any, account *budget.Account) (_ *entry, isNew bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e, isKnown := m.entries[key]
	if !isKnown {
		m.trim(0)
		e = &entry{key: key, loader: account, done: make(chan struct{})}
		m.entries[key] = e
	}
	m.idle = slices.DeleteFunc(m.idle, func(other *entry) bool { return other == e })
	e.users++
	return e, !isKnown
}

func (m *Memo) fill(e *entry, load Load) error {
	defer func() { // also after a panic
		m.mu.Lock()
		defer m.mu.Unlock()
		if !e.isLoaded {
			delete(m.entries, e.key)
		}
		close(e.done)
	}()
	defer e.loader.Shed(e.loader.Granted())
	value, size, err := load()
	if err != nil {
		return err
	}
	m.budget.Keep(size)
	m.mu.Lock()
	defer m.mu.Unlock()
	e.isLoaded, e.value, e.size = true, value, size
	return nil
}

func (m *Memo) leave(e *entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e.users--
	if e.users == 0 && e.isLoaded {
		m.idle = append(m.idle, e)
		m.trim(1)
	}
}

// trim drops the oldest idle values until the others fit, but spares some of the newest.
func (m *Memo) trim(spared int) {
	var size int64
	for _, e := range m.idle {
		size += e.size
	}
	for len(m.idle) > spared && (size > m.room || len(m.idle) > maxIdle) {
		oldest := m.idle[0]
		m.idle, size = slices.Delete(m.idle, 0, 1), size-oldest.size
		delete(m.entries, oldest.key)
		m.budget.Keep(-oldest.size)
	}
}
