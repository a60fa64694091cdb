package tabular

import (
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/recent"
)

// A Predicate is a condition that is bound to the columns of a file. It must not be modified.
//
// It is either one Comparison, or a combination of Terms: their OR if IsAny is set, and otherwise their AND. An AND
// of no terms is true, and an OR of no terms is false.
//
// There is no NOT: each has been pushed down into the comparisons. So a comparison that is unknown because of a null
// can count as false, and the result is still that of SQL. And when a format prunes, it can count any comparison that
// it cannot judge as true.
type Predicate struct {
	Comparison *Comparison
	// Path leads to the comparison's column: an index into the schema, and then an index into [Type.Fields] for each
	// level.
	Path []int

	Terms []*Predicate
	IsAny bool
}

// A testedColumn is where a schema has a name of a condition.
type testedColumn struct {
	path path // nil if the column is missing, and so null
	t    Type
}

// newPredicate binds a condition to the columns of a root, and returns the columns that it tests. lacks returns the
// error for a name that the root lacks, or nil if that column is to be null. src is nil outside a read.
func newPredicate(src *inputformat.Source, where inputformat.Selection, root Type, lacks func(column string) error) (*Predicate, Projection, error) {
	condition, err := recent.Get(src, where, where.Condition)
	if err == nil {
		err = root.checkOutsideVariants(condition.Columns())
	}
	if err != nil {
		return nil, nil, err
	}
	columns, tested := map[string]testedColumn{}, Projection{}
	key := struct{ where, columns string }{where: string(where)} // all that the predicate depends on
	for _, name := range condition.Columns() {
		c := testedColumn{path: root.find(name), t: Type{Kind: KindNull}}
		if c.path != nil {
			c.t = c.path.typeIn(root)
			tested.Add(c.path.projectionIn(root, c.t.nulls()))
		} else if err := lacks(name); err != nil {
			return nil, nil, err
		}
		columns[name], key.columns = c, key.columns+fmt.Sprintln(c.path, c.t.Kind)
	}
	predicate, err := recent.Get(src, key, func() (*Predicate, error) {
		leaf := func(c inputformat.Condition, isNegated bool) (*Predicate, error) {
			return columns[c.Column].compare(c, isNegated)
		}
		return expr.Fold(condition, leaf, func(terms []*Predicate, isAny bool) *Predicate { return &Predicate{Terms: terms, IsAny: isAny} })
	})
	return predicate, tested, err
}

func (column testedColumn) compare(c inputformat.Condition, isNegated bool) (*Predicate, error) {
	comparison, err := newComparison(c, isNegated, column.t)
	if err == nil && column.t.Kind == KindNull {
		return &Predicate{IsAny: !comparison.Null}, nil
	}
	return &Predicate{Comparison: comparison, Path: column.path}, err
}
