package sink

import (
	"bytes"
	"cmp"
	"fmt"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A packing is the part of an [Encoding] that does not depend on the type of the records.
type packing struct {
	extension string
	header    []byte
	pack      func(b, rows []byte) ([]byte, any, error) // nil if rows are stored as they are
	footer    func([]Block) ([]byte, error)
}

// newPacking compresses each block of text by itself, so that all cores can work on one file. Both gzip and zstd allow that.
func newPacking[T any](e Encoding[T], compression Compression) (p *packing, err error) {
	p = &packing{e.Extension, e.Header, e.Pack, e.Footer}
	switch {
	case e.Pack != nil, compression == "", compression == None:
		return p, nil
	case compression == Gzip:
		p.extension, p.pack = p.extension+".gz", packGzip
	case compression == Zstd:
		p.extension, p.pack = p.extension+".zst", packZstd
	default:
		return nil, fmt.Errorf("there is no compression %q", compression)
	}
	if len(e.Header) > 0 {
		p.header, _, err = p.pack(nil, e.Header)
	}
	return p, err
}

var (
	gzipWriters  = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	zstdEncoders = sync.Pool{New: func() any {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20)) // the options are valid
		return encoder
	}}
)

func packGzip(b, rows []byte) ([]byte, any, error) {
	w, out := gzipWriters.Get().(*gzip.Writer), bytes.NewBuffer(b)
	defer gzipWriters.Put(w)
	w.Reset(out)
	_, err := w.Write(rows)
	err = cmp.Or(err, w.Close())
	return out.Bytes(), nil, err
}

func packZstd(b, rows []byte) ([]byte, any, error) {
	encoder := zstdEncoders.Get().(*zstd.Encoder)
	defer zstdEncoders.Put(encoder)
	return encoder.EncodeAll(rows, b), nil, nil
}
