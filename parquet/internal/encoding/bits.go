// Package encoding decodes the levels and values of a Parquet page, as many at a time
// as are wanted. It knows nothing of files, and trusts no byte.
//
// Values come in two classes. A word is an int64 that holds a truth value, an
// integer, or the bits of a float; one of 32 bits is extended by its sign. All other
// values are strings.
//
// Thrift, bloom filters and compression come from libraries, but these decoders are our own. arrow-go 18.9, the
// fastest reader in Go, refuses DuckDB's deltas of 33 bits, and panics on Spark's wide decimals in version 2 pages.
// Its decoders have no hook, and a fix to its codecs would change them for the whole process. Its readers also took
// 1.1 to 3 times our CPU time.
package encoding

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"github.com/parquet-go/bitpack"
)

// ErrShort is the error for data that ends before the values that it should hold.
var ErrShort = errors.New("a page has fewer values than it says")

type integer interface{ uint8 | uint32 | int64 }

// unpack reads numbers of some width, lowest bit first, from a bit of data on. Bits
// past the end are zero, so the caller checks the length.
func unpack[T integer](to []T, data []byte, bit, width uint) {
	if width == 0 {
		clear(to)
		return
	}
	// Eight numbers end at a byte, which is where the fast ways must start.
	head := 0
	for head < len(to) && (bit+uint(head)*width)%8 != 0 {
		head++
	}
	unpackSingly(to[:head], data, bit, width)
	to, data = to[head:], data[min((bit+uint(head)*width)/8, uint(len(data))):]
	const padding = bitpack.PaddingInt64 // that may be read past the numbers
	n := min(len(to), max(0, len(data)-padding)*8/int(width)) &^ 7
	switch first := unsafe.Pointer(unsafe.SliceData(to)); {
	case n == 0:
	case unsafe.Sizeof(to[0]) == 1:
		unpackBytes(unsafe.Slice((*uint8)(first), n), data, width)
	case unsafe.Sizeof(to[0]) == 4:
		bitpack.Unpack(unsafe.Slice((*int32)(first), n), data, width)
	default:
		bitpack.Unpack(unsafe.Slice((*int64)(first), n), data, width)
	}
	unpackSingly(to[n:], data, uint(n)*width, width)
}

func unpackSingly[T integer](to []T, data []byte, bit, width uint) {
	mask := uint64(1)<<width - 1
	for i := range to {
		if from := data[min(bit/8, uint(len(data))):]; len(from) > 8 {
			to[i] = T((binary.LittleEndian.Uint64(from)>>(bit%8) | uint64(from[8])<<(64-bit%8)) & mask)
		} else {
			var eight [8]byte
			copy(eight[:], from)
			to[i] = T(binary.LittleEndian.Uint64(eight[:]) >> (bit % 8) & mask)
		}
		bit += width
	}
}

// unpackBytes takes eight numbers of up to 7 bits from each load. It moves the upper four to the
// upper half of the word, then two of each four by a quarter, and then one of each two by a byte.
func unpackBytes(to, data []byte, width uint) {
	w := width & 7
	four, two, one := uint64(1)<<(4*w)-1, (uint64(1)<<(2*w)-1)*0x0000000100000001, (uint64(1)<<w-1)*0x0001000100010001
	for ; len(to) >= 8; to, data = to[8:], data[w:] {
		x := binary.LittleEndian.Uint64(data)
		x = x&four | x>>(4*w)&four<<32
		x = x&two | x>>(2*w)&two<<16
		binary.LittleEndian.PutUint64(to, x&one|x>>w&one<<8)
	}
}

// fill sets the first n elements. To save time, it may set a few more.
func fill[T integer](to []T, n int, value T) {
	const few = 32
	if unsafe.Sizeof(value) == 1 && len(to) >= few {
		words, eight := (*[few]byte)(unsafe.Pointer(&to[0])), uint64(value)*0x0101010101010101
		for i := 0; i < few; i += 8 {
			binary.LittleEndian.PutUint64(words[i:], eight)
		}
	} else {
		for i := range to[:min(n, few)] {
			to[i] = value
		}
	}
	for done := few; done < n; done *= 2 {
		copy(to[done:n], to[:done])
	}
}

// reaches reports whether any of some numbers is at least limit. It takes a word of them at a time. Adding
// what the limit lacks to the top bit sets that bit in the numbers that reach the limit.
func reaches[T integer](numbers []T, limit uint64) bool {
	size := int(unsafe.Sizeof(numbers[0]))
	top, each := uint64(1)<<(8*size-1), math.MaxUint64/(uint64(1)<<(8*size)-1)
	lacking, tops := (top-min(limit, top))*each, uint64(0)
	all := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*size)
	for ; len(all) >= 32; all = all[32:] {
		a, b, c, d := binary.NativeEndian.Uint64(all), binary.NativeEndian.Uint64(all[8:]), binary.NativeEndian.Uint64(all[16:]), binary.NativeEndian.Uint64(all[24:])
		tops |= a | b | c | d | (a + lacking) | (b + lacking) | (c + lacking) | (d + lacking)
	}
	for _, number := range numbers[len(numbers)-len(all)/size:] {
		tops |= uint64(number) | (uint64(number) + lacking)
	}
	return tops&(top*each) != 0
}

// uvarint takes a number from the front of data.
func uvarint(data *[]byte) (uint64, error) {
	x, n := binary.Uvarint(*data)
	if n <= 0 {
		return 0, ErrShort
	}
	*data = (*data)[n:]
	return x, nil
}

// zigzag is uvarint for a number that has a sign.
func zigzag(data *[]byte) (int64, error) {
	x, err := uvarint(data)
	return int64(x>>1) ^ -int64(x&1), err
}

// Prefixed splits data after a part that starts with its length, in four bytes.
func Prefixed(data []byte) (part, rest []byte, _ error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, ErrShort
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
