package simd

import "encoding/binary"

// findInWords is the portable twin of the assembly.
func findInWords(s *Set, text *[Width]byte) (found uint64) {
	const ones, lows, highs = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x8080808080808080
	a, b, c := ones*uint64(s.a[0]), ones*uint64(s.b[0]), ones*uint64(s.c[0])
	toLimit, wide := ones*uint64(0x80-s.limit[0]&0x7f), ones*uint64(s.flip[0]^0x80)
	isNonzero := func(x uint64) uint64 { return x&lows + lows | x } // in the top bit of each byte
	for i := 0; i < Width; i += 8 {
		w := binary.LittleEndian.Uint64(text[i:])
		isOutside := isNonzero(w^a) & isNonzero(w^b) & isNonzero(w^c) & (w&lows + toLimit | w) &^ (w & wide)
		found |= (^isOutside & highs) * 0x0002040810204081 >> 56 << i // the product gathers the top bits
	}
	return found
}
