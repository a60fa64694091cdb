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

	footer  *meta.Footer
	builder *fill.Builder

	predicate   *tabular.Predicate
	comparisons []*comparison // of the predicate, in its order
	readied     map[*tabular.Comparison]*comparison
	marks       map[*tabular.Predicate][]bool // for the batch at hand

	unmark  func(first int64, marks []bool)
	deletes []boxedTest // each passes the rows that lack some deleted keys
}

// A comparison tests one column of this file.
type comparison struct {
	*tabular.Comparison
	// test marks the rows of the batch at hand. It is nil if the file stores nothing that could
	// tell rows apart, and then meetsAll is the answer for every row.
	test     func(marks []bool) error
	meetsAll bool

	leaf   *meta.Leaf // whose statistics apply, or nil
	hashes []uint64   // if only the values with these hashes in a bloom filter meet it; else nil
}

// A boxedTest is the slow way, for values as a row holds them.
type boxedTest struct {
	values func(n int) ([]any, error)
	meets  func(value any) bool
}

// New returns the filter of a file.
func New(footer *meta.Footer) *Filter {
	b := &fill.Builder{Calendar: footer.Calendar}
	return &Filter{
		Columns: &b.Columns, footer: footer, builder: b, predicate: &tabular.Predicate{},
		readied: map[*tabular.Comparison]*comparison{}, marks: map[*tabular.Predicate][]bool{},
	}
}

// Require sets the condition of a range, on the columns of a root. lacks returns the error for
// a column that the root lacks, or nil if that column is to be null.
func (f *Filter) Require(src *inputformat.Source, root *meta.Node, lacks func(column string) error) (err error) {
	f.predicate, err = tabular.PredicateOf(src, func(column string) (tabular.Type, error) {
		if n := root.Find(column); n != nil {
			return n.RowType(), n.Refusal
		}
		return tabular.Type{Kind: tabular.KindNull}, lacks(column)
	})
	if err != nil {
		return err
	}
	for _, c := range f.predicate.Comparisons() {
		f.readied[c], err = f.newComparison(c, root.Find(c.Column))
		if err != nil {
			return err
		}
		f.comparisons = append(f.comparisons, f.readied[c])
	}
	return nil
}

// Exclude adds the deletes of a table.
func (f *Filter) Exclude(view *tabular.View) error {
	f.unmark = view.Unmark
	for _, keys := range view.Keys {
		root, err := f.footer.Root.Project(view, keys.Columns)
		if err != nil {
			return err
		}
		values, err := f.builder.Values(root)
		if err != nil {
			return err
		}
		f.deletes = append(f.deletes, boxedTest{values, func(row any) bool { return !keys.Has(row.(tabular.Row)) }})
	}
	return nil
}

func (f *Filter) newComparison(c *tabular.Comparison, n *meta.Node) (*comparison, error) {
	compared := &comparison{Comparison: c}
	_, isLike := c.Like()
	switch {
	case n == nil, n.Shape == meta.Scalar && n.Leaf.IsNull:
		compared.meetsAll = c.Null
		return compared, nil
	case n.Shape == meta.Constant && (n.Def == 0 || n.Value == nil):
		compared.meetsAll = c.Meets(n.Value)
		return compared, nil
	case n.Shape != meta.Scalar, n.Convert != nil, isLike && n.Leaf.Kind != meta.String && n.Leaf.Kind != meta.Bytes:
		values, err := f.builder.Values(n)
		compared.test = func(marks []bool) error { return boxedTest{values, c.Meets}.narrow(setAll(marks, true)) }
		return compared, err
	}
	values, hashes, err := newTester(c, n.Leaf, f.footer.Calendar)
	if err != nil {
		return nil, fmt.Errorf("%w: the condition on %q, which is %v: %w", inputformat.ErrUnsupported, c.Column, n.Leaf.Type, err)
	}
	vector := f.Columns.Vector(n.Leaf)
	compared.leaf, compared.test = n.Leaf, func(marks []bool) error {
		err := values(marks[:vector.Values()], vector)
		spread(marks, vector, n.Leaf, c.Null)
		return err
	}
	if !c.Less && !c.Greater && !c.NaN && !c.Null {
		compared.hashes = hashes
	}
	return compared, nil
}

// spread moves the mark of each of a vector's values to the value's row, and gives the rows that are null another.
func spread(marks []bool, v *column.Vector, l *meta.Leaf, ofNull bool) {
	next := v.Values()
	for row := len(marks) - 1; row >= next; row-- { // from the back, until no null is left
		if v.Def[row] == l.MaxDef {
			next--
			marks[row] = marks[next]
		} else {
			marks[row] = ofNull
		}
	}
}

// narrow clears the marks of the rows that fail the test.
func (t boxedTest) narrow(marks []bool) error {
	values, err := t.values(len(marks))
	for row := 0; row < len(marks) && err == nil; row++ {
		marks[row] = marks[row] && t.meets(values[row])
	}
	return err
}

func setAll(marks []bool, to bool) []bool {
	for row := range marks {
		marks[row] = to
	}
	return marks
}

// Mark says which of the n rows of the batch at hand are picked. The first has the given
// number in the file. The result is valid until the next call.
func (f *Filter) Mark(first int64, n int) ([]bool, error) {
	marks, err := f.mark(f.predicate, n)
	for i := 0; i < len(f.deletes) && err == nil; i++ {
		err = f.deletes[i].narrow(marks)
	}
	if err == nil && f.unmark != nil {
		f.unmark(first, marks)
	}
	return marks, err
}

func (f *Filter) mark(p *tabular.Predicate, n int) ([]bool, error) {
	marks := slices.Grow(f.marks[p][:0], n)[:n]
	f.marks[p] = marks
	if c := f.readied[p.Comparison]; c != nil {
		if c.test == nil {
			return setAll(marks, c.meetsAll), nil
		}
		return marks, c.test(marks)
	}
	setAll(marks, !p.IsAny)
	for _, term := range p.Terms {
		ofTerm, err := f.mark(term, n)
		if err != nil {
			return nil, err
		}
		for row, isMet := range ofTerm {
			if isMet == p.IsAny {
				marks[row] = isMet
			}
		}
	}
	return marks, nil
}
