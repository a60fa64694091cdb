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
)

// file is an object whose footer has been read.
type file struct {
	*parquet.File
	root   *node
	pieces *pieces
}

func openFile(src *inputformat.Source) (f *file, err error) {
	defer asCorrupt(&err)
	if head := src.Head(); string(head[:min(len(head), 3)]) != signature[:min(len(head), 3)] {
		return nil, fmt.Errorf("%w: this is not a Parquet file: it starts with %.8q", inputformat.ErrUnsupported, head)
	}
	f = &file{pieces: &pieces{src: src}}
	if err := f.pieces.holdFooter(); err != nil {
		return nil, err
	}
	f.File, err = parquet.OpenFile(f.pieces, src.Object.Size,
		parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(bufferSize))
	if err != nil {
		return nil, err
	}
	f.pieces.footer = nil
	f.root, err = parseSchema(f.Metadata().Schema)
	return f, err
}

// holdFooter fetches the footer, after checking its length.
func (p *pieces) holdFooter() error {
	size := p.src.Object.Size
	tail := make([]byte, min(size, tailSize))
	if _, err := p.src.ReadAt(tail, size-int64(len(tail))); err != nil {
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
	case length > p.src.MaxRecord():
		return fmt.Errorf("%w: the Parquet footer has %d bytes, and the limit is %d", inputformat.ErrTooLarge, length, p.src.MaxRecord())
	}
	top := make([]byte, max(0, length-int64(len(tail))))
	_, err := p.src.ReadAt(top, size-length)
	p.footer = slices.Concat(top, tail)
	return err
}

// asCorrupt, deferred, blames the file for a panic in decoding it, and for any
// error of no other kind. The record reader puts a failed request's error in its place.
func asCorrupt(err *error) {
	if v := recover(); v != nil {
		*err = fmt.Errorf("%v", v)
	}
	switch e := *err; {
	case e == nil, e == io.EOF: //nolint:errorlint // a wrapped EOF is a fault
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

func (f *file) decoder(src *inputformat.Source, columns []*node) (_ inputformat.Decoder[Row], err error) {
	defer asCorrupt(&err)
	d := &decoder{pieces: f.pieces, row: newStruct(columns), maxRecord: src.MaxRecord()}
	for _, l := range d.row.leaves {
		if l.variant != "" {
			return nil, fmt.Errorf("%w: %q is a VARIANT; pick other Columns (--columns)", inputformat.ErrUnsupported, l.variant)
		}
	}
	var chunks []span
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
		if anchor = max(anchor, first); anchor < src.Start || anchor >= src.End {
			continue
		}
		for _, leaf := range d.row.leaves {
			c := meta.Columns[leaf.column].MetaData
			if c.Codec == format.LZO || c.Codec == format.Lz4 {
				return nil, fmt.Errorf("%w: Parquet's codec %s cannot be read", inputformat.ErrUnsupported, c.Codec)
			}
			start, end := extent(c)
			chunks = append(chunks, span{start, end, len(d.groups)})
		}
		d.groups = append(d.groups, group{f.RowGroups()[i], anchor})
	}
	if err := f.pieces.plan(chunks, len(d.row.leaves)); err != nil {
		return nil, err
	}
	return d, nil
}
