package table

import (
	"slices"
	"time"

	"github.com/inputformat/inputformat/tabular"
)

// A Filter tells the files that cannot have a wanted row.
type Filter struct {
	// LeftOut counts a file that was ruled out.
	LeftOut func()

	predicate tabular.Predicate // the zero value always holds
	paths     map[string][]*Field
}

// newFilter takes nil for no condition.
func newFilter(schema *Schema, predicate *tabular.Predicate) *Filter {
	f := &Filter{paths: map[string][]*Field{}}
	if predicate != nil {
		f.predicate = *predicate
		f.notePaths(schema, predicate)
	}
	return f
}

func (f *Filter) notePaths(schema *Schema, p *tabular.Predicate) {
	for _, term := range p.Terms {
		f.notePaths(schema, term)
	}
	var path []*Field
	fields := schema.Fields
	for _, i := range p.Path {
		path, fields = append(path, &fields[i]), fields[i].Fields
	}
	// Statistics are about single values, and do not say whether the list or struct around them is null.
	isList := func(f *Field) bool { return f.Kind == tabular.KindList }
	if path != nil && !path[len(path)-1].Kind.IsNested() && !slices.ContainsFunc(path, isList) {
		f.paths[p.Comparison.Column] = path
	}
}

// Paths returns the compared columns that statistics apply to, each as the fields that lead to it.
func (f *Filter) Paths() map[string][]*Field { return f.paths }

// MayWant reports whether some rows may include a wanted one, given whether they may meet
// each comparison. mayMeet gets the fields which lead to the comparison's column.
func (f *Filter) MayWant(mayMeet func(c *tabular.Comparison, path []*Field) bool) bool {
	return f.mayHold(&f.predicate, mayMeet)
}

func (f *Filter) mayHold(p *tabular.Predicate, mayMeet func(*tabular.Comparison, []*Field) bool) bool {
	if p.Comparison != nil {
		path := f.paths[p.Comparison.Column]
		return path == nil || mayMeet(p.Comparison, path)
	}
	for _, term := range p.Terms {
		if f.mayHold(term, mayMeet) == p.IsAny {
			return p.IsAny
		}
	}
	return !p.IsAny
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
