package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat"
)

const maxDepth = 100

var errSchema = errors.New("its schema is malformed")

type kind int

const (
	leafKind kind = iota
	structKind
	listKind    // its one child is repeated, and is the element
	mapKind     // its one child is a repeated struct of key and value
	wrapperKind // the repeated group around a list's element
)

// node is a field of the schema.
type node struct {
	name     string
	kind     kind
	repeated bool
	// Values have these levels where the field is there, and where it repeats.
	definition, repetition int

	children []*node
	names    []string // theirs
	leaves   []*leaf  // at and below it
}

// leaf is a column of values.
type leaf struct {
	column  int
	convert func(parquet.Value) any
	variant string // the name of the VARIANT that it is part of, if any
	cursor
}

func newStruct(children []*node) *node {
	n := &node{kind: structKind}
	n.adopt(children)
	return n
}

func (n *node) adopt(children []*node) {
	n.children, n.names, n.leaves = children, nil, nil
	for _, child := range children {
		n.names, n.leaves = append(n.names, child.name), append(n.leaves, child.leaves...)
	}
}

// child prefers a name as it is spelled, but engines differ in letter case.
func (n *node) child(name string) *node {
	if i := findName(n.names, name); i >= 0 {
		return n.children[i]
	}
	return nil
}

func findName(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (n *node) lacks(name string) error {
	return fmt.Errorf("%w: there is no column %q, only %.1000s", inputformat.ErrUnsupported, name, fmt.Sprintf("%q", n.names))
}

// schemaParser reads the elements of a schema, which come in depth-first order.
type schemaParser struct {
	elements []format.SchemaElement
	columns  int
}

func parseSchema(elements []format.SchemaElement) (*node, error) {
	p := &schemaParser{elements: elements[1:]}
	children, err := p.children(elements[0], 0, 0, 0)
	return newStruct(children), err
}

func (p *schemaParser) children(parent format.SchemaElement, definition, repetition, depth int) (children []*node, _ error) {
	for range parent.NumChildren.V {
		if len(p.elements) == 0 || depth == maxDepth {
			return nil, errSchema
		}
		child, err := p.field(definition, repetition, depth+1)
		if err != nil {
			return nil, err
		}
		if len(child.leaves) > 0 {
			children = append(children, child)
		}
	}
	return children, nil
}

func (p *schemaParser) field(definition, repetition, depth int) (*node, error) {
	e := p.elements[0]
	p.elements = p.elements[1:]
	repeated := e.RepetitionType.V == format.Repeated
	if repeated {
		repetition++
	}
	if e.RepetitionType.V != format.Required {
		definition++
	}
	children, err := p.children(e, definition, repetition, depth)
	if err != nil {
		return nil, err
	}
	n := newStruct(children)
	n.name, n.repeated, n.definition, n.repetition = e.Name, repeated, definition, repetition
	if _, isVariant := e.LogicalType.Value.(*format.VariantType); isVariant {
		for _, l := range n.leaves {
			l.variant = e.Name
		}
	}
	if e.NumChildren.V == 0 && e.Type.Valid {
		n.kind, n.leaves = leafKind, []*leaf{{column: p.columns, convert: converter(e)}}
		p.columns++
	} else if len(children) == 1 && children[0].repeated {
		n.annotate(e, children[0])
	}
	return n, nil
}

// annotate tells lists and maps, by the format's rules for old writers too.
func (n *node) annotate(e format.SchemaElement, entry *node) {
	_, isList := e.LogicalType.Value.(*format.ListType)
	_, isMap := e.LogicalType.Value.(*format.MapType)
	if old, ok := e.ConvertedType.Get(); ok {
		isList, isMap = isList || old == deprecated.List, isMap || old == deprecated.Map || old == deprecated.MapKeyValue
	}
	switch {
	case isMap && len(entry.children) == 2:
		n.kind, entry.kind = mapKind, structKind
	case isList || isMap: // a map with no values is a list of its keys
		n.kind = listKind
		if len(entry.children) == 1 && !entry.children[0].repeated && entry.name != "array" && entry.name != n.name+"_tuple" {
			entry.kind = wrapperKind
		}
	}
}
