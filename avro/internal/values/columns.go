package values

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/tabular"
)

// A column is a field of a record, or a path into one.
type column struct {
	field
	path string // that starts with the field's name, or ""
	last *Node  // that the path leads to
}

func constantColumn(value any) column {
	n := &Node{shape: constant, value: value}
	return column{field: field{node: n}, last: n}
}

// header returns the names that a record has values for, with their columns: its fields,
// and those of some wanted names that are paths into them.
func (n *Node) header(partitions []inputformat.Partition, wanted []string) (bind.Header, []column) {
	names, columns := slices.Clip(n.names), make([]column, len(n.fields))
	for i, f := range n.fields {
		columns[i] = column{field: f, last: f.node}
	}
	for _, name := range wanted {
		if !strings.Contains(name, ".") || bind.Find(names, name) >= 0 {
			continue
		}
		if path := tabular.Path(field{node: n}, name, fieldsWithin); path != nil {
			names, columns = append(names, name), append(columns, column{path[0], name, along(path)})
		}
	}
	return bind.Header{Columns: names, Partitions: partitions}, columns
}

// Has reports whether a record has a column.
func (n *Node) Has(name string) bool {
	return tabular.Path(field{node: n}, name, fieldsWithin) != nil
}

// fieldsWithin looks through lists, and into the type of a column that the file lacks.
func fieldsWithin(f field) (fields []field, names []string) {
	n := f.node
	for n.shape == optional || n.shape == array {
		n = n.item
	}
	if n.shape != constant || n.seenAs == nil {
		return n.fields, n.names
	}
	t := *n.seenAs
	for t.Kind == tabular.KindList {
		t = t.Fields[0].Type
	}
	for i := 0; t.Kind == tabular.KindStruct && i < len(t.Fields); i++ {
		c := &t.Fields[i]
		fields, names = append(fields, field{node: &Node{shape: constant, seenAs: &c.Type, refusal: cmp.Or(n.refusal, c.Refusal())}}), append(names, c.Name)
	}
	return fields, names
}

// along returns the type of what a path leads to, which through a list is a list.
func along(path []field) *Node {
	last := path[len(path)-1].node
	for _, f := range path[:len(path)-1] {
		if f.node.Type().Kind == tabular.KindList {
			last = &Node{shape: array, item: last}
		}
	}
	return last
}

// refused returns the error for the first node within that cannot be read.
func (n *Node) refused() error {
	if n.refusal != nil || n.seenAs == nil { // only a table's nodes are refused, and those hold no cycle
		return n.refusal
	}
	if n.item != nil {
		return n.item.refused()
	}
	for _, f := range n.fields {
		if err := f.node.refused(); err != nil {
			return err
		}
	}
	return nil
}

// A getter returns a column's value from a wire struct.
type getter func(from reflect.Value) (any, error)

// getter adds a column's field, unless another column has.
func (w *wireStruct) getter(c column) (getter, error) {
	n := c.node
	if n.shape == constant && c.path == "" {
		return func(reflect.Value) (any, error) { return tabular.Clone(n.value), nil }, n.refusal
	}
	tag := wireField(0, nil, c.key).Tag
	i := slices.IndexFunc(*w, func(f reflect.StructField) bool { return f.Tag == tag && c.key != skipped })
	if i < 0 {
		i = w.add(n.wire(), c.key)
	}
	if c.path == "" {
		return func(from reflect.Value) (any, error) { return n.inRow(from.Field(i)) }, n.refused()
	}
	names := []string{c.name}
	return func(from reflect.Value) (any, error) {
		value, err := n.inRow(from.Field(i))
		return tabular.Clone(tabular.Row{Names: names, Values: []any{value}}.Get(c.path)), err
	}, c.last.refused()
}
