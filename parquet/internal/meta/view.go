package meta

import (
	"cmp"
	"slices"

	"github.com/inputformat/inputformat/tabular"
)

var rowKinds = map[Kind]tabular.Kind{
	Bool: tabular.KindBool, Int: tabular.KindInt, Uint: tabular.KindUint,
	Float16: tabular.KindFloat32, Float: tabular.KindFloat32, Double: tabular.KindFloat64, Decimal: tabular.KindDecimal,
	String: tabular.KindString, Bytes: tabular.KindBytes, UUID: tabular.KindUUID, Interval: tabular.KindInterval,
	Date: tabular.KindDate, Time: tabular.KindTimeOfDay,
	Timestamp: tabular.KindTimestamp, Int96: tabular.KindTimestamp, LocalTimestamp: tabular.KindLocalTime,
}

// RowType returns the type of the node's values in a row.
func (n *Node) RowType() tabular.Type {
	switch {
	case n.Column != nil:
		return n.Column.Type
	case n.Shape == Scalar && n.Leaf.IsNull:
		return tabular.Type{Kind: tabular.KindNull}
	case n.Shape == Scalar:
		return tabular.Type{Kind: rowKinds[n.Leaf.Kind], Precision: n.Leaf.Precision, Scale: n.Leaf.Scale}
	}
	t := tabular.Type{Kind: [...]tabular.Kind{Struct: tabular.KindStruct, List: tabular.KindList, Map: tabular.KindMap}[n.Shape]}
	for _, child := range n.Children {
		t.Fields = append(t.Fields, tabular.Column{Name: child.Name, Type: child.RowType()})
	}
	return t
}

// Project returns a stored struct as a table sees it: with some of the table's columns for its fields.
func (n *Node) Project(view *tabular.View, columns []tabular.Column) (*Node, error) {
	stored := tabular.StoredFields{Names: n.Names()}
	// In the footer, the id 0 looks like none.
	hasZero := slices.ContainsFunc(columns, func(c tabular.Column) bool { return c.ID == 0 })
	hasIDs := slices.ContainsFunc(n.Children, func(child *Node) bool { return child.ID > 0 })
	for _, child := range n.Children {
		id := child.ID
		if id < 0 && hasZero && (hasIDs || len(n.Children) == 1) {
			id = 0
		}
		stored.IDs = append(stored.IDs, id)
	}
	indexes, err := view.Match(columns, stored)
	seen := *n
	seen.Children = nil
	for i, index := range indexes {
		c := &columns[i]
		if index < 0 {
			seen.Children = append(seen.Children, &Node{Name: c.Name, Shape: Constant, Column: c, Value: c.Default, Leaf: n.Leaf, Def: n.Def, Refusal: c.Refusal()})
		} else {
			seen.Children = append(seen.Children, n.Children[index].seenAs(view, c))
		}
	}
	return &seen, err
}

// seenAs leaves any error in the node, since it matters only if that is read.
func (n *Node) seenAs(view *tabular.View, c *tabular.Column) *Node {
	seen, stored := *n, n.RowType()
	var err error
	switch {
	case stored.Kind == tabular.KindNull, c.Type.Kind == tabular.KindNull:
		seen.Shape = Constant
	case stored.Kind != c.Type.Kind || n.Shape == Scalar:
		seen.Convert, err = c.Convert(stored)
	case n.Shape == Struct:
		var projected *Node
		projected, err = n.Project(view, c.Type.Fields)
		seen = *projected
	default:
		seen.Children = slices.Clone(n.Children)
		for i, child := range n.Children {
			seen.Children[i] = child.seenAs(view, &c.Type.Fields[i])
		}
	}
	seen.Name, seen.Column, seen.Refusal = c.Name, c, cmp.Or(c.Refusal(), err)
	if seen.Refusal != nil {
		seen.Shape = Constant
	}
	return &seen
}
