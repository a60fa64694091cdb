package avro

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// An inflater decompresses one block after another. The reader that it returns is valid until
// the next call, and must be closed. It reserves from the budget what it needs for that.
type inflater func(stored io.Reader, size int64, budget codec.Budget) (io.ReadCloser, error)

// inflaters makes one for each codec of the specification.
var inflaters = map[string]func() inflater{
	"":          newNull,
	"null":      newNull,
	"deflate":   newDeflate,
	"snappy":    newSnappy,
	"zstandard": func() inflater { return streaming(codec.Zstd) },
	"bzip2":     func() inflater { return streaming(codec.Bzip2) },
	"xz":        func() inflater { return streaming(codec.XZ) },
}

func newNull() inflater {
	return func(stored io.Reader, _ int64, _ codec.Budget) (io.ReadCloser, error) {
		return io.NopCloser(stored), nil
	}
}

func streaming(c *codec.Codec) inflater {
	buffered := bufio.NewReader(nil)
	return func(stored io.Reader, _ int64, budget codec.Budget) (io.ReadCloser, error) {
		buffered.Reset(stored)
		return c.NewReader(buffered, budget)
	}
}

// newDeflate allows bytes after the stream, since Python's writers leave most of zlib's checksum there.
func newDeflate() inflater {
	var r io.ReadCloser
	return func(stored io.Reader, _ int64, _ codec.Budget) (io.ReadCloser, error) {
		if r == nil {
			r = flate.NewReader(nil)
		}
		return io.NopCloser(r), r.(flate.Resetter).Reset(stored, nil)
	}
}

// newSnappy holds all of a block, which is one piece of Snappy and then the CRC-32 of its records.
func newSnappy() inflater {
	var in, out []byte
	return func(stored io.Reader, size int64, budget codec.Budget) (io.ReadCloser, error) {
		if size < crc32.Size {
			return nil, errors.New("it has no checksum")
		}
		if err := budget.Reserve(size + int64(cap(out))); err != nil {
			return nil, err
		}
		in = sized(in, size)
		if _, err := io.ReadFull(stored, in); err != nil {
			return nil, err
		}
		piece, sum := in[:size-crc32.Size], binary.BigEndian.Uint32(in[size-crc32.Size:])
		length, err := s2.DecodedLen(piece)
		const mostGain = 22 // a copy of 64 bytes takes 3
		if err != nil || int64(length) > mostGain*size {
			return nil, s2.ErrCorrupt
		}
		if err := budget.Reserve(int64(cap(in) + length)); err != nil {
			return nil, err
		}
		out, err = s2.Decode(sized(out, int64(length)), piece)
		if err == nil && crc32.ChecksumIEEE(out) != sum {
			err = errors.New("its checksum does not match")
		}
		return io.NopCloser(bytes.NewReader(out)), err
	}
}

// sized returns a slice of n bytes, in the memory of another if that is enough.
func sized(b []byte, n int64) []byte {
	if n > int64(cap(b)) {
		return make([]byte, n)
	}
	return b[:n]
}

func (h *header) checkCodec() error {
	if inflaters[h.codec] == nil {
		return fmt.Errorf("%w: the Avro file's codec, %.50q, is not one of the specification", inputformat.ErrUnsupported, h.codec)
	}
	return nil
}

// damaged blames the file for an error of its codec, unless that has a kind of its own.
func (h *header) damaged(err error) error {
	if errors.Is(err, inputformat.ErrTooLarge) || errors.Is(err, inputformat.ErrUnsupported) {
		return err
	}
	return corrupt("a block of %s: %v", h.codec, err)
}
