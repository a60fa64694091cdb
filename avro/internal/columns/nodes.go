package columns

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/twmb/avro"

	"github.com/inputformat/inputformat/tabular"
)

// An encoding is how the values of a type are stored.
type encoding uint8

const (
	asNothing    encoding = iota // null
	asBoolean                    // one byte
	asInt                        // a number of 32 bits in as many bytes as it needs
	asLong                       // likewise, of 64 bits
	asFloat                      // four bytes
	asDouble                     // eight bytes
	asBytes                      // a length, and so many bytes
	asFixed                      // as many bytes as the schema says
	asEnum                       // the place of a symbol
	asBigDecimal                 // as bytes
	asRecord                     // each field in turn
	asItems                      // an array or a map: blocks of a count and so many items, until a count of 0
	asUnion                      // the place of a branch, and that branch's value
	asReference                  // as the record that it names, which is not expanded in the schema's type
)

// A node is a type in the schema.
type node struct {
	tabular.Type
	encoding encoding
	width    int      // of a value that has a fixed number of bytes
	symbols  []string // of an enum
	// parts are the fields of a record, the item of an array, the key and value of a map, the
	// branches of a union, or the record of a reference.
	parts []*node
	// stored are those parts of a record, an array or a map that take bytes.
	stored []*node
	// only is set for a union whose other branches are null. Such a union is a column of that one type.
	only *node

	size       int // how many nodes the type expands to; 0 while a record is being built
	hasNoBytes bool
}

// maxExpanded bounds what the references of a schema expand to. A short schema whose records
// each hold the record before twice would otherwise have a type of any size.
const maxExpanded = 100_000

// A nodeBuilder makes the nodes of one schema.
type nodeBuilder struct {
	named    map[string]*node // by their full names
	expanded int
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func (b *nodeBuilder) node(s *avro.SchemaNode, namespace string) *node {
	switch s.Type {
	case "record", "error":
		return b.record(s)
	case "array":
		return container(tabular.KindList, b.node(s.Items, namespace))
	case "map":
		return container(tabular.KindMap, leafOf(&avro.SchemaNode{Type: "string"}), b.node(s.Values, namespace))
	case "union":
		return b.union(s, namespace)
	case "enum", "fixed":
		n := leafOf(s)
		b.named[fullName(s.Name, s.Namespace)] = n
		return n
	}
	if _, isPrimitive := primitives[s.Type]; isPrimitive {
		return leafOf(s)
	}
	return b.reference(cmp.Or(b.named[fullName(s.Type, namespace)], b.named[s.Type])) // the library has found it to be defined
}

// reference returns the node for a further use of a named type.
func (b *nodeBuilder) reference(to *node) *node {
	if to.encoding != asRecord || to.size > 0 && b.expanded+to.size <= maxExpanded {
		b.expanded += to.size
		return to
	}
	t := tabular.Type{Kind: tabular.KindStruct, Expand: func() []tabular.Column { return to.Fields }}
	return &node{Type: t, encoding: asReference, parts: []*node{to}, size: 1, hasNoBytes: to.hasNoBytes}
}

func (b *nodeBuilder) record(s *avro.SchemaNode) *node {
	name := fullName(s.Name, s.Namespace)
	namespace := name[:max(0, strings.LastIndexByte(name, '.'))]
	n, size := &node{Type: tabular.Type{Kind: tabular.KindStruct}, encoding: asRecord}, 1
	b.named[name] = n
	for _, field := range s.Fields {
		id, _ := field.Props["field-id"].(int64)
		size += n.add(b.node(&field.Type, namespace), fmt.Sprint(field.Props[nameProp]), int(id))
	}
	n.size, n.hasNoBytes = size, len(n.stored) == 0
	return n
}

// add adds a part to a record, an array or a map, and returns the part's size.
func (n *node) add(part *node, name string, id int) (size int) {
	n.parts, n.Fields = append(n.parts, part), append(n.Fields, tabular.Column{Name: name, Type: part.Type, ID: id})
	if !part.hasNoBytes {
		n.stored = append(n.stored, part)
	}
	return part.size
}

func container(kind tabular.Kind, parts ...*node) *node {
	n := &node{Type: tabular.Type{Kind: kind}, encoding: asItems, size: 1}
	for _, part := range parts {
		n.size += n.add(part, "", 0)
	}
	return n
}

func (b *nodeBuilder) union(s *avro.SchemaNode, namespace string) *node {
	n, types := &node{Type: tabular.Type{Kind: tabular.KindNull}, encoding: asUnion, size: 1}, 0
	for _, stored := range s.Branches {
		branch := b.node(&stored, namespace)
		n.parts, n.size = append(n.parts, branch), n.size+branch.size
		if branch.encoding != asNothing {
			n.Type, n.only, types = branch.Type, branch, types+1
		}
	}
	if types > 1 {
		n.Type, n.only = tabular.Type{Kind: "union"}, nil
	}
	return n
}
