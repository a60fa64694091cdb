package values

import "github.com/inputformat/inputformat/tabular"

type shape uint8

const (
	scalar shape = iota
	record
	array
	mapping
	optional  // a union of one type, mostly with null
	union     // of several
	constant  // null, or what a table gives a column that the file lacks
	converted // its item, as a table sees it
)

// A Node is a type in the schema. A record may hold itself.
type Node struct {
	shape    shape
	fields   []field
	item     *Node            // of an array, a map, an optional or a converted one
	branches map[string]*Node // by the library's name for them
	stored   []*Node          // all branches, in their order
	leaf                      // of a scalar

	value   any           // of a constant
	convert func(any) any // of a converted one
	seenAs  *tabular.Type // in a table
	refusal error         // why a constant cannot be read

	names []string // of the fields
	// size is the number of nodes that a record expands to, or 0 while it is being built.
	size int
	// free is how many values in it, itself included, take no byte of the data.
	free int
	// isLoose says that a record has no wire type of its own, and is decoded as a map.
	isLoose bool
}

type field struct {
	name string
	id   int    // or -1
	key  string // the library's name for it
	node *Node
}

// Type returns that of the node's values in a row.
func (n *Node) Type() tabular.Type {
	if n.seenAs != nil {
		return *n.seenAs
	}
	switch n.shape {
	case scalar:
		return tabular.Type{Kind: n.kind, Precision: n.precision, Scale: n.scale}
	case optional:
		return n.item.Type()
	case array:
		return tabular.Type{Kind: tabular.KindList, Fields: []tabular.Column{{Type: n.item.Type()}}}
	case mapping:
		return tabular.Type{Kind: tabular.KindMap, Fields: []tabular.Column{{Type: tabular.Type{Kind: tabular.KindString}}, {Type: n.item.Type()}}}
	case union:
		return tabular.Type{Kind: "union"}
	case record:
		if n.isLoose {
			return tabular.Type{Kind: tabular.KindStruct}
		}
		return tabular.Type{Kind: tabular.KindStruct, Fields: n.Columns()}
	}
	return tabular.Type{Kind: tabular.KindNull}
}

// Columns returns the fields of a record.
func (n *Node) Columns() (columns []tabular.Column) {
	for _, f := range n.fields {
		columns = append(columns, tabular.Column{Name: f.name, Type: f.node.Type()})
	}
	return columns
}

// Names returns those of a record's fields.
func (n *Node) Names() []string { return n.names }
