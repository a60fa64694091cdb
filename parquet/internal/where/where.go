// Package where applies a condition to a Parquet file: to the rows of a batch, and before
// that to statistics and indexes, so that most rows are never fetched.
//
// Each "not" is pushed down into the comparisons. Then a null can count as false
// everywhere, and the result is SQL's.
package where

import (
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

// nullWord asks for the nulls, as it does of partitions.
const nullWord = "__HIVE_DEFAULT_PARTITION__"

// A Filter is a condition, made ready for one file.
type Filter struct {
	// Columns are what the filter reads. The vectors must be set for each batch.
	Columns column.Set

	footer      *meta.Footer
	root        *term
	comparisons []*comparison
}

// A term is a comparison, or all or any of other terms.
type term struct {
	*comparison
	terms []*term
	isAny bool
	marks []bool
}

// A comparison tests one column.
type comparison struct {
	leaf   *meta.Leaf // nil if the file lacks the column, which is then null
	vector *column.Vector
	admits
	values tester
	hashes []uint64 // if only the values with these hashes in a bloom filter meet it; else nil
}

// admits says which values meet a comparison, by their order against its own. For a
// list, one that is not in it counts as both less and greater.
type admits struct{ less, equal, greater, nan, null bool }

// A tester knows the type of a comparison's column.
type tester interface {
	// test says which of a vector's values meet the comparison.
	test(to []bool, v *column.Vector) error
	// mayMeet reports false if no value within the bounds does.
	mayMeet(s meta.Statistics) bool
}

// New readies a condition. lacks returns the error for a column that the file lacks,
// or nil if that is to be null.
func New(c inputformat.Condition, footer *meta.Footer, lacks func(column string) error) (_ *Filter, err error) {
	f := &Filter{footer: footer}
	f.root, err = f.newTerm(c, false, lacks)
	return f, err
}

func (f *Filter) newTerm(c inputformat.Condition, isNegated bool, lacks func(string) error) (*term, error) {
	switch c.Operator {
	case "not":
		return f.newTerm(c.Terms[0], !isNegated, lacks)
	case "and", "or":
		t := &term{isAny: (c.Operator == "or") != isNegated}
		for _, inner := range c.Terms {
			next, err := f.newTerm(inner, isNegated, lacks)
			if err != nil {
				return nil, err
			}
			t.terms = append(t.terms, next)
		}
		return t, nil
	}
	compared, err := f.newComparison(c, isNegated, lacks)
	f.comparisons = append(f.comparisons, compared)
	return &term{comparison: compared}, err
}

func (f *Filter) newComparison(c inputformat.Condition, isNegated bool, lacks func(string) error) (*comparison, error) {
	op := c.Operator
	isEquality := op == "=" || op == "!="
	// != is the opposite of =, except that a null meets neither unless it is listed.
	flips := isNegated != (op == "!=")
	a := admits{less: op[0] == '<', equal: op != "<" && op != ">", greater: op[0] == '>'}
	texts := slices.DeleteFunc(slices.Clone(c.Values), func(text string) bool { return isEquality && text == nullWord })
	a.null = len(texts) < len(c.Values) && !flips

	n := f.footer.Root.Find(c.Column)
	switch {
	case n == nil:
		return &comparison{admits: admits{null: a.null}}, lacks(c.Column)
	case n.Shape == meta.Scalar && n.Leaf.IsNull:
		return &comparison{admits: admits{null: a.null}}, nil
	case n.Shape != meta.Scalar:
		return nil, fmt.Errorf("%w: a condition needs a column of single values, and %q is %.200s", inputformat.ErrUnsupported, c.Column, n.Type())
	}
	if n.Leaf.IsFloat() {
		listsNaN := isEquality && slices.ContainsFunc(texts, isNaN)
		if listsNaN {
			texts = slices.DeleteFunc(texts, isNaN)
		}
		a.nan = listsNaN != flips
	}
	a.less, a.equal, a.greater = a.less != flips, a.equal != flips, a.greater != flips
	if len(texts) == 0 { // no value is equal, less or greater
		a.less, a.greater = flips, flips
	}

	compared := &comparison{leaf: n.Leaf, vector: f.Columns.Vector(n.Leaf), admits: a}
	if err := compared.parse(texts, f.footer.Calendar); err != nil {
		return nil, fmt.Errorf("%w: the condition on %q, which is %v: %w", inputformat.ErrUnsupported, c.Column, n.Leaf.Type, err)
	}
	if a.less || a.greater || a.nan || a.null {
		compared.hashes = nil
	}
	return compared, nil
}

// Mark says which of the n rows of the batch at hand meet the condition. The result is
// valid until the next call.
func (f *Filter) Mark(n int) ([]bool, error) { return f.root.mark(n) }

func (t *term) mark(n int) ([]bool, error) {
	t.marks = slices.Grow(t.marks[:0], n)[:n]
	if t.comparison != nil {
		return t.marks, t.compare(t.marks)
	}
	for i, inner := range t.terms {
		marks, err := inner.mark(n)
		if err != nil {
			return nil, err
		}
		for row, isMet := range marks {
			if i == 0 || isMet == t.isAny {
				t.marks[row] = isMet
			}
		}
	}
	return t.marks, nil
}

func (c *comparison) compare(marks []bool) error {
	next := 0
	if c.leaf != nil {
		next = c.vector.Values()
		if err := c.values.test(marks[:next], c.vector); err != nil {
			return err
		}
	}
	// From the back, move each value's mark to its row, until no null is left.
	for row := len(marks) - 1; row >= next; row-- {
		if c.leaf != nil && c.vector.Def[row] == c.leaf.MaxDef {
			next--
			marks[row] = marks[next]
		} else {
			marks[row] = c.null
		}
	}
	return nil
}

// mayBeMet reports false if no row with some statistics meets the comparison.
func (c *comparison) mayBeMet(s meta.Statistics) bool {
	switch {
	case c.null && !s.HasNoNull:
		return true
	case s.HasOnlyNulls:
		return false
	}
	return c.nan || !s.HasBounds || c.values.mayMeet(s)
}
