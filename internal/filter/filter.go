// Package filter decides which objects a listing keeps, which directories it enters, and which condition
// is left for an object's rows. O stands for the root package's Object.
package filter

import (
	"slices"

	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/listing"
)

// A Tree is a filter: AND, OR and NOT over comparisons and [Test]s. The zero Tree accepts everything.
type Tree[O any] struct {
	// condition has a *partitionTest attached to each comparison, and a Test to each other leaf.
	condition expr.Condition
	prunes    bool // some Test relies on the listing to stay out of the directories that it prunes
}

// A Test is a filter that knows nothing of rows. Either function may be nil. rel is the path below the input.
type Test[O any] struct {
	Object func(o O, url, rel string) (bool, error)
	Dir    func(url, rel string) listing.Visit
}

// Tree returns the filter that is only the test.
func (t Test[O]) Tree() Tree[O] { return Tree[O]{condition: expr.Opaque(t), prunes: t.Dir != nil} }

func (t Test[O]) rows(o O, url, rel string) (expr.Condition, error) {
	if t.Object == nil {
		return expr.Always(true), nil
	}
	isWanted, err := t.Object(o, url, rel)
	return expr.Always(isWanted), err
}

// alone returns the test for where the listing may have entered a directory that the test prunes, as under OR.
func (t Test[O]) alone() Test[O] {
	if t.Dir == nil {
		return t
	}
	prunesAbove := listing.Filter[O]{Dir: t.Dir}.PrunesAbove
	return Test[O]{
		Object: func(o O, url, rel string) (bool, error) {
			isPruned := prunesAbove(url, rel)
			if isPruned || t.Object == nil {
				return !isPruned, nil
			}
			return t.Object(o, url, rel)
		},
		Dir: func(url, rel string) listing.Visit {
			if prunesAbove(url, rel) {
				return listing.VisitNone
			}
			return t.Dir(url, rel)
		},
	}
}

// Where returns the filter of a condition.
func Where[O any](c expr.Condition) Tree[O] {
	return Tree[O]{condition: expr.Map(c, func(c expr.Condition, _ bool) expr.Condition { return expr.Attach(c, newPartitionTest(c)) })}
}

// All accepts what every one of the filters accepts.
func All[O any](filters ...Tree[O]) (all Tree[O]) {
	var terms []expr.Condition
	for _, f := range filters {
		terms, all.prunes = append(terms, f.tree()), all.prunes || f.prunes
	}
	all.condition = expr.Join(expr.And, terms...)
	return all
}

// Any accepts what at least one of the filters accepts.
func Any[O any](filters ...Tree[O]) Tree[O] {
	var terms []expr.Condition
	for _, f := range filters {
		terms = append(terms, f.alone())
	}
	return Tree[O]{condition: expr.Join(expr.Or, terms...)}
}

// Not accepts what the filter leaves out.
func (f Tree[O]) Not() Tree[O] { return Tree[O]{condition: expr.Negate(f.alone())} }

// tree returns the condition, also for the zero Tree.
func (f Tree[O]) tree() expr.Condition {
	if f.condition.Operator == "" {
		return expr.Always(true)
	}
	return f.condition
}

// alone returns the condition with [Test.alone] applied throughout.
func (f Tree[O]) alone() expr.Condition {
	if !f.prunes {
		return f.tree()
	}
	return expr.Map(f.tree(), func(c expr.Condition, _ bool) expr.Condition {
		if test, ok := expr.Attached(c).(Test[O]); ok {
			return expr.Opaque(test.alone())
		}
		return c
	})
}

// Columns returns the names that the filter's comparisons test.
func (f Tree[O]) Columns() []string { return f.tree().Columns() }

// Visit returns how the filter wants a directory listed.
func (f Tree[O]) Visit(url, rel string) listing.Visit {
	leaf := func(c expr.Condition, isNegated bool) (listing.Visit, error) {
		if test, ok := expr.Attached(c).(*partitionTest); ok {
			return test.visit(url, isNegated), nil
		}
		if test := expr.Attached(c).(Test[O]); test.Dir != nil && !isNegated {
			return test.Dir(url, rel), nil
		}
		return listing.VisitAll, nil
	}
	visit, _ := expr.Fold(f.tree(), leaf, func(terms []listing.Visit, isAny bool) listing.Visit {
		if isAny { // as its laxest term does
			return slices.Min(append(terms, listing.VisitNone))
		}
		return slices.Max(append(terms, listing.VisitAll))
	})
	return visit
}

// Rows returns the rows that are wanted of an object whose directories have been visited. An error says that there is no telling.
func (f Tree[O]) Rows(o O, url, rel string) (expr.Condition, error) {
	return expr.Resolve(f.tree(), func(c expr.Condition, isNegated bool) (expr.Condition, error) {
		if test, ok := expr.Attached(c).(*partitionTest); ok {
			return test.rows(url, isNegated)
		}
		return expr.Attached(c).(Test[O]).rows(o, url, rel)
	})
}

// RowsInTable is Rows for a file of a table. No directory was visited for it, and no directory settles
// a comparison, since only the table's metadata knows the partitions.
func (f Tree[O]) RowsInTable(o O, url, rel string) (expr.Condition, error) {
	return f.comparisons(func(t Test[O], _ bool) (expr.Condition, error) { return t.alone().rows(o, url, rel) })
}

// Needed returns a condition that every wanted row meets, whatever the Tests say of the row's object.
func (f Tree[O]) Needed() expr.Condition {
	needed, _ := f.comparisons(func(_ Test[O], isNegated bool) (expr.Condition, error) { return expr.Always(!isNegated), nil })
	return needed
}

// Conditions returns the conditions that the filter demands, each by itself. A Test stands in them as the operator "filter".
func (f Tree[O]) Conditions() []expr.Condition {
	all, _ := f.comparisons(func(Test[O], bool) (expr.Condition, error) { return expr.Opaque(nil), nil })
	terms := []expr.Condition{all}
	if all.Operator == expr.And {
		terms = all.Terms
	}
	return slices.DeleteFunc(terms, func(c expr.Condition) bool { return len(c.Columns()) == 0 })
}

// comparisons returns the condition with its bare comparisons, and with what ask returns in place of each Test.
func (f Tree[O]) comparisons(ask func(t Test[O], isNegated bool) (expr.Condition, error)) (expr.Condition, error) {
	return expr.Resolve(f.tree(), func(c expr.Condition, isNegated bool) (expr.Condition, error) {
		if test, ok := expr.Attached(c).(*partitionTest); ok {
			return test.comparison, test.unstorable
		}
		return ask(expr.Attached(c).(Test[O]), isNegated)
	})
}
