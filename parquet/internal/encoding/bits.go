// Package encoding decodes the levels and values of a Parquet page, as many at a time
// as are wanted. It knows nothing of files, and trusts no byte.
//
// Values come in two classes. A word is an int64 that holds a truth value, an
// integer, or the bits of a float; one of 32 bits is extended by its sign. All other
// values are strings.
package encoding

import (
	"encoding/binary"
	"errors"
)

// ErrShort is the error for data that ends before the values that it should hold.
var ErrShort = errors.New("a page has fewer values than it says")

type integer interface{ uint8 | uint32 | int64 }

// unpack reads numbers of some width, lowest bit first, from a bit of data on. Bits
// past the end are zero, so the caller checks the length.
func unpack[T integer](to []T, data []byte, bit, width uint) {
	mask := uint64(1)<<width - 1
	i := 0
	switch {
	case width == 0:
		clear(to)
		return
	case width <= 7: // one load holds eight of them, wherever they start in a byte
		w := width & 7
		for ; i+8 <= len(to) && bit/8+8 <= uint(len(data)); i, bit = i+8, bit+8*w {
			x, eight := binary.LittleEndian.Uint64(data[bit/8:])>>(bit%8), to[i:i+8:i+8]
			eight[0], eight[1], eight[2], eight[3] = T(x&mask), T(x>>w&mask), T(x>>(2*w)&mask), T(x>>(3*w)&mask)
			x >>= 4 * w
			eight[4], eight[5], eight[6], eight[7] = T(x&mask), T(x>>w&mask), T(x>>(2*w)&mask), T(x>>(3*w)&mask)
		}
	case width <= 28: // one load holds two of them
		w := width & 31
		for ; i+4 <= len(to) && (bit+2*w)/8+8 <= uint(len(data)); i, bit = i+4, bit+4*w {
			x, y := binary.LittleEndian.Uint64(data[bit/8:])>>(bit%8), binary.LittleEndian.Uint64(data[(bit+2*w)/8:])>>((bit+2*w)%8)
			four := to[i : i+4 : i+4]
			four[0], four[1], four[2], four[3] = T(x&mask), T(x>>w&mask), T(y&mask), T(y>>w&mask)
		}
	case width <= 56:
		for ; i < len(to) && bit/8+8 <= uint(len(data)); i, bit = i+1, bit+width {
			to[i] = T(binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8) & mask)
		}
	}
	for ; i < len(to); i, bit = i+1, bit+width {
		var nine [9]byte
		copy(nine[:], data[min(bit/8, uint(len(data))):])
		to[i] = T((binary.LittleEndian.Uint64(nine[:])>>(bit%8) | uint64(nine[8])<<(64-bit%8)) & mask)
	}
}

// fill sets every element, by copies that double.
func fill[T any](to []T, value T) {
	const few = 32
	for i := range to[:min(len(to), few)] {
		to[i] = value
	}
	for n := few; n < len(to); n *= 2 {
		copy(to[n:], to[:n])
	}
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
