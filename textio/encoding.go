package textio

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// These encodings shift between no modes, so decoding can go on from any character.
var shiftless = regexp.MustCompile(`^(UTF-|EUC-|Shift JIS$|GBK$|GB18030$|Big5$)`)

// From returns a reader that converts r's text from the encoding e to UTF-8. The converted text
// cannot be split. From returns r itself if e is nil, or if the text had a byte-order mark, which
// overrides e.
func (r *Reader) From(e encoding.Encoding) *Reader {
	if e == nil || r.marked {
		return r
	}
	t := &transcoder{encoded: NewWindow(r), decoder: e.NewDecoder()}
	t.start(0)
	text := &Reader{Whole: true, src: r.src, marked: true, in: t, under: t.encoded}
	name, isNamed := e.(fmt.Stringer)
	_, isByteWise := e.(interface{ DecodeByte(byte) rune })
	if r.way != nil && isNamed && (isByteWise || shiftless.MatchString(name.String())) {
		t.way = &way{name: name.String() + " in " + r.way.name, isKeyed: r.way.isKeyed, reopen: t.reopen}
		t.way.restart(0)
		r.mark, text.way = t.addPoint, t.way
		_, _ = text.peek(1) // so that the decoder knows the order of bytes; any error comes again
	}
	return text
}

// transcoder is a codec.Reader over text that is decoded from another encoding. The entries of
// the encoded text are its points.
type transcoder struct {
	transform.NopResetter // the decoder keeps what it has learnt from the top
	encoded               *Window
	decoder               transform.Transformer
	way                   *way

	text       io.Reader
	buf        [8 << 10]byte
	used, made int64 // the offsets that the decoder has reached, in the encoded text and in its own
	offset     int64 // of the next chunk
}

func (t *transcoder) start(offset int64) {
	t.text, t.used, t.made, t.offset = transform.NewReader(t.encoded, t), t.encoded.Offset(), offset, offset
}

func (t *transcoder) reopen(from codec.Point, r *inputformat.RangeReader) (codec.Reader, error) {
	_, err := t.encoded.Enter(inputformat.Midway{From: &from.Entry, Reader: r, Mark: t.addPoint})
	t.start(from.Decoded)
	return t, err
}

func (t *transcoder) addPoint(e inputformat.Entry) { t.way.add(codec.Point{Entry: e, Decoded: t.made}) }

func (t *transcoder) Next() (codec.Chunk, error) {
	n, err := io.ReadAtLeast(t.text, t.buf[:], 1)
	t.offset += int64(n)
	return codec.Chunk{Bytes: t.buf[:n], Offset: t.offset - int64(n)}, err
}

// Transform is the decoder's, but pauses at the first character that ends past a due place.
func (t *transcoder) Transform(dst, src []byte, atEOF bool) (made, used int, err error) {
	n := int(min(max(t.encoded.text.Due()-t.used, 1), int64(len(src))))
	for ; ; n++ {
		made, used, err = t.decoder.Transform(dst, src[:n], atEOF && n == len(src))
		if used > 0 || n == len(src) || !errors.Is(err, transform.ErrShortSrc) {
			break
		}
	}
	t.used, t.made = t.used+int64(used), t.made+int64(made)
	t.encoded.text.Mark(t.used, nil)
	if n < len(src) && (err == nil || errors.Is(err, transform.ErrShortSrc)) {
		err = transform.ErrShortDst // which asks to be called again
	}
	return made, used, err
}

// Close leaves the encoded text to the reader.
func (t *transcoder) Close() {}
