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

// mayBeginFrame reports whether head, which is not empty, agrees with one of the
// magics or with that of a skippable frame.
func mayBeginFrame(head []byte, magics ...string) bool {
	maySkip := head[0]&0xf0 == skippableMagic[0] && agreesWith(skippableMagic[1:])(head[1:])
	return maySkip || agreesWith(magics...)(head)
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

func newZstdReader(in *bufio.Reader, budget Budget, t *trail) (io.ReadCloser, error) {
	z, frames, limit := zstdReaders.get(), &zstdFrames{budget: budget}, uint64(budget.MaxScratch())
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
	parts := &measured{in: in, measure: frames.measure}
	// The decoder is given one frame at a time, or it would read on into the next before it returns.
	begin := func() (io.Reader, error) {
		frames.isDone = false
		return z, z.Reset(parts)
	}
	mayBegin := func(head []byte) bool { return mayBeginFrame(head, zstdMagic) }
	err := z.ResetWithOptions(nil, zstd.WithDecoderMaxWindow(limit), zstd.WithDecoderMaxMemory(limit))
	return &recycled{&members{in: in, trail: t, mayBegin: mayBegin, begin: begin, isTight: true}, recycle}, err
}

// zstdFrames follows the frames, and reserves each one's window before the
// decoder sees its header.
type zstdFrames struct {
	budget          Budget
	inFrame, isDone bool
	checksum        bool
	window          int64 // the largest so far
}

func (f *zstdFrames) measure(head []byte) (int64, error) {
	if f.inFrame {
		return f.measureBlock(head)
	}
	if f.isDone {
		return 0, io.EOF
	}
	var frame zstd.Header
	if frame.Decode(head) != nil {
		return theRest, nil
	}
	if frame.Skippable {
		f.isDone = true
		return skippable(head), nil
	}
	if frame.SingleSegment {
		frame.WindowSize = frame.FrameContentSize
	}
	f.inFrame, f.checksum = true, frame.HasCheckSum
	f.window = max(f.window, int64(min(frame.WindowSize, math.MaxInt64)))
	if err := reserve(f.budget, f.window, min(f.window, zstdSlack)+zstdBlockMemory); err != nil {
		return 0, err
	}
	return int64(frame.HeaderSize), nil
}

func (f *zstdFrames) measureBlock(head []byte) (int64, error) {
	const header, runBlock = 3, 1
	if len(head) < header {
		return 0, errCut
	}
	block := int64(head[0]) | int64(head[1])<<8 | int64(head[2])<<16
	size := block >> 3
	if block>>1&3 == runBlock {
		size = 1
	}
	f.inFrame, f.isDone = block&1 == 0, block&1 == 1
	if f.isDone && f.checksum {
		size += 4
	}
	return header + size, nil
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
