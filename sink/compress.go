package sink

import (
	"fmt"

	"github.com/inputformat/inputformat/sink/internal/squeeze"
)

// A packing is the part of an [Encoding] that does not depend on the type of the records.
type packing struct {
	extension string
	header    []byte
	pack      func(b, rows []byte) (block, note []byte, err error) // nil if rows are stored as they are
	footer    func([]Block) ([]byte, error)
}

// newPacking compresses each block of text by itself, so that all cores can work on one file. Both gzip and zstd allow that.
func newPacking[T any](e Encoding[T], compression Compression) (*packing, error) {
	p := &packing{e.Extension, e.Header, e.Pack, e.Footer}
	compress, extension := squeeze.Gzip, ".gz"
	switch {
	case e.Pack != nil, compression == "", compression == None:
		return p, nil
	case compression == Zstd:
		compress, extension = squeeze.Zstd, ".zst"
	case compression != Gzip:
		return nil, fmt.Errorf("there is no compression %q", compression)
	}
	p.extension += extension
	p.pack = func(b, rows []byte) (_, _ []byte, _ error) { return compress(b, rows), nil, nil }
	if len(e.Header) > 0 {
		p.header = compress(nil, e.Header)
	}
	return p, nil
}
