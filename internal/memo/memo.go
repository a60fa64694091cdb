// Package memo keeps what the ranges of an object would otherwise each work out
// again, such as a parsed footer, and keeps it within the budget.
//
// A value is claimed from the budget for as long as it is kept. It is kept while a
// range uses it. After that it is idle, and stays until a new value of its kind needs the
// room, or until 64 newer values are idle. Two values are of one kind if their keys have the same
// Go type. So each Parquet footer pushes out older footers, but not the deletes that the files share.
package memo

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/inputformat/inputformat/internal/budget"
)

// maxIdle bounds the number of values that no range uses.
const maxIdle = 64

// A Memo is safe for concurrent use.
type Memo struct {
	budget *budget.Budget
	room   int64 // for the idle values of one kind, when another of that kind is loaded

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

// Get returns the value of a key. One caller loads the value while the other callers wait. If the load
// fails, the next caller tries for itself.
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
		m.makeRoom(key)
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
	}
	if len(m.idle) > maxIdle {
		m.drop(0)
	}
}

// makeRoom drops the idle values of a key's kind, but for the newest as far as they fit.
func (m *Memo) makeRoom(key any) {
	var size int64
	for i, e := range slices.Backward(m.idle) { // so dropping one moves only those that were seen
		if reflect.TypeOf(e.key) == reflect.TypeOf(key) {
			size += e.size
			if size > m.room {
				m.drop(i)
			}
		}
	}
}

func (m *Memo) drop(i int) {
	e := m.idle[i]
	m.idle = slices.Delete(m.idle, i, i+1)
	delete(m.entries, e.key)
	m.budget.Keep(-e.size)
}
