package encoding

import (
	"errors"
	"math"
)

var errWidth = errors.New("a page has numbers of more bits than there can be")

// hybrid reads the encoding RLE, which is runs of two kinds:
//
//	count << 1       the one value, in whole bytes
//	eights << 1 | 1  so many times eight values, bit-packed
type hybrid[T integer] struct {
	data  []byte // after the run at hand
	width uint

	left     int // of that run
	isPacked bool
	value    T
	packed   []byte // to the end of the data, so that loads need not stop short
	bit      uint
}

func (h *hybrid[T]) read(to []T) error {
	for len(to) > 0 {
		if h.left == 0 {
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		n := min(len(to), h.left)
		if h.isPacked {
			unpack(to[:n], h.packed, h.bit, h.width)
			h.bit += uint(n) * h.width
		} else {
			fill(to, n, h.value)
		}
		to, h.left = to[n:], h.left-n
	}
	return nil
}

func (h *hybrid[T]) nextRun() error {
	header, err := uvarint(&h.data)
	if err != nil {
		return err
	}
	count := min(header>>1, math.MaxInt32)
	h.isPacked = header&1 == 1
	if h.isPacked {
		size := min(count*uint64(h.width), uint64(len(h.data))) // writers may leave out the padding
		count *= 8
		if h.width > 0 {
			count = size * 8 / uint64(h.width)
		}
		h.packed, h.bit, h.data, h.left = h.data, 0, h.data[size:], int(min(count, math.MaxInt32))
		return nil
	}
	size := int(h.width+7) / 8
	if size > len(h.data) {
		return ErrShort
	}
	var value uint32
	for i, b := range h.data[:size] {
		value |= uint32(b) << (8 * i & 31)
	}
	h.value, h.data, h.left = T(value), h.data[size:], int(count)
	return nil
}

// rleBooleans is truth values in the encoding RLE.
type rleBooleans struct{ hybrid[int64] }

func (d *rleBooleans) Read(to []int64) error { return d.read(to) }
