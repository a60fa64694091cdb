package seqfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/magic"
	"github.com/inputformat/inputformat/internal/syncmark"
)

const (
	signature  = "SEQ"
	syncEscape = "\xff\xff\xff\xff"
	maxHeader  = 4 << 20
)

// Compression is the layout of a file's pairs.
type Compression int

// The three layouts.
const (
	Uncompressed Compression = iota
	RecordCompressed
	BlockCompressed
)

func (c Compression) String() string {
	switch c {
	case RecordCompressed:
		return "record-compressed"
	case BlockCompressed:
		return "block-compressed"
	}
	return "uncompressed"
}

// A Header is the start of a SequenceFile.
type Header struct {
	Version              int
	KeyClass, ValueClass string // Java class names
	Compression          Compression
	CodecClass           string // empty if uncompressed
	Metadata             map[string]string
	Sync                 [16]byte

	keyText, valueText appendText
}

// String describes the header in one line.
func (h *Header) String() string {
	s := fmt.Sprintf("SequenceFile version %d, %s → %s, %s", h.Version, h.KeyClass, h.ValueClass, h.Compression)
	if h.Compression != Uncompressed {
		s += " with " + h.CodecClass
	}
	if len(h.Metadata) > 0 {
		s += ", metadata " + strings.TrimPrefix(fmt.Sprintf("%q", h.Metadata), "map")
	}
	return s
}

// Detect reports whether an object's first bytes are those of a SequenceFile of
// any version.
func Detect(head []byte) bool { return magic.SequenceFile(head) }

// ReadHeader reads the header at the start of r, and perhaps some bytes past it.
func ReadHeader(r io.Reader) (*Header, error) { return readHeader(bufio.NewReader(r)) }

// byteReader is what the parsers of headers and numbers need.
type byteReader interface {
	io.Reader
	io.ByteReader
}

func readHeader(r byteReader) (*Header, error) {
	p := &headerParser{r: r, room: maxHeader}
	start := p.bytes(int64(len(signature) + 1))
	if !strings.HasPrefix(signature, start[:min(len(start), len(signature))]) || p.err == nil && start[len(signature)] >= '\t' {
		err := fmt.Errorf("%w: this is not a SequenceFile: it starts with %q", inputformat.ErrUnsupported, start)
		return nil, inputformat.Advise(err, inputformat.Remedy{When: "to leave it out", Field: "Filters"})
	}
	if p.err != nil {
		return nil, noEOF(p.err)
	}
	h := &Header{Version: int(start[len(signature)])}
	if h.Version != 5 && h.Version != 6 {
		return nil, fmt.Errorf("%w: this SequenceFile has version %d, and only 5 and 6 can be read", inputformat.ErrUnsupported, h.Version)
	}
	h.KeyClass, h.ValueClass = p.text(), p.text()
	h.keyText, h.valueText = textOf(h.KeyClass), textOf(h.ValueClass)
	switch flags := p.bytes(2); flags {
	case "\x00\x00":
	case "\x01\x00":
		h.Compression, h.CodecClass = RecordCompressed, p.text()
	case "\x01\x01":
		h.Compression, h.CodecClass = BlockCompressed, p.text()
	default:
		p.fail(corrupt("the header's compression flags are %q", flags))
	}
	if h.Version >= 6 {
		h.Metadata = p.metadata()
	}
	copy(h.Sync[:], p.bytes(int64(len(h.Sync))))
	if p.err != nil {
		return nil, noEOF(p.err)
	}
	return h, nil
}

// headerParser stops at its first error.
type headerParser struct {
	r    byteReader
	room int64
	err  error
}

func (p *headerParser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *headerParser) bytes(n int64) string {
	const overhead = 16 // of a string, so that empty ones are limited too
	if n < 0 {
		p.fail(corrupt("a length in the header is %d", n))
	} else if n > p.room-overhead {
		p.fail(fmt.Errorf("%w: the SequenceFile's header is longer than the limit of %d bytes", inputformat.ErrTooLarge, maxHeader))
	}
	if p.err != nil {
		return ""
	}
	p.room -= n + overhead
	var s strings.Builder
	_, p.err = io.CopyN(&s, p.r, n)
	return s.String()
}

func (p *headerParser) text() string {
	n, err := readVLong(p.r)
	p.fail(err)
	return p.bytes(n)
}

func (p *headerParser) metadata() map[string]string {
	count := p.bytes(4)
	if p.err != nil {
		return nil
	}
	metadata := map[string]string{}
	for n := binary.BigEndian.Uint32([]byte(count)); n > 0 && p.err == nil; n-- {
		name := p.text()
		metadata[name] = p.text()
	}
	return metadata
}

func (h *Header) append(b []byte) []byte {
	b = append(append(b, signature...), byte(h.Version))
	b = Text.Encode(Text.Encode(b, h.KeyClass), h.ValueClass)
	b = Boolean.Encode(Boolean.Encode(b, h.Compression != Uncompressed), h.Compression == BlockCompressed)
	if h.Compression != Uncompressed {
		b = Text.Encode(b, h.CodecClass)
	}
	b = Int.Encode(b, int32(len(h.Metadata)))
	for _, name := range slices.Sorted(maps.Keys(h.Metadata)) {
		b = Text.Encode(Text.Encode(b, name), h.Metadata[name])
	}
	return append(b, h.Sync[:]...)
}

func (h *Header) syncMark() []byte { return append([]byte(syncEscape), h.Sync[:]...) }

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", inputformat.ErrCorrupt, fmt.Sprintf(format, args...))
}

// noEOF is for places where the file must go on.
func noEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return syncmark.ErrTruncated
	}
	return err
}
