package codec

import (
	"bufio"
	"encoding/binary"
	"io"
)

// Hadoop frames Snappy and LZ4 in blocks, with no signature, checksum or end mark:
//
//	block = decoded length:32, piece...     as many as make up that length
//	piece = compressed length:32, data

// writtenPiece fits the smallest buffers that Hadoop has shipped with.
const writtenPiece = 52 << 10

func (c pieceCodec) newReader(in *bufio.Reader, budget Budget, t *trail) (io.ReadCloser, error) {
	return c.newFramedReader(in, budget, t, (*blockReader).readHadoopPiece)
}

func (b *blockReader) readHadoopPiece() (err error) {
	if b.left == 0 {
		b.left, err = b.length()
		if err != nil || b.left == 0 {
			return err
		}
	}
	size, err := b.length()
	if err != nil {
		return noEOF(err)
	}
	// Neither codec adds more than a sixth to what it cannot compress.
	if size == 0 || int64(size) > int64(b.left)+int64(b.left)/6+32 {
		return errLength
	}
	return b.fill(size)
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
