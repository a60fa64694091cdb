package encoding

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/format"
)

var errIndex = errors.New("a page refers to a value that its dictionary does not have")

// DictionarySize returns the memory that a dictionary of n values takes. One of strings
// keeps its page besides.
func DictionarySize(n int) int64 { return 8 * int64(n) }

// indexes reads places in a dictionary: their width in one byte, and then runs.
type indexes struct {
	runs hybrid[uint32]
	buf  [256]uint32
}

func (x *indexes) reset(data []byte) error {
	switch {
	case len(data) == 0:
		return ErrShort
	case data[0] > 32:
		return errWidth
	}
	x.runs = hybrid[uint32]{data: data[1:], width: uint(data[0])}
	return nil
}

// next returns up to n, which are valid until the next call.
func (x *indexes) next(n int) ([]uint32, error) {
	some := x.buf[:min(n, len(x.buf))]
	return some, x.runs.read(some)
}

// A WordDictionary decodes the pages of a chunk of numbers, one after another.
type WordDictionary struct {
	values []int64
	indexes
}

// NewWordDictionary reads a dictionary page of n values.
func NewWordDictionary(t format.Type, data []byte, n int) (*WordDictionary, error) {
	plain, err := NewWords(format.Plain, t, data)
	if err != nil {
		return nil, err
	}
	d := &WordDictionary{values: make([]int64, n)}
	return d, plain.Read(d.values)
}

// Reset starts on a page of data.
func (d *WordDictionary) Reset(data []byte) error { return d.reset(data) }

// Read implements [Words].
func (d *WordDictionary) Read(to []int64) error {
	for values := d.values; len(to) > 0; {
		places, err := d.next(len(to))
		if err != nil {
			return err
		}
		part := to[:len(places)]
		for i, place := range places {
			if uint(place) >= uint(len(values)) {
				return errIndex
			}
			part[i] = values[place]
		}
		to = to[len(part):]
	}
	return nil
}

// A StringDictionary decodes the pages of a chunk of bytes, one after another. All
// the values that it gives share its memory.
type StringDictionary struct {
	all     string
	entries []entry // half the size of strings, and nothing for the garbage collector to scan
	longest int
	indexes
}

type entry struct{ start, end uint32 }

// NewStringDictionary reads a dictionary page of n values, which have a width unless
// the type is BYTE_ARRAY. It keeps data, which must never change again.
func NewStringDictionary(t format.Type, width int, data []byte, n int) (*StringDictionary, error) {
	d := &StringDictionary{all: owned(data), entries: make([]entry, n)}
	var at uint64
	for i := range d.entries {
		size := uint64(width)
		if t == format.ByteArray {
			if at+4 > uint64(len(data)) {
				return nil, ErrShort
			}
			size, at = uint64(binary.LittleEndian.Uint32(data[at:])), at+4
		}
		if at+size > uint64(len(data)) {
			return nil, ErrShort
		}
		d.entries[i], d.longest = entry{uint32(at), uint32(at + size)}, max(d.longest, int(size))
		at += size
	}
	return d, nil
}

// Reset starts on a page of data.
func (d *StringDictionary) Reset(data []byte) error { return d.reset(data) }

// Usual implements [Strings].
func (d *StringDictionary) Usual() int { return d.longest }

// Read implements [Strings].
func (d *StringDictionary) Read(to []string) (size int, _ error) {
	for all, entries := d.all, d.entries; len(to) > 0; {
		places, err := d.next(len(to))
		if err != nil {
			return 0, err
		}
		part := to[:len(places)]
		for i, place := range places {
			if uint(place) >= uint(len(entries)) {
				return 0, errIndex
			}
			e := entries[place]
			part[i] = all[e.start:e.end]
			size += int(e.end - e.start)
		}
		to = to[len(part):]
	}
	return size, nil
}
