package meta

import (
	"cmp"
	"time"

	"github.com/inputformat/inputformat/tabular"
)

var rowKinds = map[Kind]tabular.Kind{
	Bool: tabular.KindBool, Int: tabular.KindInt, Uint: tabular.KindUint,
	Float16: tabular.KindFloat32, Float: tabular.KindFloat32, Double: tabular.KindFloat64, Decimal: tabular.KindDecimal,
	String: tabular.KindString, Bytes: tabular.KindBytes, UUID: tabular.KindUUID, Interval: tabular.KindInterval,
	Date: tabular.KindDate, Time: tabular.KindTimeOfDay,
	Timestamp: tabular.KindTimestamp, Int96: tabular.KindTimestamp, LocalTimestamp: tabular.KindLocalTime,
}

// setTypes sets the Type of the node and of all nodes below it.
func (n *Node) setTypes() {
	n.Type.Kind = [...]tabular.Kind{Struct: tabular.KindStruct, List: tabular.KindList, Map: tabular.KindMap}[n.Shape]
	for _, child := range n.Children {
		child.setTypes()
		n.Type.Fields = append(n.Type.Fields, tabular.Column{Name: child.Name, Type: child.Type, ID: child.ID})
	}
	switch l := n.Leaf; {
	case n.isVariant:
		n.Stored, n.Type = new(n.Type), tabular.Type{Kind: tabular.KindVariant}
	case n.Shape == Scalar && l.IsNull:
		n.Type.Kind = tabular.KindNull
	case n.Shape == Scalar:
		n.Type = tabular.Type{Kind: rowKinds[l.Kind], Unit: cmp.Or(l.DurationUnit, l.Unit), Label: l.String()}
		switch l.Kind {
		case Decimal:
			n.Type.Precision, n.Type.Scale = l.Precision, l.Scale
		case Int, Uint:
			n.Type.Bits = l.Bits
		case Int96:
			n.Type.Unit = time.Nanosecond
		}
	}
}
