package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/inputformat/inputformat/codec"
)

// A block of BGZF is a gzip member whose header gives its size:
//
//	1f 8b 08 04 │ time, flags, OS │ 06 00 'B' 'C' 02 00 │ size-1 │ deflate │ CRC │ size of the text
//	0           4                 10                    16       18        -8    -4
//
// An object ends with a block that holds no text.
const (
	blockMagic, sizeField   = "\x1f\x8b\x08\x04", "\x06\x00BC\x02\x00"
	headerSize, trailerSize = 18, 8
	maxBlock                = 64 << 10 // both stored and inflated
)

// BGZF is the blocked gzip that bgzip writes.
//
// The planner knows only names, so the codec claims ".gz" to have those objects cut into ranges. Plain gzip under
// that name is still read correctly: whole, by its first range.
var BGZF = &codec.Codec{
	Name:       "bgzf",
	Extensions: []string{".gz", ".bgz"},
	Signature:  func(head []byte) bool { return blockSize(head) > 0 },
	NewReader:  codec.Gzip.NewReader,
	OpenBlocks: openBlocks,
}

// blockSize returns the size of the block that data begins with, or 0 if that is no header.
func blockSize(data []byte) int64 {
	isHeader := len(data) >= headerSize && string(data[:4]) == blockMagic && string(data[10:16]) == sizeField
	if !isHeader {
		return 0
	}
	return int64(binary.LittleEndian.Uint16(data[16:])) + 1
}

// readBlock reads the next stored block from r, which is at offset. At the end of the object it returns io.EOF.
func readBlock(r io.Reader, offset int64) ([]byte, error) {
	header := make([]byte, headerSize)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, err
	}
	size := blockSize(header)
	if size < headerSize+trailerSize {
		return nil, fmt.Errorf("no block begins at %d", offset)
	}
	block := make([]byte, size)
	copy(block, header)
	_, err := io.ReadFull(r, block[headerSize:])
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return block, err
}

func holdsText(block []byte) bool { return binary.LittleEndian.Uint32(block[len(block)-4:]) > 0 }

// inflate returns a block's text, once its checksum has matched.
func inflate(block []byte) ([]byte, error) {
	z, err := gzip.NewReader(bytes.NewReader(block))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(z, maxBlock+1))
	if len(text) > maxBlock {
		return nil, fmt.Errorf("a block holds more than %d bytes", maxBlock)
	}
	return text, err
}
