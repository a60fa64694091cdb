package structs

import (
	"reflect"
	"time"
	"unsafe"
)

// blockSize spares most allocations. It is small, since a value that is kept holds on to its block.
const blockSize = 512

// An Arena allocates small values many at a time. It never takes one back, so each is its
// user's for good. The zero value is ready to use.
type Arena struct {
	bytes   []byte
	words   []uint64
	strings []string
	times   []time.Time
}

// carve returns n zero values from the rest of a block, or from a new one.
func carve[E any](rest *[]E, n int) []E {
	if n > len(*rest) {
		perBlock := blockSize / int(unsafe.Sizeof(*new(E)))
		if n > perBlock/4 {
			return make([]E, n)
		}
		*rest = make([]E, perBlock)
	}
	values := (*rest)[:n:n]
	*rest = (*rest)[n:]
	return values
}

// Bytes returns a copy of text, which is not nil.
func (a *Arena) Bytes(text []byte) []byte {
	if len(text) == 0 {
		return []byte{}
	}
	b := carve(&a.bytes, len(text))
	copy(b, text)
	return b
}

// String returns a copy of text.
func (a *Arena) String(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	b := carve(&a.bytes, len(text))
	copy(b, text)
	return unsafe.String(&b[0], len(b))
}

// Strings returns a copy of a list, which is not nil.
func (a *Arena) Strings(list []string) []string {
	if len(list) == 0 {
		return []string{}
	}
	return append(carve(&a.strings, len(list))[:0], list...)
}

// New returns the way to allocate a variable of a type. Only scalars share blocks: one
// that pointed to further blocks could hold on to a chain of them.
func New(t reflect.Type) func(*Arena) unsafe.Pointer {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return func(a *Arena) unsafe.Pointer { return unsafe.Pointer(&carve(&a.times, 1)[0]) }
	case kind == reflect.String:
		return func(a *Arena) unsafe.Pointer { return unsafe.Pointer(&carve(&a.strings, 1)[0]) }
	case reflect.Bool <= kind && kind <= reflect.Float64:
		return func(a *Arena) unsafe.Pointer { return unsafe.Pointer(&carve(&a.words, 1)[0]) }
	}
	return func(*Arena) unsafe.Pointer { return reflect.New(t).UnsafePointer() }
}
