package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/inputformat/inputformat"
)

const (
	zstdMagic = "\x28\xb5\x2f\xfd"
	// A skippable frame, which zstd and LZ4 share, has one of 16 magics and a length.
	skippableMagic  = "\x50\x2a\x4d\x18"
	skippableHeader = 8
	// maxPooledWindow keeps an idle decoder from holding much of the budget.
	maxPooledWindow = 8 << 20
)

var (
	zstdReaders pool[struct{ *zstd.Decoder }]
	zstdWriters pool[struct{ *zstd.Encoder }]
)

// skippable returns the size of the skippable frame at the start of head, or 0.
func skippable(head []byte) int64 {
	if len(head) < skippableHeader || head[0]&0xf0 != skippableMagic[0] || !hasAt(head, 1, skippableMagic[1:]) {
		return 0
	}
	return skippableHeader + int64(binary.LittleEndian.Uint32(head[4:]))
}

func afterSkippable(head []byte) []byte {
	for n := skippable(head); n > 0; n = skippable(head) {
		head = head[min(n, int64(len(head))):]
	}
	return head
}

func isZstd(head []byte) bool {
	return hasAt(head, 0, zstdMagic) || skippable(head) > 0 && !isLZ4(head)
}

func newZstdReader(r io.Reader, budget Budget) (io.ReadCloser, error) {
	in := buffered(r)
	head, _ := in.Peek(zstd.HeaderMaxSize) // the decoder meets any error again
	if len(head) == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	for n := skippable(head); n > 0; n = skippable(head) {
		if _, err := io.CopyN(io.Discard, in, n); err != nil {
			return nil, noEOF(err)
		}
		head, _ = in.Peek(zstd.HeaderMaxSize)
	}
	var first zstd.Header
	_ = first.Decode(head)
	window := int64(min(first.WindowSize, 1<<62))
	if first.SingleSegment {
		window = int64(min(first.FrameContentSize, 1<<62))
	}
	if err := budget.Reserve(window); err != nil {
		return nil, err
	}

	z, limit := zstdReaders.get(), uint64(budget.MaxScratch())
	if z.Decoder == nil {
		var err error
		if z.Decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)); err != nil {
			return nil, err
		}
	}
	recycle := func() {
		if z.Reset(nil) == nil && window <= maxPooledWindow {
			zstdReaders.Put(z)
		}
	}
	err := z.ResetWithOptions(in, zstd.WithDecoderMaxWindow(limit), zstd.WithDecoderMaxMemory(limit))
	return &recycled{windowed{z, budget, []error{zstd.ErrWindowSizeExceeded, zstd.ErrDecoderSizeExceeded}}, recycle}, err
}

// windowed is a decoder that refuses, with one of tooLarge, a later frame whose
// window is over the budget.
type windowed struct {
	io.Reader
	budget   Budget
	tooLarge []error
}

func (w windowed) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	for _, tooLarge := range w.tooLarge {
		if errors.Is(err, tooLarge) {
			return n, fmt.Errorf("%w: decoding needs more than the %d bytes that the memory budget allows", inputformat.ErrTooLarge, w.budget.MaxScratch())
		}
	}
	return n, err
}

func newZstdWriter(w io.Writer) (io.WriteCloser, error) {
	z := zstdWriters.get()
	if z.Encoder == nil {
		var err error
		if z.Encoder, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(2<<20)); err != nil {
			return nil, err
		}
	}
	z.Reset(w)
	return &recycledWriter{z, func() { zstdWriters.Put(z) }}, nil
}
