package hive

import (
	"slices"
)

// A Watch finds out if a filter asks for a partition that no path has.
type Watch struct {
	all, unseen []string
	// example is the object that lacks the fewest keys. If it lacks one that has
	// been seen, it is a stray, and the others may lie in what was pruned.
	example string
	lacks   int
}

// NewWatch watches for the given keys.
func NewWatch(keys []string) *Watch { return &Watch{all: keys, unseen: slices.Clone(keys)} }

// IsWatching reports whether there is any key.
func (w *Watch) IsWatching() bool { return len(w.all) > 0 }

// Dir notes a directory of the listing.
func (w *Watch) Dir(url string) { w.unseen = dropKeysOf(url, w.unseen) }

// Object notes an object of the listing.
func (w *Watch) Object(url string) {
	w.Dir(url)
	if len(w.unseen) == 0 {
		return
	}
	lacks := len(dropKeysOf(url, slices.Clone(w.all)))
	if w.example == "" || lacks < w.lacks {
		w.example, w.lacks = url, lacks
	}
}

// Keys returns all that are watched for.
func (w *Watch) Keys() []string { return w.all }

// Has reports whether some path so far has a key.
func (w *Watch) Has(key string) bool { return !slices.Contains(w.unseen, key) }

// Unseen returns the keys that no path has, once the listing has ended.
func (w *Watch) Unseen() []string {
	if w.lacks != len(w.unseen) {
		return nil
	}
	return w.unseen
}

// Example returns a path that lacks those keys.
func (w *Watch) Example() string { return w.example }

func dropKeysOf(url string, keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool {
		_, found := Find(url, key)
		return found
	})
}
