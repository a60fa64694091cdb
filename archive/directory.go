package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
)

// An entry is what a zip's central directory says of a file.
type entry struct {
	name         string
	start, end   int64 // of its header, and of the next entry's
	stored, size int64
	modified     time.Time
	sum          uint32
	method       uint16
	isEncrypted  bool
}

// A directory is the files of a zip, by offset.
type directory []entry

// The memory that an entry takes besides its name, and that archive/zip takes for each byte of the central directory.
const perEntry, perDirectoryByte = 112, 8

func readDirectory(src *inputformat.Source, kept *inputformat.Claim) (directory, error) {
	end := &zipEnd{src: src, claim: src.NewClaim(), start: src.Object.Size}
	defer end.claim.Release()
	all, err := zip.NewReader(end, src.Object.Size)
	if errors.Is(err, zip.ErrFormat) {
		err = errors.New("it has no central directory, so it is truncated")
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is ever a path here
		return nil, damaged(isZip, err)
	}
	if isDocument(all.File) {
		err := unsupported("this is a spreadsheet or another office document; save its sheets as CSV")
		return nil, inputformat.Advise(err, inputformat.Remedy{When: "to leave it out", Field: "Filters"})
	}
	if err := kept.Reserve(perEntry*int64(len(all.File)) + int64(len(end.bytes))); err != nil {
		return nil, err
	}
	entries := make(directory, len(all.File))
	for i, f := range all.File {
		entries[i] = entry{
			start: end.headerOffset(f), stored: int64(f.CompressedSize64), size: int64(f.UncompressedSize64),
			modified: f.Modified, sum: f.CRC32, method: f.Method, isEncrypted: f.Flags&1 != 0,
		}
		if name := cleanName(f.Name); f.Mode()&(fs.ModeDir|fs.ModeSymlink) == 0 && !strings.HasSuffix(name, "/") {
			entries[i].name = name
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.start, b.start) })
	if err := entries.setEnds(src.Object.Size); err != nil {
		return nil, damaged(isZip, err)
	}
	if len(entries) > 0 && end.hasZipAfter(&entries[len(entries)-1]) {
		return nil, damaged(isZip, errors.New("another zip follows its central directory"))
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return e.name == "" }), nil
}

// isDocument knows the files of Microsoft Office and of OpenDocument.
func isDocument(files []*zip.File) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(files, func(f *zip.File) bool { return f.Name == name })
	}
	return has("[Content_Types].xml") || has("mimetype") && has("content.xml")
}

// setEnds checks that no two entries share bytes, which would let a small archive hold any amount of data.
func (d directory) setEnds(end int64) error {
	const markerSize = 4 // some tools begin with a marker, for archives that could have spanned several disks
	for i := range slices.Backward(d) {
		e := &d[i]
		if e.start < 0 || e.stored < 0 || e.size < 0 || e.stored > end-e.start-headerSize {
			return errors.New("the members in its central directory overlap")
		}
		e.end, end = end, e.start
	}
	// The directory that was found may be that of another zip, which is stored in this one or follows it.
	if end > markerSize && (len(d) > 0 || end > maxEmptySize) {
		return errors.New("its central directory does not list its first member, so it is truncated or was joined to another")
	}
	return nil
}

// maxEmptySize is the size of a zip with no member and a short comment.
const maxEmptySize = 22 + headerSize

// A zipEnd serves archive/zip, which reads the central directory a few KiB at a time. It fetches all from the first offset that is asked for.
type zipEnd struct {
	src   *inputformat.Source
	claim *inputformat.Claim
	start int64
	bytes []byte // from the start to the end of the object

	isAsking bool // for the offset alone
	asked    int64
}

func (z *zipEnd) ReadAt(p []byte, offset int64) (int, error) {
	const tailSize = 32 << 10 // holds most directories, which spares a second request
	if z.isAsking {
		z.asked = offset
		return 0, errors.ErrUnsupported
	}
	if offset >= 0 && offset < z.start {
		size := z.src.Object.Size
		start := max(0, min(offset, size-tailSize))
		if err := z.claim.Reserve(perDirectoryByte * (size - start)); err != nil {
			return 0, err
		}
		grown := make([]byte, size-start)
		if _, err := z.src.ReadAt(grown[:z.start-start], start); err != nil {
			return 0, err
		}
		copy(grown[z.start-start:], z.bytes)
		z.start, z.bytes = start, grown
	}
	return bytes.NewReader(z.bytes).ReadAt(p, offset-z.start)
}

// hasZipAfter looks past the last member for the end of a directory, and then a further member. If two zips
// of one layout were joined, archive/zip reads the first directory in place of the second, and would lose the second zip.
func (z *zipEnd) hasZipAfter(last *entry) bool {
	rest := z.bytes[max(0, last.start+headerSize+last.stored-z.start):]
	_, afterDirectory, _ := bytes.Cut(rest, []byte("PK\x05\x06"))
	return bytes.Contains(afterDirectory, []byte("PK\x03\x04"))
}

// headerOffset returns where a file's header is. archive/zip does not say, but that is the offset at which DataOffset reads.
func (z *zipEnd) headerOffset(f *zip.File) int64 {
	z.isAsking = true
	_, _ = f.DataOffset() // fails, as it is meant to
	return z.asked
}
