package simd

import (
	"math/rand/v2"
	"testing"
)

func TestBothWaysFindExactlyTheBytesOfASet(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		a, b, c, limit, hasWide := byte(r.Uint32()), byte(r.Uint32()), byte(r.Uint32()), byte(r.IntN(128)), r.IntN(2) == 0
		var text [Width]byte
		var want uint64
		for i := range text {
			x := []byte{a, b, c, limit, 0x80, byte(r.Uint32())}[r.IntN(6)] + byte(r.IntN(3)) - 1
			if text[i] = x; x == a || x == b || x == c || x < limit || hasWide && x >= 0x80 {
				want |= 1 << i
			}
		}
		s := NewSet(a, b, c, limit, hasWide)
		if got, portable := s.Find(text[:]), findInWords(s, &text); got != want || portable != want {
			t.Fatalf("%+v in %x: found %064b, by words %064b, want %064b", s, text, got, portable, want)
		}
	}
}
