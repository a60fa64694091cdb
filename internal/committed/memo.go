package committed

import (
	"sync"

	"github.com/inputformat/inputformat/internal/fault"
)

// A memo does the work for a key once. Keys that have not come up for long are
// forgotten. It is safe for concurrent use.
type memo[K comparable, V any] struct {
	size int // how many keys are sure to be remembered; at least 256

	mu            sync.Mutex
	recent, older map[K]*outcome[V]
}

// An outcome is awaited on a channel: behind a sync.Once, the clock of
// testing/synctest would stand still.
type outcome[V any] struct {
	done  chan struct{}
	value V
	err   error
}

func (m *memo[K, V]) do(key K, work func() (V, error)) (V, error) {
	o, isNew := m.find(key)
	if isNew {
		o.fill(work)
	}
	<-o.done
	return o.value, o.err
}

func (m *memo[K, V]) find(key K) (o *outcome[V], isNew bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if o := m.recent[key]; o != nil {
		return o, false
	}
	o = m.older[key]
	if o == nil {
		o, isNew = &outcome[V]{done: make(chan struct{})}, true
	}
	if m.recent == nil || len(m.recent) == max(m.size, 256) {
		m.recent, m.older = map[K]*outcome[V]{}, m.recent
	}
	m.recent[key] = o
	return o, isNew
}

func (o *outcome[V]) fill(work func() (V, error)) {
	defer close(o.done)
	defer fault.Recover(&o.err)
	o.value, o.err = work()
}
