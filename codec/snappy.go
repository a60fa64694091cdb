package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/s2"
)

const (
	snappyMagic = "\xff\x06\x00\x00sNaPpY"
	s2Magic     = "\xff\x06\x00\x00S2sTwO"
)

var snappyReaders pool[struct{ *s2.Reader }]

func newSnappyReader(in *bufio.Reader, budget Budget, t *trail) (io.ReadCloser, error) {
	magic, isMidway := t.state()
	head, err := peek(in, len(s2Magic))
	if err != nil {
		return nil, err
	}
	block := int64(64 << 10)
	if string(head) == s2Magic || string(magic) == s2Magic {
		block = 4 << 20
	}
	if err := reserve(budget, 0, 2*block); err != nil { // as it is stored, and as it is decoded
		return nil, err
	}
	z := snappyReaders.get()
	if z.Reader == nil {
		z.Reader = s2.NewReader(nil, s2.ReaderAllocBlock(64<<10))
	}
	chunks := &snappyChunks{trail: t, magic: magic, some: isMidway}
	z.Reset(io.MultiReader(bytes.NewReader(magic), &measured{in: in, measure: chunks.measure}))
	return &recycled{z, func() {
		z.Reset(nil)
		snappyReaders.Put(z)
	}}, nil
}

// snappyChunks follows Snappy's frames, which may end after any chunk. Each is a point,
// whose state is the magic. The decoder asks for one only when it has given out the last.
//
//	chunk = type:8, size:24, data
type snappyChunks struct {
	trail *trail
	magic []byte
	some  bool
}

func (c *snappyChunks) measure(head []byte) (int64, error) {
	const header, crc = 4, 4
	holdsData, isReserved := head[0] <= 1, head[0] > 1 && head[0] < 0x80
	if c.some && isReserved {
		return 0, errAfter
	}
	if len(head) < header {
		return 0, errCut
	}
	size := int64(binary.LittleEndian.Uint32(head) >> 8)
	if c.some && holdsData && size < crc {
		return 0, errAfter
	}
	if startsWith(snappyMagic, s2Magic)(head) {
		c.magic = bytes.Clone(head[:len(snappyMagic)])
	}
	if holdsData && c.trail.isDue(0) {
		c.trail.mark(0, c.magic)
	}
	c.some = true
	return header + size, nil
}

func newSnappyWriter(w io.Writer) (io.WriteCloser, error) {
	return s2.NewWriter(w, s2.WriterSnappyCompat(), s2.WriterConcurrency(1)), nil
}
