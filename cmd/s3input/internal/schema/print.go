package schema

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/inputformat/inputformat/tabular"
)

// A Line is a column's name, and its type for people.
type Line struct{ Name, Type string }

// String names the type without the fields of its structs, such as "list<struct>" or "int64 or null".
func (t *Type) String() string {
	name := t.name()
	switch t.kind {
	case "":
		return name
	case tabular.KindList:
		name = fmt.Sprintf("list<%s>", t.item)
	case tabular.KindMap:
		name = fmt.Sprintf("map<%s, %s>", t.key, t.item)
	}
	if t.isNullable {
		return name + " or null"
	}
	return name
}

func (t *Type) name() string {
	if t.kind == tabular.KindInt || t.kind == tabular.KindUint {
		return fmt.Sprint(t.kind, cmp.Or(t.bits, 64))
	}
	return cmp.Or(t.label, string(t.kind), string(tabular.KindNull))
}

// Lines returns the columns and the fields within them, under paths such as "addr.city".
func (t *Type) Lines() []Line { return t.appendLines(nil, "") }

func (t *Type) appendLines(lines []Line, prefix string) []Line {
	switch t.kind {
	case tabular.KindList:
		return t.item.appendLines(lines, prefix)
	case tabular.KindMap:
		return t.item.appendLines(lines, prefix+"*.")
	case tabular.KindStruct:
		for _, f := range t.fields {
			line := Line{Name: prefix + f.name, Type: f.String()}
			if t.isOptional(f) {
				line.Type += ", optional"
			}
			if f.isPartition {
				line.Type += ", partition"
			}
			lines = f.appendLines(append(lines, line), line.Name+".")
		}
	}
	return lines
}

// A node is the JSON of a type.
type node struct {
	Name      *string `json:"name,omitempty"`
	Type      string  `json:"type"`
	Nullable  bool    `json:"nullable,omitempty"`
	Optional  bool    `json:"optional,omitempty"`
	Partition bool    `json:"partition,omitempty"`
	Fields    []*node `json:"fields,omitempty"`
	Key       *node   `json:"key,omitempty"`
	Item      *node   `json:"item,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (t *Type) MarshalJSON() ([]byte, error) { return json.Marshal(t.node()) }

func (t *Type) node() *node {
	n := &node{Type: t.name(), Nullable: t.isNullable}
	switch t.kind {
	case tabular.KindList:
		n.Item = t.item.node()
	case tabular.KindMap:
		n.Key, n.Item = t.key.node(), t.item.node()
	case tabular.KindStruct:
		for _, f := range t.fields {
			inner := f.node()
			inner.Name, inner.Optional, inner.Partition = &f.name, t.isOptional(f), f.isPartition
			n.Fields = append(n.Fields, inner)
		}
	}
	return n
}
