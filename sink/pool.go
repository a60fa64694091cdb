package sink

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/sink/internal/spool"
)

// A pool bounds what writing may use. Its memory is a fifth of the input's budget:
//
//	a quarter   rows that workers gather, with room to grow
//	a quarter   the spool, for rows and blocks that wait
//	a half      packers, each with the rows of a block and what it makes of them
type pool struct {
	gatherSize int64 // of the rows that a worker hands over at once
	blockSize  int64 // of the rows that go into a block
	spool      *spool.Spool
	packers    chan *packer
	packing    *semaphore.Weighted // counts a block of long records as several
	uploads    *semaphore.Weighted // by bytes
	minUpload  int64               // what a smaller upload counts as
	release    func()
}

// A packer is the memory in which rows become a block.
type packer struct{ rows, block []byte }

// newPool calls keep to take memory out of the budget, and later to give it back.
func newPool(t inputformat.Tuning, fileSize int64, keep func(int64)) *pool {
	// Smaller blocks compress badly, so a large machine with a small budget has fewer packers than workers.
	const smallBlock, largeBlock, mostUploads = 2 << 20, 64 << 20, 64
	memory := t.Memory / 5
	packers := min(int64(t.Workers), max(1, memory/4/smallBlock))
	inFlight := max(t.Memory/2, 2*inputformat.PartSize) // these bytes lie in the spool
	p := &pool{
		blockSize: max(1, min(memory/4/packers, largeBlock, fileSize/4)),
		spool:     spool.New(memory / 4), packers: make(chan *packer, packers),
		packing: semaphore.NewWeighted(packers),
		uploads: semaphore.NewWeighted(inFlight), minUpload: inFlight / mostUploads,
		release: func() { keep(-memory) },
	}
	p.gatherSize = min(memory/16/int64(t.Workers), p.blockSize/4)
	for range packers {
		p.packers <- new(packer)
	}
	keep(memory)
	return p
}

// takePacker waits for room to pack some bytes of rows.
func (p *pool) takePacker(size int64) (_ *packer, release func()) {
	weight := min(int64(cap(p.packers)), max(1, (size+p.blockSize/2)/p.blockSize))
	_ = p.packing.Acquire(context.Background(), weight) // it cannot fail under this context
	k := <-p.packers
	return k, func() {
		if size > p.blockSize/2*3 {
			*k = packer{}
		}
		p.packers <- k
		p.packing.Release(weight)
	}
}

func (p *pool) close() {
	p.spool.Close()
	p.release()
}
