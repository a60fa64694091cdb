package fill

import (
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

// A shape reads a node's nulls and lengths from the levels of a column below it.
type shape struct {
	node   *meta.Node
	scope  scope
	vector *column.Vector

	present []bool
	lengths []int32
}

// shapeOf builds what lies below a node, and takes the levels of a column that this
// reads anyway, if there is one.
func (b *Builder) shapeOf(n *meta.Node, s scope, buildBelow func() error) (*shape, error) {
	b.last = n.Leaf
	err := buildBelow()
	if b.last == nil { // a root of only constants
		return &shape{node: n, scope: s, vector: new(column.Vector)}, err
	}
	return &shape{node: n, scope: s, vector: b.vectorOf(b.last)}, err
}

// within is the scope of what a node holds where it is not null.
func (s scope) within(n *meta.Node) scope { return scope{max(s.def, n.Def), s.rep} }

// items is the scope of what a list or a map holds.
func items(n *meta.Node) scope { return scope{n.ItemDef, n.ItemRep} }

// presence says for each of n slots whether the node is there, and how often it is.
func (s *shape) presence(n int) (present []bool, count int, _ error) {
	v, def := s.vector, s.node.Def
	present = resize(&s.present, max(n, v.Len))
	if len(v.Def) == 0 {
		for i := range present {
			present[i] = true
		}
		return present, n, nil
	}
	slots := 0
	for i, level := range v.Def {
		if level < s.scope.def || len(v.Rep) > 0 && v.Rep[i] > s.scope.rep {
			continue
		}
		present[slots] = level >= def
		slots, count = slots+1, count+oneIf(level >= def)
	}
	if slots != n {
		return nil, 0, ErrLevels
	}
	return present[:n], count, nil
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// null is the length of a list that is null.
const null = -1

// lengthsOf returns the length of the list or map in each of n slots, and their sum.
func (s *shape) lengthsOf(n int) (lengths []int32, sum int, _ error) {
	v, node, last := s.vector, s.node, -1
	lengths = resize(&s.lengths, v.Len)
	reps := v.Rep[:len(v.Def)]
	for i, def := range v.Def {
		switch rep := reps[i]; {
		case rep > node.ItemRep: // of a list within an item
		case rep == node.ItemRep:
			if last < 0 || lengths[last] <= 0 {
				return nil, 0, ErrLevels
			}
			lengths[last]++
			sum++
		case def >= node.ItemDef:
			last, sum = last+1, sum+1
			lengths[last] = 1
		case def >= s.scope.def:
			last++
			lengths[last] = null * int32(oneIf(def < node.Def))
		}
	}
	if last+1 != n {
		return nil, 0, ErrLevels
	}
	return lengths[:n], sum, nil
}

// spread puts a leaf's values into their slots, and zero into those of its nulls.
func spread[V any](values []V, to Slots, v *column.Vector, l *meta.Leaf, s scope) error {
	if len(values) == to.n && (v.Len == to.n || s.def > 0) {
		for i, value := range values {
			*(*V)(to.at(i)) = value
		}
		return nil
	}
	slot, next := 0, 0
	for _, def := range v.Def {
		if def < s.def {
			continue
		}
		if slot == to.n {
			return ErrLevels
		}
		var value V
		if def == l.MaxDef {
			value, next = values[next], next+1
		}
		*(*V)(to.at(slot)) = value
		slot++
	}
	if slot != to.n {
		return ErrLevels
	}
	return nil
}
