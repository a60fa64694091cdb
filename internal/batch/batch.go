// Package batch has the small helpers of loops that go over a batch of values.
package batch

import (
	"bytes"
	"slices"
	"unsafe"
)

// Rows returns how many rows of so many columns to decode at once, so that their vectors stay in the processor's cache.
func Rows(columns int) int {
	const entries, least, most = 1 << 15, 64, 1024
	if columns == 0 {
		return entries
	}
	return max(least, min(entries/columns, most))
}

// Resize gives a slice that is used again and again a new length. Its elements may hold anything.
func Resize[E any](s *[]E, n int) []E {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

// CountTrue counts the flags that are true, many at a time.
func CountTrue(flags []bool) int {
	return bytes.Count(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags)), []byte{1})
}

// OneIf returns 1 for true and 0 for false. It compiles to no branch.
func OneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
