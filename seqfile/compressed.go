package seqfile

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/syncmark"
)

const (
	// A block or a pair of more stored bytes than maxWhole is not copied. It is decompressed as it comes.
	maxWhole = 2 << 20
	// unshared is the weight of such a frame, which no spare core takes.
	unshared = math.MaxInt64 / 2
)

// An inflating decoder has spare cores decompress blocks, or the values of pairs. A frame has a block
// as it is stored, or else the length of a key and then a pair.
type inflating struct {
	stored   *decoder // belongs to the pipeline's cut
	codec    *codec.Codec
	pipeline *inputformat.Pipeline[block]
	own      *inflater    // of the reader's own goroutine
	swelling atomic.Int64 // how many times its stored size a frame may grow to

	packed   []byte
	lastPair View

	block  block // what is left of it
	anchor int64
}

// A block is pairs that are decompressed. A pair that was stored alone has no lengths.
type block struct {
	pairs                                  int64
	keyLengths, keys, valueLengths, values []byte
}

func (b *block) parts() [4]*[]byte {
	return [...]*[]byte{&b.keyLengths, &b.keys, &b.valueLengths, &b.values}
}

func (b *block) size() int64 {
	return int64(len(b.keyLengths) + len(b.keys) + len(b.valueLengths) + len(b.values))
}

func newInflating(stored *decoder, c *codec.Codec) *inflating {
	d := &inflating{stored: stored, codec: c, own: newInflater(c, stored.src.NewClaim(), stored.src.NewClaim())}
	d.pipeline = inputformat.NewPipeline(stored.src, d.cut, d.newHelper)
	return d
}

func (d *inflating) inBlocks() bool { return d.stored.header.Compression == BlockCompressed }

func (d *inflating) cut(frame *inputformat.Frame) (err error) {
	frame.Offset, err = d.stored.nextStored(&d.lastPair)
	key, value, isWhole := d.lastPair.Key, d.lastPair.Value, false
	switch d.packed = d.packed[:0]; {
	case err != nil:
	case d.inBlocks():
		isWhole, err = d.packBlock()
		err = noEOF(err)
	case len(key)+len(value) <= maxWhole:
		isWhole, d.packed = true, append(append(appendVLong(d.packed, int64(len(key))), key...), value...)
	}
	frame.Bytes, frame.Anchor, frame.Weight = d.packed, d.stored.anchor, unshared
	if isWhole {
		frame.Weight = int64(len(d.packed)) * d.swelling.Load()
	}
	return err
}

// packBlock copies a block, up to the bytes of the first part that would make it too large.
func (d *inflating) packBlock() (isWhole bool, _ error) {
	in := &d.stored.in
	pairs, err := readVLong(in)
	d.packed = appendVLong(d.packed, pairs)
	for i := 0; i < len(d.block.parts()) && err == nil; i++ {
		var size int64
		size, err = readVLong(in)
		if d.packed = appendVLong(d.packed, size); err != nil || size < 0 || size > maxWhole-int64(len(d.packed)) {
			return false, err
		}
		start := len(d.packed)
		d.packed = slices.Grow(d.packed, int(size))[:start+int(size)]
		if _, err = io.ReadFull(in, d.packed[start:]); errors.Is(err, io.ErrUnexpectedEOF) {
			err = syncmark.ErrTruncated
		}
	}
	return true, err
}

// newHelper returns the work of a spare core. It stops at a frame that is damaged, or that takes the frames past their weight.
func (d *inflating) newHelper() func([]inputformat.Piece[block]) {
	var kept []byte
	forCodec, forBuffers := d.stored.src.NewClaim(), d.stored.src.NewClaim()
	return func(pieces []inputformat.Piece[block]) {
		defer forCodec.Release()
		defer forBuffers.Release()
		f, room := newInflater(d.codec, codec.Spare{Claim: forCodec}, codec.Spare{Claim: forBuffers}), int64(0)
		defer f.close()
		for _, p := range pieces {
			room += p.Weight
		}
		kept = kept[:0]
		for i := range pieces {
			b, err := d.inflate(f, pieces[i].Frame)
			if err != nil || int64(len(kept))+b.size() > room {
				return
			}
			for _, part := range b.parts() {
				kept = append(kept, *part...)
				*part = kept[len(kept)-len(*part) : len(kept) : len(kept)]
			}
			pieces[i].Record, pieces[i].Done = b, true
		}
	}
}

