package seqfile

import (
	"bytes"
	"io"

	"github.com/inputformat/inputformat"
)

// cursor reads stored bytes. It copies only what straddles two of their pieces.
type cursor struct {
	r      *inputformat.RangeReader
	buf    []byte             // the unread part of a piece
	claim  *inputformat.Claim // for joined
	joined []byte
}

func (c *cursor) offset() int64 { return c.r.Offset() - int64(len(c.buf)) }

func (c *cursor) left() int64 { return c.r.Size() - c.offset() }

func (c *cursor) fill() (err error) {
	if len(c.buf) == 0 {
		c.buf, err = c.r.Next()
	}
	return err
}

func (c *cursor) Read(p []byte) (int, error) {
	err := c.fill()
	n := copy(p, c.buf)
	c.buf = c.buf[n:]
	return n, err
}

func (c *cursor) ReadByte() (byte, error) {
	if err := c.fill(); err != nil {
		return 0, err
	}
	b := c.buf[0]
	c.buf = c.buf[1:]
	return b, nil
}

// take returns the next n bytes, which are valid until the next call.
func (c *cursor) take(n int) ([]byte, error) {
	if n <= len(c.buf) {
		taken := c.buf[:n:n]
		c.buf = c.buf[n:]
		return taken, nil
	}
	if int64(n) > c.left() {
		return nil, errTruncated
	}
	joined, err := c.claim.Grow(c.joined[:0], int64(n), int64(n)+int64(n)/4)
	if err != nil {
		return nil, err
	}
	c.joined = joined[:n]
	_, err = io.ReadFull(c, c.joined)
	return c.joined, err
}

// find moves past the first mark that starts before end and returns its offset,
// or io.EOF.
func (c *cursor) find(mark []byte, end int64) (int64, error) {
	var tail []byte // the last bytes, in which a mark may have begun
	for c.offset()-int64(len(tail)) < end {
		if err := c.fill(); err != nil {
			return 0, err
		}
		seam := append(tail, c.buf[:min(len(c.buf), len(mark)-1)]...) //nolint:gocritic // tail is rebuilt from it
		at := bytes.Index(seam, mark) - len(tail)
		found := at >= -len(tail)
		if !found {
			at = bytes.Index(c.buf, mark)
			found = at >= 0
		}
		if found && c.offset()+int64(at) < end {
			c.buf = c.buf[at+len(mark):]
			return c.offset() - int64(len(mark)), nil
		} else if found {
			break
		}
		if len(c.buf) >= len(mark) {
			seam = c.buf
		}
		tail, c.buf = append(tail[:0], seam[max(0, len(seam)-len(mark)+1):]...), nil
	}
	return 0, io.EOF
}
