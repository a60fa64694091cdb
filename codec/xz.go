package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/mikelolasagasti/xz"

	"github.com/inputformat/inputformat"
)

// The library decodes xz's blocks. They are followed here, and so is the index, which the library
// would find wrong once it has begun at a later block.
//
//	stream = magic:48, flags:16, CRC:32, block..., index, footer, zeros
//	block  = header, chunk..., 0:8, zeros, check
//	index  = 0:8, count, (a block's stored size, its decoded size)..., zeros, CRC:32
//	footer = CRC:32, size of the index:32, flags:16, "YZ"
//
// Zeros pad to a multiple of four bytes.
const (
	xzMagic         = "\xfd7zXZ\x00"
	xzLongestHeader = 1 << 10 // of a block
)

var (
	errXZIndex = errors.New("the index does not agree with the blocks")
	errXZEnd   = errors.New("the stream has ended")
)

func newXZReader(in *bufio.Reader, budget Budget, t *trail) (io.ReadCloser, error) {
	decoder, err := xz.NewReader(nil, uint32(min(budget.MaxScratch(), math.MaxUint32)))
	z := &xzReader{in: in, budget: budget, trail: t, decoder: decoder}
	m := &members{in: in, trail: t, mayBegin: agreesWith(xzMagic), begin: z.begin, isTight: true}
	return io.NopCloser(m), errors.Join(err, m.enter(z.resume))
}

// An xzStream is all that a block needs of those before it. It is the state of a point.
type xzStream struct {
	Header [12]byte
	// What the index must say of those blocks.
	Blocks, SizesLength uint64
	SizesCRC            uint32
}

// An xzReader decodes one stream, and leaves its input at the next.
type xzReader struct {
	xzStream
	in      *bufio.Reader
	budget  Budget
	trail   *trail
	decoder *xz.Reader

	inBlock         bool
	stored, decoded uint64 // of that block, so far
	ahead           int64  // what the parts so far decode to, less what Read has returned
}

func (z *xzReader) begin() (io.Reader, error) {
	z.xzStream = xzStream{}
	n, err := io.ReadFull(z.in, z.Header[:])
	if !agreesWith(xzMagic)(z.Header[:n]) {
		return nil, xz.ErrFormat
	}
	if err != nil {
		return nil, err
	}
	return z.start()
}

func (z *xzReader) resume(state []byte) (io.Reader, error) {
	if _, err := binary.Decode(state, binary.LittleEndian, &z.xzStream); err != nil {
		return nil, errState
	}
	return z.start()
}

func (z *xzReader) start() (io.Reader, error) {
	return z, z.decoder.Reset(io.MultiReader(bytes.NewReader(z.Header[:]), &measured{in: z.in, measure: z.measure}))
}

func (z *xzReader) Read(p []byte) (int, error) {
	n, err := z.decoder.Read(p)
	z.ahead -= int64(n)
	switch {
	case errors.Is(err, errXZEnd):
		err = z.end()
	case errors.Is(err, xz.ErrMemlimit):
		err = fmt.Errorf("%w: decoding needs more than the %d bytes that the memory budget allows", inputformat.ErrTooLarge, z.budget.MaxScratch())
		err = inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "Memory"})
	}
	return n, err
}

func (z *xzReader) measure(head []byte) (int64, error) {
	switch {
	case z.inBlock:
		return z.measureChunk(head)
	case head[0] == 0: // the decoder has checked the last block, or it would not ask for more
		return 0, errXZEnd
	case z.Blocks > 0 && z.trail.isDue(z.ahead):
		state, _ := binary.Append(nil, binary.LittleEndian, &z.xzStream) // its size is fixed
		z.trail.mark(z.ahead, state)
	}
	header, err := z.in.Peek(4 * (int(head[0]) + 1))
	if err != nil {
		return 0, noEOF(err)
	}
	z.inBlock, z.stored, z.decoded = true, uint64(len(header)), 0
	return int64(len(header)), z.budget.Reserve(xzDictionary(header))
}

