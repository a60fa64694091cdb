// Package footprint adds up the memory of all the columns that are read from a range of Parquet or ORC, and reserves the sum from the budget.
package footprint

import (
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/recycle"
)

// Memory is what the columns of one range hold of the budget together. It claims their
// peak, and keeps that until the range is done.
type Memory struct {
	src           *inputformat.Source
	piece         string
	likely        int64
	need          func() int64
	used, claimed int64
}

// New returns the memory of a range that is likely to need so many bytes. piece is the format's word for what a column
// holds at a time, such as "page". need is called only if the budget proves too small, and returns a surer figure.
func New(src *inputformat.Source, piece string, likely int64, need func() int64) *Memory {
	return &Memory{src: src, piece: piece, likely: likely, need: need}
}

// Await waits until the likely need, and so many bytes besides, are the range's to claim.
// Were each worker to claim that a column at a time, all might get stuck halfway.
func (m *Memory) Await(besides int64) error {
	claim := m.src.NewClaim()
	defer claim.Release() // which leaves it with this reader
	return claim.Reserve(min(m.likely+besides, m.src.MaxScratch()))
}

// Resize changes the size of one part. Call it before the part grows.
func (m *Memory) Resize(part *int64, size int64) error {
	used := m.used - *part + size
	if limit := m.src.MaxNeed(); used > limit {
		need := max(used, m.need())
		err := fmt.Errorf("%w: a %s of each wanted column takes up to %d MiB in all, and the limit is %d MiB", inputformat.ErrTooLarge, m.piece, need>>20+1, limit>>20)
		// The limit is three quarters of the budget, and other row groups may need a little more.
		return inputformat.Advise(err, inputformat.Remedy{When: "to read fewer", Field: "Columns"}, inputformat.RaiseMemory(need*3/2))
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

// A Buffer is bytes that are used again and again.
type Buffer struct {
	bytes []byte
	held  int64
}

// Sized returns n bytes, which hold anything.
func (b *Buffer) Sized(m *Memory, n int) ([]byte, error) {
	if n > cap(b.bytes) {
		b.Free(m)
		if err := m.Resize(&b.held, int64(recycle.Size(n))); err != nil {
			return nil, err
		}
		b.bytes = recycle.Get(n)
	}
	return b.bytes[:n], nil
}

// View returns n bytes of a scatter, which are valid until the next call. It copies them into the buffer only if they came in several requests.
func (b *Buffer) View(m *Memory, scatter *inputformat.Scatter, offset int64, n int) ([]byte, error) {
	atHand, err := scatter.Peek(offset)
	if err != nil || len(atHand) >= n {
		return atHand[:min(len(atHand), n)], err
	}
	joined, err := b.Sized(m, n)
	if err == nil {
		_, err = scatter.ReadAt(joined, offset)
	}
	return joined, err
}

// Adopt takes some recycled bytes in place of its own.
func (b *Buffer) Adopt(m *Memory, bytes []byte) error {
	b.Free(m)
	b.bytes = bytes
	return m.Resize(&b.held, int64(cap(bytes)))
}

// Shrink lets go of a buffer that is far larger than n.
func (b *Buffer) Shrink(m *Memory, n int) {
	if cap(b.bytes)/2 > max(n, 64<<10) {
		b.Free(m)
	}
}

// Free gives the bytes back.
func (b *Buffer) Free(m *Memory) {
	recycle.Put(b.bytes)
	b.bytes = nil
	_ = m.Resize(&b.held, 0) // to shrink cannot fail
}
