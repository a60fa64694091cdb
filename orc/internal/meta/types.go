package meta

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A Kind is how a column is stored.
type Kind int64

// The kinds, by their numbers in the footer.
const (
	Boolean Kind = iota
	Byte
	Short
	Int
	Long
	Float
	Double
	String
	Binary
	Timestamp
	List
	Map
	Struct
	Union
	Decimal
	Date
	Varchar
	Char
	Instant
	Geometry
	Geography
)

const (
	maxDepth = 100
	// maxPrecision is the most digits that a decimal has.
	maxPrecision = 38
)

var types = [...]tabular.Type{
	Boolean: {Kind: tabular.KindBool},
	Byte:    {Kind: tabular.KindInt, Bits: 8}, Short: {Kind: tabular.KindInt, Bits: 16},
	Int: {Kind: tabular.KindInt, Bits: 32}, Long: {Kind: tabular.KindInt, Bits: 64},
	Float: {Kind: tabular.KindFloat32}, Double: {Kind: tabular.KindFloat64}, Decimal: {Kind: tabular.KindDecimal},
	String: {Kind: tabular.KindString}, Varchar: {Kind: tabular.KindString}, Char: {Kind: tabular.KindString},
	Binary: {Kind: tabular.KindBytes}, Geometry: {Kind: tabular.KindBytes}, Geography: {Kind: tabular.KindBytes},
	Date:      {Kind: tabular.KindDate},
	Timestamp: {Kind: tabular.KindLocalTime, Unit: time.Nanosecond}, Instant: {Kind: tabular.KindTimestamp, Unit: time.Nanosecond},
	List: {Kind: tabular.KindList}, Map: {Kind: tabular.KindMap}, Struct: {Kind: tabular.KindStruct}, Union: {Kind: "union"},
}

// A Node is a column, or a part of a column, such as the item of a list.
type Node struct {
	// ID numbers the nodes from the top down. Streams and statistics go by it. It is -1 for a root that the file lacks.
	ID       int
	Kind     Kind
	Children []*Node
	tabular.Column
	IsEncrypted bool
}

// Walk yields the node, and those within it that a projection wants. A union is always wanted whole.
func (n *Node) Walk(wanted tabular.Projection, yield func(*Node)) {
	yield(n)
	for i, child := range n.Children {
		if within := n.Within(wanted, i); within != nil {
			child.Walk(within, yield)
		}
	}
}

// Within returns what is wanted of a child, or nil if the child is not read.
func (n *Node) Within(wanted tabular.Projection, child int) tabular.Projection {
	switch {
	case n.Kind == Union:
		return n.Children[child].Type.Whole()
	case wanted[child] == nil && n.Kind != Struct:
		return tabular.Projection{}
	}
	return wanted[child]
}

// A typeTree makes nodes of the footer's list of types, which has each type before its children.
type typeTree struct {
	*parser
	messages    [][]byte
	next        int
	encrypted   []int64 // the ids of columns
	isOfIceberg bool
}

func (t *typeTree) noteEncrypted(encryption []byte) {
	for number, variant := range t.fields(encryption) {
		if number != 3 {
			continue
		}
		for number, f := range t.fields(variant.bytes) {
			if number == 1 {
				t.encrypted = append(t.encrypted, f.size())
			}
		}
	}
	slices.Sort(t.encrypted)
}

func (t *typeTree) root() (*Node, error) {
	root, err := t.node("value", 0)
	if err != nil || root.Kind == Struct {
		return root, err
	}
	schema := tabular.Type{Kind: tabular.KindStruct, Fields: []tabular.Column{root.Column}}
	return &Node{ID: -1, Kind: Struct, Children: []*Node{root}, Column: tabular.Column{Type: schema}}, nil
}

