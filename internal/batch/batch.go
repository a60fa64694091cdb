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

// Spread returns an entry for each row: the next value if the row is valid, and zero if the row is null. So the values
// 7 8 with the flags true false true become 7 0 8, in the memory of the buffer. If valid is nil, Spread returns the values.
func Spread[V any](buffer *[]V, values []V, valid []bool) []V {
	if valid == nil {
		return values
	}
	entries, row := Resize(buffer, len(valid)), 0
	var zeroOrNext [2]V // nulls tend to be scattered, so no branch depends on them
	for next := 0; next < len(values); row++ {
		zeroOrNext[1] = values[next]
		step := OneIf(valid[row])
		entries[row], next = zeroOrNext[step], next+step
	}
	clear(entries[row:])
	return entries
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
