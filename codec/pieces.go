package codec

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"
)

// A pieceCodec works on whole pieces of data, and leaves the framing to others.
type pieceCodec struct {
	// decode uses buf if that has room, and fails if the piece holds more than most bytes.
	decode func(buf, piece []byte, most int, budget Budget) ([]byte, error)
	encode func(buf, data []byte) []byte
}

// usualPiece is the size of Hadoop's buffers, unless it is configured otherwise.
const usualPiece = 256 << 10

var errLength = errors.New("a block has an impossible length")

var snappyPieces = pieceCodec{
	decode: func(buf, piece []byte, most int, budget Budget) ([]byte, error) {
		size, err := s2.DecodedLen(piece)
		if err == nil && size > most {
			err = errLength
		}
		if err == nil {
			buf, err = room(buf, size, budget)
		}
		if err != nil {
			return nil, err
		}
		return s2.Decode(buf, piece)
	},
	encode: s2.EncodeSnappy,
}

var lz4Pieces = pieceCodec{
	// A piece does not say how much it holds, so we try ever more room.
	decode: func(buf, piece []byte, most int, budget Budget) (_ []byte, err error) {
		const maxRatio = 255
		most = int(min(int64(most), maxRatio*int64(len(piece))))
		for size := max(cap(buf), usualPiece); ; size *= 2 {
			buf, err = room(buf, min(size, most), budget)
			if err != nil {
				return nil, err
			}
			if n, err := lz4.UncompressBlock(piece, buf); err == nil || size >= most {
				return buf[:n], err
			}
		}
	},
	encode: func(buf, data []byte) []byte {
		buf = append(buf[:0], make([]byte, lz4.CompressBlockBound(len(data)))...)
		n, _ := lz4.CompressBlock(data, buf, nil) // cannot fail with this much room
		return buf[:n]
	},
}

// room returns a buffer of n bytes, which is buf if that is large enough.
func room(buf []byte, n int, budget Budget) ([]byte, error) {
	if n <= cap(buf) {
		return buf[:n], nil
	}
	size := max(n, usualPiece)
	if err := budget.Reserve(2 * int64(size)); err != nil { // a piece, and what it holds
		return nil, err
	}
	return make([]byte, n, size), nil
}

var pieceBuffers pool[struct{ piece, data []byte }]

func (c pieceCodec) newFramedReader(in *bufio.Reader, budget Budget, t *trail, readPiece func(*blockReader) error) (io.ReadCloser, error) {
	buffers := pieceBuffers.get()
	if err := reserve(budget, 0, int64(cap(buffers.piece)+cap(buffers.data))); err != nil {
		return nil, err
	}
	b := &blockReader{pieceCodec: c, readPiece: readPiece, in: in, trail: t, budget: budget, piece: buffers.piece, data: buffers.data}
	_, b.some = t.state()
	return &recycled{b, func() {
		if cap(b.piece)+cap(b.data) <= maxPooledWindow {
			buffers.piece, buffers.data = b.piece, b.data
			pieceBuffers.Put(buffers)
		}
	}}, nil
}

// A blockReader decodes blocks, each of one piece or more.
type blockReader struct {
	pieceCodec
	// readPiece is the framing. It sets piece and left, or returns io.EOF. It leaves
	// left at 0 if what it read holds no data.
	readPiece   func(*blockReader) error
	in          *bufio.Reader
	trail       *trail
	budget      Budget
	left        int // decoded bytes that the block's further pieces hold
	some        bool
	piece, data []byte
	unread      []byte // of data
	word        [4]byte
}

func (b *blockReader) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		if err := b.nextPiece(); err != nil {
			return 0, err
		}
		if b.left == 0 {
			continue
		}
		if len(p) >= b.left { // spares a copy
			data, err := b.decode(p[:0:len(p)], b.piece, b.left, b.budget)
			b.left -= len(data)
			return len(data), err
		}
		data, err := b.decode(b.data, b.piece, b.left, b.budget)
		if err != nil {
			return 0, err
		}
		b.data, b.unread, b.left = data, data, b.left-len(data)
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

// nextPiece tells stray bytes from a block that is cut or damaged by the length
// that they begin with. That of text would be 144 MiB at the least.
func (b *blockReader) nextPiece() error {
	head, err := peek(b.in, len(b.word))
	if err != nil {
		return err
	}
	isAfterBlock := b.some && b.left == 0 && len(head) > 0
	if isAfterBlock && b.trail.isDue(0) {
		b.trail.mark(0, nil)
	}
	looksStray := isAfterBlock && head[0] >= '\t' && !agreesWith(snappyJavaMagic)(head)
	err = b.readPiece(b)
	b.some = true
	if looksStray && (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errLength)) {
		return errAfter
	}
	return err
}

// fill reads a piece. The buffer grows as bytes arrive, since a damaged length may be any number.
func (b *blockReader) fill(size int) (err error) {
	for b.piece = b.piece[:0]; len(b.piece) < size && err == nil; {
		have := b.piece
		b.piece, err = room(have, min(size, max(2*len(have), usualPiece)), b.budget)
		if err == nil {
			_, err = io.ReadFull(b.in, b.piece[copy(b.piece, have):])
		}
	}
	return noEOF(err)
}

func (b *blockReader) length() (int, error) {
	if _, err := io.ReadFull(b.in, b.word[:]); err != nil {
		return 0, err
	}
	n := int32(binary.BigEndian.Uint32(b.word[:]))
	if n < 0 {
		return 0, errLength
	}
	return int(n), nil
}
