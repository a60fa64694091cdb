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

	schema    *Schema
	wanted    tabular.Projection
	predicate tabular.Predicate // the zero value always holds
	paths     map[string][]*Field
}

func newFilter(schema *Schema, r tabular.Request) *Filter {
	f := &Filter{schema: schema, wanted: tabular.Projection{}, paths: map[string][]*Field{}}
	f.wanted.Add(r.Output)
	f.wanted.Add(r.Tested)
	if r.Predicate != nil {
		f.predicate = *r.Predicate
		f.notePaths(schema, r.Predicate)
	}
	return f
}

func (f *Filter) notePaths(schema *Schema, p *tabular.Predicate) {
	for _, term := range p.Terms {
		f.notePaths(schema, term)
	}
	if f.changeColumn(p) >= 0 {
		return
	}
	var path []*Field
	fields := schema.Fields
	for _, i := range p.Path {
		path, fields = append(path, &fields[i]), fields[i].Fields
	}
	// Statistics are about single values, and do not say whether the list or struct around them is null.
	isList := func(f *Field) bool { return f.Kind == tabular.KindList }
	if path != nil && !path[len(path)-1].Kind.IsNested() && path[len(path)-1].Kind != tabular.KindVariant && !slices.ContainsFunc(path, isList) {
		f.paths[p.Comparison.Column] = path
	}
}

// Paths returns the compared columns that statistics apply to, each as the fields that lead to it.
func (f *Filter) Paths() map[string][]*Field { return f.paths }

// MayWant reports whether some rows may include a wanted one, given whether they may meet
// each comparison. mayMeet gets the fields which lead to the comparison's column.
func (f *Filter) MayWant(mayMeet func(c *tabular.Comparison, path []*Field) bool) bool {
	return mayHold(&f.predicate, func(p *tabular.Predicate) bool {
		path := f.paths[p.Comparison.Column]
		return path == nil || mayMeet(p.Comparison, path)
	})
}

// changeColumn returns the place of a comparison's column among the columns of a change. It is negative for any other.
func (f *Filter) changeColumn(p *tabular.Predicate) int {
	if len(p.Path) == 0 {
		return -1
	}
	return p.Path[0] - len(f.schema.Fields)
}

// mayWantChange is MayWant for the columns that all rows of a change have alike.
func (f *Filter) mayWantChange(c *Change) bool {
	return mayHold(&f.predicate, func(p *tabular.Predicate) bool {
		i := f.changeColumn(p)
		if i < 0 || !c.fields()[i].IsPartition {
			return true
		}
		value, err := f.schema.defaultOf(&c.fields()[i], nil)
		return err != nil || p.Comparison.Meets(value)
	})
}

func mayHold(p *tabular.Predicate, mayMeet func(comparison *tabular.Predicate) bool) bool {
	if p.Comparison != nil {
		return mayMeet(p)
	}
	for _, term := range p.Terms {
		if mayHold(term, mayMeet) == p.IsAny {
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
