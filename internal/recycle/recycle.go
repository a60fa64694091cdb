// Package recycle passes large buffers of any size from one use to the next. That
// spares zeroing them, and the garbage collector's rounds. The collector still frees the idle buffers.
//
// A [sync.Pool] would hide a buffer of each size for each core from the other cores, and
// would count its buffers as in use for one more round, which lets the heap grow by as much again.
package recycle

import (
	"math/bits"
	"sync"
	"unsafe"
	"weak"
)

// Smaller buffers are not worth keeping, and larger ones are rare.
const smallest, largest = 1 << 10, 1 << 30

// steps is how many sizes there are from one power of two to the next.
const steps = 4

// A pool has the first bytes of the idle buffers of one size.
type pool struct {
	sync.Mutex
	idle []weak.Pointer[byte]
}

var pools [steps * 32]pool

func (p *pool) take() (first *byte) {
	p.Lock()
	defer p.Unlock()
	for last := len(p.idle) - 1; last >= 0 && first == nil; last-- {
		first, p.idle = p.idle[last].Value(), p.idle[:last]
	}
	return first
}

// Size returns the capacity of a buffer for n bytes, which is at most a quarter more.
func Size(n int) int {
	if n < smallest || n > largest {
		return n
	}
	step := 1 << (bits.Len(uint(n)) - 1) / steps
	return (n + step - 1) / step * step
}

func poolFor(size int) *pool {
	if size < smallest || size > largest || size != Size(size) {
		return nil
	}
	power := bits.Len(uint(size)) - 1
	return &pools[power*steps+size/(1<<power/steps)%steps]
}

// Get returns n bytes, which hold anything.
func Get(n int) []byte {
	if pool := poolFor(Size(n)); pool != nil {
		if first := pool.take(); first != nil {
			return unsafe.Slice(first, Size(n))[:n]
		}
	}
	return make([]byte, n, Size(n))
}

// Put takes back a buffer that nothing refers to any more.
func Put(b []byte) {
	if pool := poolFor(cap(b)); pool != nil {
		first := weak.Make(unsafe.SliceData(b))
		pool.Lock()
		defer pool.Unlock()
		pool.idle = append(pool.idle, first)
	}
}
