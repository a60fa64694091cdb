package codec

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/pierrec/lz4/v4"

	"github.com/inputformat/inputformat/codec/internal/xxh32"
)

// LZ4's frames are framed here, since the library's reader cannot go on from a block. A legacy
// frame is only its magic and blocks, and marks no end.
//
//	frame = magic:32, flags:8, sizes:8, [length:64], [dictionary:32], checksum:8, block..., 0:32, [checksum:32]
//	block = size:31, stored:1, data, [checksum:32]
const (
	lz4Magic       = "\x04\x22\x4d\x18"
	lz4LegacyMagic = "\x02\x21\x4c\x18"

	lz4Dictionary    = 0x01
	lz4FrameChecksum = 0x04
	lz4Length        = 0x08
	lz4BlockChecksum = 0x10
	lz4Independent   = 0x20
	lz4Fixed         = 0xc2 // the version, and a bit that is reserved
	lz4Version       = 0x40

	lz4Window, lz4LegacyBlock = 64 << 10, 8 << 20
)

var (
	lz4Readers pool[lz4Reader]

	errLZ4Header     = errors.New("a frame's header is invalid")
	errLZ4Dictionary = errors.New("a frame needs a dictionary")
	errLZ4Checksum   = errors.New("invalid checksum")
)

func isLZ4(head []byte) bool { return startsWith(lz4Magic, lz4LegacyMagic)(afterSkippable(head)) }

func newLZ4Reader(in *bufio.Reader, budget Budget, t *trail) (io.ReadCloser, error) {
	z := lz4Readers.get()
	*z = lz4Reader{in: in, budget: budget, trail: t, stored: z.stored, data: z.data, window: z.window}
	mayBegin := func(head []byte) bool { return mayBeginFrame(head, lz4Magic, lz4LegacyMagic) }
	m := &members{in: in, trail: t, mayBegin: mayBegin, begin: z.begin, isTight: true}
	return &recycled{m, func() {
		z.budget, z.trail = nil, nil
		lz4Readers.Put(z)
	}}, m.enter(z.resume)
}

// An lz4Frame is all that a block needs of those before it, unless they are linked. It is the
// state of a point.
type lz4Frame struct {
	Flags            byte
	IsLegacy         bool
	MaxBlock         int32
	Declared, Length uint64 // a declared length of 0 is unknown
	Sum              xxh32.Digest
}

// An lz4Reader decodes one frame, and leaves its input at the next.
type lz4Reader struct {
	lz4Frame
	in     *bufio.Reader
	budget Budget
	trail  *trail

	stored, data []byte // of a block
	unread       []byte // of data
	window       []byte // what a linked block may refer to
}

func (z *lz4Reader) has(flag byte) bool { return z.Flags&flag != 0 }

func (z *lz4Reader) begin() (io.Reader, error) {
	head, err := peek(z.in, skippableHeader)
	if err != nil {
		return nil, err
	}
	if size := skippable(head); size > 0 {
		_, err = io.CopyN(io.Discard, z.in, size)
		return io.MultiReader(), err
	}
	magic, err := take(z.in, len(lz4Magic))
	switch {
	case err != nil:
	case string(magic) == lz4Magic:
		err = z.readDescriptor()
	case string(magic) == lz4LegacyMagic:
		z.lz4Frame = lz4Frame{Flags: lz4Independent, IsLegacy: true, MaxBlock: lz4LegacyBlock}
	case hasSkippableMagic(magic):
		err = errCut
	default:
		err = errLZ4Header
	}
	if err != nil {
		return nil, err
	}
	return z, z.reserve()
}

func (z *lz4Reader) readDescriptor() error {
	first, err := z.in.Peek(1)
	if err != nil {
		return err
	}
	z.lz4Frame = lz4Frame{Flags: first[0]}
	size := 2
	if z.has(lz4Length) {
		size += 8
	}
	if z.has(lz4Dictionary) {
		size += 4
	}
	fields, err := take(z.in, size+1)
	if err != nil {
		return err
	}
	sizes := fields[1]
	switch {
	case byte(xxh32.Sum(fields[:size])>>8) != fields[size], z.Flags&lz4Fixed != lz4Version, sizes&0xcf != 0x40:
		return errLZ4Header
	case z.has(lz4Dictionary):
		return errLZ4Dictionary
	case z.has(lz4Length):
		z.Declared = binary.LittleEndian.Uint64(fields[2:])
	}
	z.MaxBlock = 1 << (8 + 2*(sizes>>4))
	return nil
}

func (z *lz4Reader) resume(state []byte) (io.Reader, error) {
	_, err := binary.Decode(state, binary.LittleEndian, &z.lz4Frame)
	if err != nil || z.MaxBlock <= 0 || z.MaxBlock > lz4LegacyBlock {
		return nil, errState
	}
	return z, z.reserve()
}

