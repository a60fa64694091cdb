package codec

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
)

// The library snappy-java frames Snappy with no checksum or end mark. Streams may
// be concatenated: as a length, the magic would be negative.
//
//	stream = magic:64, version:32, oldest compatible version:32, piece...
//	piece  = compressed length:32, data
const (
	snappyJavaMagic  = "\x82SNAPPY\x00"
	snappyJavaHeader = 16
	// maxSnappyRatio is that of a copy, which gives up to 64 bytes for 3.
	maxSnappyRatio = 22
)

var errNoSnappyJavaHeader = errors.New("the stream has no header")

func newSnappyJavaReader(in *bufio.Reader, budget Budget, t *trail) (io.ReadCloser, error) {
	return snappyPieces.newFramedReader(in, budget, t, (*blockReader).readSnappyJavaPiece)
}

func (b *blockReader) readSnappyJavaPiece() error {
	head, err := peek(b.in, len(snappyJavaMagic))
	switch {
	case err != nil:
		return err
	case len(head) > 0 && agreesWith(snappyJavaMagic)(head):
		_, err = b.in.Discard(snappyJavaHeader) // there has only been one version
		return noEOF(err)
	case !b.some:
		return errNoSnappyJavaHeader
	}
	size, err := b.length()
	if err != nil {
		return err
	}
	if size == 0 {
		return errAfter // zeros, which no writer leaves between its pieces
	}
	if err := b.fill(size); err != nil {
		return err
	}
	b.left, err = s2.DecodedLen(b.piece)
	if err == nil && b.left/maxSnappyRatio > size {
		return errLength
	}
	return err
}
