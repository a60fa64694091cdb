package text

import (
	"bytes"
	"io"
	"math"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/textio"
)

// never is a limit that is not reached, and the anchor of the line after the last.
const never = math.MaxInt64

// scanner finds terminators. It copies only the lines that straddle two chunks.
type scanner struct {
	in        *textio.Reader
	delimiter []byte // nil for LF, CRLF and CR

	chunk codec.Chunk
	pos   int // in chunk, of the next line
	cr    int // in chunk, of the next CR, or else its length

	anchor, offset int64 // of the next line

	claim *inputformat.Claim // for line
	line  []byte             // a straddling line, so far
	// Its last bytes, in which a delimiter may have begun, and their anchors.
	tail        []byte
	tailAnchors []int64
}

func newScanner(src *inputformat.Source, in *textio.Reader, delimiter string) scanner {
	s := scanner{in: in, claim: src.NewClaim()}
	if delimiter != "" {
		s.delimiter = []byte(delimiter)
	}
	return s
}

// cut returns the next line if its terminator lies wholly in this chunk.
func (s *scanner) cut() (line []byte, ok bool) {
	buf, start := s.chunk.Bytes, s.pos
	if s.delimiter != nil {
		n := bytes.Index(buf[start:], s.delimiter)
		if n < 0 {
			return nil, false
		}
		s.moveTo(start+n+len(s.delimiter), s.chunk.AnchorAt(start+n))
		return buf[start : start+n : start+n], true
	}
	if n := bytes.IndexByte(buf[start:s.cr], '\n'); n >= 0 {
		s.moveTo(start+n+1, s.chunk.AnchorAt(start+n))
		return buf[start : start+n : start+n], true
	}
	end, last := s.cr, s.cr
	if end+1 >= len(buf) { // a CR at the very end may be half of a CRLF
		return nil, false
	}
	if buf[end+1] == '\n' {
		last++
	}
	s.moveTo(last+1, s.chunk.AnchorAt(last))
	s.findCR()
	return buf[start:end:end], true
}

func (s *scanner) moveTo(pos int, anchor int64) {
	s.pos, s.anchor, s.offset = pos, anchor, -1
	if s.chunk.Offset >= 0 {
		s.offset = s.chunk.Offset + int64(pos)
	}
}

func (s *scanner) findCR() {
	s.cr = len(s.chunk.Bytes)
	if s.delimiter == nil {
		if n := bytes.IndexByte(s.chunk.Bytes[s.pos:], '\r'); n >= 0 {
			s.cr = s.pos + n
		}
	}
}

// gather reads the line that cut could not, and returns up to keep bytes of it
// and its length. It stops early when the line is longer than giveUp, and with
// io.EOF when its terminator is sure to be anchored at or past end.
func (s *scanner) gather(keep, giveUp, end int64) (line []byte, length int64, err error) {
	s.line, s.tail, s.tailAnchors = s.line[:0], s.tail[:0], s.tailAnchors[:0]
	kept := func() []byte { return s.line[:min(length, int64(len(s.line)))] }
	for {
		rest := s.chunk.Bytes[s.pos:]
		if err := s.keep(rest, keep); err != nil {
			return nil, 0, err
		}
		length += int64(len(rest))
		s.keepTail()
		if length-int64(len(s.tail)) > giveUp {
			return kept(), length, nil
		}

		next, err := s.in.Next()
		if err != nil && err != io.EOF {
			return nil, 0, err
		}
		s.chunk.Bytes, s.pos = nil, 0
		if err == nil {
			s.chunk = next
		}
		s.findCR()
		begun := s.crossSeam()
		if begun > 0 {
			length -= int64(begun)
			return kept(), length, nil
		}
		if err != nil && length > 0 {
			s.anchor = never
			return kept(), length, nil
		}
		isPastEnd := s.chunk.Anchor >= end && (len(s.tail) == 0 || s.tailAnchors[0] >= end)
		if err != nil || isPastEnd {
			s.anchor = never
			return nil, 0, io.EOF
		}
		last, ok := s.cut()
		if ok && length == 0 {
			return last, int64(len(last)), nil
		}
		if ok {
			err := s.keep(last, keep)
			length += int64(len(last))
			return kept(), length, err
		}
	}
}

// keep adds to the straddling line, until that has limit bytes.
func (s *scanner) keep(piece []byte, limit int64) (err error) {
	const leastBuffer = 1 << 10
	piece = piece[:min(int64(len(piece)), limit-int64(len(s.line)))]
	if size := len(s.line) + len(piece); size > cap(s.line) {
		s.line, err = s.claim.Grow(s.line, int64(max(size, leastBuffer)), limit)
	}
	if err == nil {
		s.line = append(s.line, piece...)
	}
	return err
}

// keepTail remembers the bytes at the end of this chunk that may begin a terminator.
func (s *scanner) keepTail() {
	buf, size := s.chunk.Bytes, len(s.delimiter)-1
	if s.delimiter == nil {
		size = len(buf) - s.cr // 1 after a CR, else 0
	}
	for i := max(s.pos, len(buf)-size); i < len(buf); i++ {
		s.tail, s.tailAnchors = append(s.tail, buf[i]), append(s.tailAnchors, s.chunk.AnchorAt(i))
	}
	if extra := len(s.tail) - size; extra > 0 {
		s.tail, s.tailAnchors = slices.Delete(s.tail, 0, extra), slices.Delete(s.tailAnchors, 0, extra)
	}
}

// crossSeam passes a terminator that begins in the tail, and returns how many of
// its bytes lie there.
func (s *scanner) crossSeam() int {
	buf := s.chunk.Bytes
	if s.delimiter == nil {
		if len(s.tail) > 0 && len(buf) > 0 && buf[0] == '\n' {
			s.moveTo(1, s.chunk.Anchor)
		} else if len(s.tail) > 0 {
			s.moveTo(0, s.tailAnchors[0])
		}
		return len(s.tail)
	}
	for i := range s.tail {
		if missing, ok := bytes.CutPrefix(s.delimiter, s.tail[i:]); ok && bytes.HasPrefix(buf, missing) {
			s.moveTo(len(missing), s.tailAnchors[i])
			return len(s.tail) - i
		}
	}
	return 0
}
