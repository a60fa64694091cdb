package main

import (
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// blockMemory is for a stored block, its inflater, and its text while that grows.
const blockMemory = 4 * maxBlock

// blocks reads stored blocks on the caller's goroutine, and inflates them on
// others while there are cores to spare.
type blocks struct {
	src       *inputformat.Source
	in        *inputformat.RangeReader // stands at a block
	start     int64                    // earlier blocks are passed over
	claim     *inputformat.Claim
	inflating *inputformat.Tasks[codec.Chunk]
	mayEnd    bool  // the last block was empty
	err       error // of reading; follows the blocks that are being inflated
}

func openBlocks(src *inputformat.Source, in *inputformat.RangeReader) (codec.Reader, error) {
	b := &blocks{src: src, in: in, start: in.Offset(), claim: src.NewClaim(), inflating: inputformat.NewTasks[codec.Chunk](src)}
	if err := b.claim.Reserve(blockMemory); err != nil {
		return nil, err
	}
	first, err := findBlock(src, b.start)
	switch {
	case err != nil:
	case first >= src.End:
		b.err = io.EOF
	case first < b.start:
		b.in = src.ReaderFrom(first, src.End)
	default:
		_, err = io.CopyN(io.Discard, in, first-b.start)
	}
	return b, err
}

// Next implements [codec.Reader].
func (b *blocks) Next() (codec.Chunk, error) {
	for {
		for b.err == nil && b.wantsAnother() {
			b.err = b.startNext()
		}
		if b.inflating.Len() == 0 {
			return codec.Chunk{}, b.err
		}
		chunk, err := b.inflating.Next()
		if err != nil || len(chunk.Bytes) > 0 {
			return chunk, err
		}
	}
}

// wantsAnother reports whether to start on another block. Tasks sets no limit, so this method does: it reads ahead
// only within the range, and while cores and memory are free. The first block's memory is needed, so openBlocks takes
// it with Reserve. More memory only adds speed, so it comes from TryReserve, which never waits.
func (b *blocks) wantsAnother() bool {
	ahead, cores := b.inflating.Len(), b.src.Cores()
	if ahead == 0 {
		return true
	}
	isOfUse := cores > 1 && ahead < 2*cores && b.in.Offset() < b.src.End
	return isOfUse && b.claim.TryReserve(int64(ahead+1)*blockMemory)
}

// startNext reads a stored block, and adds the task that inflates it. Data that ends without the empty last block is
// truncated, even if each block is sound.
func (b *blocks) startNext() error {
	anchor := b.in.Offset()
	block, err := readBlock(b.in, anchor)
	if err == io.EOF && !b.mayEnd {
		return io.ErrUnexpectedEOF // cut between two blocks
	}
	if err != nil {
		return err
	}
	b.mayEnd = !holdsText(block)
	if anchor < b.start {
		return nil
	}
	b.inflating.Go(func() (codec.Chunk, error) {
		text, err := inflate(block)
		return codec.Chunk{Bytes: text, Offset: -1, Anchor: anchor}, err
	})
	return nil
}

// Close implements [codec.Reader].
func (b *blocks) Close() {
	b.inflating.Stop()
	b.claim.Release()
}
