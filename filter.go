package inputformat

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/glob"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/listing"
)

// A Filter narrows a listing. The zero Filter accepts everything. Functions
// given to a filter are called one at a time within a listing.
type Filter struct {
	rule     rule
	keys     []string // that its conditions ask about
	hasDates bool
	// object returns the rows that are wanted of an object whose directories have
	// been visited. An error says that there is no telling. If it is nil, all are.
	object func(o Object, rel string) (Condition, error)
	err    error

	// made is the comparison of [Where], or has the operator that joins parts.
	made  Condition
	parts []Filter
}

type rule = listing.Filter[Object]

func (f Filter) rowsOf(o Object, rel string) (Condition, error) {
	if f.object == nil {
		return always(true), nil
	}
	return f.object(o, rel)
}

// wholly returns the object function of a filter that knows nothing of rows.
func wholly(accepts func(o Object, rel string) bool) func(Object, string) (Condition, error) {
	return func(o Object, rel string) (Condition, error) { return always(accepts(o, rel)), nil }
}

// Err returns the mistake in the filter's arguments, if there is one. A listing
// reports it too.
func (f Filter) Err() error { return f.err }

// Conditions returns those of [Where] that the filter demands, each by itself. Within one, any
// other kind of filter stands as the operator "filter".
func (f Filter) Conditions() []Condition {
	all, _ := f.inTable(false, func(Filter, bool) (Condition, error) { return Condition{Operator: "filter"}, nil })
	return slices.DeleteFunc(always(true).join(all).Terms, func(c Condition) bool { return len(c.Columns()) == 0 })
}

// Keep accepts the objects for which keep returns true.
func Keep(keep func(Object) bool) Filter {
	return Filter{object: wholly(func(o Object, _ string) bool { return keep(o) })}
}

// Prune leaves out, unlisted, the directories below an input for which prune
// returns true. It gets their URLs, which end in a slash. Every other directory
// costs a request of its own.
func Prune(prune func(dir string) bool) Filter {
	return Filter{rule: rule{Dir: func(url, rel string) listing.Visit {
		if rel != "" && prune(url) {
			return listing.VisitNone
		}
		return listing.VisitEach
	}}}
}

// Where accepts what meets a condition on a partition or, in a table or a format such as
// Parquet, on a column. A condition is a key, an operator and a value:
//
//	day=7   day!=7   dt>=2026-03-01   region=eu,us   city='Washington, DC'
//
// A list goes with = or !=. Letter case does not matter in the key. A null meets
// only =__HIVE_DEFAULT_PARTITION__. A key that is neither a partition of some path
// nor a column of some object fails the listing.
//
// Other partitions are pruned unlisted. Numbers compare as numbers, dates as dates
// however they are spelled, and a quoted value as text. Where the answer would be a
// guess, as for day>5 on day=unknown, the listing fails, unless another filter
// settles it.
//
// An object whose path has no such partition carries the condition in [Object.Where],
// and so do its splits. The value then takes the type of the column. In a table, a
// partition is a column like any other.
func Where(condition string) Filter {
	c, ok := hive.ParseCondition(condition)
	if !ok {
		return Filter{err: fmt.Errorf("condition %q: want one key, one of = != < <= > >=, and a value; = and != take a list too", condition)}
	}
	onColumn := Condition{Operator: c.Operator(), Column: c.Key, Values: c.Values()}
	object := func(o Object, _ string) (Condition, error) {
		p, found := hive.Find(o.URL, c.Key)
		if !found {
			return onColumn, onColumn.checkText()
		}
		isMet, err := c.MetBy(p)
		return always(isMet), err
	}
	return Filter{keys: []string{c.Key}, made: onColumn, object: object, rule: rule{
		Dir: func(url, _ string) listing.Visit {
			p, found := hive.Find(url, c.Key)
			if !found {
				return listing.VisitEach
			}
			isMet, err := c.MetBy(p)
			if isMet || err != nil { // an error counts only if an object is at stake
				return listing.VisitAll
			}
			return listing.VisitNone
		},
	}}
}

