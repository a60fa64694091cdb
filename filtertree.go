package inputformat

import (
	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/listing"
)

// A leaf is a comparison of [Where], or an [objectTest]. isNegated is as for [expr.Resolve].
type leaf interface {
	// rows returns the rows that are wanted of an object whose directories have been visited.
	// An error says that there is no telling.
	rows(o Object, rel string, isNegated bool) (Condition, error)
	visit(url, rel string, isNegated bool) listing.Visit
}

func leafOf(c Condition) leaf { return expr.Attached(c).(leaf) }

// An objectTest is a filter that knows nothing of rows. Either function may be nil.
type objectTest struct {
	object func(o Object, rel string) (bool, error)
	dir    func(url, rel string) listing.Visit
}

func (t objectTest) filter(err error) Filter {
	return Filter{condition: expr.Opaque(t), prunes: t.dir != nil, err: err}
}

func (t objectTest) rows(o Object, rel string, _ bool) (Condition, error) {
	if t.object == nil {
		return expr.Always(true), nil
	}
	isWanted, err := t.object(o, rel)
	return expr.Always(isWanted), err
}

func (t objectTest) visit(url, rel string, isNegated bool) listing.Visit {
	if t.dir == nil || isNegated {
		return listing.VisitAll
	}
	return t.dir(url, rel)
}

// alone returns the test for where the listing may have entered a directory that the test prunes, as under [Any].
func (t objectTest) alone() objectTest {
	if t.dir == nil {
		return t
	}
	prunesAbove := listing.Filter[Object]{Dir: t.dir}.PrunesAbove
	return objectTest{
		object: func(o Object, rel string) (bool, error) {
			isPruned := prunesAbove(o.URL, rel)
			if isPruned || t.object == nil {
				return !isPruned, nil
			}
			return t.object(o, rel)
		},
		dir: func(url, rel string) listing.Visit {
			if prunesAbove(url, rel) {
				return listing.VisitNone
			}
			return t.dir(url, rel)
		},
	}
}

// tree returns the condition, also for the zero Filter.
func (f Filter) tree() Condition {
	if f.condition.Operator == "" {
		return expr.Always(true)
	}
	return f.condition
}

// rows returns the rows that are wanted of an object whose directories have been visited.
func (f Filter) rows(o Object, rel string) (Condition, error) {
	return expr.Resolve(f.tree(), func(c Condition, isNegated bool) (Condition, error) { return leafOf(c).rows(o, rel, isNegated) })
}

// visit returns how a condition wants a directory listed: as its pickiest term does for AND, and its laxest for OR.
func visit(c Condition, isNegated bool, url, rel string) listing.Visit {
	if c.Operator == expr.Not {
		return visit(c.Terms[0], !isNegated, url, rel)
	}
	if c.Operator != expr.And && c.Operator != expr.Or {
		return leafOf(c).visit(url, rel, isNegated)
	}
	pickiest, laxest := listing.VisitAll, listing.VisitNone
	for _, term := range c.Terms {
		v := visit(term, isNegated, url, rel)
		pickiest, laxest = max(pickiest, v), min(laxest, v)
	}
	if (c.Operator == expr.And) != isNegated {
		return pickiest
	}
	return laxest
}

// comparisons returns the condition with its bare comparisons, and with what ask returns in place of each [objectTest].
func (f Filter) comparisons(ask func(t objectTest, isNegated bool) (Condition, error)) (Condition, error) {
	return expr.Resolve(f.tree(), func(c Condition, isNegated bool) (Condition, error) {
		if test, ok := leafOf(c).(*partitionTest); ok {
			return test.comparison, test.unstorable
		}
		return ask(leafOf(c).(objectTest), isNegated)
	})
}

// alone applies [objectTest.alone] throughout the filter.
func (f Filter) alone() Filter {
	if !f.prunes {
		return f
	}
	f.prunes, f.condition = false, expr.Map(f.tree(), func(c Condition, _ bool) Condition {
		if test, ok := leafOf(c).(objectTest); ok {
			return expr.Opaque(test.alone())
		}
		return c
	})
	return f
}
