package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"
)

// Hadoop frames Snappy and LZ4 in blocks, with no signature, checksum or end mark:
//
//	block = decoded length:32, piece...     as many as make up that length
//	piece = compressed length:32, data
type pieceCodec struct {
	// decode uses buf if that has room, and fails if the piece holds more than most bytes.
	decode func(buf, piece []byte, most int, budget Budget) ([]byte, error)
	encode func(buf, data []byte) []byte
}

const (
	// usualPiece is the size of Hadoop's buffers, unless it is configured otherwise.
	usualPiece = 256 << 10
	// writtenPiece fits the smallest buffers that Hadoop has shipped with.
	writtenPiece = 52 << 10
)

var errPiece = errors.New("a piece is longer than its block")

var snappyPieces = pieceCodec{
	decode: func(buf, piece []byte, most int, budget Budget) ([]byte, error) {
		size, err := s2.DecodedLen(piece)
		if err == nil && size > most {
			err = errPiece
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

func (c pieceCodec) newReader(r io.Reader, budget Budget) (io.ReadCloser, error) {
	buffers := pieceBuffers.get()
	if err := reserve(budget, 0, int64(cap(buffers.piece)+cap(buffers.data))); err != nil {
		return nil, err
	}
	b := &blockReader{pieceCodec: c, in: r, budget: budget, piece: buffers.piece, data: buffers.data}
	return &recycled{b, func() {
		if cap(b.piece)+cap(b.data) <= maxPooledWindow {
			buffers.piece, buffers.data = b.piece, b.data
			pieceBuffers.Put(buffers)
		}
	}}, nil
}

type blockReader struct {
	pieceCodec
	in          io.Reader
	budget      Budget
	left        int // decoded bytes that the block's further pieces hold
	piece, data []byte
	unread      []byte // of data
	word        [4]byte
}

func (b *blockReader) Read(p []byte) (n int, err error) {
	for len(b.unread) == 0 {
		for b.left == 0 {
			b.left, err = b.length()
			if err != nil {
				return 0, err
			}
		}
		if err := b.readPiece(); err != nil {
			return 0, noEOF(err)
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
	n = copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

func (b *blockReader) readPiece() error {
	size, err := b.length()
	if err != nil {
		return err
	}
	// Neither codec adds more than a sixth to what it cannot compress.
	if size == 0 || int64(size) > int64(b.left)+int64(b.left)/6+32 {
		return errPiece
	}
	// The buffer grows as bytes arrive, since a damaged length may be any number.
	for b.piece = b.piece[:0]; len(b.piece) < size && err == nil; {
		have := b.piece
		b.piece, err = room(have, min(size, max(2*len(have), usualPiece)), b.budget)
		if err == nil {
			_, err = io.ReadFull(b.in, b.piece[copy(b.piece, have):])
		}
	}
	return err
}

func (b *blockReader) length() (int, error) {
	if _, err := io.ReadFull(b.in, b.word[:]); err != nil {
		return 0, err
	}
	n := int32(binary.BigEndian.Uint32(b.word[:]))
	if n < 0 {
		return 0, fmt.Errorf("a length is %d", n)
	}
	return int(n), nil
}

func (c pieceCodec) newWriter(w io.Writer) (io.WriteCloser, error) {
	return &blockWriter{pieceCodec: c, out: w}, nil
}

// blockWriter writes blocks of one piece each.
type blockWriter struct {
	pieceCodec
	out         io.Writer
	data, piece []byte
	began       bool
}

func (b *blockWriter) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		more := min(len(p)-n, writtenPiece-len(b.data))
		b.data, n = append(b.data, p[n:n+more]...), n+more
		if len(b.data) == writtenPiece {
			err = b.flush()
		}
	}
	return n, err
}

func (b *blockWriter) flush() error {
	block := binary.BigEndian.AppendUint32(nil, uint32(len(b.data)))
	if len(b.data) > 0 {
		b.piece = b.encode(b.piece[:cap(b.piece)], b.data)
		block = append(binary.BigEndian.AppendUint32(block, uint32(len(b.piece))), b.piece...)
	}
	b.data, b.began = b.data[:0], true
	_, err := b.out.Write(block)
	return err
}

func (b *blockWriter) Close() error {
	if b.began && len(b.data) == 0 {
		return nil
	}
	return b.flush()
}
