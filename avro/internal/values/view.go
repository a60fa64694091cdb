package values

import (
	"cmp"
	"reflect"

	"github.com/inputformat/inputformat/tabular"
)

// Project returns a record as a table sees it: with some of the table's columns for its fields.
func (n *Node) Project(view *tabular.View, columns []tabular.Column) (*Node, error) {
	stored := tabular.StoredFields{Names: n.names}
	for _, f := range n.fields {
		stored.IDs = append(stored.IDs, f.id)
	}
	indexes, err := view.Match(columns, stored)
	seen := &Node{shape: record, seenAs: &tabular.Type{Kind: tabular.KindStruct, Fields: columns}}
	for i, index := range indexes {
		c := &columns[i]
		f := field{name: c.Name, key: skipped, node: &Node{shape: constant, value: c.Default, seenAs: &c.Type, refusal: c.Refusal()}}
		if index >= 0 {
			f.key, f.node = n.fields[index].key, n.fields[index].node.as(view, c)
		}
		seen.fields, seen.names = append(seen.fields, f), append(seen.names, c.Name)
	}
	return seen, err
}

// as leaves any error in the node, since it matters only if that is read.
func (n *Node) as(view *tabular.View, c *tabular.Column) *Node {
	seen, err := n.tryAs(view, c)
	if err = cmp.Or(c.Refusal(), err); err != nil {
		seen = &Node{shape: constant, refusal: err}
	}
	seen.seenAs = &c.Type
	return seen
}

func (n *Node) tryAs(view *tabular.View, c *tabular.Column) (*Node, error) {
	switch kind, within := c.Type.Kind, c.Type.Fields; {
	case n.shape == constant, kind == tabular.KindNull:
		return &Node{shape: constant}, nil
	case n.shape == optional:
		return &Node{shape: optional, item: n.item.as(view, c)}, nil
	case n.shape == record && kind == tabular.KindStruct:
		return n.Project(view, within)
	case n.shape == array && kind == tabular.KindList:
		return &Node{shape: array, item: n.item.as(view, &within[0])}, nil
	case n.shape == mapping && kind == tabular.KindMap:
		return &Node{shape: mapping, item: n.item.as(view, &within[1])}, nil
	case n.shape == array && kind == tabular.KindMap && len(n.item.fields) == 2:
		return n.item.pairsAs(view, within), nil
	}
	convert, err := c.Convert(n.Type())
	if convert == nil {
		return new(*n), err
	}
	return &Node{shape: converted, item: n, convert: convert}, err
}

// pairsAs is for a map whose keys are not strings, which Avro holds as an array of records.
func (n *Node) pairsAs(view *tabular.View, keyAndValue []tabular.Column) *Node {
	pair := &Node{shape: record, seenAs: &tabular.Type{}}
	for i, f := range n.fields {
		f.node = f.node.as(view, &keyAndValue[i])
		pair.fields = append(pair.fields, f)
	}
	return &Node{shape: converted, item: &Node{shape: array, item: pair, seenAs: &tabular.Type{}}, convert: func(pairs any) any {
		entries := map[string]any{}
		for _, pair := range pairs.([]any) {
			values := pair.(tabular.Row).Values
			entries[tabular.Text(values[0])] = values[1]
		}
		return entries
	}}
}

// Lacking returns the plan that says whether a record has none of some keys.
func Lacking(s *Schema, view *tabular.View, keys tabular.Keys) (Plan[bool], error) {
	root, err := s.Root.Project(view, keys.Columns)
	return planOf(s, root.wire(), 0, func(isLive *bool, from reflect.Value) error {
		row, err := root.row(from)
		*isLive = err == nil && !keys.Has(row.(tabular.Row))
		return err
	}), cmp.Or(err, root.refused())
}
