package tabular

import (
	"cmp"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/recent"
)

// A Predicate is a condition that is ready to test rows and statistics. It is a comparison,
// or all or any of some terms. It is safe for concurrent use.
//
// Each "not" is pushed down into the comparisons. Then a null can count as false
// everywhere, and the result is SQL's.
type Predicate struct {
	Comparison *Comparison
	Terms      []*Predicate
	IsAny      bool
}

// NewPredicate readies a condition. typeOf returns the type of a column, or [KindNull]
// for a column that may be missing and is.
func NewPredicate(c inputformat.Condition, typeOf func(column string) (Type, error)) (*Predicate, error) {
	return newPredicate(c, false, func(c inputformat.Condition, isNegated bool) (*Comparison, error) {
		t, err := typeOf(c.Column)
		if err != nil {
			return nil, err
		}
		return newComparison(c, isNegated, t)
	})
}

func newPredicate(c inputformat.Condition, isNegated bool, ready func(inputformat.Condition, bool) (*Comparison, error)) (*Predicate, error) {
	if c.Operator == expr.Not {
		return newPredicate(c.Terms[0], !isNegated, ready)
	}
	if c.Operator != expr.And && c.Operator != expr.Or {
		compared, err := ready(c, isNegated)
		return &Predicate{Comparison: compared}, err
	}
	p := &Predicate{IsAny: (c.Operator == expr.Or) != isNegated}
	for _, inner := range c.Terms {
		term, err := newPredicate(inner, isNegated, ready)
		if err != nil {
			return nil, err
		}
		p.Terms = append(p.Terms, term)
	}
	return p, nil
}

// PredicateOf is [NewPredicate] for the condition of a range's object, which must have one. The ranges
// of a read share the result, which matters for a long list of values.
func PredicateOf(src *inputformat.Source, typeOf func(column string) (Type, error)) (*Predicate, error) {
	where := src.Object.Where
	c, err := recent.Get(src, where, where.Condition)
	if err != nil {
		return nil, err
	}
	key := struct{ where, kinds string }{where: string(where)}
	for _, column := range c.Columns() {
		t, err := typeOf(column)
		if err != nil {
			return nil, err
		}
		key.kinds += fmt.Sprintln(t.Kind)
	}
	return recent.Get(src, key, func() (*Predicate, error) { return NewPredicate(c, typeOf) })
}

// Holds reports whether the predicate does, given whether each comparison does.
func (p *Predicate) Holds(isMet func(*Comparison) bool) bool {
	holds, _ := p.Decide(func(c *Comparison) (bool, error) { return isMet(c), nil })
	return holds
}

// Decide is [Predicate.Holds] for tests that can fail. An error counts only if no other term decides
// the answer, so "n != 'unknown' and n > 5" is false for the text "unknown".
func (p *Predicate) Decide(isMet func(*Comparison) (bool, error)) (holds bool, undecided error) {
	if p.Comparison != nil {
		return isMet(p.Comparison)
	}
	for _, term := range p.Terms {
		holds, err := term.Decide(isMet)
		if err == nil && holds == p.IsAny {
			return holds, nil
		}
		undecided = cmp.Or(undecided, err)
	}
	return !p.IsAny && undecided == nil, undecided
}

// Comparisons returns the leaves of the predicate.
func (p *Predicate) Comparisons() (all []*Comparison) {
	if p.Comparison != nil {
		return []*Comparison{p.Comparison}
	}
	for _, term := range p.Terms {
		all = append(all, term.Comparisons()...)
	}
	return all
}
