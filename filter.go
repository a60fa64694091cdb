package inputformat

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/inputformat/inputformat/internal/dates"
	"github.com/inputformat/inputformat/internal/filter"
	"github.com/inputformat/inputformat/internal/listing"
)

// A Filter narrows a listing. The zero Filter accepts everything. Functions
// given to a filter are called one at a time within a listing.
type Filter struct {
	tree     filter.Tree[Object]
	hasDates bool
	err      error
}

// Err returns the mistake in the filter's arguments, if there is one. A listing
// reports it too.
func (f Filter) Err() error { return f.err }

// Conditions returns the conditions of [Where] and [Col] that the filter demands, each by itself. Within a
// condition, any other kind of filter stands as the operator "filter".
func (f Filter) Conditions() []Condition { return f.tree.Conditions() }

type objectTest = filter.Test[Object]

// Keep accepts the objects for which keep returns true.
func Keep(keep func(Object) bool) Filter {
	return Filter{tree: objectTest{Object: func(o Object, _, _ string) (bool, error) { return keep(o), nil }}.Tree()}
}

// Prune leaves out, unlisted, the directories below an input for which prune
// returns true. It gets their URLs, which end in a slash. Every other directory
// costs a request of its own.
func Prune(prune func(dir string) bool) Filter {
	return Filter{tree: objectTest{Dir: func(url, rel string) listing.Visit {
		if rel != "" && prune(url) {
			return listing.VisitNone
		}
		return listing.VisitEach
	}}.Tree()}
}

// Include accepts what matches one of the globs, or lies in a directory that
// does. A glob without a slash matches a name at any depth. Any other matches
// the path below the input, and prunes the directories that cannot match.
func Include(globs ...string) Filter {
	test, err := filter.Include[Object](globs)
	return Filter{tree: test.Tree(), err: err}
}

// Exclude leaves out what [Include] would accept, and prunes directories that match.
func Exclude(globs ...string) Filter {
	test, err := filter.Exclude[Object](globs)
	return Filter{tree: test.Tree(), err: err}
}

// Dates accepts what lies in the directories yyyy/mm/dd, or yyyy/mm/dd/hh, from first to last.
// They may stand at any depth, as AWS's logs have them below accounts and regions.
// Other months, days and hours are pruned unlisted.
//
// Both ends are included. Each is a day such as 2026-03-01, an hour such as 2026-03-01T07, a
// month, a year, or empty for no bound. An object outside such directories is left out,
// and if no path has any, the listing fails.
func Dates(first, last string) Filter {
	span, err := dates.NewSpan(first, last)
	if err != nil {
		return Filter{err: fmt.Errorf("dates: %w", err)}
	}
	return Filter{tree: filter.Dates[Object](span).Tree(), hasDates: true}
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
	return byTime(func(modified time.Time) bool { return !modified.Before(t) })
}

// ModifiedBefore accepts objects last modified before t.
func ModifiedBefore(t time.Time) Filter {
	return byTime(func(modified time.Time) bool { return modified.Before(t) })
}

var errNoTime = errors.New("a filter asks when it was modified, and the store or the inventory does not say")

func byTime(accepts func(time.Time) bool) Filter {
	return Filter{tree: objectTest{Object: func(o Object, _, _ string) (bool, error) {
		if o.Modified.IsZero() {
			return false, errNoTime
		}
		return accepts(o.Modified), nil
	}}.Tree()}
}

// All accepts an object or a row only if every filter accepts it.
func All(filters ...Filter) Filter { return join(filter.All, filters) }

// Any accepts what at least one of the filters accepts.
func Any(filters ...Filter) Filter { return join(filter.Any, filters) }

// Not accepts what f leaves out. As in SQL, a null meets neither a comparison nor its
// opposite. Only the opposite of a condition prunes directories.
func Not(f Filter) Filter {
	f.tree = f.tree.Not()
	return f
}

func join(operator func(...filter.Tree[Object]) filter.Tree[Object], filters []Filter) (joined Filter) {
	var trees []filter.Tree[Object]
	for _, f := range filters {
		trees, joined.hasDates, joined.err = append(trees, f.tree), joined.hasDates || f.hasDates, errors.Join(joined.err, f.err)
	}
	joined.tree = operator(trees...)
	return joined
}
