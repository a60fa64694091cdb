package codec

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/gzip"
)

// A member of gzip is framed here, because the libraries refuse a name or a
// comment of 512 bytes, and the format has no limit:
//
//	member = magic:24, flags:8, time:32, level:8, system:8, fields, deflate, CRC:32, length:32
//	fields = [size:16, extra], [name, 0], [comment, 0], [CRC of the header:16]
const (
	gzipMagic = "\x1f\x8b\x08"

	gzipHeaderCRC = 0x02
	gzipExtra     = 0x04
	gzipName      = 0x08
	gzipComment   = 0x10
	gzipReserved  = 0xe0
)

var (
	gzipMembers pool[gzipMember]
	gzipWriters pool[struct{ *gzip.Writer }]
)

func newGzipReader(in *bufio.Reader, _ Budget, t *trail) (io.ReadCloser, error) {
	z := gzipMembers.get()
	z.in = in
	if z.inflater.sum == nil {
		z.inflater.sum = crc32.NewIEEE().(checksum)
	}
	return z.inflater.members(&members{in: in, trail: t, mayBegin: agreesWith(gzipMagic)}, z, z.skipHeader, func() { gzipMembers.Put(z) })
}

// gzipMember decodes one member, and leaves its input at the next.
type gzipMember struct {
	in       *bufio.Reader
	inflater inflater
	crc      uint32 // of the header so far
}

func (z *gzipMember) skipHeader() error {
	z.crc = 0
	fixed, err := z.take(10)
	if err != nil {
		return err
	}
	flags := fixed[3]
	if !hasAt(fixed, 0, gzipMagic) || flags&gzipReserved != 0 {
		return gzip.ErrHeader
	}
	if flags&gzipExtra != 0 {
		err = z.skipExtra()
	}
	if flags&gzipName != 0 && err == nil {
		err = z.skipString()
	}
	if flags&gzipComment != 0 && err == nil {
		err = z.skipString()
	}
	if flags&gzipHeaderCRC != 0 && err == nil {
		err = z.checkHeader()
	}
	return err
}

// take returns the next n bytes of the header, and sums them.
func (z *gzipMember) take(n int) ([]byte, error) {
	data, err := take(z.in, n)
	z.sum(data)
	return data, err
}

func (z *gzipMember) sum(data []byte) { z.crc = crc32.Update(z.crc, crc32.IEEETable, data) }

func (z *gzipMember) skipExtra() error {
	size, err := z.take(2)
	if err != nil {
		return err
	}
	for left := int(binary.LittleEndian.Uint16(size)); left > 0 && err == nil; left -= z.in.Size() {
		_, err = z.take(min(left, z.in.Size()))
	}
	return err
}

func (z *gzipMember) skipString() error {
	for {
		part, err := z.in.ReadSlice(0)
		z.sum(part)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (z *gzipMember) checkHeader() error {
	want := uint16(z.crc)
	stored, err := z.take(2)
	if err == nil && binary.LittleEndian.Uint16(stored) != want {
		return gzip.ErrHeader
	}
	return err
}

func (z *gzipMember) Read(p []byte) (int, error) {
	n, err := z.inflater.Read(p)
	if err != io.EOF {
		return n, err
	}
	want := uint64(z.inflater.length)<<32 | uint64(z.inflater.sum.Sum32())
	trailer, err := take(z.in, 8)
	switch {
	case err != nil:
		return n, err
	case binary.LittleEndian.Uint64(trailer) != want:
		return n, gzip.ErrChecksum
	}
	return n, io.EOF
}

func newGzipWriter(w io.Writer) (io.WriteCloser, error) {
	z := gzipWriters.get()
	if z.Writer == nil {
		z.Writer = gzip.NewWriter(w)
	}
	z.Reset(w)
	return &recycledWriter{z, func() { gzipWriters.Put(z) }}, nil
}
