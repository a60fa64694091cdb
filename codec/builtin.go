package codec

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"sync"
)

const hadoopPackage = "org.apache.hadoop.io.compress."

// The built-in codecs. All but XZ, RawDeflate and SnappyJava can write.
var (
	Gzip = Codec{
		Name: "gzip", Extensions: []string{".gz", ".gzip", ".bgz"}, HadoopClasses: []string{hadoopPackage + "GzipCodec"},
		Signature: startsWith(gzipMagic), plausible: cutFrom(gzipMagic), NewWriter: newGzipWriter,
	}.decodedBy(newGzipReader)
	// Zlib is Hadoop's default codec.
	Zlib = Codec{
		Name: "zlib", Extensions: []string{".deflate", ".zlib", ".zz"}, HadoopClasses: []string{hadoopPackage + "DefaultCodec", hadoopPackage + "DeflateCodec"},
		plausible: mayBeZlib, NewWriter: newZlibWriter,
	}.decodedBy(newZlibReader)
	// RawDeflate is deflate with no header and no checksum, as Snowflake and .NET write it.
	RawDeflate = Codec{Name: "raw-deflate", Extensions: []string{".raw_deflate"}, plausible: mayBeRawDeflate}.decodedBy(newRawDeflateReader)
	// Bzip2 is the one built-in codec whose objects can be split.
	Bzip2 = &Codec{
		Name: "bzip2", Extensions: []string{".bz2", ".bzip2"}, HadoopClasses: []string{hadoopPackage + "BZip2Codec"},
		Signature: isBzip2, plausible: isCutBzip2, NewReader: newBzip2Reader, NewWriter: newBzip2Writer, OpenBlocks: openBzip2Blocks,
	}
	Zstd = Codec{
		Name: "zstd", Extensions: []string{".zst", ".zstd"}, HadoopClasses: []string{hadoopPackage + "ZStandardCodec"},
		Signature: isZstd, plausible: cutFrom(zstdMagic, skippableMagic), NewWriter: newZstdWriter,
	}.decodedBy(newZstdReader)
	XZ = Codec{
		Name: "xz", Extensions: []string{".xz"},
		Signature: startsWith(xzMagic), plausible: cutFrom(xzMagic),
	}.decodedBy(newXZReader)
	// Snappy is Snappy's own frame format, or that of its extension S2.
	Snappy = Codec{
		Name: "snappy", Extensions: []string{".sz", ".s2"},
		Signature: startsWith(snappyMagic, s2Magic), plausible: cutFrom(snappyMagic), NewWriter: newSnappyWriter,
	}.decodedBy(newSnappyReader)
	// SnappyJava is the stream format of the library snappy-java, which Firehose calls Snappy.
	SnappyJava = Codec{Name: "snappy-java", Signature: startsWith(snappyJavaMagic)}.decodedBy(newSnappyJavaReader)
	// LZ4 is LZ4's own frame format.
	LZ4 = Codec{Name: "lz4", Signature: isLZ4, NewWriter: newLZ4Writer}.decodedBy(newLZ4Reader)
	// HadoopSnappy is Snappy in Hadoop's blocks.
	HadoopSnappy = Codec{
		Name: "hadoop-snappy", Extensions: []string{".snappy", ".hsnappy"}, HadoopClasses: []string{hadoopPackage + "SnappyCodec"},
		plausible: cutFrom(snappyMagic, snappyJavaMagic), NewWriter: snappyPieces.newWriter,
	}.decodedBy(snappyPieces.newReader)
	// HadoopLZ4 is LZ4 in Hadoop's blocks.
	HadoopLZ4 = Codec{
		Name: "hadoop-lz4", Extensions: []string{".lz4"}, HadoopClasses: []string{hadoopPackage + "Lz4Codec"},
		plausible: cutFrom(lz4Magic, lz4LegacyMagic), NewWriter: lz4Pieces.newWriter,
	}.decodedBy(lz4Pieces.newReader)
)

var builtin = []*Codec{Gzip, Zlib, RawDeflate, Bzip2, LZ4, Zstd, XZ, Snappy, SnappyJava, HadoopSnappy, HadoopLZ4}

// Names returns the names of the built-in codecs, and of [None].
func Names() []string {
	names := []string{None.Name}
	for _, c := range builtin {
		names = append(names, c.Name)
	}
	return names
}

func startsWith(magics ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return hasAt(head, 0, magic) })
	}
}

func hasAt(head []byte, offset int, magic string) bool {
	return len(head) >= offset+len(magic) && string(head[offset:offset+len(magic)]) == magic
}

func cutFrom(magics ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return strings.HasPrefix(magic, string(head)) })
	}
}

// agreesWith is for data that starts with one of the magics, or ends within it.
func agreesWith(magics ...string) func([]byte) bool {
	return func(head []byte) bool { return startsWith(magics...)(head) || cutFrom(magics...)(head) }
}

// pool keeps decoders and encoders of one type for reuse.
type pool[T any] struct{ sync.Pool }

func (p *pool[T]) get() *T {
	if v, ok := p.Get().(*T); ok {
		return v
	}
	return new(T)
}

// peek returns the next n bytes, or fewer at the end of the data.
func peek(in *bufio.Reader, n int) ([]byte, error) {
	head, err := in.Peek(n)
	if err == io.EOF {
		err = nil
	}
	return head, err
}

// take returns the next n bytes, which must fit the buffer. They are valid until the next are read.
func take(in *bufio.Reader, n int) ([]byte, error) {
	head, err := in.Peek(n)
	if err != nil {
		return nil, noEOF(err)
	}
	_, err = in.Discard(n)
	return head, err
}

// recycled is a decoder that goes back to its pool when closed.
type recycled struct {
	io.Reader
	recycle func()
}

func (r *recycled) Close() error {
	if r.Reader != nil {
		r.Reader = nil
		r.recycle()
	}
	return nil
}

// recycledWriter is the same for an encoder.
type recycledWriter struct {
	io.WriteCloser
	recycle func()
}

func (w *recycledWriter) Close() error {
	encoder := w.WriteCloser
	if encoder == nil {
		return nil
	}
	w.WriteCloser = nil
	defer w.recycle()
	return encoder.Close()
}
