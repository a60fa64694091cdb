package encoding

import (
	"errors"

	"github.com/parquet-go/parquet-go/format"
)

var errIndex = errors.New("a page refers to a value that its dictionary does not have")

// DictionarySize returns the most memory that a dictionary of n values takes. A dictionary of
// strings keeps its page besides.
func DictionarySize(n int, hasStrings bool) int64 {
	if hasStrings {
		return 16 * int64(n)
	}
	return 8 * int64(n)
}

// A Dictionary has the values of a chunk, as Words or as Strings. It decodes the chunk's pages, one
// after another, to places in those values.
type Dictionary struct {
	Words   []int64
	Strings []string
	Longest int // of the Strings

	places hybrid[uint32]
}

// NewWordDictionary reads a dictionary page of n numbers.
func NewWordDictionary(t format.Type, data []byte, n int) (*Dictionary, error) {
	plain, err := NewWords(format.Plain, t, data)
	if err != nil {
		return nil, err
	}
	d := &Dictionary{Words: make([]int64, n)}
	return d, plain.Read(d.Words)
}

// NewStringDictionary reads a dictionary page of n values, which have a width unless
// the type is BYTE_ARRAY. It keeps data, which must never change again.
func NewStringDictionary(t format.Type, width int, data []byte, n int) (*Dictionary, error) {
	d, all := &Dictionary{Strings: make([]string, n), Longest: width}, owned(data)
	if t != format.ByteArray {
		if int64(n)*int64(width) > int64(len(all)) {
			return nil, ErrShort
		}
		cutEvenly(d.Strings, all, width)
		return d, nil
	}
	if cut, _ := cutPrefixed(d.Strings, all); cut < n {
		return nil, ErrShort
	}
	for _, value := range d.Strings {
		d.Longest = max(d.Longest, len(value))
	}
	return d, nil
}

// Reset starts on a page of data, which has the width of a place in one byte, and then runs.
func (d *Dictionary) Reset(data []byte) error {
	switch {
	case len(data) == 0:
		return ErrShort
	case data[0] > 32:
		return errWidth
	}
	d.places = hybrid[uint32]{data: data[1:], width: uint(data[0])}
	return nil
}

// Read fills a slice, which is not empty, with the next places. It checks that the dictionary has each of them.
func (d *Dictionary) Read(to []uint32) error {
	if err := d.places.read(to); err != nil {
		return err
	}
	if reaches(to, uint64(len(d.Words)+len(d.Strings))) {
		return errIndex
	}
	return nil
}
