// Package spool holds bytes that wait to be written: in memory up to a limit, and past that in one temporary file.
//
// A [Buffer] is a list of blocks, each in memory or on disk. Blocks are used again once they are free, so
// a spool makes no garbage, and its file is never larger than the most that it has held at once.
package spool

import (
	"fmt"
	"io"
	"os"
	"sync"
)

// BlockSize is the unit in which a buffer grows.
const BlockSize = 32 << 10

// A Spool is safe for concurrent use. Each of its buffers belongs to one goroutine at a time.
type Spool struct {
	mu                   sync.Mutex
	room                 int64 // for more blocks in memory
	freeMemory, freeDisk []block
	file                 *os.File // nil until memory runs out
	fileSize             int64
}

// A block lies in memory, or else at an offset in the file.
type block struct {
	memory []byte
	file   *os.File
	offset int64
}

// New returns a spool that keeps so many bytes in memory. It must be closed.
func New(memory int64) *Spool { return &Spool{room: memory} }

// Close removes the temporary file, if there is one.
func (s *Spool) Close() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // nothing in it is wanted
	}
}

func (s *Spool) take() (b block, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(s.freeMemory) > 0:
		return pop(&s.freeMemory), nil
	case s.room >= BlockSize:
		s.room -= BlockSize
		return block{memory: make([]byte, BlockSize)}, nil
	case len(s.freeDisk) > 0:
		return pop(&s.freeDisk), nil
	case s.file == nil:
		s.file, err = os.CreateTemp("", "inputformat-spool-")
		if err != nil {
			return block{}, err
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing, on the systems that can remove an open file
	}
	s.fileSize += BlockSize
	return block{file: s.file, offset: s.fileSize - BlockSize}, nil
}

func pop(blocks *[]block) block {
	last := len(*blocks) - 1
	b := (*blocks)[last]
	*blocks = (*blocks)[:last]
	return b
}

// A Buffer is some bytes in a spool.
type Buffer struct {
	spool  *Spool
	blocks []block
	size   int64

	// An HTTP transport may still be reading the body of a request that has failed.
	freeing sync.RWMutex
}

// NewBuffer returns an empty buffer.
func (s *Spool) NewBuffer() *Buffer { return &Buffer{spool: s} }

// Len returns the number of bytes.
func (b *Buffer) Len() int64 { return b.size }

// Append adds bytes at the end.
func (b *Buffer) Append(p []byte) error {
	for len(p) > 0 {
		at := b.size % BlockSize
		if at == 0 {
			next, err := b.spool.take()
			if err != nil {
				return explain(err)
			}
			b.blocks = append(b.blocks, next)
		}
		last, some := b.blocks[len(b.blocks)-1], p[:min(len(p), int(BlockSize-at))]
		if last.memory != nil {
			copy(last.memory[at:], some)
		} else if _, err := last.file.WriteAt(some, last.offset+at); err != nil {
			return explain(err)
		}
		p, b.size = p[len(some):], b.size+int64(len(some))
	}
	return nil
}

func explain(err error) error {
	return fmt.Errorf("output that does not fit the memory budget waits in a temporary file: %w; set TMPDIR to a directory with room, or raise Memory", err)
}

// ReadAt implements [io.ReaderAt].
func (b *Buffer) ReadAt(p []byte, offset int64) (n int, _ error) {
	b.freeing.RLock()
	defer b.freeing.RUnlock()
	for n < len(p) {
		if offset >= b.size {
			return n, io.EOF
		}
		from, at := b.blocks[offset/BlockSize], offset%BlockSize
		some := p[n : n+int(min(int64(len(p)-n), BlockSize-at, b.size-offset))]
		if from.memory != nil {
			copy(some, from.memory[at:])
		} else if _, err := from.file.ReadAt(some, from.offset+at); err != nil {
			return n, err
		}
		n, offset = n+len(some), offset+int64(len(some))
	}
	return n, nil
}

// Reader returns a reader of the bytes that the buffer has now.
func (b *Buffer) Reader() *io.SectionReader { return io.NewSectionReader(b, 0, b.size) }

// Cut moves the first n bytes to a new buffer. n is a multiple of [BlockSize], or else all the bytes.
func (b *Buffer) Cut(n int64) *Buffer {
	blocks := (n + BlockSize - 1) / BlockSize
	head := &Buffer{spool: b.spool, blocks: b.blocks[:blocks:blocks], size: n}
	b.blocks, b.size = b.blocks[blocks:], b.size-n
	return head
}

// Free gives the buffer's blocks back to the spool. The buffer is then empty, also for a reader that is still at work.
func (b *Buffer) Free() {
	b.freeing.Lock()
	defer b.freeing.Unlock()
	s := b.spool
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, used := range b.blocks {
		if used.memory != nil {
			s.freeMemory = append(s.freeMemory, used)
		} else {
			s.freeDisk = append(s.freeDisk, used)
		}
	}
	b.blocks, b.size = nil, 0
}
