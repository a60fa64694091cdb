package codec

import (
	"bufio"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
)

const gzipMagic = "\x1f\x8b\x08"

var (
	gzipReaders pool[gzip.Reader]
	gzipWriters pool[struct{ *gzip.Writer }]
	zlibReaders pool[struct{ io.ReadCloser }]
	zlibWriters pool[struct{ *zlib.Writer }]
)

func newGzipReader(r io.Reader, _ Budget) (io.ReadCloser, error) {
	z, in := gzipReaders.get(), buffered(r)
	begin := func() (io.Reader, error) {
		err := z.Reset(in)
		z.Multistream(false)
		return z, err
	}
	return &recycled{&members{in: in, begin: begin}, func() { gzipReaders.Put(z) }}, nil
}

func newZlibReader(r io.Reader, _ Budget) (io.ReadCloser, error) {
	z, in := zlibReaders.get(), buffered(r)
	begin := func() (_ io.Reader, err error) {
		if resetter, ok := z.ReadCloser.(zlib.Resetter); ok {
			return z.ReadCloser, resetter.Reset(in, nil)
		}
		z.ReadCloser, err = zlib.NewReader(in)
		return z.ReadCloser, err
	}
	return &recycled{&members{in: in, begin: begin}, func() { zlibReaders.Put(z) }}, nil
}

// looksLikeZlib checks the header, which some text passes too, and what follows it.
func looksLikeZlib(head []byte) bool {
	if len(head) <= 2 {
		return cutFrom("x\x01", "x\x5e", "x\x9c", "x\xda")(head)
	}
	hasHeader := head[0]&0x8f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0
	return hasHeader && (head[1] == 1 || !utf8.Valid(head))
}

// members reads one compressed member after another.
type members struct {
	in     *bufio.Reader
	begin  func() (io.Reader, error)
	member io.Reader // nil between members
	some   bool
}

func (m *members) Read(p []byte) (int, error) {
	if m.member == nil {
		if m.some {
			if err := m.findMore(); err != nil {
				return 0, err
			}
		}
		member, err := m.begin()
		if err != nil {
			return 0, noEOF(err)
		}
		m.member, m.some = member, true
	}
	n, err := m.member.Read(p)
	if err == io.EOF {
		m.member, err = nil, nil
	}
	return n, err
}

// findMore returns io.EOF if only padding is left. Zeros with data after them
// are a hole, which may have swallowed a member.
func (m *members) findMore() error {
	for padded := false; ; padded = true {
		switch b, err := m.in.ReadByte(); {
		case err != nil:
			return err
		case b != 0 && padded:
			return errors.New("zeros between members")
		case b != 0:
			return m.in.UnreadByte()
		}
	}
}

// noEOF is for places where the data must go on.
func noEOF(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

func newGzipWriter(w io.Writer) (io.WriteCloser, error) {
	z := gzipWriters.get()
	if z.Writer == nil {
		z.Writer = gzip.NewWriter(w)
	}
	z.Reset(w)
	return &recycledWriter{z, func() { gzipWriters.Put(z) }}, nil
}

func newZlibWriter(w io.Writer) (io.WriteCloser, error) {
	z := zlibWriters.get()
	if z.Writer == nil {
		z.Writer = zlib.NewWriter(w)
	}
	z.Reset(w)
	return &recycledWriter{z, func() { zlibWriters.Put(z) }}, nil
}