// node parses the next type, with all its children.
func (t *typeTree) node(name string, depth int) (*Node, error) {
	switch {
	case t.next == len(t.messages):
		return nil, Corrupt("its footer lacks a type")
	case depth > maxDepth:
		return nil, fmt.Errorf("%w: the ORC file's types are nested more than %d deep", inputformat.ErrTooLarge, maxDepth)
	}
	n, stored := &Node{ID: t.next, Column: tabular.Column{Name: name}}, t.storedType(t.messages[t.next])
	t.next++
	_, n.IsEncrypted = slices.BinarySearch(t.encrypted, int64(n.ID))
	if err := n.setType(stored); err != nil {
		return nil, err
	}
	for i, id := range stored.children {
		if id != int64(t.next) {
			return nil, Corrupt("the types in its footer are not a tree")
		}
		child, err := t.node(stored.names[i], depth+1)
		if err != nil {
			return nil, err
		}
		n.Children = append(n.Children, child)
		if n.Kind != Union {
			n.Type.Fields = append(n.Type.Fields, child.Column)
		}
	}
	return n, nil
}

// A storedType is one message of the footer's list of types.
type storedType struct {
	kind             Kind
	children         []int64
	names            []string // of the children
	precision, scale int64
	attributes       map[string]string
}

func (t *typeTree) storedType(message []byte) storedType {
	s := storedType{attributes: map[string]string{}}
	for number, f := range t.fields(message) {
		switch number {
		case 1:
			s.kind = Kind(f.size())
		case 2:
			s.children = t.appendSizes(s.children, f)
		case 3:
			s.names = append(s.names, string(f.bytes))
		case 5:
			s.precision = f.size()
		case 6:
			s.scale = f.size()
		case 7:
			pair := map[int]string{}
			for number, f := range t.fields(f.bytes) {
				pair[int(number)] = string(f.bytes)
			}
			s.attributes[pair[1]] = pair[2]
		}
	}
	t.isOfIceberg = t.isOfIceberg || s.attributes[icebergID] != ""
	if s.kind == Union {
		s.names = make([]string, len(s.children))
	} else if s.kind != Struct {
		s.names = map[Kind][]string{List: {"element"}, Map: {"key", "value"}}[s.kind]
	}
	return s
}

const icebergID = "iceberg.id"

func (n *Node) setType(s storedType) error {
	switch {
	case s.kind >= Kind(len(types)):
		return fmt.Errorf("%w: the column %q has ORC's type %d, which is not known", inputformat.ErrUnsupported, n.Name, s.kind)
	case len(s.names) != len(s.children), s.kind == Decimal && max(s.precision, s.scale) > maxPrecision:
		return Corrupt("the type of %q makes no sense", n.Name)
	}
	n.Kind, n.Type = s.kind, types[s.kind]
	n.Column.ID, _ = strconv.Atoi(s.attributes[icebergID]) // 0 if there is none

	// Spark and Iceberg keep the types that ORC lacks in a long or in bytes, and name them in an attribute.
	switch ofSpark := s.attributes["spark.sql.catalyst.type"]; {
	case s.kind == Decimal && s.precision == 0: // Hive 0.11 gave each value a scale of its own
		n.Type.Precision, n.Type.Scale = maxPrecision, 18
	case s.kind == Decimal:
		n.Type.Precision, n.Type.Scale = int(s.precision), int(s.scale)
	case s.kind == Long && ofSpark == "timestamp_ntz":
		n.Type = tabular.Type{Kind: tabular.KindLocalTime, Unit: time.Microsecond}
	case s.kind == Long && strings.HasPrefix(ofSpark, "interval "):
		n.Type.Unit = time.Microsecond
	case s.kind == Long && strings.HasPrefix(ofSpark, "time("):
		n.Type = tabular.Type{Kind: tabular.KindTimeOfDay, Unit: time.Nanosecond}
	case s.kind == Long && s.attributes["iceberg.long-type"] == "TIME":
		n.Type = tabular.Type{Kind: tabular.KindTimeOfDay, Unit: time.Microsecond}
	case s.kind == Binary && s.attributes["iceberg.binary-type"] == "UUID":
		n.Type = tabular.Type{Kind: tabular.KindUUID}
	}
	return nil
}
