package meta

import (
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// IndexFactor is how many times its size an index may take once it is parsed.
const IndexFactor = 64

var errIndex = errors.New("its page index does not fit its pages")

func extentOf(at int64, size int32, fileSize int64) Extent {
	if at <= 0 || size <= 0 || at > fileSize-int64(size) {
		return Extent{}
	}
	return Extent{at, at + int64(size)}
}

// OffsetIndex returns where the places of the chunk's pages are listed.
func (c *Chunk) OffsetIndex(fileSize int64) Extent {
	return extentOf(c.offsetIndexAt, c.offsetIndexSize, fileSize)
}

// ColumnIndex returns where the statistics of the chunk's pages are listed.
func (c *Chunk) ColumnIndex(fileSize int64) Extent {
	return extentOf(c.columnIndexAt, c.columnIndexSize, fileSize)
}

// A Page is a page of data, which holds whole rows: [FirstRow, EndRow) of its group.
type Page struct {
	Extent
	FirstRow, EndRow int64
}

type wireLocation struct {
	At       int64 `thrift:"1,required"`
	Size     int32 `thrift:"2,required"`
	FirstRow int64 `thrift:"3,required"`
}

// ParseOffsetIndex returns the pages of a chunk of some rows. It fails unless they follow
// each other without a gap, up to the end of the chunk.
func ParseOffsetIndex(data []byte, c *Chunk, rows int64) (pages []Page, _ error) {
	var wire struct {
		Locations each[wireLocation] `thrift:"1,required"`
	}
	end, row := c.Start, int64(0)
	wire.Locations.take = func(l *wireLocation) error {
		isInChunk := l.At >= end && l.Size > 0 && l.At <= c.End-int64(l.Size)
		isNext := len(pages) == 0 && l.FirstRow == 0 || len(pages) > 0 && l.At == end && l.FirstRow >= row
		if !isInChunk || !isNext || l.FirstRow > rows {
			return errIndex
		}
		end, row = l.At+int64(l.Size), l.FirstRow
		if len(pages) > 0 {
			pages[len(pages)-1].EndRow = row
		}
		pages = append(pages, Page{Extent{l.At, end}, row, rows})
		return nil
	}
	if _, err := decode(data, &wire); err != nil || end != c.End {
		return nil, errIndex
	}
	return pages, nil
}

// ParseColumnIndex returns the statistics of each of a leaf's pages. They point into data.
func (f *Footer) ParseColumnIndex(data []byte, l *Leaf, pages []Page) ([]Statistics, error) {
	var wire struct {
		OnlyNulls []bool   `thrift:"1,required"`
		Mins      [][]byte `thrift:"2,required"`
		Maxes     [][]byte `thrift:"3,required"`
		Nulls     []int64  `thrift:"5"`
	}
	_, err := decode(data, &wire)
	if n := len(pages); err != nil || len(wire.OnlyNulls) != n || len(wire.Mins) != n || len(wire.Maxes) != n {
		return nil, errIndex
	}
	all := make([]Statistics, len(pages))
	for i, page := range pages {
		nulls := int64(-1)
		if len(wire.Nulls) == len(pages) {
			nulls = wire.Nulls[i]
		}
		s := Statistics{Min: wire.Mins[i], Max: wire.Maxes[i]}
		s.HasBounds = !wire.OnlyNulls[i] && len(s.Max) > 0 && f.trusts(l, typedBounds, s)
		s.HasNoNull = l.MaxDef == 0 || nulls == 0 && !wire.OnlyNulls[i] && f.writer.isTrusted
		// Some writers also mark a page for which they have no bounds, such as one of NaN.
		s.HasOnlyNulls = l.MaxDef > 0 && wire.OnlyNulls[i] && nulls == page.EndRow-page.FirstRow
		all[i] = s
	}
	return all, nil
}

// BloomStart returns an extent that holds the header of the chunk's bloom filter, and all
// of the filter if that is known to have no more than so many bytes.
func (c *Chunk) BloomStart(most int32, fileSize int64) Extent {
	const header = 32 // at most; and a block of that size follows it
	if c.bloomSize > 0 && c.bloomSize <= most {
		return extentOf(c.bloomAt, c.bloomSize, fileSize)
	}
	return extentOf(c.bloomAt, header, fileSize)
}

// ParseBloomHeader returns where the blocks of a chunk's bloom filter lie, or nothing
// if it is of a kind other than the usual: split blocks, xxHash, not compressed.
func ParseBloomHeader(data []byte, c *Chunk, fileSize int64) Extent {
	type firstKind struct {
		Is thrift.Null[struct{}] `thrift:"1"`
	}
	var wire struct {
		Size        int32     `thrift:"1,required"`
		Algorithm   firstKind `thrift:"2,required"`
		Hash        firstKind `thrift:"3,required"`
		Compression firstKind `thrift:"4,required"`
	}
	size, err := decode(data, &wire)
	isUsual := wire.Algorithm.Is.Valid && wire.Hash.Is.Valid && wire.Compression.Is.Valid
	agrees := c.bloomSize <= 0 || int64(c.bloomSize) == int64(size)+int64(wire.Size)
	if err != nil || !isUsual || !agrees || wire.Size%32 != 0 {
		return Extent{}
	}
	return extentOf(c.bloomAt+int64(size), wire.Size, fileSize)
}
