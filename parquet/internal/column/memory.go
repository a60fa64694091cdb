package column

import (
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/recycle"
)

// Memory is what the columns of one range hold of the budget together.
type Memory struct {
	src           *inputformat.Source
	used, claimed int64
}

// NewMemory returns that of a range, which has none yet.
func NewMemory(src *inputformat.Source) *Memory { return &Memory{src: src} }

// Resize changes the size of one part. Call it before the part grows.
func (m *Memory) Resize(part *int64, size int64) error {
	used := m.used - *part + size
	// A range that fetches for itself may take the room of the readahead too.
	if limit := m.src.MaxScratch() * 3 / 2; used > limit {
		err := fmt.Errorf("%w: a page of each wanted column takes over %d bytes, and the memory budget allows %d", inputformat.ErrTooLarge, used, limit)
		return inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "Memory"})
	}
	for m.claimed < used {
		more := min(used-m.claimed, m.src.MaxScratch())
		if err := m.src.NewClaim().Reserve(more); err != nil {
			return err
		}
		m.claimed += more
	}
	m.used, *part = used, size
	return nil
}

// A buffer is bytes that are used again and again.
type buffer struct {
	bytes []byte
	held  int64
}

// sized returns n bytes, which hold anything.
func (b *buffer) sized(m *Memory, n int) ([]byte, error) {
	if n > cap(b.bytes) {
		b.free(m)
		if err := m.Resize(&b.held, int64(recycle.Size(n))); err != nil {
			return nil, err
		}
		b.bytes = recycle.Get(n)
	}
	return b.bytes[:n], nil
}

// shrink lets go of a buffer that is far larger than n.
func (b *buffer) shrink(m *Memory, n int) {
	if cap(b.bytes)/2 > max(n, 64<<10) {
		b.free(m)
	}
}

func (b *buffer) free(m *Memory) {
	recycle.Put(b.bytes)
	b.bytes = nil
	_ = m.Resize(&b.held, 0) // to shrink cannot fail
}