// measureChunk follows LZMA2:
//
//	chunk = 1 or 2, size-1:16, data  |  1:1, reset:2, decoded size-1:21, size-1:16, [properties:8], data
func (z *xzReader) measureChunk(head []byte) (int64, error) {
	const longest, hasProperties = 6, 0xc0
	control := head[0]
	var stored, decoded uint64
	switch {
	case control == 0:
		return z.endBlock(), nil
	case len(head) < longest: // an index would follow
		return 0, errCut
	case control <= 2:
		decoded = uint64(binary.BigEndian.Uint16(head[1:])) + 1
		stored = 3 + decoded
	case control < 0x80:
		return 0, xz.ErrData
	default:
		decoded = uint64(binary.BigEndian.Uint32(head)>>8&(1<<21-1)) + 1
		stored = 5 + uint64(binary.BigEndian.Uint16(head[3:])) + 1
		if control >= hasProperties {
			stored++
		}
	}
	z.stored, z.decoded, z.ahead = z.stored+stored, z.decoded+decoded, z.ahead+int64(decoded)
	return int64(stored), nil
}

// endBlock returns the size of what is left of a block after its chunks.
func (z *xzReader) endBlock() int64 {
	var check uint64
	if kind := z.Header[7] & 0x0f; kind > 0 {
		check = 4 << ((kind - 1) / 3)
	}
	sizes := binary.AppendUvarint(binary.AppendUvarint(nil, z.stored+1+check), z.decoded)
	z.inBlock, z.Blocks = false, z.Blocks+1
	z.SizesLength, z.SizesCRC = z.SizesLength+uint64(len(sizes)), crc32.Update(z.SizesCRC, crc32.IEEETable, sizes)
	return int64(1 + xzPadding(z.stored+1) + check)
}

func xzPadding(size uint64) uint64 { return -size % 4 }

// end checks the index and the footer against what they must be, and returns io.EOF.
func (z *xzReader) end() error {
	index, sizes := crc32.NewIEEE(), crc32.NewIEEE()
	count := binary.AppendUvarint([]byte{0}, z.Blocks)
	if err := z.expect(count); err != nil {
		return err
	}
	index.Write(count)
	if _, err := io.CopyN(io.MultiWriter(index, sizes), z.in, int64(z.SizesLength)); err != nil {
		return noEOF(err)
	}
	if sizes.Sum32() != z.SizesCRC {
		return errXZIndex
	}
	length := uint64(len(count)) + z.SizesLength
	rest := make([]byte, xzPadding(length))
	index.Write(rest)
	footer := append(binary.LittleEndian.AppendUint32(nil, uint32((length+3)/4)), z.Header[6:8]...)
	rest = binary.LittleEndian.AppendUint32(rest, index.Sum32())
	rest = binary.LittleEndian.AppendUint32(rest, crc32.ChecksumIEEE(footer))
	if err := z.expect(append(append(rest, footer...), "YZ"...)); err != nil {
		return err
	}
	return z.skipPadding()
}

func (z *xzReader) expect(want []byte) error {
	got, err := take(z.in, len(want))
	if err == nil && !bytes.Equal(got, want) {
		return errXZIndex
	}
	return err
}

func (z *xzReader) skipPadding() error {
	const padding = "\x00\x00\x00\x00"
	for {
		head, err := peek(z.in, len(padding))
		if err != nil {
			return err
		}
		if string(head) != padding {
			return io.EOF
		}
		_, _ = z.in.Discard(len(padding)) // it has been peeked at
	}
}

// xzDictionary returns the size of the dictionary that a block's header asks for, or 0.
func xzDictionary(header []byte) int64 {
	const lzma2Filter, crc = "\x21\x01", 4
	fields := header[:len(header)-crc]
	i := bytes.LastIndex(fields, []byte(lzma2Filter)) + len(lzma2Filter)
	if i < len(lzma2Filter) || i >= len(fields) || fields[i] > 40 {
		return 0
	}
	return int64(2|fields[i]&1) << (fields[i]/2 + 11)
}
