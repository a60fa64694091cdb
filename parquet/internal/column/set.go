package column

import "github.com/inputformat/inputformat/parquet/internal/meta"

// A Set is the leaves that something reads, each with the vector that it reads from.
type Set struct {
	Leaves  []*meta.Leaf
	vectors map[*meta.Leaf]*Vector
}

// Vector returns that of a leaf, and adds the leaf if it is new.
func (s *Set) Vector(l *meta.Leaf) *Vector {
	if s.vectors == nil {
		s.vectors = map[*meta.Leaf]*Vector{}
	}
	if s.vectors[l] == nil {
		s.Leaves, s.vectors[l] = append(s.Leaves, l), new(Vector)
	}
	return s.vectors[l]
}

// Lookup returns the vector of a leaf, or nil if it is not in the set.
func (s *Set) Lookup(l *meta.Leaf) *Vector { return s.vectors[l] }
