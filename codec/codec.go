// Package codec decompresses objects for every format. To add a codec or to force one, see [Set].
//
// # Detection
//
// An object's first bytes decide its codec, so a missing or wrong extension does no harm. The name
// decides only for codecs that have no reliable signature, and only if the bytes are not plainly
// text. Content-Encoding changes nothing.
//
//	gzip, bzip2, zstd, xz   by signature
//	snappy, lz4             by signature
//	snappy-java             by signature
//	zlib                    by its header and the bytes after it, or .deflate, .zlib, .zz
//	raw-deflate             .raw_deflate, or an extension of zlib if the start decodes
//	hadoop-snappy           .snappy, .hsnappy
//	hadoop-lz4              .lz4
//
// All members, streams and frames of an object are read. Raw deflate has only one stream. An empty
// object has no records.
//
// Any codec may hold another, up to [MaxLayers] in all, as when Firehose compresses the gzip of
// CloudWatch Logs. Such an object is one split. An inner codec with no signature needs its
// extension, as in a.raw_deflate.gz.
//
// LZO, UTF-32, 7z and other known containers fail with an [inputformat.ErrUnsupported] that names
// them, also inside a codec. So do Parquet, ORC, Avro and zip inside a codec.
//
// # Damage
//
// Truncation and a bad checksum are [inputformat.ErrCorrupt], and the partial record before the
// error is not delivered. Most codecs store their checksum last, so records that were delivered
// before the error may be damaged. With bzip2, each block is verified before its records are
// delivered. The checksum of a whole bzip2 stream shows only that no block is missing, and is
// verified only when one range reads the whole stream.
//
// Bytes after the last stream are ErrCorrupt too, and the message says that the data before them is
// sound. Zeros may pad gzip, zlib, raw deflate and bzip2. In multiples of four, zeros may also pad
// xz and Hadoop's blocks.
//
// Some damage cannot be detected:
//
//   - An object is cut off exactly between two streams. In Snappy's frames, snappy-java's streams
//     and Hadoop's blocks, a cut between two blocks does not show either.
//   - Raw deflate, snappy-java's streams and Hadoop's blocks have no checksum, and a frame of zstd
//     or LZ4 may lack one.
//   - A damaged zlib object of less than a few hundred bytes may pass for text, if its name has no
//     extension of zlib.
package codec

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/magic"
)

// A Codec is a compression format. To add your own, put it in a [Set].
type Codec struct {
	Name string
	// Extensions are the lower-case endings of its objects' names, such as ".gz".
	Extensions []string
	// HadoopClasses are the Java classes that name the codec in a SequenceFile's header. A writer
	// uses the first.
	HadoopClasses []string
	// Signature reports whether an object's first bytes are this codec's. If it
	// is nil, Extensions alone decide.
	Signature func(head []byte) bool

	// NewReader returns a reader that decodes all of r, and that fails if r ends early. A decoder
	// that needs more than 128 KiB of memory must first reserve it from budget.
	NewReader func(r io.Reader, budget Budget) (io.ReadCloser, error)
	// NewWriter returns a writer that compresses to w. Closing that writer does not close w.
	// NewWriter is nil for a codec that cannot write.
	NewWriter func(w io.Writer) (io.WriteCloser, error)
	// OpenBlocks, if set as well as NewReader, makes objects splittable. It is for a codec whose
	// blocks can be found and decoded from any offset. The Reader starts at the first block that
	// begins at or after r's offset and before src.End, if there is such a block, and goes on to
	// the end of the object. Each chunk's Anchor is the start of its block, and its Offset is -1.
	OpenBlocks func(src *inputformat.Source, r *inputformat.RangeReader) (Reader, error)

	// plausible is a signature too weak to go by without the name, such as the
	// first bytes of one in an object that was cut short.
	plausible func(head []byte) bool
	// follow is NewReader with points.
	follow decoding
}

// A decoding starts a decoder on the buffered input of a trail.
type decoding func(in *bufio.Reader, budget Budget, t *trail) (io.ReadCloser, error)

func (d decoding) fromTop(r io.Reader, budget Budget) (io.ReadCloser, error) {
	return d(bufio.NewReaderSize(r, xzLongestHeader), budget, nil) // which is r, if that is buffered already
}

// decodedBy completes a built-in codec.
func (c Codec) decodedBy(d decoding) *Codec {
	c.NewReader, c.follow = d.fromTop, d
	return &c
}

// A Budget grants one decoder its memory. An [inputformat.Claim] is a Budget, and describes the
// methods.
type Budget interface {
	MaxScratch() int64
	// Reserve raises the decoder's memory to n bytes in all.
	Reserve(n int64) error
}

// Spare is the Budget of a decoder that works ahead, on a spare core. Where the claim would wait
// for memory, Spare fails with [inputformat.ErrTooLarge].
type Spare struct{ *inputformat.Claim }

