package codec

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/inputformat/inputformat"
)

const (
	chunkSize = 128 << 10
	// Below this size, decoding on a second goroutine costs more than it saves.
	minOverlapped = 256 << 10
	overlapDepth  = 4
)

// A Chunk is a run of decoded bytes, and where it came from.
type Chunk struct {
	Bytes []byte
	// Offset is the place of Bytes in the decoded data, or -1 in a format that is
	// entered midway, where that is not known.
	Offset int64
	// Anchor is the anchor of the first byte: its stored offset, the start of its
	// compressed block, or 0 if the data can only be read whole.
	Anchor int64
	// Stored says that the bytes are as stored, so that each is its own anchor.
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
	// Next returns a chunk that is not empty, or an error; the end is io.EOF.
	// The bytes are valid until the next call.
	Next() (Chunk, error)
	// Close ends the reader's goroutines and recycles its buffers.
	Close()
}

// Open decodes src from r, which is one of its readers. Unless the codec's
// [Codec.Access] is Whole, r may stand anywhere: decoding begins at the first
// anchor from there on.
func (c *Codec) Open(src *inputformat.Source, r *inputformat.RangeReader) (Reader, error) {
	switch {
	case c == None:
		return stored{r}, nil
	case c.NewReader == nil:
		return nil, c.refusal()
	case c.openBlocks != nil:
		return c.openBlocks(c, src, r), nil
	}
	input := inputs.Get().(*bufio.Reader)
	input.Reset(r)
	s := &stream{codec: c, input: input}
	decoder, err := c.NewReader(input, src)
	if err != nil {
		s.Close()
		return nil, c.Damaged(err)
	}
	if s.decoder = decoder; src.Cores() > 1 && src.Object.Size >= minOverlapped {
		return overlap(s), nil
	}
	return s, nil
}

// Damaged marks an error of the codec's decoder as [inputformat.ErrCorrupt],
// unless it is known to be something else. If a failed request caused it, the
// record reader reports that in its place.
func (c *Codec) Damaged(err error) error {
	switch {
	case errors.Is(err, inputformat.ErrTooLarge), errors.Is(err, inputformat.ErrUnsupported), errors.Is(err, inputformat.ErrCorrupt):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: the %s data is truncated", inputformat.ErrCorrupt, c.Name)
	}
	return fmt.Errorf("%w: as %s: %w", inputformat.ErrCorrupt, c.Name, err)
}

// stored passes bytes on without a copy.
type stored struct{ r *inputformat.RangeReader }

func (s stored) Next() (Chunk, error) {
	at := s.r.Offset()
	piece, err := s.r.Next()
	return Chunk{Bytes: piece, Offset: at, Anchor: at, Stored: true}, err
}

func (stored) Close() {}

var (
	inputs  = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}
	outputs pool[[chunkSize]byte]
)

// stream decodes data that has to be read from its start.
type stream struct {
	codec   *Codec
	input   *bufio.Reader
	decoder io.ReadCloser
	buffers []*[chunkSize]byte
	offset  int64
	err     error
}

func (s *stream) Next() (Chunk, error) { return s.decodeInto(0) }

// decodeInto fills the i'th buffer. The bytes before a fault come before its error.
func (s *stream) decodeInto(i int) (Chunk, error) {
	if i == len(s.buffers) {
		s.buffers = append(s.buffers, outputs.get())
	}
	buf, n := s.buffers[i][:], 0
	for n < len(buf) && s.err == nil {
		more, err := s.decoder.Read(buf[n:])
		if n, s.err = n+more, err; err != nil && err != io.EOF { // a wrapped EOF is truncation
			s.err = s.codec.Damaged(err)
		}
	}
	if n == 0 {
		return Chunk{}, s.err
	}
	s.offset += int64(n)
	return Chunk{Bytes: buf[:n], Offset: s.offset - int64(n)}, nil
}

func (s *stream) Close() {
	if s.decoder != nil {
		_ = s.decoder.Close() // Read has reported any fault
	}
	s.input.Reset(nil)
	inputs.Put(s.input)
	for _, buf := range s.buffers {
		outputs.Put(buf)
	}
}

// overlapped decodes a stream on a goroutine of its own, a few chunks ahead.
type overlapped struct {
	stream *stream
	chunks chan Chunk
	stop   chan struct{}
	err    error // set before chunks is closed
}

func overlap(s *stream) *overlapped {
	o := &overlapped{stream: s, chunks: make(chan Chunk, overlapDepth), stop: make(chan struct{})}
	go func() {
		defer close(o.chunks)
		defer func() {
			if v := recover(); v != nil {
				o.err = fmt.Errorf("the %s decoder panicked: %v", s.codec.Name, v)
			}
		}()
		// Besides the queued buffers, the consumer has one and we fill one.
		for i := 0; ; i = (i + 1) % (overlapDepth + 2) {
			var chunk Chunk
			if chunk, o.err = s.decodeInto(i); o.err != nil {
				return
			}
			select {
			case o.chunks <- chunk:
			case <-o.stop:
				return
			}
		}
	}()
	return o
}

func (o *overlapped) Next() (Chunk, error) {
	if chunk, ok := <-o.chunks; ok {
		return chunk, nil
	}
	return Chunk{}, o.err
}

func (o *overlapped) Close() {
	close(o.stop)
	for range o.chunks { //nolint:revive // waits for the goroutine
	}
	o.stream.Close()
}
