package archive

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sort"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

const (
	// headerSize is that of a member's own header, without its name.
	headerSize = 30
	// Members that are not chosen are read past if they have up to so many bytes. That is faster than a new request.
	maxGap = 256 << 10
)

// methods are the ways in which a member may be compressed, by their numbers.
var methods = map[uint16]*codec.Codec{zip.Store: codec.None, zip.Deflate: codec.RawDeflate, 12: codec.Bzip2, 93: codec.Zstd, 95: codec.XZ}

// refusedMethods have names that a user may know.
var refusedMethods = map[uint16]string{9: "Deflate64, as Windows compresses large files", 14: "LZMA", 98: "PPMd"}

// A zipFile is the [container] of a zip. Each member is anchored at its header.
type zipFile struct {
	src     *inputformat.Source
	entries directory                // that are chosen and owned, and yet to be read
	stored  *inputformat.RangeReader // reads on from member to member; nil at first
}

// openZip chooses among all the zip's members only once, for all its ranges.
func openZip(src *inputformat.Source, choice *choice, start, end int64) (*zipFile, error) {
	key := struct {
		object inputformat.Range
		globs  string
	}{src.Object.Range(0, 0), fmt.Sprintf("%q", choice.globs)}
	chosen, err := inputformat.OnceFor(src, key, func(kept *inputformat.Claim) (directory, error) {
		all, err := readDirectory(src, kept)
		if err != nil {
			return nil, err
		}
		return all.choose(src, choice)
	})
	if err != nil {
		return nil, err
	}
	return &zipFile{src: src, entries: chosen[chosen.countBefore(start):chosen.countBefore(end)]}, nil
}

// choose returns the wanted entries, in the memory of the directory.
func (d directory) choose(src *inputformat.Source, choice *choice) (directory, error) {
	claim := src.NewClaim()
	defer claim.Release()
	if err := claim.Reserve(perChosen * int64(len(d))); err != nil {
		return nil, err
	}
	chosen := d[:0]
	for _, e := range d {
		isWanted, err := choice.wants(e.name)
		if err != nil {
			return nil, inMember(e.name, -1, err)
		}
		if isWanted {
			chosen = append(chosen, e)
		}
	}
	return chosen, choice.checkFound()
}

// countBefore returns how many entries start before an offset.
func (d directory) countBefore(offset int64) int {
	return sort.Search(len(d), func(i int) bool { return d[i].start >= offset })
}

func (f *zipFile) next() (inputformat.Member, error) {
	if len(f.entries) == 0 {
		return inputformat.Member{}, io.EOF
	}
	e, isFirst := &f.entries[0], true
	m := inputformat.Member{Name: e.name, Size: e.size, Modified: e.modified, Anchor: e.start}
	m.Open = func() (io.ReadCloser, error) {
		if isFirst {
			isFirst = false
			return f.open(e, f.stored, nil)
		}
		again := f.src.ReaderFrom(e.start, e.start)
		return f.open(e, again, again)
	}
	err := cmp.Or(e.checkReadable(), f.moveTo(e.start))
	f.entries = f.entries[1:]
	return m, err
}

func (e *entry) checkReadable() error {
	switch {
	case e.isEncrypted:
		return unsupported("it is encrypted")
	case methods[e.method] == nil:
		return unsupported("its method of compression is %s, which cannot be read", cmp.Or(refusedMethods[e.method], fmt.Sprint(e.method)))
	}
	return nil
}

// moveTo puts the reader at the next member. A new reader fetches ahead over all the members that follow without a large gap.
func (f *zipFile) moveTo(offset int64) error {
	if f.stored != nil && offset-f.stored.Offset() <= maxGap {
		_, err := io.CopyN(io.Discard, f.stored, offset-f.stored.Offset())
		return err
	}
	f.close()
	end := offset
	for i := 0; i < len(f.entries) && f.entries[i].start-end <= maxGap; i++ {
		end = f.entries[i].end
	}
	f.stored = f.src.ReaderFrom(offset, end)
	return nil
}

func (f *zipFile) close() {
	if f.stored != nil {
		_ = f.stored.Close() // never fails
	}
}

// open reads a member from a reader that stands at the member's header. The result closes owned, which may be nil.
func (f *zipFile) open(e *entry, stored *inputformat.RangeReader, owned io.Closer) (io.ReadCloser, error) {
	r := &zipMember{entry: e, claim: f.src.NewClaim()}
	if owned != nil {
		r.closers = append(r.closers, owned)
	}
	err := e.skipHeader(stored)
	r.bytes = io.LimitReader(stored, e.stored)
	if c := methods[e.method]; err == nil && c != codec.None {
		const inputSize = 32 << 10
		var decoder io.ReadCloser
		decoder, err = c.NewReader(bufio.NewReaderSize(r.bytes, int(min(e.stored, inputSize))), r.claim)
		if err == nil {
			r.bytes, r.closers = decoder, append(r.closers, decoder)
		}
	}
	if err != nil {
		return nil, damaged(isZip, cmp.Or(err, r.Close()))
	}
	return r, nil
}

// skipHeader takes no more from the header than its length, since a writer that streams leaves the sizes and the checksum out.
func (e *entry) skipHeader(stored io.Reader) error {
	var header [headerSize]byte
	if _, err := io.ReadFull(stored, header[:]); err != nil {
		return err
	}
	nameAndExtra := int64(binary.LittleEndian.Uint16(header[26:])) + int64(binary.LittleEndian.Uint16(header[28:]))
	if string(header[:4]) != "PK\x03\x04" || e.start+headerSize+nameAndExtra+e.stored > e.end {
		return errors.New("the member's header does not fit the central directory")
	}
	_, err := io.CopyN(io.Discard, stored, nameAndExtra)
	return err
}

// A zipMember holds a member's bytes against its size and checksum.
type zipMember struct {
	*entry
	bytes    io.Reader
	claim    *inputformat.Claim
	closers  []io.Closer
	read     int64
	sumSoFar uint32
}

func (r *zipMember) Read(p []byte) (int, error) {
	n, err := r.bytes.Read(p)
	r.read, r.sumSoFar = r.read+int64(n), crc32.Update(r.sumSoFar, crc32.IEEETable, p[:n])
	switch {
	case r.read > r.size, err == io.EOF && (r.read < r.size || r.sumSoFar != r.sum):
		return 0, damaged(isZip, errors.New("the member does not match its size and checksum"))
	case err != nil && err != io.EOF:
		return n, damaged(isZip, err)
	}
	return n, err
}

func (r *zipMember) Close() (err error) {
	for _, c := range r.closers {
		err = errors.Join(err, c.Close())
	}
	r.claim.Release()
	return err
}
