package codec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bzip2"
)

// A Chunk is a run of decoded bytes, and where it came from.
type Chunk struct {
	Bytes []byte
	// Offset is the place of Bytes in the decoded data, or -1 under a codec that can
	// be split, where that is not known.
	Offset int64
	// Anchor is the anchor of the first byte: its stored offset, the start of its
	// compressed block, or 0 if the data can only be read whole.
	Anchor int64
	// Stored says that the bytes are not compressed, so that each byte's anchor is its own offset
	// in the object.
	Stored bool
}

// AnchorAt returns the anchor of Bytes[i].
func (c *Chunk) AnchorAt(i int) int64 {
	if c.Stored {
		return c.Anchor + int64(i)
	}
	return c.Anchor
}

// A Reader yields an object's decoded bytes.
type Reader interface {
	// Next returns the next chunk, which is never empty, or io.EOF at the end of the data. The
	// chunk's bytes are valid until the next call.
	Next() (Chunk, error)
	// Close ends the reader's goroutines and recycles its buffers.
	Close()
}

// Open returns the decoded bytes of src. r must be one of src's readers. Unless [Codec.Access] is
// Whole, r may be at any offset: decoding begins at the first anchor at or after that offset.
func (c *Codec) Open(src *inputformat.Source, r *inputformat.RangeReader) (Reader, error) {
	switch {
	case c == None:
		return stored{r}, nil
	case c.OpenBlocks != nil:
		blocks, err := c.OpenBlocks(src, r)
		if err != nil {
			return nil, c.Damaged(err)
		}
		return blamed{blocks, c}, nil
	}
	return c.OpenStream(src, r)
}

// OpenAt is like Open, but starts at the point from. r must be at from.Offset. The Reader calls
// found with later points, as far apart as src asks. Each call may come on any goroutine, and comes
// before the bytes that follow its point. The built-in codecs and codecs with OpenBlocks have
// points. [None] needs no points.
func (c *Codec) OpenAt(src *inputformat.Source, r *inputformat.RangeReader, from Point, found func(Point)) (Reader, error) {
	t := newTrail(src, r, from, found)
	switch {
	case c.OpenBlocks != nil:
		blocks, err := c.Open(src, r)
		if err != nil {
			return nil, err
		}
		return &blockStarts{Reader: blocks, trail: t, anchor: from.Offset}, nil
	case c.follow != nil && slices.Contains(builtin, c): // a copy may have another NewReader
		return c.openStream(src, t.input, t)
	}
	return c.Open(src, r)
}

// OpenStream decodes all of r within src's budget. It is for input other than src's stored bytes,
// such as the output of another codec. Every anchor is 0.
func (c *Codec) OpenStream(src *inputformat.Source, r io.Reader) (Reader, error) {
	return c.openStream(src, r, nil)
}

// Damaged turns an error of the codec's decoder into [inputformat.ErrCorrupt]. It returns unchanged
// an error of a known kind, such as a cancellation or [inputformat.ErrTooLarge]. If a failed
// request caused err, the record reader reports the request's error instead.
func (c *Codec) Damaged(err error) error {
	switch {
	case isOfStore(err), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, inputformat.ErrTooLarge), errors.Is(err, inputformat.ErrUnsupported), errors.Is(err, inputformat.ErrCorrupt):
		return err
	case errors.Is(err, errAfter), errors.Is(err, bzip2.ErrAfter):
		return fmt.Errorf("%w: the %s data is sound so far, but after it come bytes that are no part of it", inputformat.ErrCorrupt, c.Name)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: the %s data is truncated", inputformat.ErrCorrupt, c.Name)
	}
	return fmt.Errorf("%w: as %s: %w", inputformat.ErrCorrupt, c.Name, err)
}

func isOfStore(err error) bool { return errors.As(err, new(*inputformat.Error)) }

// blamed marks the errors of a reader as its codec's.
type blamed struct {
	Reader
	codec *Codec
}

func (b blamed) Next() (Chunk, error) {
	chunk, err := b.Reader.Next()
	if err != nil && err != io.EOF {
		err = b.codec.Damaged(err)
	}
	return chunk, err
}

// blockStarts finds the points of a codec that can be split.
type blockStarts struct {
	Reader
	trail  *trail
	anchor int64
}

func (b *blockStarts) Next() (Chunk, error) {
	chunk, err := b.Reader.Next()
	t := b.trail
	if err == nil && chunk.Anchor > b.anchor && t.isDue(0) {
		p := Point{inputformat.Entry{Offset: chunk.Anchor}, t.decoded}
		t.passed(p)
		t.found(p)
	}
	b.anchor, t.decoded = chunk.Anchor, t.decoded+int64(len(chunk.Bytes))
	return chunk, err
}

// stored passes bytes on without a copy.
type stored struct{ r *inputformat.RangeReader }

func (s stored) Next() (Chunk, error) {
	at := s.r.Offset()
	piece, err := s.r.Next()
	return Chunk{Bytes: piece, Offset: at, Anchor: at, Stored: true}, err
}

func (stored) Close() {}
