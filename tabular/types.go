package tabular

import (
	"fmt"
	"strings"

	"github.com/inputformat/inputformat/internal/bind"
)

// A Kind is what the values of a column mean, however they are stored. Any other than
// these names a type that cannot be read, such as "variant".
type Kind string

// The kinds, each with the type that a [Row] holds.
const (
	KindNull      Kind = "null"            // nil
	KindBool      Kind = "bool"            // bool
	KindInt       Kind = "int"             // int64
	KindUint      Kind = "uint"            // uint64
	KindFloat32   Kind = "float32"         // float32
	KindFloat64   Kind = "float64"         // float64
	KindDecimal   Kind = "decimal"         // Decimal
	KindString    Kind = "string"          // string
	KindUUID      Kind = "uuid"            // string
	KindInterval  Kind = "interval"        // string
	KindBytes     Kind = "bytes"           // []byte
	KindDate      Kind = "date"            // Date
	KindTimeOfDay Kind = "time"            // TimeOfDay
	KindTimestamp Kind = "timestamp"       // time.Time
	KindLocalTime Kind = "local timestamp" // LocalTime
	KindStruct    Kind = "struct"          // Row
	KindList      Kind = "list"            // []any
	KindMap       Kind = "map"             // map[string]any
)

// IsNested holds for a struct, a list and a map.
func (k Kind) IsNested() bool { return k == KindStruct || k == KindList || k == KindMap }

// IsTime holds for a date and for both kinds of timestamp.
func (k Kind) IsTime() bool { return k == KindDate || k == KindTimestamp || k == KindLocalTime }

// IsFloat holds for the kinds that have NaN.
func (k Kind) IsFloat() bool { return k == KindFloat32 || k == KindFloat64 }

// A Type is that of a column.
type Type struct {
	Kind             Kind
	Precision, Scale int // of a decimal
	// Fields are those of a struct, the element of a list, or the key and value of a map.
	Fields []Column
}

// String is for people, such as "list<struct<id: int, price: decimal(9, 2)>>".
func (t Type) String() string {
	var parts []string
	for _, f := range t.Fields {
		if t.Kind == KindStruct {
			parts = append(parts, f.Name+": "+f.Type.String())
		} else {
			parts = append(parts, f.Type.String())
		}
	}
	switch {
	case t.Kind == KindDecimal:
		return fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale)
	case len(parts) > 0:
		return fmt.Sprintf("%s<%s>", t.Kind, strings.Join(parts, ", "))
	}
	return string(t.Kind)
}

// Names returns those of the fields.
func (t Type) Names() []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// A Column is a field of a schema. In a [View], it also says how to find it in a file.
type Column struct {
	Name string
	Type Type

	// ID finds it, if the view goes by those and the file has them. Otherwise one
	// of the names in Stored does.
	ID     int
	Stored []string
	// Default is its value, as a [Row] holds it, in a file that lacks it.
	Default any
	// IsConstant gives it that value whatever the file has.
	IsConstant bool
}

// Within returns the type and the default of what a path into the column leads to. Through a list, that is a list.
func (c Column) Within(path string) (_ Column, isFound bool) {
	steps := Path(c, path, func(c Column) ([]Column, []string) {
		for c.Type.Kind == KindList {
			c = c.Type.Fields[0]
		}
		if c.Type.Kind != KindStruct {
			return nil, nil
		}
		return c.Type.Fields, c.Type.Names()
	})
	if steps == nil {
		return Column{}, false
	}
	found := Column{Name: path, Type: steps[len(steps)-1].Type}
	for _, outer := range append(steps[:len(steps)-1], c) {
		for t := outer.Type; t.Kind == KindList; t = t.Fields[0].Type {
			found.Type = Type{Kind: KindList, Fields: []Column{{Type: found.Type}}}
		}
	}
	found.Default, _ = lookUpIn(c.Default, path)
	return found, true
}

// Path returns the nodes of a schema that lead to a name, or nil. A name that is no field of
// the root may be a path with dots. fields returns those of a node, with their names.
func Path[Node any](root Node, name string, fields func(Node) ([]Node, []string)) []Node {
	nodes, names := fields(root)
	if i := bind.Find(names, name); i >= 0 {
		return []Node{nodes[i]}
	}
	for dot := range len(name) {
		if name[dot] != '.' {
			continue
		}
		if i := bind.Find(names, name[:dot]); i >= 0 {
			if rest := Path(nodes[i], name[dot+1:], fields); rest != nil {
				return append([]Node{nodes[i]}, rest...)
			}
		}
	}
	return nil
}
