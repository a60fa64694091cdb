package meta

import (
	"cmp"

	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/tabular"
)

// Find returns the field of a struct that a name means, or nil. A name that is none of
// its own may be a path with dots. Through a list, that gives a list of what it leads to.
func (n *Node) Find(name string) *Node {
	if n.Shape == List {
		element := n.Children[0].Find(name)
		if element == nil {
			return nil
		}
		return &Node{Name: name, Shape: List, Children: []*Node{element}, Leaf: element.Leaf, Def: n.Def, ItemDef: n.ItemDef, ItemRep: n.ItemRep}
	}
	if n.Shape == Constant {
		c, isFound := tabular.Column{Type: n.Column.Type, Default: n.Value}.Within(name)
		if !isFound {
			return nil
		}
		return &Node{Name: name, Shape: Constant, Column: &c, Value: c.Default, Leaf: n.Leaf, Def: n.Def, Refusal: cmp.Or(n.Refusal, c.Refusal())}
	}
	if n.Shape != Struct {
		return nil
	}
	names := n.Names()
	if i := bind.Find(names, name); i >= 0 {
		return n.Children[i]
	}
	for dot := range len(name) {
		if name[dot] != '.' {
			continue
		}
		if i := bind.Find(names, name[:dot]); i >= 0 {
			if found := n.Children[i].Find(name[dot+1:]); found != nil {
				return found
			}
		}
	}
	return nil
}