func (z *lz4Reader) reserve() error {
	z.window = z.window[:0]
	block := max(int(z.MaxBlock), cap(z.data), cap(z.stored))
	return reserve(z.budget, 0, 2*int64(block+lz4Window))
}

func (z *lz4Reader) Read(p []byte) (int, error) {
	for len(z.unread) == 0 {
		if z.has(lz4Independent) && z.Length > 0 && z.trail.isDue(0) {
			state, _ := binary.Append(nil, binary.LittleEndian, &z.lz4Frame) // its size is fixed
			z.trail.mark(0, state)
		}
		isCompressed, err := z.readBlock()
		if err != nil {
			return 0, err
		}
		if len(p) >= int(z.MaxBlock) { // spares a copy
			return z.decodeBlock(p, isCompressed)
		}
		z.data = resized(z.data, int(z.MaxBlock))
		n, err := z.decodeBlock(z.data, isCompressed)
		if err != nil {
			return 0, err
		}
		z.unread = z.data[:n]
	}
	n := copy(p, z.unread)
	z.unread = z.unread[n:]
	return n, nil
}

func resized(buf []byte, n int) []byte {
	if n > cap(buf) {
		return make([]byte, n)
	}
	return buf[:n]
}

// readBlock returns io.EOF at the end of the frame.
func (z *lz4Reader) readBlock() (isCompressed bool, _ error) {
	if z.IsLegacy {
		if err := z.findLegacyBlock(); err != nil {
			return false, err
		}
	}
	word, err := z.word()
	if err != nil {
		return false, err
	}
	if word == 0 && !z.IsLegacy {
		return false, z.end()
	}
	size, most := int(word&^(1<<31)), int(z.MaxBlock)
	if z.IsLegacy { // which compresses even what grows by it
		most = lz4.CompressBlockBound(most)
	}
	if size > most {
		return false, errLength
	}
	z.stored = resized(z.stored, most)[:size]
	if _, err := io.ReadFull(z.in, z.stored); err != nil {
		return false, noEOF(err)
	}
	if z.has(lz4BlockChecksum) {
		err = z.expect(xxh32.Sum(z.stored))
	}
	return word>>31 == 0, err
}

// findLegacyBlock returns io.EOF at the end of the data, or at another frame.
func (z *lz4Reader) findLegacyBlock() error {
	head, err := peek(z.in, 5)
	switch {
	case err != nil:
		return err
	case len(head) == 4 && binary.LittleEndian.Uint32(head) == uint32(z.Length): // as Linux's build appends it
		_, _ = z.in.Discard(4) // it has been peeked at
		return io.EOF
	case len(head) == 0, startsWith(lz4Magic, lz4LegacyMagic)(head), hasSkippableMagic(head):
		return io.EOF
	}
	return nil
}

func (z *lz4Reader) decodeBlock(into []byte, isCompressed bool) (n int, err error) {
	into = into[:z.MaxBlock]
	switch {
	case isCompressed:
		n, err = lz4.UncompressBlockWithDict(z.stored, into, z.window)
	case len(z.stored) > len(into):
		err = errLength
	default:
		n = copy(into, z.stored)
	}
	if err != nil {
		return 0, err
	}
	z.Length += uint64(n)
	if z.has(lz4FrameChecksum) {
		z.Sum.Add(into[:n])
	}
	if !z.has(lz4Independent) {
		z.slide(last(into[:n], lz4Window))
	}
	return n, nil
}

// slide moves the window's bytes only once it has grown to twice its size.
func (z *lz4Reader) slide(more []byte) {
	if len(z.window)+len(more) > 2*lz4Window {
		z.window = z.window[:copy(z.window, last(z.window, lz4Window-len(more)))]
	}
	z.window = append(z.window, more...)
}

func (z *lz4Reader) end() error {
	if z.has(lz4FrameChecksum) {
		if err := z.expect(z.Sum.Sum()); err != nil {
			return err
		}
	}
	if z.Declared != 0 && z.Declared != z.Length {
		return errLength
	}
	return io.EOF
}

func (z *lz4Reader) word() (uint32, error) {
	word, err := take(z.in, 4)
	if err != nil {
		return 0, err
	}
	return binary.LittleEndian.Uint32(word), nil
}

func (z *lz4Reader) expect(sum uint32) error {
	stored, err := z.word()
	if err == nil && stored != sum {
		return errLZ4Checksum
	}
	return err
}

func newLZ4Writer(w io.Writer) (io.WriteCloser, error) {
	z := lz4.NewWriter(w)
	return z, z.Apply(lz4.BlockSizeOption(lz4.Block256Kb))
}
