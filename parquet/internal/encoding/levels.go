package encoding

import (
	"bytes"
	"errors"
	"math/bits"
)

var errLevel = errors.New("a page has a level that its column cannot have")

// Levels reads the definition or repetition levels of a page.
type Levels struct {
	runs hybrid[uint8]
	most uint8

	isOld bool // the encoding is BIT_PACKED, with the highest bit first
}

// NewLevels reads levels of up to most, in the encoding RLE.
func NewLevels(data []byte, most uint8) Levels {
	return Levels{runs: hybrid[uint8]{data: data, width: uint(bits.Len8(most))}, most: most}
}

// NewOldLevels reads n levels in the encoding BIT_PACKED, and returns the data after them.
func NewOldLevels(data []byte, most uint8, n int) (_ Levels, rest []byte, _ error) {
	l := NewLevels(data, most)
	size := (uint64(n)*uint64(l.runs.width) + 7) / 8
	if size > uint64(len(data)) {
		return l, nil, ErrShort
	}
	l.isOld, l.runs.data = true, data[:size]
	return l, data[size:], nil
}

// Read fills a slice, and returns how many of its levels are the highest.
func (l *Levels) Read(to []uint8) (highest int, err error) {
	if l.isOld {
		err = l.readOld(to)
	} else {
		err = l.runs.read(to)
	}
	highest = bytes.Count(to, []byte{l.most})
	if err != nil || highest == len(to) {
		return highest, err
	}
	if reaches(to, uint64(l.most)+1) {
		return 0, errLevel
	}
	return highest, nil
}

func (l *Levels) readOld(to []uint8) error {
	r := &l.runs
	if r.bit+uint(len(to))*r.width > 8*uint(len(r.data)) {
		return ErrShort
	}
	for i := range to {
		to[i] = 0
		for range r.width {
			to[i] = to[i]<<1 | r.data[r.bit/8]>>(7-r.bit%8)&1
			r.bit++
		}
	}
	return nil
}
