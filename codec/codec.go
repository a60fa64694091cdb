// Package codec is the layer of decompression under every format.
//
// An object's first bytes decide its codec. Its name decides only for framings
// that have no reliable signature, and only if the bytes are not plainly text.
// All members, streams and frames are read. Truncation, bad checksums and bytes
// after the last stream are [inputformat.ErrCorrupt].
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
	// HadoopClasses name it in a SequenceFile's header. The first is written.
	HadoopClasses []string
	// Signature reports whether an object's first bytes are this codec's. If it
	// is nil, Extensions alone decide.
	Signature func(head []byte) bool

	// NewReader decodes all of r, and must fail if r ends early. A decoder that
	// needs more than gzip's 128 KiB asks the budget first.
	NewReader func(r io.Reader, budget Budget) (io.ReadCloser, error)
	// NewWriter may be nil. Closing the writer does not close w.
	NewWriter func(w io.Writer) (io.WriteCloser, error)
	// OpenBlocks, if set beside NewReader, makes objects splittable. It is for blocks
	// that can be found and decoded from anywhere. It decodes from the first block that
	// starts at or after r's offset and before src.End, if there is one, and goes on
	// to the end of the object. A chunk's Anchor is the start of its block, and its
	// Offset is -1.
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

// A Budget grants one decoder its memory. An [inputformat.Claim] is one.
type Budget interface {
	MaxScratch() int64
	// Reserve raises what the decoder has to n bytes in all.
	Reserve(n int64) error
}

// Spare is the Budget of a decoder that works ahead, on a spare core. It fails where a claim would wait.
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
	// Force, if set, is the codec of every object, and what it decodes is taken as
	// it is. [None] turns detection off.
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

// Detect returns the codec of an object, from its name alone if head is nil.
// A container that we know but cannot read has a codec whose Open refuses it.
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

// Nested returns an error if data that has been decoded once is still not text.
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
