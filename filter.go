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

// A Filter chooses objects by their path, size or time, or rows by a condition. Put filters in [Input.Filters]. The
// zero Filter accepts everything. Functions given to a filter are called one at a time within a listing.
type Filter struct {
	tree     filter.Tree[Object]
	hasDates bool
	err      error
}

// Err returns the mistake in the filter's arguments, such as a malformed glob, or nil. A listing fails with the same
// error.
func (f Filter) Err() error { return f.err }

// Conditions returns the conditions of [Where] and [Col] that every accepted row must meet, one by one. If a
// condition includes another kind of filter, as Any(Where(…), MinSize(1)) does, that filter appears as the operator
// "filter".
func (f Filter) Conditions() []Condition { return f.tree.Conditions() }

type objectTest = filter.Test[Object]

// Keep accepts the objects for which keep returns true.
func Keep(keep func(Object) bool) Filter {
	return Filter{tree: objectTest{Object: func(o Object, _, _ string) (bool, error) { return keep(o), nil }}.Tree()}
}

// Prune leaves out the directories below an input's path for which prune returns true, without listing them. The
// argument of prune is a URL that ends in a slash. Each directory that is not pruned costs a request of its own.
func Prune(prune func(dir string) bool) Filter {
	return Filter{tree: objectTest{Dir: func(url, rel string) listing.Visit {
		if rel != "" && prune(url) {
			return listing.VisitNone
		}
		return listing.VisitEach
	}}.Tree()}
}

// Include accepts the objects that match one of the globs, or lie in a directory that matches. A glob without a
// slash, such as "*.csv", matches a name at any depth. A glob with a slash matches the path below the input, and
// prunes the directories that cannot match.
func Include(globs ...string) Filter {
	test, err := filter.Include[Object](globs)
	return Filter{tree: test.Tree(), err: err}
}

// Exclude leaves out the objects that [Include] would accept, and prunes the directories that match.
func Exclude(globs ...string) Filter {
	test, err := filter.Exclude[Object](globs)
	return Filter{tree: test.Tree(), err: err}
}

// Dates accepts the objects in the directories yyyy/mm/dd, or yyyy/mm/dd/hh, from first to last. Those directories
// may be at any depth: AWS's logs have them below accounts and regions.
//
// Both ends are included. Each end is a day such as 2026-03-01, an hour such as 2026-03-01T07, a month, a year, or
// empty for no bound.
//
//   - 2026/3/1 and year=2026/month=03/day=01 are dates too, and so is a year that is glued to a prefix, as in
//     stream2026/03/01.
//   - After a digit, as in ec22026/03/01, the year may be the end of an id. Such a date prunes nothing, and counts
//     only if there is no other date below it.
//   - An object's date starts at the first yyyy/mm below the input's path. If there is none, the date in the input's
//     path itself counts.
//   - An object outside such directories is left out. The listing fails if no path has a date, or if the wanted
//     months hold only objects that are in no day.
//   - Other months, days and hours are not listed. Each year costs a request, since 2001/ may be a tenant with the
//     dates below it. So does each directory above the years.
//   - If only some hours of a day are wanted, an object of that day that lies in no hour's directory is an error.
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

// Any accepts an object or a row if at least one of the filters accepts it.
func Any(filters ...Filter) Filter { return join(filter.Any, filters) }

// Not accepts the objects and rows that f leaves out. As in SQL, a null meets neither a comparison nor its opposite.
// Not prunes directories only if f is a condition.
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
