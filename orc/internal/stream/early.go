package stream

import (
	"github.com/inputformat/inputformat/internal/recycle"
	"github.com/inputformat/inputformat/orc/internal/meta"
)

// This file decompresses chunks before their turn, on the cores that the range has to spare. That only
// saves time: a chunk with any fault is read again in its turn, which is when the error comes.

const (
	// A chunk of fewer stored bytes is not worth another goroutine.
	minShared = 2 << 10
	// maxEarly bounds the chunks that one stream has under way.
	maxEarly = 8
)

// An earlyChunk is one of the next chunks of a stream.
type earlyChunk struct {
	chunk
	isWaiting bool   // for its task
	data      []byte // nil unless the task has decompressed it
}

func (f *File) sizeOfEarly(c chunk) int64 { return c.Size() + f.script.ChunkSize }

// beginEarly gives the stream's next chunks to spare cores, if there are any.
func (b *Bytes) beginEarly() {
	f := b.file
	for range 2 { // the line grows by one chunk at a time, so that a short read wastes little
		offset := b.next
		if len(b.early) > 0 {
			offset = b.early[len(b.early)-1].End
		}
		if cores := f.src.Cores(); cores < 2 || f.script.Codec == meta.None || offset >= b.goal || len(b.early) >= min(2*cores, maxEarly) {
			return
		}
		c, err := f.chunkAt(offset, b.goal)
		if err != nil || c.codec == meta.None || c.Size() < minShared || !f.forEarly.TryReserve(f.earlySize+f.sizeOfEarly(c)) {
			return
		}
		stored := recycle.Get(int(c.Size()))
		if _, err := f.stored.ReadAt(stored, c.Start); err != nil {
			return
		}
		e := &earlyChunk{chunk: c, isWaiting: true}
		b.early, f.earlySize = append(b.early, e), f.earlySize+f.sizeOfEarly(c)
		f.tasks.Go(func() (*earlyChunk, error) {
			defer recycle.Put(stored)
			e.data, _ = decompress(c.codec, stored, f.script.ChunkSize)
			return e, nil
		})
	}
}

// takeEarly waits for the first of the stream's early chunks.
func (b *Bytes) takeEarly() (*earlyChunk, error) {
	f, e := b.file, b.early[0]
	for e.isWaiting {
		done, err := f.tasks.Next()
		if err != nil {
			return nil, err
		}
		done.isWaiting = false
	}
	b.early, f.earlySize = b.early[1:], f.earlySize-f.sizeOfEarly(e.chunk)
	return e, nil
}
