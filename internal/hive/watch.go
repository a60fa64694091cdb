package hive

import (
	"fmt"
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

// Err is the verdict, once the listing has ended.
func (w *Watch) Err() error {
	if len(w.unseen) == 0 || w.lacks != len(w.unseen) {
		return nil
	}
	return fmt.Errorf("no path has a partition called %q; one of them is %q", w.unseen[0], w.example)
}

func dropKeysOf(url string, keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool {
		_, found := Find(url, key)
		return found
	})
}
