package table

import (
	"slices"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A Filter tells the files that cannot have a wanted row.
type Filter struct {
	// LeftOut counts a file that was ruled out.
	LeftOut func()

	predicate *tabular.Predicate // or nil
	paths     map[string][]*Field
}

func newFilter(schema *Schema, where inputformat.Selection, wanted Wanted) (*Filter, error) {
	f := &Filter{paths: map[string][]*Field{}}
	if where == "" {
		return f, nil
	}
	condition, err := where.Condition()
	if err != nil {
		return nil, err
	}
	f.predicate, err = tabular.NewPredicate(condition, func(name string) (tabular.Type, error) {
		path, err := wanted.find(schema, name)
		if path == nil {
			return tabular.Type{Kind: tabular.KindNull}, err
		}
		f.paths[name] = path
		for _, outer := range path {
			if outer.Kind == tabular.KindList { // which only IS NULL can test
				return outer.Type(), nil
			}
		}
		return path[len(path)-1].Type(), nil
	})
	return f, err
}

// Paths returns the columns that are compared, each as the fields that lead to it.
func (f *Filter) Paths() map[string][]*Field { return f.paths }

// MayWant reports whether some rows may include a wanted one, given whether they may meet
// each comparison. That gets the fields which lead to its column.
func (f *Filter) MayWant(mayMeet func(c *tabular.Comparison, path []*Field) bool) bool {
	return f.predicate == nil || f.predicate.Holds(func(c *tabular.Comparison) bool {
		path := f.paths[c.Column]
		if path == nil || path[len(path)-1].Kind == tabular.KindNull {
			return c.Null
		}
		// Statistics are about single values, and do not say whether the list or struct around them is null.
		isList := func(f *Field) bool { return f.Kind == tabular.KindList }
		if path[len(path)-1].Kind.IsNested() || slices.ContainsFunc(path, isList) {
			return true
		}
		return mayMeet(c, path)
	})
}

// Shifted moves a bound that is a time, to allow for a writer that has rounded it. It leaves any other as it is.
func Shifted(bound any, by time.Duration) any {
	switch v := bound.(type) {
	case time.Time:
		return v.Add(by)
	case tabular.LocalTime:
		return tabular.LocalTime(time.Time(v).Add(by))
	case tabular.TimeOfDay:
		return v + tabular.TimeOfDay(by)
	}
	return bound
}
