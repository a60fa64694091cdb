package seqfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/syncmark"
)

// decoder reads the pairs of one range, in any of the layouts.
type decoder struct {
	src       *inputformat.Source
	in        syncmark.Cursor
	header    *Header
	headerEnd int64
	maxLength int64
	inflater  *inflater // nil if uncompressed

	anchor int64 // at least src.End once the range is done
	marked bool  // a sync mark has just been read

	// What is left of a block.
	pairs                                  int64
	keyLengths, keys, valueLengths, values []byte
}

func (f Views) open(src *inputformat.Source) (*decoder, error) {
	d := &decoder{src: src, in: syncmark.NewCursor(src, src.Reader()), maxLength: f.MaxLength}
	if d.maxLength <= 0 {
		d.maxLength = src.MaxRecord()
	}
	top := &d.in
	if src.Start > 0 {
		top = new(syncmark.NewCursor(src, src.ReaderFrom(0, 0)))
	}
	var err error
	d.header, err = readHeader(top)
	if err != nil {
		return nil, err
	}
	d.headerEnd = top.Offset()
	if src.Start > 0 {
		err := d.enter()
		if err == io.EOF {
			d.anchor = src.End
		} else if err != nil {
			return nil, err
		}
	}
	if d.header.Compression != Uncompressed {
		c := codec.Set{Extra: f.Codecs}.ByHadoopClass(d.header.CodecClass)
		if c == nil || c.NewReader == nil {
			return nil, fmt.Errorf("%w: the SequenceFile's codec, %q, is not one that can be read", inputformat.ErrUnsupported, d.header.CodecClass)
		}
		d.inflater = newInflater(c, src)
	}
	return d, nil
}

// enter moves past the range's first sync mark. One right after the header does
// not count: its pairs are the file's first, and anchored at 0.
func (d *decoder) enter() (err error) {
	_, err = io.CopyN(io.Discard, &d.in, max(0, d.headerEnd+1-d.src.Start))
	if err == nil {
		d.anchor, err = d.in.Find(d.header.syncMark(), d.src.End)
	}
	d.marked = true
	return err
}

func (d *decoder) Next(view *View) (int64, error) {
	view.Header = d.header
	// Most pairs of an uncompressed file lie whole in the buffer.
	if buf := d.in.Buf; d.inflater == nil && len(buf) >= 8 && d.anchor < d.src.End {
		length, keyLength := int64(binary.BigEndian.Uint32(buf)), int64(binary.BigEndian.Uint32(buf[4:]))
		if end := 8 + length; keyLength <= length && end <= int64(len(buf)) && length <= d.maxLength {
			view.Key, view.Value, d.in.Buf = buf[8:8+keyLength:8+keyLength], buf[8+keyLength:end:end], buf[end:]
			return d.anchor, nil
		}
	}
	for d.pairs == 0 {
		if d.anchor >= d.src.End {
			return 0, io.EOF
		}
		at := d.in.Offset()
		found, err := d.step(view)
		if err != nil {
			return at, err
		}
		if found {
			return d.anchor, nil
		}
	}
	return d.anchor, d.nextOfBlock(view)
}

// step reads what comes next: a sync mark, a block, or a pair that stands alone.
func (d *decoder) step(view *View) (foundPair bool, _ error) {
	inBlocks := d.header.Compression == BlockCompressed
	if inBlocks && d.marked {
		d.marked = false
		return false, noEOF(d.readBlock())
	}
	if d.in.Left() == 0 {
		return false, io.EOF
	}
	length, err := d.readLength()
	switch {
	case err != nil:
		return false, err
	case length == -1:
		return false, d.readSync()
	case inBlocks:
		return false, corrupt("a block has no sync mark")
	default:
		return true, d.readPair(length, view)
	}
}

func (d *decoder) readLength() (int, error) {
	word, err := d.in.Take(4)
	if err != nil {
		return 0, err
	}
	return int(int32(binary.BigEndian.Uint32(word))), nil
}

// readSync checks a mark even if it ends the range: the next range cannot find
// a damaged one, and would pass over its pairs in silence.
func (d *decoder) readSync() error {
	at := d.in.Offset() - int64(len(syncEscape))
	sync, err := d.in.Take(len(d.header.Sync))
	if err != nil {
		return err
	}
	if !bytes.Equal(sync, d.header.Sync[:]) {
		return corrupt("a sync mark is not the header's")
	}
	d.marked = true
	if at > d.headerEnd {
		d.anchor = at
	}
	return nil
}

func (d *decoder) readPair(length int, view *View) error {
	keyLength, err := d.readLength()
	switch {
	case err != nil:
		return err
	case keyLength < 0 || keyLength > length:
		return corrupt("a pair of %d bytes has a key of %d", length, keyLength)
	case int64(length) > d.in.Left():
		return syncmark.ErrTruncated
	case int64(length) > d.maxLength:
		return d.tooLong()
	}
	pair, err := d.in.Take(length)
	if err != nil {
		return err
	}
	view.Key, view.Value = pair[:keyLength:keyLength], pair[keyLength:]
	if d.inflater == nil {
		return nil
	}
	view.Value, err = d.inflater.value(view.Value, d.maxLength-int64(keyLength))
	if errors.Is(err, errOverLimit) {
		return d.tooLong()
	}
	return err
}

func (d *decoder) tooLong() error {
	err := fmt.Errorf("%w: a pair is longer than the limit of %d bytes", inputformat.ErrTooLarge, d.maxLength)
	return inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "MaxLength"})
}

func (d *decoder) readBlock() error {
	pairs, err := readVLong(&d.in)
	if err != nil {
		return err
	}
	for i, part := range []*[]byte{&d.keyLengths, &d.keys, &d.valueLengths, &d.values} {
		size, err := readVLong(&d.in)
		switch {
		case err != nil:
			return err
		case size < 0:
			return corrupt("a part of a block has %d bytes", size)
		case size > d.in.Left():
			return syncmark.ErrTruncated
		}
		*part, err = d.inflater.part(i, &d.in, size)
		if err != nil {
			return err
		}
	}
	// Snappy and LZ4 have no checksum, so at least see that the parts fit.
	if !addsUp(d.keyLengths, pairs, len(d.keys)) || !addsUp(d.valueLengths, pairs, len(d.values)) {
		return corrupt("the lengths in a block of %d pairs do not add up", pairs)
	}
	d.pairs = pairs
	return nil
}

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

func (d *decoder) nextOfBlock(view *View) error {
	k, keySize := vlong(d.keyLengths)
	v, valueSize := vlong(d.valueLengths)
	if k+v > d.maxLength {
		return d.tooLong()
	}
	view.Key, view.Value = d.keys[:k:k], d.values[:v:v]
	d.keyLengths, d.keys, d.valueLengths, d.values = d.keyLengths[keySize:], d.keys[k:], d.valueLengths[valueSize:], d.values[v:]
	d.pairs--
	return nil
}

func (d *decoder) Close() error {
	if d.inflater != nil {
		d.inflater.close()
	}
	return nil
}
