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
	mean  int // of the stored sizes in the page
	usual int // of those just now
}

func (d *plainStrings) Usual() int { return d.mean }

// Read copies about as much as it needs, lengths and all, and cuts that. One large copy
// beats many small ones, and to find the exact end first would take as long as the cutting.
func (d *plainStrings) Read(to []string) (size int, _ error) {
	for len(to) > 0 {
		first, _, err := Prefixed(d.data)
		if err != nil {
			return 0, err
		}
		guess := max(4+int64(len(first)), int64(len(to))*int64(d.usual))
		n, used := cutPrefixed(to, string(d.data[:min(guess, int64(len(d.data)))]))
		to, d.data, size = to[n:], d.data[used:], size+used-4*n
		d.usual = min(2*d.mean, (used+n-1)/n)
	}
	return size, nil
}

func (d *plainStrings) Lend(to []string) (size int, _ error) {
	n, used := cutPrefixed(to, owned(d.data))
	if n < len(to) {
		return 0, ErrShort
	}
	d.data = d.data[used:]
	return used - 4*n, nil
}

// cutPrefixed fills as much of to as it can, and returns how many values and bytes that was.
func cutPrefixed(to []string, all string) (n, used int) {
	for n = range to {
		if len(all)-used < 4 {
			return n, used
		}
		prefix := all[used : used+4]
		size := uint(prefix[0]) | uint(prefix[1])<<8 | uint(prefix[2])<<16 | uint(prefix[3])<<24
		if size > uint(len(all)-used-4) {
			return n, used
		}
		to[n] = all[used+4:][:size]
		used += 4 + int(size)
	}
	return len(to), used
}

// owned returns bytes as a string. They must not change while the string is in use.
func owned(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
