package stream

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/inputformat/inputformat/orc/internal/meta"
)

// NewIntegers reads integers in either version of their run-length encoding.
func NewIntegers(b *Bytes, isVersion2, isSigned bool) *Runs[int64] {
	if isVersion2 {
		return &Runs[int64]{bytes: b, appendRun: signedness(isSigned).appendVersion2}
	}
	return &Runs[int64]{bytes: b, appendRun: signedness(isSigned).appendVersion1}
}

// A signedness is true for numbers that are stored in zigzag order: 0, -1, 1, -2 as 0, 1, 2, 3.
type signedness bool

func (isSigned signedness) decode(stored uint64) int64 {
	if isSigned {
		return protowire.DecodeZigZag(stored)
	}
	return int64(stored)
}

func (isSigned signedness) varint(b *Bytes) (int64, error) {
	stored, err := b.varint()
	return isSigned.decode(stored), err
}

// appendSteps appends n values that begin at first and lie a step apart.
func appendSteps(values []int64, n int, first, step int64) []int64 {
	values, added := extend(values, n)
	for i := range added {
		added[i] = first
		first += step
	}
	return values
}

// appendVersion1 reads a run of Hive 0.11. A first byte of 0 to 127 begins 3 to 130 values: a signed
// byte for their step, then the first value. A first byte of -1 to -128 is followed by 1 to 128 values.
func (isSigned signedness) appendVersion1(b *Bytes, values []int64) ([]int64, error) {
	header, err := b.Peek(2)
	if err != nil {
		return nil, err
	}
	count, step := int(int8(header[0])), int64(int8(header[1]))
	if count >= 0 {
		b.Discard(2)
		first, err := isSigned.varint(b)
		return appendSteps(values, count+3, first, step), err
	}
	b.Discard(1)
	values, added := extend(values, -count)
	for i := 0; i < len(added) && err == nil; i++ {
		added[i], err = isSigned.varint(b)
	}
	return values, err
}

// widths are the numbers of bits that the five-bit codes stand for.
var widths = [32]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64}

// appendVersion2 reads a run of Hive 0.12 and later. Its first two bits say which of four forms it has:
//
//	repeat    00, bytes-1:3, count-3:3, value
//	direct    01, width:5, count-1:9, value...
//	patched   10, width:5, count-1:9, and see appendPatched
//	delta     11, width:5, count-1:9, first value, first step, step...
func (isSigned signedness) appendVersion2(b *Bytes, values []int64) ([]int64, error) {
	const repeat, direct, patched = 0, 1, 2
	header, err := b.Peek(2)
	if err != nil {
		return nil, err
	}
	form, code, count := header[0]>>6, header[0]>>1&31, int(header[0]&1)<<8+int(header[1])+1
	if form == repeat {
		size, count := int(header[0]>>3&7)+1, int(header[0]&7)+3
		run, err := b.take(1 + size)
		if err != nil {
			return nil, err
		}
		return appendSteps(values, count, isSigned.decode(bigEndian(run[1:])), 0), nil
	}
	b.Discard(2)
	switch form {
	case direct:
		values, added := extend(values, count)
		err := unpack(b, added, widths[code])
		for i := 0; i < len(added) && bool(isSigned); i++ {
			added[i] = protowire.DecodeZigZag(uint64(added[i]))
		}
		return values, err
	case patched:
		return appendPatched(b, values, count, widths[code])
	}
	return isSigned.appendDeltas(b, values, count, code)
}

// appendDeltas takes the code 0 for a run whose steps are all equal. Otherwise all steps have the sign of the first.
func (isSigned signedness) appendDeltas(b *Bytes, values []int64, count int, code byte) ([]int64, error) {
	first, err := isSigned.varint(b)
	if err != nil {
		return nil, err
	}
	step, err := signedness(true).varint(b)
	switch {
	case err != nil || code == 0:
		return appendSteps(values, count, first, step), err
	case count < 2:
		return nil, meta.Corrupt("a run of steps is too short")
	}
	values, added := extend(append(values, first, first+step), count-2)
	err = unpack(b, added, widths[code])
	last, sign := first+step, step>>63|1
	for i, size := range added {
		last += sign * size
		added[i] = last
	}
	return values, err
}

// appendPatched reads values as their distances from a base. The high bits of the few large distances come later, as patches:
//
//	bytes of base-1:3, width of a patch:5, width of a gap-1:3, patches:5, sign and base, distance..., (gap, patch)...
func appendPatched(b *Bytes, values []int64, count, width int) ([]int64, error) {
	errPatch := func() error { return meta.Corrupt("a run's patches do not fit it") }
	header, err := b.take(2)
	if err != nil {
		return nil, err
	}
	baseSize, patchWidth, gapWidth := int(header[0]>>5)+1, widths[header[0]&31], int(header[1]>>5)+1
	patches := make([]int64, header[1]&31, 31)
	code, _ := slices.BinarySearch(widths[:], gapWidth+patchWidth)
	if code == len(widths) {
		return nil, errPatch()
	}
	stored, err := b.take(baseSize)
	if err != nil {
		return nil, err
	}
	signBit := uint64(1) << (8*baseSize - 1)
	base := int64(bigEndian(stored) &^ signBit)
	if bigEndian(stored)&signBit != 0 {
		base = -base
	}
	values, added := extend(values, count)
	if err := unpack(b, added, width); err != nil {
		return nil, err
	}
	if err := unpack(b, patches, widths[code]); err != nil {
		return nil, err
	}
	at := uint64(0)
	for _, patch := range patches {
		at += uint64(patch) >> patchWidth
		if at >= uint64(count) {
			return nil, errPatch()
		}
		added[at] |= patch & (1<<patchWidth - 1) << width
	}
	for i := range added {
		added[i] += base
	}
	return values, nil
}

// bigEndian takes up to eight bytes that are followed by [slack].
func bigEndian(stored []byte) uint64 {
	return binary.BigEndian.Uint64(stored[:8]) >> (64 - 8*len(stored))
}

// unpack reads numbers of so many bits, the highest bit first. One load holds each, since a width over 32 is whole bytes.
func unpack(b *Bytes, to []int64, width int) error {
	packed, err := b.take((len(to)*width + 7) / 8)
	if err != nil || len(to) == 0 {
		return err
	}
	packed = packed[:len(packed)+slack]
	bit, shift := 0, uint(64-width)&63
	for i := range to {
		to[i] = int64(binary.BigEndian.Uint64(packed[bit>>3:bit>>3+8]) << (bit & 7) >> shift)
		bit += width
	}
	return nil
}
