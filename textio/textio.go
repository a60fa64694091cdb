// Package textio is for writing formats that read text. It turns a range of an object into chunks
// of UTF-8, each with its anchor. It decompresses up to four layers, drops a byte-order mark and
// decodes UTF-16.
//
// A format builds its layout on the result of [Layout], and reads with [Open]. A format that can be
// split takes chunks from the [Reader], and anchors each record at the last byte before the record.
// For a format that cannot be split, a [Window] is simpler. All its anchors are then 0, and
// [Reader.Mark] and [Reader.Enter] let a later read start at a restart point.
package textio

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/magic"
)

// BOM is UTF-8's byte-order mark.
const BOM = "\xef\xbb\xbf"

// Layout returns a layout that says whether an object's text can be split. The layout's Settings
// name the codec. Put your format's own settings in front:
//
//	layout := textio.Layout(f.Codecs, o, head)
//	layout.Settings = "myformat " + layout.Settings
func Layout(codecs codec.Set, o inputformat.Object, head []byte) inputformat.Layout {
	c := codecs.Detect(o.URL, head)
	layout := inputformat.Layout{Access: c.Access(), Settings: "codec=" + c.Name}
	switch {
	case c == codec.None && magic.UTF16(head):
		layout.Access = inputformat.Whole
	case c.OpenBlocks != nil: // only the decoded top can tell if it is UTF-16, or compressed again
		layout.Examine = func(src *inputformat.Source) (inputformat.Access, error) { return examine(src, codecs) }
	}
	return layout
}

func examine(src *inputformat.Source, codecs codec.Set) (inputformat.Access, error) {
	top, err := OpenTop(src, codecs)
	if err != nil {
		return 0, err
	}
	defer top.Close()
	if top.Whole {
		return inputformat.Whole, nil
	}
	return inputformat.Splittable, nil
}

// A Reader yields a range's text in chunks, each with its anchor.
type Reader struct {
	// Whole says that the text cannot be split, so every anchor is 0.
	Whole bool

	src     *inputformat.Source
	claim   *inputformat.Claim // for a large sample; nil until then
	in      codec.Reader
	pending []codec.Chunk
	err     error   // follows pending
	marked  bool    // the text had a byte-order mark
	under   *Window // the encoded text, if in decodes one

	way  *way                    // nil if there is none
	mark func(inputformat.Entry) // nil until entries are wanted
}

// Open returns the text from the first anchor in src's range on. If the text cannot be split and
// the range starts past 0, the Reader is empty.
func Open(src *inputformat.Source, codecs codec.Set) (*Reader, error) {
	if src.Start == 0 {
		return openFirst(src, codecs)
	}
	layout := Layout(codecs, src.Object, src.Head())
	if layout.Examine != nil && !src.Examined { // the format did not start from Layout
		var err error
		layout.Access, err = layout.Examine(src)
		if err != nil {
			return nil, err
		}
	}
	if layout.Access == inputformat.Whole {
		return &Reader{Whole: true, src: src, err: io.EOF}, nil
	}
	in, err := codecs.Detect(src.Object.URL, src.Head()).Open(src, src.Reader())
	if err != nil {
		return nil, err
	}
	return &Reader{src: src, in: in}, nil
}

// OpenTop returns the text from the top of the object, for reading a header.
func OpenTop(src *inputformat.Source, codecs codec.Set) (*Reader, error) {
	c := codecs.Detect(src.Object.URL, src.Head())
	in, err := c.Open(src, src.ReaderFrom(0, 0))
	if err != nil {
		return nil, err
	}
	return (&Reader{src: src, in: in}).asText(codecs, c)
}

// asText looks at the top of what c decodes. The result owns r. If it fails, it closes r.
func (r *Reader) asText(codecs codec.Set, c *codec.Codec) (_ *Reader, err error) {
	r.Whole = c.Access() == inputformat.Whole
	if c != codec.None && codecs.Force == nil {
		r, err = r.unwrap(codecs, c)
		if err != nil {
			return nil, err
		}
	}
	head, err := r.peek(len(BOM))
	switch {
	case err != nil && err != io.EOF:
		r.Close()
		return nil, err
	case magic.UTF16(head):
		return r.From(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)), nil
	case bytes.HasPrefix(head, []byte(BOM)):
		r.marked = true
		if r.way != nil && r.pending[0].Offset < 0 {
			r.way.unnumbered = int64(len(BOM))
		}
		r.discard(len(BOM))
	}
	return r, nil
}

// Sample returns up to n bytes of the unread text without consuming them, and reports whether they
// are all that is left. The bytes may span chunks, and are valid until the next call.
//
// If the data is corrupt after its first byte, Sample returns a shorter sample and no error. That
// way every range gets the same sample, and the records before the damage are delivered before Next
// reports the error.
func (r *Reader) Sample(n int) (sample []byte, all bool, _ error) {
	if r.claim == nil {
		r.claim = r.src.NewClaim()
	}
	if err := r.claim.Reserve(2 * int64(n)); err != nil { // the chunks, and them joined
		return nil, false, err
	}
	text, err := r.peek(n + 1)
	return sampleOf(text, n, err)
}

func sampleOf(text []byte, n int, end error) (sample []byte, all bool, _ error) {
	all = end == io.EOF
	if all || len(text) > 0 && errors.Is(end, inputformat.ErrCorrupt) {
		end = nil
	}
	return text[:min(n, len(text))], all, end
}

// peek returns at least n bytes, or else the reason.
func (r *Reader) peek(n int) ([]byte, error) {
	var joined []byte
	for i := 0; len(joined) < n; i++ {
		if i == len(r.pending) && !r.fetch() {
			return joined, r.err
		}
		if i == 0 && len(r.pending[0].Bytes) >= n {
			return r.pending[0].Bytes, nil
		}
		joined = append(joined, r.pending[i].Bytes...)
	}
	return joined, nil
}

// fetch adds a chunk to pending, and first copies the one that this would overwrite.
func (r *Reader) fetch() bool {
	if r.err != nil {
		return false
	}
	if n := len(r.pending); n > 0 {
		r.pending[n-1].Bytes = bytes.Clone(r.pending[n-1].Bytes)
	}
	var chunk codec.Chunk
	chunk, r.err = r.in.Next()
	if r.err == nil {
		r.pending = append(r.pending, chunk)
	}
	return r.err == nil
}

// discard drops n bytes that have been peeked at.
func (r *Reader) discard(n int) {
	for ; n > 0 && n >= len(r.pending[0].Bytes); r.pending = r.pending[1:] {
		n -= len(r.pending[0].Bytes)
	}
	if n > 0 {
		first := &r.pending[0]
		first.Bytes, first.Anchor = first.Bytes[n:], first.AnchorAt(n)
		if first.Offset >= 0 {
			first.Offset += int64(n)
		}
	}
}

// Next returns the next chunk, which is never empty, or io.EOF at the end of the text. The chunk's
// bytes are valid until the next call.
func (r *Reader) Next() (codec.Chunk, error) {
	if len(r.pending) == 0 && !r.fetch() {
		return codec.Chunk{}, r.err
	}
	chunk := r.pending[0]
	r.pending = r.pending[:copy(r.pending, r.pending[1:])]
	if r.Whole {
		chunk.Anchor, chunk.Stored = 0, false
	}
	return chunk, nil
}

// Close frees the decoder.
func (r *Reader) Close() {
	if r.in != nil {
		r.in.Close()
	}
	if r.under != nil {
		r.under.Close()
	}
	if r.claim != nil {
		r.claim.Release()
	}
}
