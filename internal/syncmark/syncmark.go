// Package syncmark reads the files whose blocks lie between sync markers, which are 16 random bytes: SequenceFiles
// and Avro.
package syncmark

import (
	"bytes"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
)

// A Cursor reads stored bytes. It copies only what straddles two of their pieces.
type Cursor struct {
	// Buf is the unread part of a piece.
	Buf []byte

	r      *inputformat.RangeReader
	claim  *inputformat.Claim // for joined
	joined []byte
}

// NewCursor returns a cursor at the position of r, which is a reader of src.
func NewCursor(src *inputformat.Source, r *inputformat.RangeReader) Cursor {
	return Cursor{r: r, claim: src.NewClaim()}
}

// ErrTruncated is the error for more bytes than are left.
var ErrTruncated = fmt.Errorf("%w: the file is truncated", inputformat.ErrCorrupt)

// Offset returns the position in the object of the next byte.
func (c *Cursor) Offset() int64 { return c.r.Offset() - int64(len(c.Buf)) }

// Left returns how many bytes of the object are not yet read.
func (c *Cursor) Left() int64 { return c.r.Size() - c.Offset() }

func (c *Cursor) fill() (err error) {
	if len(c.Buf) == 0 {
		c.Buf, err = c.r.Next()
	}
	return err
}

func (c *Cursor) Read(p []byte) (int, error) {
	err := c.fill()
	n := copy(p, c.Buf)
	c.Buf = c.Buf[n:]
	return n, err
}

// ReadByte implements [io.ByteReader].
func (c *Cursor) ReadByte() (byte, error) {
	if err := c.fill(); err != nil {
		return 0, err
	}
	b := c.Buf[0]
	c.Buf = c.Buf[1:]
	return b, nil
}

// Want says that the next n bytes are sure to be read.
func (c *Cursor) Want(n int64) { c.r.Want(n - int64(len(c.Buf))) }

// Take returns the next n bytes, which are valid until the next call.
func (c *Cursor) Take(n int) ([]byte, error) {
	if n <= len(c.Buf) {
		taken := c.Buf[:n:n]
		c.Buf = c.Buf[n:]
		return taken, nil
	}
	if int64(n) > c.Left() {
		return nil, ErrTruncated
	}
	joined, err := c.claim.Grow(c.joined[:0], int64(n), int64(n)+int64(n)/4)
	if err != nil {
		return nil, err
	}
	c.joined = joined[:n]
	_, err = io.ReadFull(c, c.joined)
	return c.joined, err
}

// Find moves past the first mark that starts before end and returns its offset,
// or io.EOF.
func (c *Cursor) Find(mark []byte, end int64) (int64, error) {
	var tail []byte // the last bytes, in which a mark may have begun
	for c.Offset()-int64(len(tail)) < end {
		if err := c.fill(); err != nil {
			return 0, err
		}
		seam := append(tail, c.Buf[:min(len(c.Buf), len(mark)-1)]...) //nolint:gocritic // tail is rebuilt from it
		at := bytes.Index(seam, mark) - len(tail)
		found := at >= -len(tail)
		if !found {
			at = bytes.Index(c.Buf, mark)
			found = at >= 0
		}
		if found && c.Offset()+int64(at) < end {
			c.Buf = c.Buf[at+len(mark):]
			return c.Offset() - int64(len(mark)), nil
		} else if found {
			break
		}
		if len(c.Buf) >= len(mark) {
			seam = c.Buf
		}
		tail, c.Buf = append(tail[:0], seam[max(0, len(seam)-len(mark)+1):]...), nil
	}
	return 0, io.EOF
}
