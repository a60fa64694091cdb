// Package recent lets the ranges of a read share a prepared condition, which matters for a long list of values.
package recent

import (
	"slices"
	"sync"

	"github.com/inputformat/inputformat"
)

// Get returns what build makes of a key. A read keeps the results for its last few keys. Outside a read, src is nil.
func Get[K comparable, V any](src *inputformat.Source, key K, build func() (V, error)) (V, error) {
	if src == nil {
		return build()
	}
	const kept = 8
	type entry struct {
		key K
		get func() (V, error)
	}
	cache := inputformat.Shared[struct {
		sync.Mutex
		entries []entry
	}](src)
	cache.Lock()
	i := slices.IndexFunc(cache.entries, func(e entry) bool { return e.key == key })
	if i < 0 {
		cache.entries = append(cache.entries[max(0, len(cache.entries)-kept):], entry{key, sync.OnceValues(build)})
		i = len(cache.entries) - 1
	}
	get := cache.entries[i].get
	cache.Unlock()
	return get()
}
