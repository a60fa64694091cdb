package values

import (
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/tabular"
)

// Rows returns the plan of the chosen columns of a root, which is the schema's or a table's view of it.
func Rows(s *Schema, root *Node, partitions []inputformat.Partition, choice bind.Choice) (Plan[tabular.Row], error) {
	header, columns := root.header(partitions, choice.Columns)
	bound, err := choice.Bind(header)
	var wire wireStruct
	names, getters := make([]string, len(bound)), make([]getter, len(bound))
	for i := 0; i < len(bound) && err == nil; i++ {
		b, c := bound[i], constantColumn(nil)
		if b.Column >= 0 {
			c = columns[b.Column]
		} else if b.Partition != nil && !b.Partition.Null {
			c = constantColumn(b.Partition.Value)
		}
		names[i] = b.Name
		getters[i], err = wire.getter(c)
	}
	return planOf(s, reflect.StructOf(wire), perValue*int64(len(bound)), func(to *tabular.Row, from reflect.Value) (err error) {
		*to = tabular.Row{Names: names, Values: make([]any, len(getters))}
		for i := 0; i < len(getters) && err == nil; i++ {
			to.Values[i], err = getters[i](from)
		}
		return err
	}), err
}

// Skip returns the plan that only passes over records.
func Skip(s *Schema) Plan[struct{}] {
	return planOf(s, reflect.TypeFor[struct{}](), 0, func(*struct{}, reflect.Value) error { return nil })
}

// Where returns the plan that says whether a record meets the condition of a range. lacks returns the
// error for a column that the root lacks, or nil if that column is to be null.
func Where(s *Schema, root *Node, src *inputformat.Source, lacks func(column string) error) (Plan[bool], error) {
	var wire wireStruct
	getters := map[string]getter{}
	predicate, err := tabular.PredicateOf(src, func(name string) (_ tabular.Type, err error) {
		header, columns := root.header(nil, []string{name})
		found := constantColumn(nil)
		if i := header.Bind(name).Column; i >= 0 {
			found = columns[i]
		} else if err := lacks(name); err != nil {
			return tabular.Type{}, err
		}
		getters[name], err = wire.getter(found)
		return found.last.Type(), err
	})
	return planOf(s, reflect.StructOf(wire), 0, func(isMet *bool, from reflect.Value) (err error) {
		*isMet, err = predicate.Decide(func(c *tabular.Comparison) (bool, error) {
			value, err := getters[c.Column](from)
			return err == nil && c.Meets(value), err
		})
		return err
	}), err
}
