//go:build !purego

package simd

//go:noescape
func find(s *Set, text *[Width]byte) uint64
