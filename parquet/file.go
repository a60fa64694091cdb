package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat"
)

const (
	signature, encrypted = "PAR1", "PARE"
	// tailSize holds most footers, which spares a second request.
	tailSize   = 32 << 10
	bufferSize = 16 << 10
	// A footer takes several times its size once it is parsed.
	footerFactor = 8
	// usualPage is what writers aim at, for a page or a dictionary.
	usualPage = 1 << 20
)

// file is an object whose footer has been read.
type file struct {
	*parquet.File
	root  *node
	bytes *fileBytes
}

// fileBytes serves parquet-go's reads: first of the footer, then of the columns.
type fileBytes struct {
	src     *inputformat.Source
	footer  []byte // the end of the object, while it is being opened
	columns *inputformat.Scatter
}

func (b *fileBytes) ReadAt(p []byte, offset int64) (int, error) {
	at := offset - (b.src.Object.Size - int64(len(b.footer)))
	switch {
	case b.columns != nil:
		return b.columns.ReadAt(p, offset)
	case at >= 0 && at+int64(len(p)) <= int64(len(b.footer)):
		return copy(p, b.footer[at:]), nil
	}
	return b.src.ReadAt(p, offset)
}

func openFile(src *inputformat.Source) (f *file, err error) {
	defer asCorrupt(&err)
	if head := src.Head(); string(head[:min(len(head), 3)]) != signature[:min(len(head), 3)] {
		return nil, fmt.Errorf("%w: this is not a Parquet file: it starts with %.8q", inputformat.ErrUnsupported, head)
	}
	f = &file{bytes: &fileBytes{src: src}}
	if err := f.bytes.holdFooter(); err != nil {
		return nil, err
	}
	f.File, err = parquet.OpenFile(f.bytes, src.Object.Size,
		parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(bufferSize))
	if err != nil {
		return nil, err
	}
	f.bytes.footer = nil
	f.root, err = parseSchema(f.Metadata().Schema)
	return f, err
}

// holdFooter fetches the footer, after checking its length.
func (b *fileBytes) holdFooter() error {
	size := b.src.Object.Size
	tail := make([]byte, min(size, tailSize))
	if _, err := b.src.ReadAt(tail, size-int64(len(tail))); err != nil {
		return err
	}
	switch end := string(tail[max(0, len(tail)-len(signature)):]); {
	case end == encrypted:
		return fmt.Errorf("%w: the Parquet file is encrypted", inputformat.ErrUnsupported)
	case end != signature || size < 12:
		return errors.New("it has no footer, so it is truncated")
	}
	length := int64(binary.LittleEndian.Uint32(tail[len(tail)-8:])) + 8
	switch {
	case length > size:
		return errors.New("its footer is longer than the file")
	case length > b.src.MaxRecord():
		return fmt.Errorf("%w: the Parquet footer has %d bytes, and the limit is %d", inputformat.ErrTooLarge, length, b.src.MaxRecord())
	}
	if err := b.src.NewClaim().Reserve(min(footerFactor*length, b.src.MaxScratch())); err != nil {
		return err
	}
	top := make([]byte, max(0, length-int64(len(tail))))
	_, err := b.src.ReadAt(top, size-length)
	b.footer = slices.Concat(top, tail)
	return err
}

// asCorrupt, deferred, blames the file for a panic in decoding it, and for any
// error of no other kind. The record reader puts a failed request's error in its place.
func asCorrupt(err *error) {
	if v := recover(); v != nil {
		*err = fmt.Errorf("%v", v)
	}
	switch e := *err; {
	case e == nil, e == io.EOF:
	case errors.Is(e, inputformat.ErrUnsupported), errors.Is(e, inputformat.ErrTooLarge):
	default:
		*err = fmt.Errorf("%w: as Parquet: %s", inputformat.ErrCorrupt, e.Error())
	}
}

// group is a row group that the range owns.
type group struct {
	parquet.RowGroup
	anchor int64
}

// extent returns where a column's pages lie.
func extent(c format.ColumnMetaData) (start, end int64) {
	start = cmp.Or(c.DictionaryPageOffset, c.DataPageOffset)
	return start, start + c.TotalCompressedSize
}

func (f *file) decoder(src *inputformat.Source, columns []*node) (_ *decoder, err error) {
	defer asCorrupt(&err)
	d := &decoder{row: newStruct(columns), maxRecord: src.MaxRecord()}
	for _, l := range d.row.leaves {
		if l.variant != "" {
			err := fmt.Errorf("%w: %q is a VARIANT", inputformat.ErrUnsupported, l.variant)
			return nil, inputformat.Advise(err, inputformat.Remedy{When: "to read the others", Field: "Columns"})
		}
	}
	var chunks [][]inputformat.Span
	var pages int64 // what those of the wanted columns may take at once
	anchor := int64(-1)
	for i, meta := range f.Metadata().RowGroups {
		if meta.NumRows <= 0 {
			continue
		}
		first := src.Object.Size
		for _, c := range meta.Columns {
			start, end := extent(c.MetaData)
			if start < int64(len(signature)) || end <= start || end > src.Object.Size || c.FilePath != "" {
				return nil, fmt.Errorf("a column of row group %d lies outside the file", i)
			}
			first = min(first, start)
		}
		if anchor < 0 {
			first = 0 // as for the first record of any object
		}
		anchor = max(anchor, first)
		if anchor < src.Start || anchor >= src.End {
			continue
		}
		spans, size, err := wantedOf(meta, d.row.leaves)
		if err != nil {
			return nil, err
		}
		chunks, pages = append(chunks, spans), max(pages, size)
		d.groups = append(d.groups, group{f.RowGroups()[i], anchor})
	}
	// The footer does not give the sizes of pages, so this is an estimate.
	if err := src.NewClaim().Reserve(min(pages, src.MaxScratch()/4)); err != nil {
		return nil, err
	}
	d.chunks = src.Scatter(chunks)
	f.bytes.columns = d.chunks
	return d, nil
}

// wantedOf returns where some columns of a row group lie, and the size of a page of each.
func wantedOf(meta format.RowGroup, leaves []*leaf) (spans []inputformat.Span, pages int64, _ error) {
	for _, leaf := range leaves {
		c := meta.Columns[leaf.column].MetaData
		if c.Codec == format.LZO || c.Codec == format.Lz4 {
			return nil, 0, fmt.Errorf("%w: Parquet's codec %s cannot be read", inputformat.ErrUnsupported, c.Codec)
		}
		start, end := extent(c)
		spans = append(spans, inputformat.Span{Start: start, End: end})
		pages += bufferSize + max(0, min(c.TotalUncompressedSize, usualPage))
	}
	return spans, pages, nil
}
