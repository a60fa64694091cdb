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

func newBzip2Reader(r io.Reader, _ Budget) (io.ReadCloser, error) {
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
	codec   *Codec
	src     *inputformat.Source
	in      *inputformat.RangeReader
	parser  *bzip2.Parser
	entered bool
	queue   []restoring
	err     error // follows the queue
	current *bzip2.Block
	taken   int
	buf     *[chunkSize]byte
}

type restoring struct {
	*bzip2.Block
	done chan error
}

func openBzip2Blocks(c *Codec, src *inputformat.Source, in *inputformat.RangeReader) Reader {
	b := &blocks{codec: c, src: src, in: in, parser: bzip2Parsers.get(), entered: in.Offset() == 0, buf: outputs.get()}
	b.parser.Reset(in, in.Offset())
	return b
}

func (b *blocks) Next() (Chunk, error) {
	for {
		if b.current != nil {
			if n := b.current.Expand(b.buf[:]); n > 0 {
				return Chunk{Bytes: b.buf[:n], Offset: -1, Anchor: b.current.Offset}, nil
			}
			bzip2Blocks.Put(b.current)
			b.current = nil
		}
		if b.entered {
			b.advance()
		} else {
			b.err, b.entered = b.enter(), true
		}
		if b.current == nil && b.err == io.EOF { //nolint:errorlint // a wrapped EOF is truncation
			return Chunk{}, io.EOF
		} else if b.current == nil {
			return Chunk{}, b.codec.Damaged(b.err)
		}
	}
}

// enter makes the range's first block current. A mark that begins no sound
// block is passed over: if that block is real and damaged, the range before
// this one, which reads on into it, says so.
func (b *blocks) enter() error {
	if err := b.src.Reserve(bzip2.BlockMemory); err != nil {
		return err
	}
	from := b.in.Offset() * 8
	for range maxFalseMarks {
		mark, err := b.parser.Find(from, b.src.End*8)
		if err != nil {
			return err
		}
		block := bzip2Blocks.get()
		if b.parser.Next(block) == nil && block.Restore() == nil {
			b.current = block
			return nil
		}
		bzip2Blocks.Put(block)
		_ = b.in.Close() // never fails
		from, b.in = mark+1, b.src.ReaderFrom(mark/8, b.src.End)
		b.parser.Reset(b.in, mark/8)
	}
	return errors.New("block after block is damaged")
}

// advance makes the next block current, or else leaves the reason in err.
func (b *blocks) advance() {
	// The depth starts at one, for callers that want only the top of the object.
	depth := min(b.taken+1, maxBlocksAhead, int(b.src.MaxScratch()/bzip2.BlockMemory))
	if b.taken++; b.src.Cores() == 1 {
		depth = 1
	}
	for b.err == nil && (len(b.queue) == 0 || len(b.queue) < depth && b.queue[len(b.queue)-1].Offset < b.src.End) {
		if b.err = b.src.Reserve(int64(len(b.queue)+1) * bzip2.BlockMemory); b.err != nil {
			break
		}
		block := restoring{bzip2Blocks.get(), make(chan error, 1)}
		if b.err = b.parser.Next(block.Block); b.err != nil {
			bzip2Blocks.Put(block.Block)
			break
		}
		go func() { block.done <- block.Restore() }()
		b.queue = append(b.queue, block)
	}
	if len(b.queue) == 0 {
		return
	}
	next := b.queue[0]
	b.queue = b.queue[1:]
	if err := <-next.done; err != nil {
		b.err = err
		b.drain()
		return
	}
	b.current = next.Block
}

func (b *blocks) drain() {
	for _, block := range b.queue {
		<-block.done
		bzip2Blocks.Put(block.Block)
	}
	b.queue = nil
}

func (b *blocks) Close() {
	if b.drain(); b.current != nil {
		bzip2Blocks.Put(b.current)
	}
	b.parser.Reset(nil, 0)
	bzip2Parsers.Put(b.parser)
	outputs.Put(b.buf)
}
