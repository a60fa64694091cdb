// Package simd finds the special bytes of a text, 64 at a time. A parser then goes from one to the
// next by counting zeros, with no branch that depends on how far apart they are:
//
//	text   7,"a b",12⏎
//	found  01100011001
//
// On amd64 it uses SSE2, which every such processor has. Elsewhere, and under the build tag purego, it works on words.
package simd

// Width is how many bytes are looked at together.
const Width = 64

// A Set is three single bytes and the control characters below some limit. It may have all bytes that are not ASCII too.
type Set struct {
	// Each vector has one byte 16 times. A byte x is in the set if it is a, b or c, or if int8(x^flip) < int8(limit).
	a, b, c, flip, limit [16]byte
}

// NewSet takes a limit below 128.
func NewSet(a, b, c, limit byte, hasWide bool) *Set {
	flip := byte(0x80)
	if hasWide {
		flip = 0
	}
	s := &Set{}
	for i := range s.a {
		s.a[i], s.b[i], s.c[i], s.flip[i], s.limit[i] = a, b, c, flip, limit^flip
	}
	return s
}

// Find returns a bit for each of the first [Width] bytes of a text that is in the set, lowest bit first. The text must have so many.
func (s *Set) Find(text []byte) uint64 { return find(s, (*[Width]byte)(text)) }
