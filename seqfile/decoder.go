package seqfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/syncmark"
)

// A decoder reads one range as it is stored. That is all for a file that is not compressed; an [inflating] decoder takes it from there.
type decoder struct {
	src       *inputformat.Source
	in        syncmark.Cursor
	header    *Header
	headerEnd int64
	maxLength int64

	anchor int64 // at least src.End once the range is done
	marked bool  // a sync mark has just been read
}

func (f Views) open(src *inputformat.Source) (inputformat.Decoder[View], *Header, error) {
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
		return nil, nil, err
	}
	d.headerEnd = top.Offset()
	if src.Start > 0 {
		err := d.enter()
		if err == io.EOF {
			d.anchor = src.End
		} else if err != nil {
			return nil, nil, err
		}
	}
	if d.header.Compression != Uncompressed {
		c := codec.Set{Extra: f.Codecs}.ByHadoopClass(d.header.CodecClass)
		if c == nil || c.NewReader == nil {
			return nil, nil, fmt.Errorf("%w: the SequenceFile's codec, %q, is not one that can be read", inputformat.ErrUnsupported, d.header.CodecClass)
		}
		return newInflating(d, c), d.header, nil
	}
	return d, d.header, nil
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
	if buf := d.in.Buf; len(buf) >= 8 && d.anchor < d.src.End {
		length, keyLength := int64(binary.BigEndian.Uint32(buf)), int64(binary.BigEndian.Uint32(buf[4:]))
		if end := 8 + length; keyLength <= length && end <= int64(len(buf)) && length <= d.maxLength {
			view.Key, view.Value, d.in.Buf = buf[8:8+keyLength:8+keyLength], buf[8+keyLength:end:end], buf[end:]
			return d.anchor, nil
		}
	}
	at, err := d.nextStored(view)
	if err != nil {
		return at, err
	}
	return d.anchor, nil
}

// nextStored passes sync marks, and then reads a pair or stops at a block. It returns the offset of that, or of a fault.
func (d *decoder) nextStored(view *View) (at int64, _ error) {
	inBlocks := d.header.Compression == BlockCompressed
	for {
		at = d.in.Offset()
		switch {
		case d.anchor >= d.src.End:
			return 0, io.EOF
		case inBlocks && d.marked:
			d.marked = false
			return at, nil
		case d.in.Left() == 0:
			return at, io.EOF
		}
		length, err := d.readLength()
		switch {
		case err != nil:
		case length == -1:
			err = d.readSync()
		case inBlocks:
			err = corrupt("a block has no sync mark")
		default:
			return at, d.readPair(length, view)
		}
		if err != nil {
			return at, err
		}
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
	return nil
}

func (d *decoder) tooLong() error {
	err := fmt.Errorf("%w: a pair is longer than the limit of %d bytes", inputformat.ErrTooLarge, d.maxLength)
	return inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "MaxLength"})
}

func (d *decoder) Close() error { return nil }
