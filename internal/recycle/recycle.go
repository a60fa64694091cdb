// Package recycle passes large buffers of any size from one use to the next. That
// spares zeroing them, and the garbage collector's rounds. It still frees the unused.
package recycle

import (
	"math/bits"
	"sync"
)

// Smaller buffers are not worth keeping, and larger ones are rare.
const smallest, largest = 1 << 10, 1 << 30

// steps is how many sizes there are from one power of two to the next.
const steps = 4

var pools [steps * 32]sync.Pool // of *[]byte

// Size returns the capacity of a buffer for n bytes, which is at most a quarter more.
func Size(n int) int {
	if n < smallest || n > largest {
		return n
	}
	step := 1 << (bits.Len(uint(n)) - 1) / steps
	return (n + step - 1) / step * step
}

func poolFor(size int) *sync.Pool {
	if size < smallest || size > largest || size != Size(size) {
		return nil
	}
	power := bits.Len(uint(size)) - 1
	return &pools[power*steps+size/(1<<power/steps)%steps]
}

// Get returns n bytes, which hold anything.
func Get(n int) []byte {
	if pool := poolFor(Size(n)); pool != nil {
		if b, found := pool.Get().(*[]byte); found {
			return (*b)[:n]
		}
	}
	return make([]byte, n, Size(n))
}

// Put takes back a buffer that nothing refers to any more.
func Put(b []byte) {
	if pool := poolFor(cap(b)); pool != nil {
		pool.Put(&b)
	}
}
