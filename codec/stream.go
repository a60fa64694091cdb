package codec

import (
	"bufio"
	"fmt"
	"io"
	"sync"

	"github.com/inputformat/inputformat"
)

const (
	chunkSize, inputSize = 128 << 10, 32 << 10
	// streamMemory is a stream's buffers, and a decoder as small as gzip's.
	streamMemory = chunkSize + inputSize + 128<<10
	// Below this size, decoding on a second goroutine costs more than it saves.
	minOverlapped = 256 << 10
	overlapDepth  = 4
)

var (
	inputs  = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, inputSize) }}
	outputs pool[[chunkSize]byte]
)

// stream decodes data that cannot be split. While there is a core to spare, it
// does so on a goroutine of its own, a few chunks ahead.
type stream struct {
	codec   *Codec
	src     *inputformat.Source
	trail   *trail
	input   *bufio.Reader
	decoder io.ReadCloser
	buffers []*[chunkSize]byte
	offset  int64
	err     error

	ahead chan Chunk // nil unless that goroutine has the stream
	stop  chan struct{}

	forBuffers, forDecoder *inputformat.Claim
}

func (c *Codec) openStream(src *inputformat.Source, r io.Reader, t *trail) (_ Reader, err error) {
	if c.NewReader == nil {
		return nil, c.refusal()
	}
	s := &stream{codec: c, src: src, trail: t, stop: make(chan struct{}), forBuffers: src.NewClaim(), forDecoder: src.NewClaim()}
	if err := s.forBuffers.Reserve(streamMemory); err != nil {
		return nil, err
	}
	s.input = inputs.Get().(*bufio.Reader)
	s.input.Reset(r)
	var decoder io.ReadCloser
	if t == nil {
		decoder, err = c.NewReader(s.input, s.forDecoder)
	} else {
		t.in, s.offset = s.input, t.decoded
		decoder, err = c.follow(s.input, s.forDecoder, t)
	}
	if err != nil {
		s.Close()
		return nil, c.Damaged(err)
	}
	s.decoder = decoder
	return s, nil
}

func (s *stream) Next() (Chunk, error) {
	if s.ahead == nil && s.err == nil && s.isWorthOverlap() && s.forBuffers.TryReserve(streamMemory+(overlapDepth+1)*chunkSize) {
		s.ahead = make(chan Chunk, overlapDepth)
		go s.decodeAhead()
	}
	if s.ahead != nil {
		if chunk, ok := <-s.ahead; ok {
			return chunk, nil
		}
		s.ahead = nil
	}
	return s.decodeInto(0)
}

func (s *stream) isWorthOverlap() bool {
	return s.src.Cores() > 1 && (s.src.Object.Size >= minOverlapped || s.src.Early)
}

// decodeAhead leaves any error for decodeInto to return again.
func (s *stream) decodeAhead() {
	defer close(s.ahead)
	defer func() {
		if v := recover(); v != nil {
			s.err = fmt.Errorf("the %s decoder panicked: %v", s.codec.Name, v)
		}
	}()
	// Besides the queued buffers, the consumer has one and we fill one.
	for i := 0; s.isWorthOverlap(); i = (i + 1) % (overlapDepth + 2) {
		chunk, err := s.decodeInto(i)
		if err != nil {
			return
		}
		select {
		case s.ahead <- chunk:
		case <-s.stop:
			return
		}
	}
}

// decodeInto fills the i'th buffer. The bytes before a fault come before its error.
func (s *stream) decodeInto(i int) (Chunk, error) {
	if i == len(s.buffers) {
		s.buffers = append(s.buffers, outputs.get())
	}
	buf, n := s.buffers[i][:], 0
	for n < len(buf) && s.err == nil {
		more, err := s.decoder.Read(buf[n:])
		n, s.err = n+more, err
		if s.trail != nil {
			s.trail.decoded += int64(more)
		}
		if err != nil && err != io.EOF { // a wrapped EOF is truncation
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
	close(s.stop)
	if s.ahead != nil {
		for range s.ahead { //nolint:revive // waits for the goroutine
		}
	}
	if s.decoder != nil {
		_ = s.decoder.Close() // Read has reported any fault
	}
	s.input.Reset(nil)
	inputs.Put(s.input)
	for _, buf := range s.buffers {
		outputs.Put(buf)
	}
	s.forBuffers.Release()
	s.forDecoder.Release()
}
