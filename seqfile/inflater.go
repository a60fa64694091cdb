package seqfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

const (
	firstBuffer = 4 << 10
	// maxPooled keeps an idle inflater from holding much of the budget.
	maxPooled = 4 << 20
)

var errOverLimit = errors.New("over the limit")

// inflater decompresses values and the parts of blocks.
type inflater struct {
	codec   *codec.Codec
	buffers [4][]byte

	forCodec   codec.Budget
	forBuffers claim

	stored   bytes.Reader
	limited  io.LimitedReader
	buffered *bufio.Reader
}

// A claim is an [inputformat.Claim] or a [codec.Spare].
type claim interface {
	codec.Budget
	TryReserve(n int64) bool
	Release()
}

var inflaters = sync.Pool{New: func() any { return &inflater{buffered: bufio.NewReader(nil)} }}

func newInflater(c *codec.Codec, forCodec codec.Budget, forBuffers claim) *inflater {
	f := inflaters.Get().(*inflater)
	f.codec, f.forCodec, f.forBuffers = c, forCodec, forBuffers
	if !f.forBuffers.TryReserve(f.held()) {
		f.buffers = [4][]byte{}
	}
	return f
}

func (f *inflater) close() {
	f.forCodec, f.forBuffers, f.limited.R = nil, nil, nil
	f.stored.Reset(nil)
	if f.held() <= maxPooled {
		inflaters.Put(f)
	}
}

func (f *inflater) held() (n int64) {
	for _, buf := range f.buffers {
		n += int64(cap(buf))
	}
	return n
}

func (f *inflater) maxHeld() int64 { return f.forBuffers.MaxScratch() }

// value decompresses a value. It fails with errOverLimit past limit bytes.
func (f *inflater) value(stored []byte, limit int64) ([]byte, error) {
	f.stored.Reset(stored)
	return f.inflate(0, &f.stored, int64(len(stored)), limit)
}

// part decompresses the i'th part of a block.
func (f *inflater) part(i int, r io.Reader, size int64) ([]byte, error) {
	if i == 0 && f.held() > f.maxHeld()/2 { // one large block must not cramp the next
		f.buffers = [4][]byte{}
		f.forBuffers.Release()
	}
	part, err := f.inflate(i, r, size, f.maxHeld())
	if errors.Is(err, errOverLimit) {
		err = f.overBudget()
	}
	return part, err
}

func (f *inflater) overBudget() error {
	err := fmt.Errorf("%w: decompressed data needs more than the %d bytes that the memory budget allows", inputformat.ErrTooLarge, f.maxHeld())
	return inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "Memory"})
}

func (f *inflater) inflate(i int, r io.Reader, size, limit int64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	f.limited = io.LimitedReader{R: r, N: size}
	f.buffered.Reset(&f.limited)
	decoder, err := f.codec.NewReader(f.buffered, f.forCodec)
	if err != nil {
		return nil, f.codec.Damaged(err)
	}
	defer decoder.Close()
	for n := 0; ; {
		if n == cap(f.buffers[i]) {
			if err := f.grow(i, limit+1); err != nil {
				return nil, err
			}
		}
		more, err := decoder.Read(f.buffers[i][n:])
		n += more
		switch {
		case int64(n) > limit:
			return nil, errOverLimit
		case err == io.EOF:
			_, err = io.Copy(io.Discard, &f.limited)
			return f.buffers[i][:n:n], err
		case err != nil:
			return nil, f.codec.Damaged(err)
		}
	}
}

// grow doubles a buffer that is full, as far as the budget allows.
func (f *inflater) grow(i int, most int64) error {
	size := int64(cap(f.buffers[i]))
	more := min(max(size, firstBuffer), most-size, f.maxHeld()-f.held())
	if more <= 0 {
		return f.overBudget()
	}
	if err := f.forBuffers.Reserve(f.held() + more); err != nil {
		return err
	}
	grown := make([]byte, size+more)
	copy(grown, f.buffers[i])
	f.buffers[i] = grown
	return nil
}
