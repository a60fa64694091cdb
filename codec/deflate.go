package codec

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"hash/adler32"
	"io"

	"github.com/klauspost/compress/zlib"
)

var (
	inflaters   pool[inflater]
	zlibStreams pool[zlibStream]
	zlibWriters pool[struct{ *zlib.Writer }]
)

// newRawDeflateReader reads one stream only. With no signature and no checksum,
// stray bytes after it could pass for a second.
func newRawDeflateReader(in *bufio.Reader, _ Budget, t *trail) (io.ReadCloser, error) {
	z := inflaters.get()
	never, noHeader := func([]byte) bool { return false }, func() error { return nil }
	return z.members(&members{in: in, trail: t, mayBegin: never}, z, noHeader, func() { inflaters.Put(z) })
}

func newZlibReader(in *bufio.Reader, _ Budget, t *trail) (io.ReadCloser, error) {
	z := zlibStreams.get()
	z.in = in
	if z.inflater.sum == nil {
		z.inflater.sum = adler32.New().(checksum)
	}
	return z.inflater.members(&members{in: in, trail: t, mayBegin: mayBeginZlib}, z, z.skipHeader, func() { zlibStreams.Put(z) })
}

// A zlibStream is framed here, since the library's reader cannot go on from a point:
//
//	stream = method:8, flags:8, [Adler-32 of a dictionary], deflate, Adler-32
type zlibStream struct {
	in       *bufio.Reader
	inflater inflater
}

func (z *zlibStream) skipHeader() error {
	const hasDictionary, ofNothing = 0x20, 1
	header, err := take(z.in, 2)
	switch {
	case err != nil:
		return err
	case !mayBeginZlib(header):
		return zlib.ErrHeader
	case header[1]&hasDictionary != 0:
		return z.expect(ofNothing, zlib.ErrDictionary)
	}
	return nil
}

func (z *zlibStream) Read(p []byte) (int, error) {
	n, err := z.inflater.Read(p)
	if err == io.EOF {
		err = cmp.Or(z.expect(z.inflater.sum.Sum32(), zlib.ErrChecksum), io.EOF)
	}
	return n, err
}

func (z *zlibStream) expect(sum uint32, otherwise error) error {
	stored, err := take(z.in, 4)
	if err == nil && binary.BigEndian.Uint32(stored) != sum {
		return otherwise
	}
	return err
}

// mayBeginZlib checks as much of the two bytes of zlib's header as there is.
func mayBeginZlib(head []byte) bool {
	namesDeflate := len(head) > 0 && head[0]&0x8f == 8
	return namesDeflate && (len(head) == 1 || (int(head[0])<<8|int(head[1]))%31 == 0)
}

func newZlibWriter(w io.Writer) (io.WriteCloser, error) {
	z := zlibWriters.get()
	if z.Writer == nil {
		z.Writer = zlib.NewWriter(w)
	}
	z.Reset(w)
	return &recycledWriter{z, func() { zlibWriters.Put(z) }}, nil
}
