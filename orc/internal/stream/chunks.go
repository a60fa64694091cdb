// Package stream reads the streams of an ORC file: bytes in compressed chunks, and runs of values in those bytes.
//
//	stream   chunk...
//	chunk    length:23 and isPlain:1 (in three bytes, the lowest first), then so many bytes
//
// The streams of a file with no codec are just their bytes. A reader first peeks at some values and later discards them,
// so that a column can look at the next rows twice: for a condition, and for the records.
package stream

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/inputformat/inputformat/internal/recycle"
	"github.com/inputformat/inputformat/orc/internal/meta"
)

const headerSize = 3

var (
	errOverrun  = meta.Corrupt("a chunk runs past the end of its stream")
	errTooLarge = errors.New("it is larger than the postscript allows")
)

// parseHeader returns the stored length of a chunk, and its codec in a file that has some codec.
func parseHeader(header []byte, ofFile meta.Codec) (length int64, _ meta.Codec) {
	bits := int64(header[0]) | int64(header[1])<<8 | int64(header[2])<<16
	if bits&1 != 0 {
		return bits >> 1, meta.None
	}
	return bits >> 1, ofFile
}

// zstdDecoder is safe for concurrent use, and has no goroutine of its own.
var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true)) // the options are valid
	return d
})

// decompress returns a chunk of at most so many bytes, in memory from [recycle.Get]. It is safe for concurrent use.
func decompress(codec meta.Codec, stored []byte, most int64) (chunk []byte, err error) {
	if codec == meta.None {
		return append(recycle.Get(len(stored))[:0], stored...), nil
	}
	chunk, n := recycle.Get(int(most)), 0
	switch codec {
	case meta.Zlib:
		n, err = inflate(chunk, stored)
	case meta.LZ4:
		n, err = lz4.UncompressBlock(stored, chunk)
	case meta.Zstd:
		chunk, err = zstdDecoder().DecodeAll(stored, chunk[:0])
		n = len(chunk)
	default:
		n, err = s2.DecodedLen(stored)
		if err == nil && n > len(chunk) {
			err = errTooLarge
		} else if err == nil {
			_, err = s2.Decode(chunk, stored)
		}
	}
	if err != nil {
		return nil, meta.Corrupt("a chunk cannot be decompressed: %v", err)
	}
	return chunk[:n], nil
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(new(bytes.Buffer)) }}

// inflate is for ORC's "zlib", which is raw deflate with no header and no checksum.
func inflate(to, stored []byte) (n int, err error) {
	r := inflaters.Get().(io.Reader)
	defer inflaters.Put(r)
	err = r.(flate.Resetter).Reset(bytes.NewBuffer(stored), nil) // the library reads a Buffer without a copy
	for read := 0; err == nil && n < len(to); n += read {
		read, err = r.Read(to[n:])
	}
	if err == nil {
		if more, _ := r.Read(make([]byte, 1)); more > 0 {
			return 0, errTooLarge
		}
	} else if err != io.EOF {
		return 0, err
	}
	return n, nil
}
