package column

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/footprint"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

var errOverrun = errors.New("a page runs past the end of its column")

// A File is what the columns of one range share. It belongs to one goroutine.
type File struct {
	src     *inputformat.Source
	footer  *meta.Footer
	bytes   *inputformat.Scatter
	memory  *footprint.Memory
	joined  footprint.Buffer // for stored bytes that came in several requests
	readers []*Reader
	tasks   *inputformat.Tasks[*earlyPage]
}

// NewFile reads the pages that a scatter fetches.
func NewFile(src *inputformat.Source, footer *meta.Footer, bytes *inputformat.Scatter, memory *footprint.Memory) *File {
	return &File{src: src, footer: footer, bytes: bytes, memory: memory, tasks: inputformat.NewTasks[*earlyPage](src)}
}

// Close frees the buffers of the file and its readers.
func (f *File) Close() {
	f.tasks.Stop()
	f.joined.Free(f.memory)
	for _, r := range f.readers {
		r.body.Free(f.memory)
	}
}

// page is a page whose header has been read.
type page struct {
	meta.PageHeader
	meta.Extent // of what follows that
}

func (p *page) isDictionary() bool { return p.Type == format.DictionaryPage }

// view returns n stored bytes, which are valid until the next call.
func (f *File) view(at int64, n int) ([]byte, error) {
	return f.joined.View(f.memory, f.bytes, at, n)
}

// readHeader reads that of the page at an offset, which must end by another.
func (f *File) readHeader(p *page, at, end int64) error {
	data, err := f.bytes.Peek(at)
	if err != nil {
		return err
	}
	most := max(0, end-at)
	size, err := p.Parse(data[:min(int64(len(data)), most)])
	if errors.Is(err, io.ErrUnexpectedEOF) && int64(len(data)) < most {
		size, err = p.ParseFrom(io.NewSectionReader(f.bytes, at, most))
	}
	if err != nil {
		return fmt.Errorf("in the header of a page: %w", err)
	}
	p.Start, p.End = at+size, at+size+int64(p.Compressed)
	if p.End > end {
		return errOverrun
	}
	return nil
}

// readBody fills to with a page, decompressed.
func (f *File) readBody(to []byte, p *page, codec format.CompressionCodec) error {
	if p.Compressed == 0 {
		return sized(0, to, nil)
	}
	stored, err := f.view(p.Start, int(p.Compressed))
	if err != nil {
		return err
	}
	return p.decode(to, stored, codec)
}

// decode is safe for concurrent use.
func (p *page) decode(to, stored []byte, codec format.CompressionCodec) error {
	if p.CRC != 0 && crc32.ChecksumIEEE(stored) != uint32(p.CRC) {
		return errors.New("a page does not match its checksum")
	}
	if p.Type == format.DataPageV2 { // whose levels are never compressed
		levels := int64(p.V2.RepSize) + int64(p.V2.DefSize)
		if levels > int64(min(len(stored), len(to))) {
			return errSize
		}
		copy(to, stored[:levels])
		to, stored = to[levels:], stored[levels:]
		if isCompressed, says := p.V2.IsCompressed.Get(); says && !isCompressed {
			codec = format.Uncompressed
		}
	}
	return decompress(codec, to, stored)
}
