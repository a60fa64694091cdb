package encoding

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/format"
)

// ErrUnknown is the error for an encoding that is not known for a type.
var ErrUnknown = errors.New("cannot be read")

// Words decodes the values of a page of numbers.
type Words interface {
	// Read fills a slice with the next values.
	Read(to []int64) error
}

// Strings decodes the values of a page of bytes.
type Strings interface {
	// Read fills a slice with the next values, and returns their bytes in all. They do
	// not point into the page, but those of one call may share one allocation.
	Read(to []string) (size int, _ error)
	// Usual returns about the size of a value, such that a call for n of them gives
	// at most n times that, or the size of the page.
	Usual() int
}

// A Lender is a [Strings] that can spare the copy, for values of which few will be kept.
type Lender interface {
	// Lend is Read, but the values point into the page.
	Lend(to []string) (size int, _ error)
}

func errUnknown(e format.Encoding, t format.Type) error {
	return fmt.Errorf("the encoding %v (%d) of %v %w", e, e, t, ErrUnknown)
}

// NewWords returns the decoder of a page that uses no dictionary.
func NewWords(e format.Encoding, t format.Type, data []byte) (Words, error) {
	width := 8
	if t == format.Int32 || t == format.Float {
		width = 4
	}
	switch {
	case t == format.Boolean && e == format.Plain:
		return &plainBooleans{data: data}, nil
	case t == format.Boolean && e == format.RLE:
		runs, _, err := Prefixed(data)
		return &rleBooleans{hybrid[int64]{data: runs, width: 1}}, err
	case t == format.Boolean:
	case e == format.Plain:
		return &plainWords{data, width}, nil
	case e == format.ByteStreamSplit:
		return &splitWords{streams: newStreams(data, width)}, nil
	case e == format.DeltaBinaryPacked && (t == format.Int32 || t == format.Int64):
		return newDeltas(data, width)
	}
	return nil, errUnknown(e, t)
}

// NewStrings returns the decoder of a page that uses no dictionary, and has at most n
// values. They have a width, unless the type is BYTE_ARRAY.
func NewStrings(e format.Encoding, t format.Type, width int, data []byte, n int) (Strings, error) {
	isFixed := t != format.ByteArray
	switch {
	case e == format.Plain && isFixed:
		return &plainFixed{data, width}, nil
	case e == format.Plain:
		mean := len(data)/max(n, 1) + 1
		return &plainStrings{data, mean, mean}, nil
	case e == format.ByteStreamSplit && isFixed && width > 0:
		return &splitFixed{newStreams(data, width)}, nil
	case e == format.DeltaLengthByteArray && !isFixed:
		return newDeltaLengths(data)
	case e == format.DeltaByteArray:
		return newDeltaStrings(data, width, n)
	}
	return nil, errUnknown(e, t)
}
