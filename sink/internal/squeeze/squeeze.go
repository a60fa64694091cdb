// Package squeeze compresses blocks and pages, each by itself, with encoders that take little memory.
package squeeze

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

var (
	gzipWriters  = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	zstdEncoders = sync.Pool{New: func() any {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256<<10)) // the options are valid
		return encoder
	}}
)

// Gzip appends a member of gzip that holds data.
func Gzip(b, data []byte) []byte {
	w, out := gzipWriters.Get().(*gzip.Writer), bytes.NewBuffer(b)
	defer gzipWriters.Put(w)
	w.Reset(out)
	_, _ = w.Write(data) // a buffer takes all
	_ = w.Close()
	return out.Bytes()
}

// Zstd appends a frame of zstd that holds data.
func Zstd(b, data []byte) []byte {
	encoder := zstdEncoders.Get().(*zstd.Encoder)
	defer zstdEncoders.Put(encoder)
	return encoder.EncodeAll(data, b)
}
