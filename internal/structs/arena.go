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
	bytes   block[byte]
	words   block[uint64]
	strings block[string]
	times   block[time.Time]
}

type block[E any] struct {
	values []E
	used   int
}

// take returns n zero values.
func (b *block[E]) take(n int) []E {
	if n > len(b.values)-b.used {
		return b.takeNew(n)
	}
	b.used += n
	return b.values[b.used-n : b.used : b.used]
}

func (b *block[E]) takeNew(n int) []E {
	size := blockSize / int(unsafe.Sizeof(*new(E)))
	if n > size/4 {
		return make([]E, n)
	}
	b.values, b.used = make([]E, size), n
	return b.values[:n:n]
}

// Bytes returns a copy of text, which is not nil.
func (a *Arena) Bytes(text []byte) []byte {
	if len(text) == 0 {
		return []byte{}
	}
	b := a.bytes.take(len(text))
	copy(b, text)
	return b
}

// String returns a copy of text.
func (a *Arena) String(text []byte) string {
	b, n := &a.bytes, len(text)
	if n >= len(b.values)-b.used { // otherwise this is Bytes, inlined by hand
		return unsafe.String(unsafe.SliceData(a.Bytes(text)), n)
	}
	to := &b.values[b.used]
	b.used += copy(unsafe.Slice(to, n), text)
	return unsafe.String(to, n)
}

// Strings returns a copy of a list, which is not nil.
func (a *Arena) Strings(list []string) []string {
	if len(list) == 0 {
		return []string{}
	}
	return append(a.strings.take(len(list))[:0], list...)
}

// New returns the way to allocate a variable of a type. Only scalars share blocks: one
// that pointed to further blocks could hold on to a chain of them.
func New(t reflect.Type) func(*Arena) unsafe.Pointer {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return func(a *Arena) unsafe.Pointer { return unsafe.Pointer(&a.times.take(1)[0]) }
	case kind == reflect.String:
		return func(a *Arena) unsafe.Pointer { return unsafe.Pointer(&a.strings.take(1)[0]) }
	case reflect.Bool <= kind && kind <= reflect.Float64:
		return func(a *Arena) unsafe.Pointer { return unsafe.Pointer(&a.words.take(1)[0]) }
	}
	return func(*Arena) unsafe.Pointer { return reflect.New(t).UnsafePointer() }
}
