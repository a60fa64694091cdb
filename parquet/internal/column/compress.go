package column

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/inputformat/inputformat"
)

var errSize = errors.New("a page has another size than its header says")

// CheckCodec returns an error if pages of a codec cannot be read.
func CheckCodec(codec format.CompressionCodec) error {
	if codec == format.LZO || codec > format.Lz4Raw {
		return fmt.Errorf("%w: Parquet's codec %v (%d) cannot be read", inputformat.ErrUnsupported, codec, codec)
	}
	return nil
}

// slack is spare room after a page. Zstandard copies faster where it may write past the end.
const slack = 32

// zstdDecoder is safe for concurrent use, and has no goroutine of its own.
var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true)) // the options are valid
	return d
})

// The readers of the codecs that are streams are too large to make one for each page.
var (
	gzipReaders   = sync.Pool{New: func() any { return new(gzip.Reader) }}
	brotliReaders = sync.Pool{New: func() any { return new(brotli.Reader) }}
)

func readStream(readers *sync.Pool, to, from []byte) error {
	r := readers.Get().(interface {
		io.Reader
		Reset(io.Reader) error
	})
	if err := r.Reset(bytes.NewReader(from)); err != nil {
		return fmt.Errorf("decompressing a page: %w", err)
	}
	err := readAll(to, r)
	if err == nil {
		readers.Put(r)
	}
	return err
}

// decompress fills all of to, or fails.
func decompress(codec format.CompressionCodec, to, from []byte) error {
	if len(to) == 0 { // writers differ in whether nothing is compressed into something
		return nil
	}
	switch codec {
	case format.Snappy:
		if size, err := s2.DecodedLen(from); err != nil || size != len(to) {
			return errSize
		}
		_, err := s2.Decode(to, from)
		return err
	case format.Zstd:
		all, err := zstdDecoder().DecodeAll(from, to[:0:min(cap(to), len(to)+slack)])
		return sized(len(all), to, err)
	case format.Gzip:
		return readStream(&gzipReaders, to, from)
	case format.Brotli:
		return readStream(&brotliReaders, to, from)
	case format.Lz4:
		return oldLZ4(to, from)
	case format.Lz4Raw:
		size, err := lz4.UncompressBlock(from, to)
		return sized(size, to, err)
	}
	if len(from) < len(to) {
		return errSize
	}
	copy(to, from)
	return nil
}

func sized(size int, want []byte, err error) error {
	if err == nil && size != len(want) {
		return errSize
	}
	return err
}

// readAll goes on to the end of the stream, where its checksum is.
func readAll(to []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, to); err != nil {
		return fmt.Errorf("decompressing a page: %w", err)
	}
	switch _, err := io.ReadFull(r, make([]byte, 1)); {
	case err == nil:
		return errSize
	case err != io.EOF:
		return err
	}
	return nil
}

// oldLZ4 reads the codec that the format never defined. Writers have meant Hadoop's
// blocks by it, one bare block, and LZ4's own frames.
func oldLZ4(to, from []byte) error {
	if hadoopLZ4(to, from) {
		return nil
	}
	if isFrame, _ := lz4.ValidFrameHeader(from); isFrame {
		return readAll(to, lz4.NewReader(bytes.NewReader(from)))
	}
	size, err := lz4.UncompressBlock(from, to)
	return sized(size, to, err)
}

// hadoopLZ4 reports whether the data is such blocks, and fills to if it is. Each has its
// decoded size, and then pieces that each have their stored size.
func hadoopLZ4(to, from []byte) bool {
	takeSize := func() int64 {
		if len(from) < 4 {
			return -1
		}
		size := binary.BigEndian.Uint32(from)
		from = from[4:]
		return int64(size)
	}
	for len(from) > 0 {
		left := takeSize()
		if left < 0 || left > int64(len(to)) {
			return false
		}
		for left > 0 {
			stored := takeSize()
			if stored <= 0 || stored > int64(len(from)) {
				return false
			}
			size, err := lz4.UncompressBlock(from[:stored], to[:left])
			if err != nil {
				return false
			}
			to, from, left = to[size:], from[stored:], left-int64(size)
		}
	}
	return len(to) == 0
}
