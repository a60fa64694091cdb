package columns

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
)

var (
	// ErrMalformed is the error for data that does not fit the schema.
	ErrMalformed = errors.New("a record is malformed")
	// ErrShort is the ErrMalformed of data that ends within a record.
	ErrShort = fmt.Errorf("%w: it is cut short", ErrMalformed)
)

// maxDepth is how deep records, arrays and maps may lie within each other.
const maxDepth = 2000

// A failure is the panic with which decoding stops. So the loops over fields and items need no check for errors.
type failure struct{ error }

func fail(err error) { panic(failure{err}) }

func malformed(format string, args ...any) {
	fail(fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...)))
}

// A reader takes values from the front of some data. It trusts no byte.
type reader struct {
	data  []byte
	at    int
	depth int

	// weight is about the memory that the values so far take, in vectors and then in records.
	weight, allowed int64
	allow           Allow
}

// An Allow is asked before values pass the weight that it has allowed so far. It returns a new limit, or the error that ends the decoding.
type Allow func(weight int64) (allowed int64, _ error)

func (r *reader) spend(weight int64) {
	r.weight += weight
	if r.weight > r.allowed {
		r.askForMore()
	}
}

func (r *reader) askForMore() {
	allowed, err := r.allow(r.weight)
	if err != nil {
		fail(err)
	}
	r.allowed = allowed
}

func (r *reader) enter() {
	r.depth++
	if r.depth > maxDepth {
		fail(errTooDeep)
	}
}

var errTooDeep = fmt.Errorf("%w: the values of a record nest more than %d levels deep", inputformat.ErrTooLarge, maxDepth)

// long reads a number, which has its sign in the lowest bit, and 7 bits in each byte.
func (r *reader) long() int64 {
	var bits uint64
	for i, b := range r.data[r.at:] {
		if i == binary.MaxVarintLen64-1 && b > 1 {
			malformed("a number has more than 64 bits")
		}
		bits |= uint64(b&0x7f) << (7 * uint(i) & 63)
		if b < 0x80 {
			r.at += i + 1
			return int64(bits>>1) ^ -int64(bits&1)
		}
	}
	fail(ErrShort)
	return 0
}

func (r *reader) int() int64 {
	n := r.long()
	if n != int64(int32(n)) {
		malformed("an int has more than 32 bits")
	}
	return n
}

// place reads the place of a union's branch or an enum's symbol, of which there are so many.
func (r *reader) place(of int) int {
	if r.at < len(r.data) { // mostly it is one byte
		if b := r.data[r.at]; b&0x81 == 0 && int(b>>1) < of {
			r.at++
			return int(b >> 1)
		}
	}
	n := r.long()
	if n < 0 || n >= int64(of) {
		malformed("it names the branch or symbol %d of %d", n, of)
	}
	return int(n)
}

func (r *reader) take(n int64) []byte {
	if uint64(n) > uint64(len(r.data)-r.at) {
		failToTake(n)
	}
	r.at += int(n)
	return r.data[r.at-int(n) : r.at]
}

func failToTake(n int64) {
	if n < 0 {
		malformed("it has a length of %d", n)
	}
	fail(ErrShort)
}

func (r *reader) bytes() []byte { return r.take(r.long()) }

// block reads how many items of an array or a map follow, and their size in bytes if the writer gives it, or else -1.
func (r *reader) block(of *node) (count, size int64) {
	count, size = r.long(), -1
	if count < 0 {
		count, size = -count, r.long()
	}
	if count < 0 || len(of.stored) > 0 && count > int64(len(r.data)-r.at) {
		failToTake(count)
	}
	return count, size
}

func (r *reader) skip(n *node) {
	switch n.encoding {
	case asInt, asLong, asEnum:
		r.long()
	case asBytes, asBigDecimal:
		r.bytes()
	case asUnion:
		r.skip(n.parts[r.place(len(n.parts))])
	case asReference:
		r.skip(n.parts[0])
	case asRecord:
		r.skipParts(n, 1)
	case asItems:
		for count, size := r.block(n); count > 0; count, size = r.block(n) {
			if size >= 0 {
				r.take(size)
			} else {
				r.skipParts(n, count)
			}
		}
	default:
		r.take(int64(n.width))
	}
}

func (r *reader) skipParts(n *node, times int64) {
	r.enter()
	for ; times > 0 && len(n.stored) > 0; times-- {
		for _, part := range n.stored {
			r.skip(part)
		}
	}
	r.depth--
}
