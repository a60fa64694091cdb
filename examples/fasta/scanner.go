package main

import (
	"bytes"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/textio"
)

// A piece is a line with its LF, or as much of one as lies in one chunk.
type piece struct {
	bytes        []byte // valid until the next piece is read
	anchor       int64  // of the byte before it
	offset       int64  // in the text; -1 under a codec that can be split
	beginsRecord bool
}

// scanner cuts text into pieces, so that it never holds a line, however long.
type scanner struct {
	text  *textio.Reader
	chunk codec.Chunk
	pos   int // in chunk, of the next piece

	// A range that starts midway cannot know if it is at the start of a line, and need not: a record that begins at
	// its first byte is anchored at the LF before, in an earlier range.
	atLineStart bool
	lastAnchor  int64
}

func (s *scanner) next() (piece, error) {
	if s.pos == len(s.chunk.Bytes) {
		chunk, err := s.text.Next()
		if err != nil {
			return piece{anchor: s.lastAnchor}, err
		}
		s.chunk, s.pos = chunk, 0
	}
	line := s.chunk.Bytes[s.pos:]
	lf := bytes.IndexByte(line, '\n')
	if lf >= 0 {
		line = line[:lf+1]
	}
	p := piece{bytes: line, anchor: s.lastAnchor, offset: -1, beginsRecord: s.atLineStart && line[0] == '>'}
	if s.chunk.Offset >= 0 {
		p.offset = s.chunk.Offset + int64(s.pos)
	}
	s.pos += len(line)
	s.atLineStart, s.lastAnchor = lf >= 0, s.chunk.AnchorAt(s.pos-1)
	return p, nil
}
