// Package ledger keeps what is left of a job: the items of work that were taken
// from a sequence and are not finished, and the sequence's remainder.
package ledger

import (
	"container/list"
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/inputformat/inputformat/internal/fault"
)

// ErrSpent says that the ledger has let go of items that are not finished.
var ErrSpent = errors.New("the rest was too large to keep once it had been yielded; go on from the splits that were yielded, or start over")

// A Ledger is safe for concurrent use. Entries and Rest take turns.
type Ledger[T any] struct {
	incoming chan T
	err      error // of the sequence; set before incoming is closed
	ended    chan struct{}

	turn sync.Mutex // held while Entries yields

	mu         sync.Mutex
	unfinished list.List
	spent      bool
}

// An Entry is an item that is not finished.
type Entry[T any] struct {
	item  T // guarded by the ledger's mu
	place *list.Element
}

// New starts to pull a sequence, one item ahead, until ctx is done. A goroutine
// does that, because the sequence may block where no context can reach it.
func New[T any](ctx context.Context, items iter.Seq2[T, error]) *Ledger[T] {
	l := &Ledger[T]{incoming: make(chan T), ended: make(chan struct{})}
	go func() {
		defer close(l.ended)
		defer close(l.incoming)
		defer fault.Recover(&l.err)
		l.err = errors.New("the sequence of splits ended its goroutine")
		l.err = l.pull(ctx, items)
	}()
	return l
}

func (l *Ledger[T]) pull(ctx context.Context, items iter.Seq2[T, error]) error {
	for item, err := range items {
		if err != nil {
			return err
		}
		select {
		case l.incoming <- item:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Wait returns when the sequence has ended.
func (l *Ledger[T]) Wait() { <-l.ended }

// Entries yields all that is left, in order. An error ends it.
func (l *Ledger[T]) Entries(ctx context.Context) iter.Seq2[*Entry[T], error] {
	return func(yield func(*Entry[T], error) bool) {
		l.turn.Lock()
		defer l.turn.Unlock()
		known, err := l.known()
		for _, entry := range known {
			if !yield(entry, nil) {
				return
			}
		}
		for err == nil {
			select {
			case item, ok := <-l.incoming:
				if !ok && l.err == nil {
					return
				}
				if !ok {
					err = l.err
				} else if !yield(l.add(item), nil) {
					return
				}
			case <-ctx.Done():
				err = context.Cause(ctx)
			}
		}
		yield(nil, err)
	}
}

func (l *Ledger[T]) known() (entries []*Entry[T], _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spent {
		return nil, ErrSpent
	}
	for e := l.unfinished.Front(); e != nil; e = e.Next() {
		entries = append(entries, e.Value.(*Entry[T]))
	}
	return entries, nil
}

func (l *Ledger[T]) add(item T) *Entry[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := &Entry[T]{item: item}
	entry.place = l.unfinished.PushBack(entry)
	return entry
}

// Item returns what is left of an entry.
func (l *Ledger[T]) Item(entry *Entry[T]) T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return entry.item
}

// Update notes what is now left of an entry.
func (l *Ledger[T]) Update(entry *Entry[T], left T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.item = left
}

// Finish forgets an entry.
func (l *Ledger[T]) Finish(entry *Entry[T]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unfinished.Remove(entry.place)
}

// Rest yields the items that are left, and keeps them as long as their total size fits in room. Past that it yields
// items without keeping them, and later calls fail with [ErrSpent].
func (l *Ledger[T]) Rest(room int64, size func(T) int64) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var kept int64
		for entry, err := range l.Entries(context.Background()) {
			if err != nil {
				var zero T
				yield(zero, err)
				return
			}
			item := l.Item(entry)
			kept += size(item)
			if kept > room {
				l.spend(entry)
			}
			if !yield(item, nil) {
				return
			}
		}
	}
}

func (l *Ledger[T]) spend(entry *Entry[T]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spent = true
	l.unfinished.Remove(entry.place)
}