// Reserve implements [Budget].
func (s Spare) Reserve(n int64) error {
	if !s.TryReserve(n) {
		return fmt.Errorf("%w: there is no memory to spare", inputformat.ErrTooLarge)
	}
	return nil
}

// reserve claims what the data needs, which may be refused, and what the decoder
// uses besides, which is never the reason for that.
func reserve(budget Budget, needed, besides int64) error {
	most := budget.MaxScratch()
	return budget.Reserve(max(needed, min(min(needed, most)+besides, most)))
}

// None leaves bytes as they are.
var None = &Codec{Name: "none"}

func (c *Codec) String() string { return c.Name }

// Access says whether the codec's data can be split.
func (c *Codec) Access() inputformat.Access {
	if c == None || c.OpenBlocks != nil {
		return inputformat.Splittable
	}
	return inputformat.Whole
}

func (c *Codec) refusal() error {
	err := fmt.Errorf("%w: this is %s, which cannot be read as text", inputformat.ErrUnsupported, c.Name)
	return inputformat.Advise(err, inputformat.Remedy{When: "to leave it out", Field: "Filters"})
}

// A Set chooses each object's codec. The zero Set detects the built-in ones.
type Set struct {
	// Extra codecs are tried before the built-in ones.
	Extra []*Codec
	// Force, if set, is the codec of every object, and the only layer: its output is not checked
	// for another codec. Set it to [None] to turn detection off.
	Force *Codec
}

func (s Set) find(match func(*Codec) bool) *Codec {
	for _, codecs := range [][]*Codec{s.Extra, builtin, unreadable} {
		if i := slices.IndexFunc(codecs, match); i >= 0 {
			return codecs[i]
		}
	}
	return nil
}

// Detect returns the codec of an object, or [None] if the object is not compressed. If head is nil,
// the name alone decides. For a container that is known but cannot be read, such as 7z, Detect
// returns a codec whose Open fails with [inputformat.ErrUnsupported].
func (s Set) Detect(name string, head []byte) *Codec {
	if s.Force != nil {
		return s.Force
	}
	named := s.byExtension(name)
	signed := func(c *Codec) bool { return c.Signature != nil && c.Signature(head) }
	switch {
	case named != nil && (head == nil || signed(named)):
		return named
	case head == nil:
		return None
	}
	if c := s.find(signed); c != nil {
		return c
	}
	return s.guess(named, head)
}

// guess is for bytes with no signature. The codec that their name gives may be nil.
func (s Set) guess(named *Codec, head []byte) *Codec {
	hasOnlyItsName := named != nil && named.Signature == nil && slices.Contains(s.Extra, named)
	switch {
	case hasOnlyItsName:
		return named
	case isZlib(head):
		return Zlib
	case named == nil:
		return None
	case named == Zlib && isRawDeflate(head):
		return RawDeflate
	case magic.Binary(head): // and so the named codec's, perhaps damaged
		return named
	case named.plausible != nil && named.plausible(head):
		return named
	}
	return None
}

// Nested returns [inputformat.ErrUnsupported] if decoded, the first bytes of outer's output, show
// another codec or a container. It returns nil if a codec is forced.
func (s Set) Nested(outer *Codec, decoded []byte) error {
	if inner := s.Detect("", decoded); s.Force == nil && inner != None {
		err := fmt.Errorf("%w: this is %s inside %s, which cannot be read as text", inputformat.ErrUnsupported, inner, outer)
		return inputformat.Advise(err, inputformat.Remedy{When: "to leave it out", Field: "Filters"})
	}
	return nil
}

func (s Set) byExtension(name string) *Codec {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return nil
	}
	extension := strings.ToLower(name[dot:])
	return s.find(func(c *Codec) bool { return slices.Contains(c.Extensions, extension) })
}

// InnerExtension returns the ending that name had before it was compressed,
// in lower case: ".csv" for both "a.csv" and "a.CSV.gz.gz".
func (s Set) InnerExtension(name string) string {
	for c := s.byExtension(name); c != nil && c.NewReader != nil; c = s.byExtension(name) {
		name = name[:strings.LastIndexByte(name, '.')]
	}
	return strings.ToLower(path.Ext(name))
}

// ByName returns the codec with the given Name, or nil.
func (s Set) ByName(name string) *Codec {
	if name == None.Name {
		return None
	}
	return s.find(func(c *Codec) bool { return c.Name == name && c.NewReader != nil })
}

// ByHadoopClass returns the codec that Hadoop knows by a Java class name, or nil.
func (s Set) ByHadoopClass(class string) *Codec {
	return s.find(func(c *Codec) bool { return slices.Contains(c.HadoopClasses, class) })
}
