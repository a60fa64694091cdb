// Package where picks the rows of a Parquet file that meet a condition and are not deleted. It
// tests the rows of a batch, and before that statistics and indexes, so that most rows are
// never fetched.
package where

import (
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/fill"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// A Filter is made ready for one file. At first it picks every row.
type Filter struct {
	// Columns are what the filter reads. The vectors must be set for each batch.
	Columns *column.Set

	footer      *meta.Footer
	builder     *fill.Builder
	root        *term
	comparisons []*comparison
	unmark      func(first int64, marks []bool)
}

// A term is a comparison, or all or any of other terms.
type term struct {
	*comparison
	terms []*term
	isAny bool
	marks []bool
}

// A comparison tests one column: in its vector, or else value by value. With neither,
// all rows are as a null is.
type comparison struct {
	tabular.Admits

	leaf   *meta.Leaf
	vector *column.Vector
	values tester
	hashes []uint64 // if only the values with these hashes in a bloom filter meet it; else nil

	boxed func(n int) ([]any, error)
	meets func(value any) bool
}

// A tester knows the type of a comparison's column.
type tester interface {
	// test says which of a vector's values meet the comparison.
	test(to []bool, v *column.Vector) error
	// mayMeet reports false if no value within the bounds does.
	mayMeet(s meta.Statistics) bool
}

// New returns the filter of a file.
func New(footer *meta.Footer) *Filter {
	b := &fill.Builder{Calendar: footer.Calendar}
	return &Filter{Columns: &b.Columns, footer: footer, builder: b, root: &term{}}
}

// Require adds a condition on the columns of a root. lacks returns the error for one that
// it lacks, or nil if that is to be null.
func (f *Filter) Require(c inputformat.Condition, root *meta.Node, lacks func(column string) error) error {
	p, err := tabular.NewPredicate(c, func(column string) (tabular.Type, error) {
		if n := root.Find(column); n != nil {
			return n.RowType(), n.Refusal
		}
		return tabular.Type{Kind: tabular.KindNull}, lacks(column)
	})
	if err != nil {
		return err
	}
	t, err := f.newTerm(p, root)
	f.root.terms = append(f.root.terms, t)
	return err
}

// Exclude adds the deletes of a table.
func (f *Filter) Exclude(view *tabular.View) error {
	f.unmark = view.Unmark
	for _, keys := range view.Keys {
		root, err := f.footer.Root.Project(view, keys.Columns)
		if err != nil {
			return err
		}
		live := &comparison{meets: func(row any) bool { return !keys.Has(row.(tabular.Row)) }}
		live.boxed, err = f.builder.Values(root)
		if err != nil {
			return err
		}
		f.root.terms = append(f.root.terms, &term{comparison: live})
	}
	return nil
}

func (f *Filter) newTerm(p *tabular.Predicate, root *meta.Node) (*term, error) {
	if p.Comparison != nil {
		compared, err := f.newComparison(p.Comparison, root.Find(p.Comparison.Column))
		f.comparisons = append(f.comparisons, compared)
		return &term{comparison: compared}, err
	}
	t := &term{isAny: p.IsAny}
	for _, inner := range p.Terms {
		next, err := f.newTerm(inner, root)
		if err != nil {
			return nil, err
		}
		t.terms = append(t.terms, next)
	}
	return t, nil
}

func (f *Filter) newComparison(c *tabular.Comparison, n *meta.Node) (_ *comparison, err error) {
	compared := &comparison{Admits: c.Admits}
	switch {
	case n == nil, n.Shape == meta.Scalar && n.Leaf.IsNull:
		return compared, nil
	case n.Shape == meta.Constant && (n.Def == 0 || n.Value == nil):
		compared.Null = c.Meets(n.Value)
		return compared, nil
	case n.Shape == meta.Constant, n.Convert != nil:
		compared.meets = c.Meets
		compared.boxed, err = f.builder.Values(n)
		return compared, err
	}
	compared.leaf, compared.vector = n.Leaf, f.Columns.Vector(n.Leaf)
	if err := compared.take(c.Values, f.footer.Calendar); err != nil {
		return nil, fmt.Errorf("%w: the condition on %q, which is %v: %w", inputformat.ErrUnsupported, c.Column, n.Leaf.Type, err)
	}
	if c.Less || c.Greater || c.NaN || c.Null {
		compared.hashes = nil
	}
	return compared, nil
}

// Mark says which of the n rows of the batch at hand are picked. The first has the given
// number in the file. The result is valid until the next call.
func (f *Filter) Mark(first int64, n int) ([]bool, error) {
	marks, err := f.root.mark(n)
	if err == nil && f.unmark != nil {
		f.unmark(first, marks)
	}
	return marks, err
}

func (t *term) mark(n int) ([]bool, error) {
	if len(t.terms) == 1 {
		return t.terms[0].mark(n)
	}
	t.marks = slices.Grow(t.marks[:0], n)[:n]
	if t.comparison != nil {
		return t.marks, t.compare(t.marks)
	}
	for row := range t.marks {
		t.marks[row] = !t.isAny
	}
	for _, inner := range t.terms {
		marks, err := inner.mark(n)
		if err != nil {
			return nil, err
		}
		for row, isMet := range marks {
			if isMet == t.isAny {
				t.marks[row] = isMet
			}
		}
	}
	return t.marks, nil
}

func (c *comparison) compare(marks []bool) error {
	if c.boxed != nil {
		values, err := c.boxed(len(marks))
		for row := 0; row < len(marks) && err == nil; row++ {
			marks[row] = c.meets(values[row])
		}
		return err
	}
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
			marks[row] = c.Null
		}
	}
	return nil
}

// mayBeMet reports false if no row with some statistics meets the comparison.
func (c *comparison) mayBeMet(s meta.Statistics) bool {
	switch {
	case c.Null && !s.HasNoNull:
		return true
	case s.HasOnlyNulls:
		return false
	}
	return c.NaN || !s.HasBounds || c.values.mayMeet(s)
}
