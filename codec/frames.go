package codec

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/s2"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"

	"github.com/inputformat/inputformat"
)

const (
	xzMagic        = "\xfd7zXZ\x00"
	snappyMagic    = "\xff\x06\x00\x00sNaPpY"
	s2Magic        = "\xff\x06\x00\x00S2sTwO"
	lz4Magic       = "\x04\x22\x4d\x18"
	lz4LegacyMagic = "\x02\x21\x4c\x18"
)

var (
	snappyReaders pool[struct{ *s2.Reader }]
	lz4Readers    pool[struct{ *lz4.Reader }]
)

func newXZReader(r io.Reader, budget Budget) (io.ReadCloser, error) {
	in := buffered(r)
	head, err := peek(in, 64)
	if err == nil {
		err = budget.Reserve(xzDictionary(head))
	}
	if err != nil {
		return nil, err
	}
	z, err := xz.NewReader(in, uint32(min(budget.MaxScratch(), math.MaxUint32)))
	z.Multistream(false)
	return io.NopCloser(xzStreams{z, budget}), noEOF(err)
}

// xzStreams claims all the room when a second stream begins, since the decoder
// has taken in its header before we could see the size of its dictionary.
type xzStreams struct {
	*xz.Reader
	budget Budget
}

func (z xzStreams) Read(p []byte) (int, error) {
	n, err := z.Reader.Read(p)
	if err == io.EOF {
		err = z.Reset(nil)
		if err == nil {
			err = z.budget.Reserve(z.budget.MaxScratch())
		}
	}
	if errors.Is(err, xz.ErrMemlimit) {
		err = fmt.Errorf("%w: decoding needs more than the %d bytes that the memory budget allows", inputformat.ErrTooLarge, z.budget.MaxScratch())
		err = inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "Memory"})
	}
	return n, err
}

// xzDictionary returns the size of the first block's dictionary, or 0.
func xzDictionary(head []byte) int64 {
	const streamHeader, lzma2Filter = 12, "\x21\x01"
	if len(head) <= streamHeader {
		return 0
	}
	block := head[streamHeader:]
	block = block[:min(len(block), 4*int(block[0]))] // without its checksum
	i := bytes.LastIndex(block, []byte(lzma2Filter)) + len(lzma2Filter)
	if i < len(lzma2Filter) || i >= len(block) || block[i] > 40 {
		return 0
	}
	return int64(2|block[i]&1) << (block[i]/2 + 11)
}

// reserveBlocks claims room for a block as it is stored and as it is decoded. It
// goes by the largest that the data's first bytes allow, since a later frame may
// have larger blocks than the first.
func reserveBlocks(in *bufio.Reader, budget Budget, usual, large int64, largeMagic string) error {
	head, err := peek(in, len(largeMagic))
	if err != nil {
		return err
	}
	if string(head) == largeMagic {
		return reserve(budget, 0, 2*large)
	}
	return reserve(budget, 0, 2*usual)
}

func newSnappyReader(source io.Reader, budget Budget) (io.ReadCloser, error) {
	r := buffered(source)
	if err := reserveBlocks(r, budget, 64<<10, 4<<20, s2Magic); err != nil {
		return nil, err
	}
	z := snappyReaders.get()
	if z.Reader == nil {
		z.Reader = s2.NewReader(r, s2.ReaderAllocBlock(64<<10))
	}
	z.Reset(r)
	return &recycled{z, func() { snappyReaders.Put(z) }}, nil
}

func newSnappyWriter(w io.Writer) (io.WriteCloser, error) {
	return s2.NewWriter(w, s2.WriterSnappyCompat(), s2.WriterConcurrency(1)), nil
}

func isLZ4(head []byte) bool { return startsWith(lz4Magic, lz4LegacyMagic)(afterSkippable(head)) }

func newLZ4Reader(source io.Reader, budget Budget) (io.ReadCloser, error) {
	r := buffered(source)
	if err := reserveBlocks(r, budget, 4<<20, 8<<20, lz4LegacyMagic); err != nil {
		return nil, err
	}
	z := lz4Readers.get()
	if z.Reader == nil {
		z.Reader = lz4.NewReader(r)
	}
	z.Reset(r)
	return &recycled{z, func() {
		z.Reset(nil)
		lz4Readers.Put(z)
	}}, nil
}

func newLZ4Writer(w io.Writer) (io.WriteCloser, error) {
	z := lz4.NewWriter(w)
	return z, z.Apply(lz4.BlockSizeOption(lz4.Block256Kb))
}
