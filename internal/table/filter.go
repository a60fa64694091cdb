package table

import (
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

func newFilter(schema *Schema, where inputformat.Selection, optional []string) (*Filter, error) {
	f := &Filter{paths: map[string][]*Field{}}
	if where == "" {
		return f, nil
	}
	condition, err := where.Condition()
	if err != nil {
		return nil, err
	}
	root := &Field{Kind: tabular.KindStruct, Fields: schema.Fields}
	f.predicate, err = tabular.NewPredicate(condition, func(name string) (tabular.Type, error) {
		path := tabular.Path(root, name, fieldsWithin)
		if path == nil && (tabular.Choice{Optional: optional}).IsOptional(name) {
			return tabular.Type{Kind: tabular.KindNull}, nil
		} else if path == nil {
			return tabular.Type{}, tabular.Header{Columns: root.Type().Names()}.Lacks(name)
		}
		f.paths[name] = path
		for _, outer := range path {
			if outer.Kind == tabular.KindList { // which is refused
				return outer.Type(), nil
			}
		}
		return path[len(path)-1].Type(), nil
	})
	return f, err
}

// fieldsWithin looks through lists.
func fieldsWithin(f *Field) (fields []*Field, names []string) {
	for f.Kind == tabular.KindList {
		f = &f.Fields[0]
	}
	for i := 0; f.Kind == tabular.KindStruct && i < len(f.Fields); i++ {
		fields, names = append(fields, &f.Fields[i]), append(names, f.Fields[i].Name)
	}
	return fields, names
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
		return mayMeet(c, path)
	})
}
