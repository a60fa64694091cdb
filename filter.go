package inputformat

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/glob"
	"github.com/inputformat/inputformat/internal/listing"
)

// A Filter narrows a listing. The zero Filter accepts everything. Functions
// given to a filter are called one at a time within a listing.
type Filter struct {
	// condition is the filter's tree of AND, OR and NOT. Each of its leaves has a [leaf] attached.
	condition Condition
	hasDates  bool
	prunes    bool // some leaf relies on the listing to stay out of the directories that it prunes
	err       error
}

// Err returns the mistake in the filter's arguments, if there is one. A listing
// reports it too.
func (f Filter) Err() error { return f.err }

// Conditions returns the conditions of [Where] and [Col] that the filter demands, each by itself. Within a
// condition, any other kind of filter stands as the operator "filter".
func (f Filter) Conditions() []Condition {
	all, _ := f.comparisons(func(objectTest, bool) (Condition, error) { return expr.Opaque(nil), nil })
	terms := []Condition{all}
	if all.Operator == expr.And {
		terms = all.Terms
	}
	return slices.DeleteFunc(terms, func(c Condition) bool { return len(c.Columns()) == 0 })
}

// Keep accepts the objects for which keep returns true.
func Keep(keep func(Object) bool) Filter {
	return objectTest{object: func(o Object, _ string) (bool, error) { return keep(o), nil }}.filter(nil)
}

// Prune leaves out, unlisted, the directories below an input for which prune
// returns true. It gets their URLs, which end in a slash. Every other directory
// costs a request of its own.
func Prune(prune func(dir string) bool) Filter {
	return objectTest{dir: func(url, rel string) listing.Visit {
		if rel != "" && prune(url) {
			return listing.VisitNone
		}
		return listing.VisitEach
	}}.filter(nil)
}

// Include accepts what matches one of the globs, or lies in a directory that
// does. A glob without a slash matches a name at any depth. Any other matches
// the path below the input, and prunes the directories that cannot match.
func Include(globs ...string) Filter {
	root, err := compileFilter(globs)
	return objectTest{
		object: func(_ Object, rel string) (bool, error) { return matches(root, rel), nil },
		dir: func(_, rel string) listing.Visit {
			dir, _ := root.EnterPath(rel)
			switch {
			case dir.Dead():
				return listing.VisitNone
			case dir.Open():
				return listing.VisitAll
			}
			return listing.VisitEach
		},
	}.filter(err)
}

// Exclude leaves out what [Include] would accept, and prunes directories that match.
func Exclude(globs ...string) Filter {
	root, err := compileFilter(globs)
	return objectTest{
		object: func(_ Object, rel string) (bool, error) { return !matches(root, rel), nil },
		dir: func(_, rel string) listing.Visit {
			dir, _ := root.EnterPath(rel)
			switch {
			case dir.Reached():
				return listing.VisitNone
			case dir.Selective():
				return listing.VisitEach
			}
			return listing.VisitAll
		},
	}.filter(err)
}

func matches(root glob.State, rel string) bool {
	dir, name := root.EnterPath(rel)
	return dir.Match(name, false)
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
	return byTime(func(modified time.Time) bool { return !modified.Before(t) })
}

// ModifiedBefore accepts objects last modified before t.
func ModifiedBefore(t time.Time) Filter {
	return byTime(func(modified time.Time) bool { return modified.Before(t) })
}

var errNoTime = errors.New("a filter asks when it was modified, and the store or the inventory does not say")

func byTime(accepts func(time.Time) bool) Filter {
	return objectTest{object: func(o Object, _ string) (bool, error) {
		if o.Modified.IsZero() {
			return false, errNoTime
		}
		return accepts(o.Modified), nil
	}}.filter(nil)
}

// All accepts what every one of the filters accepts.
func All(filters ...Filter) Filter { return join(expr.And, filters) }

// Any accepts what at least one of the filters accepts.
func Any(filters ...Filter) Filter {
	each := make([]Filter, len(filters))
	for i, f := range filters {
		each[i] = f.alone()
	}
	return join(expr.Or, each)
}

// Not accepts what f leaves out. As in SQL, a null meets neither a comparison nor its
// opposite. Only the opposite of a condition prunes directories.
func Not(f Filter) Filter {
	f.condition = expr.Negate(f.tree())
	return f.alone()
}

func join(operator string, filters []Filter) (joined Filter) {
	var terms []Condition
	for _, f := range filters {
		terms = append(terms, f.tree())
		joined.hasDates, joined.prunes = joined.hasDates || f.hasDates, joined.prunes || f.prunes
		joined.err = errors.Join(joined.err, f.err)
	}
	joined.condition = expr.Join(operator, terms...)
	return joined
}