// Include accepts what matches one of the globs, or lies in a directory that
// does. A glob without a slash matches a name at any depth. Any other matches
// the path below the input, and prunes the directories that cannot match.
func Include(globs ...string) Filter {
	root, err := compileFilter(globs)
	return Filter{err: err, object: wholly(func(_ Object, rel string) bool { return matches(root, rel) }), rule: rule{
		Dir: func(_, rel string) listing.Visit {
			dir, _ := root.EnterPath(rel)
			switch {
			case dir.Dead():
				return listing.VisitNone
			case dir.Open():
				return listing.VisitAll
			}
			return listing.VisitEach
		},
	}}
}

// Exclude leaves out what [Include] would accept, and prunes directories that match.
func Exclude(globs ...string) Filter {
	root, err := compileFilter(globs)
	return Filter{err: err, object: wholly(func(_ Object, rel string) bool { return !matches(root, rel) }), rule: rule{
		Dir: func(_, rel string) listing.Visit {
			dir, _ := root.EnterPath(rel)
			switch {
			case dir.Reached():
				return listing.VisitNone
			case dir.Selective():
				return listing.VisitEach
			}
			return listing.VisitAll
		},
	}}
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
	return Filter{object: func(o Object, _ string) (Condition, error) {
		if o.Modified.IsZero() {
			return always(false), errNoTime
		}
		return always(accepts(o.Modified)), nil
	}}
}

// All accepts what every one of the filters accepts.
func All(filters ...Filter) Filter {
	all := combine(and, filters)
	all.object = func(o Object, rel string) (Condition, error) {
		return decide(filters, false, func(f Filter) (Condition, error) { return f.rowsOf(o, rel) })
	}
	all.rule.Dir = func(url, rel string) listing.Visit {
		pickiest := listing.VisitAll
		for _, f := range filters {
			pickiest = max(pickiest, f.rule.Visit(url, rel))
		}
		return pickiest
	}
	return all
}

// Any accepts what at least one of the filters accepts.
func Any(filters ...Filter) Filter {
	some := combine(or, filters)
	some.object = func(o Object, rel string) (Condition, error) {
		return decide(filters, true, func(f Filter) (Condition, error) { return f.admits(o, rel) })
	}
	some.rule.Dir = func(url, rel string) listing.Visit {
		laxest := listing.VisitNone
		for _, f := range filters {
			if !f.rule.PrunesAbove(url, rel) {
				laxest = min(laxest, f.rule.Visit(url, rel))
			}
		}
		return laxest
	}
	return some
}

// Not accepts what f leaves out. It prunes no directory. As in SQL, a null in a
// column meets neither a comparison nor its opposite.
func Not(f Filter) Filter {
	opposite := combine(not, []Filter{f})
	opposite.object = func(o Object, rel string) (Condition, error) {
		rows, err := f.admits(o, rel)
		return rows.negated(), err
	}
	return opposite
}

func combine(operator string, filters []Filter) Filter {
	combined := Filter{made: Condition{Operator: operator}, parts: filters}
	for _, f := range filters {
		combined.keys = append(combined.keys, f.keys...)
		combined.hasDates = combined.hasDates || f.hasDates
		combined.err = errors.Join(combined.err, f.err)
	}
	return combined
}

// decide returns the decisive verdict if some filter gives it, whatever the others
// cannot tell, and otherwise joins what they leave to the rows.
func decide(filters []Filter, decisive bool, ask func(Filter) (Condition, error)) (_ Condition, undecided error) {
	joined := always(!decisive)
	for _, f := range filters {
		rows, err := ask(f)
		if err == nil && rows.isAlways(decisive) {
			return rows, nil
		}
		joined, undecided = joined.join(rows), cmp.Or(undecided, err)
	}
	return joined.unwrapped(), undecided
}

// admits is the filter's whole verdict on an object: on it and its directories.
func (f Filter) admits(o Object, rel string) (Condition, error) {
	if f.rule.PrunesAbove(o.URL, rel) {
		return always(false), nil
	}
	return f.rowsOf(o, rel)
}
