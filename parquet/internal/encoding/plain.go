package encoding

import (
	"encoding/binary"
	"unsafe"
)

var isLittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

type plainBooleans struct {
	data []byte
	bit  uint
}

func (d *plainBooleans) Read(to []int64) error {
	if d.bit+uint(len(to)) > 8*uint(len(d.data)) {
		return ErrShort
	}
	unpack(to, d.data, d.bit, 1)
	d.bit += uint(len(to))
	return nil
}

type plainWords struct {
	data  []byte
	width int
}

func (d *plainWords) Read(to []int64) error {
	size := len(to) * d.width
	if size > len(d.data) {
		return ErrShort
	}
	data := d.data[:size]
	d.data = d.data[size:]
	switch {
	case d.width == 4:
		for i := range to {
			to[i] = int64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		}
	case isLittleEndian:
		copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(to))), size), data)
	default:
		for i := range to {
			to[i] = int64(binary.LittleEndian.Uint64(data[8*i:]))
		}
	}
	return nil
}

type plainFixed struct {
	data  []byte
	width int
}

func (d *plainFixed) Usual() int { return d.width }

func (d *plainFixed) Read(to []string) (int, error) {
	size := int64(len(to)) * int64(d.width)
	if size > int64(len(d.data)) {
		return 0, ErrShort
	}
	cutEvenly(to, string(d.data[:size]), d.width)
	d.data = d.data[size:]
	return int(size), nil
}

func cutEvenly(to []string, all string, width int) {
	for i := range to {
		to[i] = all[i*width:][:width]
	}
}

// plainStrings is each value after its length, in four bytes.
type plainStrings struct {
	data  []byte
	usual int
}

func (d *plainStrings) Usual() int { return d.usual }

// Read copies the values with their lengths, since one large copy beats many small ones.
func (d *plainStrings) Read(to []string) (int, error) {
	data, end := d.data, uint64(0)
	for range to {
		if end+4 > uint64(len(data)) {
			return 0, ErrShort
		}
		end += 4 + uint64(binary.LittleEndian.Uint32(data[end:]))
	}
	if end > uint64(len(data)) {
		return 0, ErrShort
	}
	all, at := string(data[:end]), 0
	for i := range to {
		size := int(binary.LittleEndian.Uint32(data[at:]))
		to[i] = all[at+4 : at+4+size]
		at += 4 + size
	}
	d.data = data[end:]
	return int(end) - 4*len(to), nil
}

// owned returns bytes that nothing else refers to as a string.
func owned(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
