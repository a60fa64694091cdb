package structs

import (
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// blockSize spares most allocations. It is small, since a value that is kept holds on to its block.
const blockSize = 512

// An Arena allocates small values many at a time. It never takes one back, so each is its
// user's for good. The zero value is ready to use.
type Arena struct {
	bytes block[byte]
	words block[uint64]
	times block[time.Time]
	// strings point only into the block of bytes, so that one which is kept holds on to no other.
	strings block[string]
}

type block[E any] struct {
	values []E
	used   int
}

// take returns n values, which are zero unless [Arena.String] has copied past its end.
// A new block has so many bytes.
func (b *block[E]) take(n, bytes int) []E {
	size := bytes / int(unsafe.Sizeof(*new(E)))
	switch {
	case n <= len(b.values)-b.used:
	case n > size/4:
		return make([]E, n)
	default:
		b.values, b.used = make([]E, size), 0
	}
	b.used += n
	return b.values[b.used-n : b.used : b.used]
}

// Bytes returns a copy of text, which is not nil.
func (a *Arena) Bytes(text []byte) []byte {
	if len(text) == 0 {
		return []byte{}
	}
	before := unsafe.SliceData(a.bytes.values)
	b := a.bytes.take(len(text), blockSize)
	if unsafe.SliceData(a.bytes.values) != before {
		a.strings = block[string]{}
	}
	copy(b, text)
	return b
}

// String returns a copy of text.
func (a *Arena) String(text []byte) string {
	const short = 32
	b, n := &a.bytes, len(text)
	rest := b.values[b.used:]
	switch {
	case n == 0 || n > len(rest):
		return unsafe.String(unsafe.SliceData(a.Bytes(text)), n)
	case n <= short && cap(text) >= short && len(rest) >= short:
		// Copying too much takes no call, and no branch that depends on the length.
		from, to := (*[short]byte)(text[:short]), (*[short]byte)(rest)
		*(*[16]byte)(to[:]), *(*[16]byte)(to[16:]) = [16]byte(from[:]), [16]byte(from[16:])
	default:
		copy(rest, text)
	}
	b.used += n
	return unsafe.String(&rest[0], n)
}

// Strings returns a copy of a list, which is not nil.
func (a *Arena) Strings(list ...string) []string {
	first := uintptr(unsafe.Pointer(unsafe.SliceData(a.bytes.values)))
	isElsewhere := func(s string) bool {
		return s != "" && uintptr(unsafe.Pointer(unsafe.StringData(s)))-first >= blockSize
	}
	if len(list) == 0 || slices.ContainsFunc(list, isElsewhere) {
		return append([]string{}, list...)
	}
	return append(a.strings.take(len(list), blockSize/2)[:0], list...)
}

// New returns a function that allocates a variable of a type. Only numbers, bools and times share blocks, since
// other types may point to something large.
func New(t reflect.Type) func(*Arena) unsafe.Pointer {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return func(a *Arena) unsafe.Pointer { return unsafe.Pointer(&a.times.take(1, blockSize)[0]) }
	case reflect.Bool <= kind && kind <= reflect.Float64:
		return func(a *Arena) unsafe.Pointer { return unsafe.Pointer(&a.words.take(1, blockSize)[0]) }
	}
	return func(*Arena) unsafe.Pointer { return reflect.New(t).UnsafePointer() }
}
