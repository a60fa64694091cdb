// Package values turns Avro's records into rows and structs. The bytes are decoded by
// twmb/avro, into a Go type that is made for the purpose, the wire type:
//
//	bytes ──▶ wire type ──▶ row, or the user's struct
//
// A wire type has only the fields that are wanted, so the others are skipped. As far as
// it can, it has the layout of the user's struct, which is then one copy away.
package values

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/twmb/avro"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// maxExpanded bounds a wire type. A short schema whose records each hold the one before
// twice would make one of any size.
const maxExpanded = 10_000

// A Schema is that of a file. It is safe for concurrent use.
type Schema struct {
	Root    *Node // a record
	library *avro.Schema
	several func() *avro.Schema
}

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

// Parse reads a schema. One that is not a record becomes the one column, "value".
func Parse(text []byte) (*Schema, error) {
	var given any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&given); err != nil {
		return nil, err
	}
	if top, _ := given.(map[string]any); top["type"] != "record" && top["type"] != "error" {
		given = map[string]any{"type": "record", "name": "the row", "fields": []any{map[string]any{"name": "value", "type": given}}}
	}
	plain, _ := json.Marshal(essentials(given)) // it came from JSON
	library, err := avro.Parse(string(plain), anyNames)
	if err != nil {
		return nil, err
	}
	known := namedTypes{}
	root := known.node(library.Root(), "")
	for name, n := range known {
		if n.free == maxExpanded {
			return nil, fmt.Errorf("%w: the record %.100q holds %d or more values that take no bytes", inputformat.ErrTooLarge, name, maxExpanded)
		}
	}
	return &Schema{Root: root, library: library, several: sync.OnceValue(func() *avro.Schema { return severalOf(library) })}, nil
}

var anyNames = avro.WithLaxNames(nil)

// The library is shown these attributes under other names, so that it does not act on them.
const nameProp, logicalProp = "x-name", "x-logical"

// essentials returns a schema without what a reader has no use for. Writers let through
// defaults and aliases that are not valid. Fields get names that fit a Go tag.
func essentials(schema any) any {
	switch s := schema.(type) {
	case []any:
		for i := range s {
			s[i] = essentials(s[i])
		}
	case map[string]any:
		for _, key := range []string{"default", "aliases", "doc"} {
			delete(s, key)
		}
		for _, key := range []string{"type", "items", "values"} {
			if inner, found := s[key]; found {
				s[key] = essentials(inner)
			}
		}
		if s["name"] == "" { // as Polars writes it
			s["name"] = "no name"
		}
		if logical, _ := s["logicalType"].(string); times[logical].kind == "" {
			s[logicalProp] = logical
			delete(s, "logicalType")
		}
		fields, _ := s["fields"].([]any)
		for i := range fields {
			f, _ := fields[i].(map[string]any)
			fields[i] = map[string]any{"name": fmt.Sprint("f", i), "type": essentials(f["type"]), nameProp: f["name"], "field-id": f["field-id"]}
		}
	}
	return schema
}

// namedTypes are those defined so far, by their full names.
type namedTypes map[string]*Node

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func (known namedTypes) node(s *avro.SchemaNode, namespace string) *Node {
	n := &Node{size: 1}
	switch s.Type {
	case "null":
		n.shape, n.free = constant, 1
	case "array":
		n.shape, n.item = array, known.node(s.Items, namespace)
		n.size += n.item.size
	case "map":
		n.shape, n.item = mapping, known.node(s.Values, namespace)
		n.size += n.item.size
	case "union":
		known.fillUnion(n, s, namespace)
	case "record", "error":
		known.fillRecord(n, s)
	case "enum", "fixed":
		n.leaf, known[fullName(s.Name, s.Namespace)] = leafOf(s), n
		if s.Type == "fixed" && s.Size == 0 {
			n.free = 1
		}
	case "boolean", "int", "long", "float", "double", "bytes", "string":
		n.leaf = leafOf(s)
	default:
		n = known[known.resolve(s.Type, namespace)]
		n.isLoose = n.isLoose || n.size == 0 // it holds itself
	}
	return n
}

// resolve returns the full name of a reference, which the library has found to be defined.
func (known namedTypes) resolve(name, namespace string) string {
	if full := fullName(name, namespace); known[full] != nil {
		return full
	}
	return name
}

func (known namedTypes) fillRecord(n *Node, s *avro.SchemaNode) {
	name := fullName(s.Name, s.Namespace)
	namespace := name[:max(0, strings.LastIndexByte(name, '.'))]
	n.shape, n.size, known[name] = record, 0, n
	size, free := 1, 1
	for _, stored := range s.Fields {
		f := field{name: fmt.Sprint(stored.Props[nameProp]), id: -1, key: stored.Name, node: known.node(&stored.Type, namespace)}
		if id, found := stored.Props["field-id"].(int64); found {
			f.id = int(id)
		}
		n.fields, n.names, size = append(n.fields, f), append(n.names, f.name), size+f.node.size
		free += f.node.free
	}
	n.size, n.free, n.isLoose = min(size, maxExpanded), min(free, maxExpanded), n.isLoose || size >= maxExpanded
}

func (known namedTypes) fillUnion(n *Node, s *avro.SchemaNode, namespace string) {
	n.branches = map[string]*Node{}
	for _, branch := range s.Branches {
		item, name := known.node(&branch, namespace), known.resolve(branch.Type, namespace)
		switch branch.Type {
		case "null":
			continue
		case "record", "error", "enum", "fixed":
			name = fullName(branch.Name, branch.Namespace)
		case "array", "map", "boolean", "int", "long", "float", "double", "bytes", "string":
			name = branch.Type
		}
		n.item, n.branches[name], n.size = item, item, n.size+item.size
	}
	switch len(n.branches) {
	case 0:
		n.shape = constant
	case 1:
		n.shape = optional
	default:
		n.shape, n.item = union, nil
	}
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
