package codec

import (
	"errors"
	"io"

	encoder "github.com/dsnet/compress/bzip2"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bzip2"
	"github.com/inputformat/inputformat/internal/magic"
)

const (
	bzip2BlockMark, bzip2EndMark = "1AY&SY", "\x17\x72\x45\x38\x50\x90"
	// maxFalseMarks is how many marks in a row may turn out to begin no block.
	maxFalseMarks = 32
	// maxBlocksAhead restores blocks as fast as one goroutine can parse them.
	maxBlocksAhead = 4
)

var (
	bzip2Readers pool[bzip2.Reader]
	bzip2Parsers pool[bzip2.Parser]
	bzip2Blocks  pool[bzip2.Block]
)

// isBzip2 looks past the signature, which is printable, to the top of the first
// block's origin, which is not.
func isBzip2(head []byte) bool {
	if !hasAt(head, 0, "BZh") || len(head) < 14 || head[3] < '1' || head[3] > '9' {
		return false
	}
	return hasAt(head, 4, bzip2EndMark) || hasAt(head, 4, bzip2BlockMark) && (magic.Binary(head) || len(head) > 14 && head[14]&0x7f <= 6)
}

func isCutBzip2(head []byte) bool {
	return len(head) <= 14 && cutFrom("BZh")(head[:min(len(head), 3)])
}

func newBzip2Reader(r io.Reader, budget Budget) (io.ReadCloser, error) {
	if err := budget.Reserve(bzip2.BlockMemory); err != nil {
		return nil, err
	}
	z := bzip2Readers.get()
	z.Reset(r)
	return &recycled{z, func() { bzip2Readers.Put(z) }}, nil
}

func newBzip2Writer(w io.Writer) (io.WriteCloser, error) {
	return encoder.NewWriter(w, &encoder.WriterConfig{Level: encoder.BestCompression})
}

// blocks reads bzip2 from the first block of a range on. It parses blocks on the
// caller's goroutine, and restores them on others while there are cores to spare.
type blocks struct {
	src       *inputformat.Source
	claim     *inputformat.Claim
	in        *inputformat.RangeReader
	parser    *bzip2.Parser
	entered   bool
	restoring *inputformat.Tasks[*bzip2.Block]
	parsed    int64 // the offset of the last block that was
	err       error // of the parser; follows the blocks that are being restored
	current   *bzip2.Block
	taken     int
	buf       *[chunkSize]byte
}

func openBzip2Blocks(src *inputformat.Source, in *inputformat.RangeReader) (Reader, error) {
	b := &blocks{src: src, claim: src.NewClaim(), in: in, entered: in.Offset() == 0, restoring: inputformat.NewTasks[*bzip2.Block](src)}
	if err := b.claim.Reserve(chunkSize + bzip2.BlockMemory); err != nil {
		return nil, err
	}
	b.parser, b.buf = bzip2Parsers.get(), outputs.get()
	b.parser.Reset(in, in.Offset())
	return b, nil
}

func (b *blocks) Next() (_ Chunk, err error) {
	for {
		if b.current != nil {
			n := b.current.Expand(b.buf[:])
			if n > 0 {
				return Chunk{Bytes: b.buf[:n], Offset: -1, Anchor: b.current.Offset}, nil
			}
			bzip2Blocks.Put(b.current)
		}
		if b.entered {
			b.current, err = b.nextBlock()
		} else {
			b.current, b.err = b.firstBlock()
			b.entered, err = true, b.err
		}
		if err != nil {
			return Chunk{}, err
		}
	}
}

// firstBlock passes over a mark that begins no sound block. If that block is real
// and damaged, the range before this one, which reads on into it, says so.
func (b *blocks) firstBlock() (*bzip2.Block, error) {
	from := b.in.Offset() * 8
	for range maxFalseMarks {
		mark, err := b.parser.Find(from, b.src.End*8)
		if err != nil {
			return nil, err
		}
		block := bzip2Blocks.get()
		err = b.parser.Next(block)
		if isOfStore(err) {
			return nil, err
		}
		if err == nil && block.Restore() == nil {
			return block, nil
		}
		bzip2Blocks.Put(block)
		_ = b.in.Close() // never fails
		from, b.in = mark+1, b.src.ReaderFrom(mark/8, b.src.End)
		b.parser.Reset(b.in, mark/8)
	}
	return nil, errors.New("block after block is damaged")
}

func (b *blocks) nextBlock() (*bzip2.Block, error) {
	b.taken++
	for b.err == nil && b.wantsAnother() {
		block := bzip2Blocks.get()
		b.err = b.parser.Next(block)
		if b.err != nil {
			bzip2Blocks.Put(block)
			break
		}
		b.parsed = block.Offset
		b.restoring.Go(func() (*bzip2.Block, error) { return block, block.Restore() })
	}
	if b.restoring.Len() == 0 {
		return nil, b.err
	}
	return b.restoring.Next()
}

// wantsAnother decides how far to parse ahead. The depth starts at one, for
// callers that want only the top of the object.
func (b *blocks) wantsAnother() bool {
	ahead := b.restoring.Len()
	if ahead == 0 {
		return true
	}
	isOfUse := b.src.Cores() > 1 && ahead < min(b.taken, maxBlocksAhead) && b.parsed < b.src.End
	return isOfUse && b.claim.TryReserve(chunkSize+int64(ahead+1)*bzip2.BlockMemory)
}

func (b *blocks) Close() {
	b.restoring.Stop()
	if b.current != nil {
		bzip2Blocks.Put(b.current)
	}
	b.parser.Reset(nil, 0)
	bzip2Parsers.Put(b.parser)
	outputs.Put(b.buf)
	b.claim.Release()
}
