package encoding

import (
	"errors"

	"github.com/parquet-go/parquet-go/format"
)

var errIndex = errors.New("a page refers to a value that its dictionary does not have")

// DictionarySize returns the most memory that a dictionary of n values takes. One of
// strings keeps its page besides.
func DictionarySize(n int, hasStrings bool) int64 {
	if hasStrings {
		return 16 * int64(n)
	}
	return 8 * int64(n)
}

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
	values  []string
	longest int
	indexes
}

// NewStringDictionary reads a dictionary page of n values, which have a width unless
// the type is BYTE_ARRAY. It keeps data, which must never change again.
func NewStringDictionary(t format.Type, width int, data []byte, n int) (*StringDictionary, error) {
	d, all := &StringDictionary{values: make([]string, n), longest: width}, owned(data)
	if t != format.ByteArray {
		if int64(n)*int64(width) > int64(len(all)) {
			return nil, ErrShort
		}
		cutEvenly(d.values, all, width)
		return d, nil
	}
	if cut, _ := cutPrefixed(d.values, all); cut < n {
		return nil, ErrShort
	}
	for _, value := range d.values {
		d.longest = max(d.longest, len(value))
	}
	return d, nil
}

// Reset starts on a page of data.
func (d *StringDictionary) Reset(data []byte) error { return d.reset(data) }

// Usual implements [Strings].
func (d *StringDictionary) Usual() int { return d.longest }

// Read implements [Strings].
func (d *StringDictionary) Read(to []string) (size int, _ error) {
	for values := d.values; len(to) > 0; {
		places, err := d.next(len(to))
		if err != nil {
			return 0, err
		}
		part := to[:len(places)]
		for i, place := range places {
			if uint(place) >= uint(len(values)) {
				return 0, errIndex
			}
			part[i] = values[place]
			size += len(values[place])
		}
		to = to[len(part):]
	}
	return size, nil
}
