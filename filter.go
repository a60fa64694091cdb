package inputformat

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/glob"
)

// A Filter narrows a listing. The zero Filter accepts everything. Functions
// given to a filter are called one at a time within a listing.
type Filter struct {
	// rel is the path below the input's last literal directory.
	object func(o Object, rel string) bool
	dir    func(url, rel string) visit
	keys   []string // of partitions, which some path must have
	err    error
}

// visit is how a filter wants a directory listed. Greater values are pickier.
type visit int

const (
	visitAll  visit = iota // all at once, which takes the fewest requests
	visitEach              // a subdirectory at a time, since some may be pruned
	visitNone
)

// Err returns the mistake in the filter's arguments, if there is one. A listing
// reports it too.
func (f Filter) Err() error { return f.err }

func (f Filter) accepts(o Object, rel string) bool { return f.object == nil || f.object(o, rel) }

func (f Filter) visit(url, rel string) visit {
	if f.dir == nil {
		return visitAll
	}
	return f.dir(url, rel)
}

// Keep accepts the objects for which keep returns true.
func Keep(keep func(Object) bool) Filter {
	return Filter{object: func(o Object, _ string) bool { return keep(o) }}
}

// Prune leaves out, unlisted, the directories below an input for which prune
// returns true. It gets their URLs, which end in a slash. Every other directory
// costs a request of its own.
func Prune(prune func(dir string) bool) Filter {
	return Filter{dir: func(url, rel string) visit {
		if rel != "" && prune(url) {
			return visitNone
		}
		return visitEach
	}}
}

// Include accepts what matches one of the globs, or lies in a directory that
// does. A glob without a slash matches a name at any depth. Any other matches
// the path below the input, and prunes the directories that cannot match.
func Include(globs ...string) Filter {
	root, err := compileFilter(globs)
	return Filter{
		err: err,
		object: func(_ Object, rel string) bool {
			dir, name := root.EnterPath(rel)
			return dir.Match(name, false)
		},
		dir: func(_, rel string) visit {
			switch dir, _ := root.EnterPath(rel); {
			case dir.Dead():
				return visitNone
			case dir.Open():
				return visitAll
			}
			return visitEach
		},
	}
}

// Exclude leaves out what [Include] would accept, and prunes directories that match.
func Exclude(globs ...string) Filter {
	root, err := compileFilter(globs)
	include := Include(globs...)
	return Filter{
		err:    err,
		object: func(o Object, rel string) bool { return !include.object(o, rel) },
		dir: func(_, rel string) visit {
			switch dir, _ := root.EnterPath(rel); {
			case dir.Reached():
				return visitNone
			case dir.Selective():
				return visitEach
			}
			return visitAll
		},
	}
}

func compileFilter(globs []string) (glob.State, error) {
	patterns := make([]string, len(globs))
	for i, g := range globs {
		patterns[i] = strings.TrimPrefix(g, "/")
		if !strings.Contains(strings.TrimSuffix(g, "/"), "/") {
			patterns[i] = "**/" + g
		}
	}
	root, err := glob.Compile(true, patterns...)
	if err != nil {
		err = fmt.Errorf("filter %q: %w", globs, err)
	}
	return root, err
}

// Regexp accepts the objects whose URL holds a match of re.
func Regexp(re *regexp.Regexp) Filter {
	return Keep(func(o Object) bool { return re.MatchString(o.URL) })
}

// MinSize accepts objects of at least n bytes.
func MinSize(n int64) Filter { return Keep(func(o Object) bool { return o.Size >= n }) }

// MaxSize accepts objects of at most n bytes.
func MaxSize(n int64) Filter { return Keep(func(o Object) bool { return o.Size <= n }) }

// ModifiedSince accepts objects last modified at or after t.
func ModifiedSince(t time.Time) Filter {
	return Keep(func(o Object) bool { return !o.Modified.Before(t) })
}

// ModifiedBefore accepts objects last modified before t.
func ModifiedBefore(t time.Time) Filter {
	return Keep(func(o Object) bool { return o.Modified.Before(t) })
}

// All accepts what every one of the filters accepts.
func All(filters ...Filter) Filter {
	all := combine(filters)
	all.object = func(o Object, rel string) bool {
		return !slices.ContainsFunc(filters, func(f Filter) bool { return !f.accepts(o, rel) })
	}
	all.dir = func(url, rel string) visit {
		pickiest := visitAll
		for _, f := range filters {
			pickiest = max(pickiest, f.visit(url, rel))
		}
		return pickiest
	}
	return all
}

// Any accepts what at least one of the filters accepts.
func Any(filters ...Filter) Filter {
	some := combine(filters)
	some.object = func(o Object, rel string) bool {
		return slices.ContainsFunc(filters, func(f Filter) bool { return f.admits(o, rel) })
	}
	some.dir = func(url, rel string) visit {
		laxest := visitNone
		for _, f := range filters {
			if !f.prunesAbove(url, rel) {
				laxest = min(laxest, f.visit(url, rel))
			}
		}
		return laxest
	}
	return some
}

// Not accepts what f leaves out. It prunes nothing.
func Not(f Filter) Filter {
	not := combine([]Filter{f})
	not.object = func(o Object, rel string) bool { return !f.admits(o, rel) }
	return not
}

func combine(filters []Filter) (combined Filter) {
	for _, f := range filters {
		combined.keys, combined.err = append(combined.keys, f.keys...), errors.Join(combined.err, f.err)
	}
	return combined
}

// admits is the filter's whole verdict on an object: on it and its directories.
func (f Filter) admits(o Object, rel string) bool {
	return !f.prunesAbove(o.URL, rel) && f.accepts(o, rel)
}

func (f Filter) prunesAbove(url, rel string) bool {
	for i := range len(rel) {
		if rel[i] == '/' && f.visit(url[:len(url)-len(rel)+i+1], rel[:i+1]) == visitNone {
			return true
		}
	}
	return false
}
