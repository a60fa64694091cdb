package values

import (
	"encoding/binary"
	"math"
)

// About what a value takes in memory besides its text, and what a record or a map takes more.
const perValue, perContainer = 32, 48

// Weigh returns about the memory that the values of a record would take, and how many of its bytes
// that stands for. A few bytes can hold very many values, so this comes before decoding wherever
// [Plan.Gain] leaves a doubt. It goes as far as the data makes sense, and stops once it is past a limit.
func (p Plan[T]) Weigh(data []byte, limit int64) (weight int64, size int) {
	s := scale{data: data, limit: limit}
	for _, f := range p.schema.Root.fields {
		before := s.weight
		if !p.wanted[f.key] {
			s.limit = math.MaxInt64 / 2
		}
		s.add(f.node, 0)
		if !p.wanted[f.key] {
			s.weight, s.limit = before, limit
		}
	}
	return s.weight, len(data) - len(s.data)
}

// Gain returns the most that a record can weigh for each of its bytes.
func (p Plan[T]) Gain() int64 { return p.schema.gain }

// A scale goes through stored values, and adds up their weight.
type scale struct {
	data          []byte
	weight, limit int64
	isLost        bool // the data is malformed or short
}

func (s *scale) goesOn() bool { return !s.isLost && s.weight <= s.limit }

func (s *scale) long() int64 {
	n, size := binary.Varint(s.data)
	s.data, s.isLost = s.data[max(size, 0):], s.isLost || size <= 0
	return n
}

func (s *scale) skip(n int64) {
	if n < 0 || n > int64(len(s.data)) {
		s.isLost = true
	} else {
		s.data, s.weight = s.data[n:], s.weight+n
	}
}

func (s *scale) add(n *Node, depth int) {
	const maxDepth = 2000 // past the library's
	s.isLost = s.isLost || depth > maxDepth
	if !s.goesOn() {
		return
	}
	switch n.shape {
	case optional, union, constant:
		s.addBranch(n, depth)
		return
	case record:
		for _, f := range n.fields {
			s.add(f.node, depth+1)
		}
		s.weight += perContainer
	case array, mapping:
		s.addItems(n, depth)
		s.weight += perContainer
	default:
		s.addScalar(n.width)
	}
	s.weight += perValue
}

func (s *scale) addBranch(n *Node, depth int) {
	if n.stored == nil { // null itself
		s.weight += perValue
	} else if i := s.long(); 0 <= i && i < int64(len(n.stored)) {
		s.add(n.stored[i], depth+1)
	} else {
		s.isLost = true
	}
}

func (s *scale) addScalar(width int) {
	switch width {
	case varying:
		s.long()
	case prefixed:
		s.skip(s.long())
	default:
		s.skip(int64(width))
	}
}

func (s *scale) addItems(n *Node, depth int) {
	for count := s.long(); count != 0 && s.goesOn(); count = s.long() {
		if count < 0 { // then the size of the items follows
			count = -count
			s.long()
		}
		for ; count > 0 && s.goesOn(); count-- {
			left, before := len(s.data), s.weight
			if n.shape == mapping {
				s.addScalar(prefixed)
			}
			s.add(n.item, depth+1)
			if len(s.data) == left { // and so the others take no bytes either
				s.weight, count = s.weight+(s.weight-before)*min(count, math.MaxInt32), 0
			}
		}
	}
}
