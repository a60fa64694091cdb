package codec

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"
)

const (
	zstdMagic = "\x28\xb5\x2f\xfd"
	// A skippable frame, which zstd and LZ4 share, has one of 16 magics and a length.
	skippableMagic  = "\x50\x2a\x4d\x18"
	skippableHeader = 8
	// maxPooledWindow keeps an idle decoder from holding much of the budget.
	maxPooledWindow = 8 << 20
	// Besides its window, the decoder has slack to move that in, and one block's tables.
	zstdSlack, zstdBlockMemory = 2 << 20, 1 << 20
)

var (
	zstdReaders pool[struct{ *zstd.Decoder }]
	zstdWriters pool[struct{ *zstd.Encoder }]
)

// skippable returns the size of the skippable frame at the start of head, or 0.
func skippable(head []byte) int64 {
	if len(head) < skippableHeader || !hasSkippableMagic(head) {
		return 0
	}
	return skippableHeader + int64(binary.LittleEndian.Uint32(head[4:]))
}

func hasSkippableMagic(head []byte) bool {
	return hasAt(head, 1, skippableMagic[1:]) && head[0]&0xf0 == skippableMagic[0]
}

func afterSkippable(head []byte) []byte {
	for n := skippable(head); n > 0; n = skippable(head) {
		head = head[min(n, int64(len(head))):]
	}
	return head
}

func isZstd(head []byte) bool {
	return hasAt(head, 0, zstdMagic) || hasSkippableMagic(head) && !isLZ4(head)
}

func newZstdReader(r io.Reader, budget Budget) (io.ReadCloser, error) {
	z, frames, limit := zstdReaders.get(), &zstdFrames{in: buffered(r), budget: budget}, uint64(budget.MaxScratch())
	if z.Decoder == nil {
		var err error
		z.Decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
	}
	recycle := func() {
		if z.Reset(nil) == nil && frames.window <= maxPooledWindow {
			zstdReaders.Put(z)
		}
	}
	return &recycled{z, recycle}, z.ResetWithOptions(frames, zstd.WithDecoderMaxWindow(limit), zstd.WithDecoderMaxMemory(limit))
}

// zstdFrames passes data on to the decoder, and reserves each frame's window
// before the decoder sees its header.
type zstdFrames struct {
	in       *bufio.Reader
	budget   Budget
	left     int64 // before the next header
	inFrame  bool
	checksum bool
	window   int64 // the largest so far
}

func (f *zstdFrames) Read(p []byte) (int, error) {
	if f.left == 0 {
		if err := f.measure(); err != nil {
			return 0, err
		}
	}
	n, err := f.in.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	return n, err
}

// measure looks at the header of a frame or a block. What is wrong with one is
// for the decoder to say.
func (f *zstdFrames) measure() error {
	head, err := peek(f.in, zstd.HeaderMaxSize)
	if err != nil {
		return err
	}
	var frame zstd.Header
	switch {
	case f.inFrame && len(head) >= 3:
		const runBlock = 1
		block := int64(head[0]) | int64(head[1])<<8 | int64(head[2])<<16
		f.left, f.inFrame = 3+block>>3, block&1 == 0
		if block>>1&3 == runBlock {
			f.left = 3 + 1
		}
		if !f.inFrame && f.checksum {
			f.left += 4
		}
	case f.inFrame || frame.Decode(head) != nil:
		f.left = math.MaxInt64
	case frame.Skippable:
		f.left = skippable(head)
	default:
		if frame.SingleSegment {
			frame.WindowSize = frame.FrameContentSize
		}
		f.left, f.inFrame, f.checksum = int64(frame.HeaderSize), true, frame.HasCheckSum
		f.window = max(f.window, int64(min(frame.WindowSize, math.MaxInt64)))
		return reserve(f.budget, f.window, min(f.window, zstdSlack)+zstdBlockMemory)
	}
	return nil
}

func newZstdWriter(w io.Writer) (io.WriteCloser, error) {
	z := zstdWriters.get()
	if z.Encoder == nil {
		var err error
		z.Encoder, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(2<<20))
		if err != nil {
			return nil, err
		}
	}
	z.Reset(w)
	return &recycledWriter{z, func() { zstdWriters.Put(z) }}, nil
}