// inflate returns a block that is valid until the inflater's next use. The pipeline cuts nothing
// past an unshared frame until that is done, so the file still stands within that frame.
func (d *inflating) inflate(f *inflater, frame inputformat.Frame) (b block, err error) {
	switch packed := bytes.NewReader(frame.Bytes); {
	case d.inBlocks() && frame.Weight == unshared:
		b, err = d.inflateBlock(f, joined{packed, &d.stored.in}, func() int64 { return int64(packed.Len()) + d.stored.in.Left() })
	case d.inBlocks():
		b, err = d.inflateBlock(f, packed, func() int64 { return int64(packed.Len()) })
	case frame.Weight == unshared:
		b, err = d.inflatePair(f, d.lastPair.Key, d.lastPair.Value)
	default:
		keyLength, n := vlong(frame.Bytes)
		b, err = d.inflatePair(f, frame.Bytes[n:][:keyLength], frame.Bytes[n:][keyLength:])
	}
	if stored := int64(len(frame.Bytes)); stored > 0 && frame.Weight != unshared && b.size() > frame.Weight {
		d.swelling.Store(b.size()/stored + 2)
	}
	return b, err
}

func (d *inflating) inflatePair(f *inflater, key, stored []byte) (block, error) {
	value, err := f.value(stored, d.stored.maxLength-int64(len(key)))
	if errors.Is(err, errOverLimit) {
		err = d.stored.tooLong()
	}
	return block{pairs: 1, keys: slices.Clip(key), values: value}, err
}

func (d *inflating) inflateBlock(f *inflater, in byteReader, left func() int64) (b block, err error) {
	if b.pairs, err = readVLong(in); err != nil {
		return block{}, noEOF(err)
	}
	for i, part := range b.parts() {
		size, err := readVLong(in)
		switch {
		case err != nil:
		case size < 0:
			err = corrupt("a part of a block has %d bytes", size)
		case size > left():
			err = syncmark.ErrTruncated
		default:
			*part, err = f.part(i, in, size)
		}
		if err != nil {
			return block{}, noEOF(err)
		}
	}
	// Snappy and LZ4 have no checksum, so at least see that the parts fit.
	if !addsUp(b.keyLengths, b.pairs, len(b.keys)) || !addsUp(b.valueLengths, b.pairs, len(b.values)) {
		return block{}, corrupt("the lengths in a block of %d pairs do not add up", b.pairs)
	}
	return b, nil
}

// joined reads the start of a block from its frame, and the rest from the file.
type joined struct {
	start *bytes.Reader
	rest  byteReader
}

func (j joined) source() byteReader {
	if j.start.Len() > 0 {
		return j.start
	}
	return j.rest
}

func (j joined) Read(p []byte) (int, error) { return j.source().Read(p) }
func (j joined) ReadByte() (byte, error)    { return j.source().ReadByte() }

// addsUp reports whether lengths is exactly count lengths whose sum is total.
func addsUp(lengths []byte, count int64, total int) bool {
	for ; len(lengths) > 0; count-- {
		length, size := vlong(lengths)
		if size == 0 || length < 0 || length > int64(total) {
			return false
		}
		lengths, total = lengths[size:], total-int(length)
	}
	return count == 0 && total == 0
}

func (d *inflating) Next(view *View) (int64, error) {
	for d.block.pairs == 0 {
		piece, err := d.pipeline.Next()
		d.block, d.anchor = piece.Record, piece.Anchor
		if err == nil && !piece.Done {
			d.block, err = d.inflate(d.own, piece.Frame)
		}
		if err != nil {
			d.block = block{}
			return piece.Offset, err
		}
	}
	b := &d.block
	k, v := int64(len(b.keys)), int64(len(b.values))
	if d.inBlocks() {
		var keySize, valueSize int
		k, keySize = vlong(b.keyLengths)
		v, valueSize = vlong(b.valueLengths)
		if k+v > d.stored.maxLength {
			return d.anchor, d.stored.tooLong()
		}
		b.keyLengths, b.valueLengths = b.keyLengths[keySize:], b.valueLengths[valueSize:]
	}
	*view = View{Header: d.stored.header, Key: b.keys[:k:k], Value: b.values[:v:v]}
	b.pairs, b.keys, b.values = b.pairs-1, b.keys[k:], b.values[v:]
	return d.anchor, nil
}

func (d *inflating) Close() error {
	d.pipeline.Stop()
	d.own.close()
	return nil
}
