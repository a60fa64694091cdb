package values

import (
	"fmt"
	"math"
	"strings"

	"github.com/twmb/avro"

	"github.com/inputformat/inputformat/internal/sparktime"
)

// A nodeBuilder makes the nodes of one schema.
type nodeBuilder struct {
	calendar sparktime.Calendar
	column   string           // the name of the field at hand
	known    map[string]*Node // the named types so far, by their full names
	lists    int              // the arrays and maps around the node at hand
	// mostFree is the most values that one byte within those can bring along.
	mostFree int
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func (b *nodeBuilder) node(s *avro.SchemaNode, namespace string) *Node {
	n := &Node{size: 1}
	switch s.Type {
	case "null":
		n.shape, n.free = constant, 1
	case "array":
		b.fillList(n, array, s.Items, namespace)
	case "map":
		b.fillList(n, mapping, s.Values, namespace)
	case "union":
		b.fillUnion(n, s, namespace)
	case "record", "error":
		b.fillRecord(n, s)
	case "enum", "fixed":
		n.leaf, b.known[fullName(s.Name, s.Namespace)] = leafOf(s), n
		if s.Type == "fixed" && s.Size == 0 {
			n.free = 1
		}
	case "boolean", "int", "long", "float", "double", "bytes", "string":
		n.leaf = leafOf(s)
		n.rebase = rebasing(b.calendar, n.kind, b.column)
	default:
		n = b.known[b.resolve(s.Type, namespace)]
		n.isLoose = n.isLoose || n.size == 0 // it holds itself
	}
	if b.lists > 0 {
		b.mostFree = max(b.mostFree, n.free)
	}
	return n
}

func (b *nodeBuilder) fillList(n *Node, shape shape, item *avro.SchemaNode, namespace string) {
	b.lists++
	n.shape, n.item = shape, b.node(item, namespace)
	b.lists--
	n.size += n.item.size
	if shape == array && n.item.size > 0 && n.item.free == n.item.size { // so its items take no bytes
		b.mostFree = math.MaxInt32
	}
}

// resolve returns the full name of a reference, which the library has found to be defined.
func (b *nodeBuilder) resolve(name, namespace string) string {
	if full := fullName(name, namespace); b.known[full] != nil {
		return full
	}
	return name
}

func (b *nodeBuilder) fillRecord(n *Node, s *avro.SchemaNode) {
	name := fullName(s.Name, s.Namespace)
	namespace := name[:max(0, strings.LastIndexByte(name, '.'))]
	n.shape, n.size, b.known[name] = record, 0, n
	size, free := 1, 1
	for _, stored := range s.Fields {
		f := field{name: fmt.Sprint(stored.Props[nameProp]), id: -1, key: stored.Name}
		b.column = f.name
		f.node = b.node(&stored.Type, namespace)
		if id, found := stored.Props["field-id"].(int64); found {
			f.id = int(id)
		}
		n.fields, n.names, size = append(n.fields, f), append(n.names, f.name), size+f.node.size
		free += f.node.free
	}
	n.size, n.free, n.isLoose = min(size, maxExpanded), min(free, maxExpanded), n.isLoose || size >= maxExpanded
}

func (b *nodeBuilder) fillUnion(n *Node, s *avro.SchemaNode, namespace string) {
	n.branches = map[string]*Node{}
	for _, branch := range s.Branches {
		item, name := b.node(&branch, namespace), b.resolve(branch.Type, namespace)
		n.stored = append(n.stored, item)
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
