package meta

import (
	"errors"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat/tabular"
)

const maxDepth = 100

var errSchema = errors.New("its schema is malformed")

// A Shape is what kind of node one is.
type Shape uint8

// The many ways in which writers spell a list or a map all come to these.
const (
	Scalar Shape = iota
	Struct       // its children are its fields
	List         // its one child is the element
	Map          // its children are the key and the value
)

// A Node is a field of the schema.
type Node struct {
	Name     string
	ID       int // or 0
	Type     tabular.Type
	Shape    Shape
	Children []*Node
	Leaf     *Leaf // of a scalar; of any other node, the first below it

	// Def is the least definition level at which it is not null. In a list or a map,
	// an item has ItemDef or more, and each but the first has the repetition level ItemRep.
	Def, ItemDef, ItemRep uint8

	// Stored is the type of a variant as the struct that it is stored as. It is nil for any other node.
	Stored *tabular.Type

	isVariant  bool
	isRepeated bool // a list that is no more than a repeated field
}

// A Leaf is a column of values.
type Leaf struct {
	Type
	Index          int
	MaxDef, MaxRep uint8
	// DurationUnit is what the integers count, if Arrow's schema in the footer calls them a duration.
	DurationUnit time.Duration
	element      *element
}

// Path returns the names that lead to the leaf, with dots.
func (l *Leaf) Path() string {
	path := l.element.name
	for e := l.element.parent; e.parent != nil; e = e.parent {
		path = e.name + "." + path
	}
	return path
}

// element is a field's place in the schema as it is stored.
type element struct {
	name     string
	parent   *element
	depth    int
	def, rep uint8
}

// schemaParser reads the elements of a schema, which come in depth-first order.
type schemaParser struct {
	elements []format.SchemaElement
	leaves   []*Leaf
}

func parseSchema(elements []format.SchemaElement) (root *Node, _ []*Leaf, err error) {
	if len(elements) == 0 {
		return nil, nil, errSchema
	}
	p := &schemaParser{elements: elements[1:]}
	root = &Node{Shape: Struct}
	root.Children, err = p.children(elements[0], &element{})
	return root, p.leaves, err
}

func (p *schemaParser) children(of format.SchemaElement, parent *element) (children []*Node, _ error) {
	for range of.NumChildren.V {
		if len(p.elements) == 0 || parent.depth == maxDepth {
			return nil, errSchema
		}
		child, err := p.field(parent)
		if err != nil {
			return nil, err
		}
		if child.Leaf != nil {
			children = append(children, child)
		}
	}
	return children, nil
}

// field returns a repeated one as a list, which its parent may then take for its own.
func (p *schemaParser) field(parent *element) (*Node, error) {
	stored, firstLeaf := p.elements[0], len(p.leaves)
	p.elements = p.elements[1:]
	e := &element{name: strings.Clone(stored.Name), parent: parent, depth: parent.depth + 1, def: parent.def, rep: parent.rep}
	if stored.RepetitionType.V != format.Required {
		e.def++
	}
	if stored.RepetitionType.V == format.Repeated {
		e.rep++
	}
	children, err := p.children(stored, e)
	if err != nil {
		return nil, err
	}
	n := &Node{Name: e.name, ID: int(stored.FieldID), Shape: Struct, Children: children, Def: e.def}
	if stored.NumChildren.V <= 0 && stored.Type.Valid {
		t, err := typeOf(stored)
		if err != nil {
			return nil, err
		}
		n.Shape, p.leaves = Scalar, append(p.leaves, &Leaf{Type: t, Index: len(p.leaves), MaxDef: e.def, MaxRep: e.rep, element: e})
	}
	if len(p.leaves) == firstLeaf { // a group of nothing
		return n, nil
	}
	n.Leaf = p.leaves[firstLeaf]
	_, n.isVariant = stored.LogicalType.Value.(*format.VariantType)
	if len(children) == 1 && children[0].isRepeated {
		n.annotate(stored, children[0])
	}
	if e.rep == parent.rep {
		return n, nil
	}
	return &Node{Name: e.name, ID: n.ID, Shape: List, Children: []*Node{n}, Leaf: n.Leaf, Def: parent.def, ItemDef: e.def, ItemRep: e.rep, isRepeated: true}, nil
}

// annotate makes a group into a list or a map, by the format's rules for old writers too.
func (n *Node) annotate(stored format.SchemaElement, repeated *Node) {
	_, isList := stored.LogicalType.Value.(*format.ListType)
	_, isMap := stored.LogicalType.Value.(*format.MapType)
	if old, ok := stored.ConvertedType.Get(); ok {
		isList, isMap = isList || old == deprecated.List, isMap || old == deprecated.Map || old == deprecated.MapKeyValue
	}
	if !isList && !isMap {
		return
	}
	entry := repeated.Children[0]
	n.Shape, n.Children, n.ItemDef, n.ItemRep = List, repeated.Children, repeated.ItemDef, repeated.ItemRep
	isElement := entry.Shape != Struct || entry.Name == "array" || entry.Name == n.Name+"_tuple"
	switch {
	case isMap && entry.Shape == Struct && len(entry.Children) == 2:
		n.Shape, n.Children = Map, entry.Children
	case !isElement && len(entry.Children) == 1 && !entry.Children[0].isRepeated: // also a map with no values
		n.Children = entry.Children
	}
}
