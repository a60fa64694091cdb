//go:build !amd64 || purego

package simd

func find(s *Set, text *[Width]byte) uint64 { return findInWords(s, text) }
