// Package meta reads all of a Parquet file that is not values: the footer with its
// schema and statistics, the headers of pages, and the indexes.
//
//	PAR1 │ row group │ row group │ … │ indexes │ footer │ its length │ PAR1
//	     └ a chunk of pages for each column
//
// Thrift is decoded by parquet-go, into structs of only the fields that a reader
// needs. Few are required, since writers differ in what they leave out.
package meta

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat/internal/sparktime"
)

// Magic starts and ends a file.
const Magic = "PAR1"

// A Footer describes a file. It does not point into the bytes that it was read from.
type Footer struct {
	Root     *Node
	Leaves   []*Leaf
	Groups   []Group // those that have rows
	Rows     int64
	Calendar sparktime.Calendar

	writer    writer
	isOrdered []bool // by leaf: the writer says that bounds follow the order of the type
	bounds    []byte // of all chunks
}

// A Group is a row group.
type Group struct {
	Anchor         int64 // where it starts; for the first, 0
	FirstRow, Rows int64
	Chunks         []Chunk // by leaf
}

// An Extent is where something lies in the file. It is zero if there is no such thing.
type Extent struct{ Start, End int64 }

// Size returns its number of bytes.
func (e Extent) Size() int64 { return e.End - e.Start }

// A Chunk is the pages of one column in one row group. A footer may have a million,
// so it is kept small.
type Chunk struct {
	Extent
	Values int64 // with the nulls
	nulls  int64 // or -1

	columnIndexAt, offsetIndexAt, bloomAt       int64
	columnIndexSize, offsetIndexSize, bloomSize int32

	Uncompressed  int32 // the size of all pages, as far as it fits
	pages         uint16
	codec         uint8
	IsEncrypted   bool
	hasDictionary bool // as far as the footer says

	boundsAt         uint32
	minSize, maxSize uint8
	boundsFrom       boundsSource
}

// Codec returns how the pages are compressed.
func (c *Chunk) Codec() format.CompressionCodec { return format.CompressionCodec(c.codec) }

// PageSize guesses what a page and the dictionary take once they are decompressed.
func (c *Chunk) PageSize() int64 {
	return min(int64(c.Uncompressed), 2*int64(c.Uncompressed)/int64(max(c.pages, 1)))
}

type wireFooter struct {
	Schema    each[format.SchemaElement] `thrift:"2,required"`
	Rows      int64                      `thrift:"3"`
	Groups    each[wireGroup]            `thrift:"4,required"`
	KeyValues each[wireKeyValue]         `thrift:"5"`
	CreatedBy string                     `thrift:"6"`
	Orders    each[wireOrder]            `thrift:"7"`
}

type wireKeyValue struct {
	Key   string `thrift:"1"`
	Value string `thrift:"2"`
}

type wireOrder struct {
	ByType  thrift.Null[struct{}] `thrift:"1"`
	IEEE754 thrift.Null[struct{}] `thrift:"2"`
}

type wireGroup struct {
	Chunks each[wireChunk] `thrift:"1,required"`
	Rows   int64           `thrift:"3,required"`
}

type wireChunk struct {
	FilePath        string                `thrift:"1"`
	Column          wireColumn            `thrift:"3"`
	OffsetIndexAt   int64                 `thrift:"4"`
	OffsetIndexSize int32                 `thrift:"5"`
	ColumnIndexAt   int64                 `thrift:"6"`
	ColumnIndexSize int32                 `thrift:"7"`
	Crypto          thrift.Null[struct{}] `thrift:"8"`
}

type wireColumn struct {
	Codec        int32               `thrift:"4,required"`
	Values       int64               `thrift:"5,required"`
	Uncompressed int64               `thrift:"6"`
	Compressed   int64               `thrift:"7,required"`
	DataAt       int64               `thrift:"9,required"`
	DictionaryAt int64               `thrift:"11"`
	Statistics   wireStatistics      `thrift:"12"`
	PageCounts   each[wirePageCount] `thrift:"13"`
	BloomAt      int64               `thrift:"14"`
	BloomSize    int32               `thrift:"15"`
}

type wirePageCount struct {
	Count int32 `thrift:"3"`
}

// footerParser builds a footer as its parts are decoded.
type footerParser struct {
	*Footer
	fileSize int64
	reserve  func(total int64) error
	size     int64 // of the footer so far

	elements  []format.SchemaElement
	keyValues map[string]string
	group     partialGroup
	pages     int64 // of the chunk at hand
}

// partialGroup is what the chunks so far say of their row group.
type partialGroup struct {
	Group
	misplaced error // which is no fault if the group has no rows
}

// ParseFooter reads the footer of a file of some size. It tells reserve what the
// result will take so far, before it allocates that.
func ParseFooter(data []byte, fileSize int64, reserve func(total int64) error) (*Footer, error) {
	p := &footerParser{Footer: &Footer{}, fileSize: fileSize, reserve: reserve, keyValues: map[string]string{}}
	var wire wireFooter
	wire.Schema.take, wire.KeyValues.take, wire.Orders.take = p.takeElement, p.takeKeyValue, p.takeOrder
	wire.Groups.take, wire.Groups.blank.Chunks.take = p.takeGroup, p.takeChunk
	wire.Groups.blank.Chunks.blank.Column.PageCounts.take = p.takePageCount
	size, err := decode(data, &wire)
	if err != nil {
		return nil, fmt.Errorf("in the footer: %w", err)
	}
	// Damage can make the rest of a footer pass for fields that are not known, or for its end.
	const signature = 28 // follows that of a file with encrypted columns
	if wire.Rows > p.Rows || len(data)-size > signature {
		return nil, errors.New("a part of the footer is lost")
	}
	p.writer = writerOf(wire.CreatedBy)
	p.Calendar = sparktime.CalendarOf(p.keyValues, p.writer.isParquetMR)
	p.dropDoubtfulIndexes()
	if err := p.finishSchema(); err != nil {
		return nil, err
	}
	p.noteDurations(p.keyValues[arrowKey])
	p.noteSparkVariants(p.keyValues[sparktime.SchemaKey])
	p.Root.setTypes()
	return p.Footer, nil
}

func (p *footerParser) grow(n int64) error {
	p.size += n
	return p.reserve(p.size)
}

func (p *footerParser) takeElement(e *format.SchemaElement) error {
	const sizeOfColumn = 640 // its element, nodes and leaf
	if err := p.grow(sizeOfColumn + int64(len(e.Name))); err != nil {
		return err
	}
	p.elements = append(p.elements, *e)
	return nil
}

func (p *footerParser) finishSchema() (err error) {
	if p.Root == nil {
		p.Root, p.Leaves, err = parseSchema(p.elements)
	}
	return err
}

func (p *footerParser) takeKeyValue(pair *wireKeyValue) error {
	if sparktime.IsKey(pair.Key) || pair.Key == arrowKey {
		p.keyValues[pair.Key] = pair.Value
	}
	return nil
}

func (p *footerParser) takeOrder(o *wireOrder) error {
	p.isOrdered = append(p.isOrdered, o.ByType.Valid || o.IEEE754.Valid)
	return nil
}

func (p *footerParser) takePageCount(c *wirePageCount) error {
	p.pages += int64(max(c.Count, 0))
	return nil
}

var errChunks = errors.New("a row group has other columns than the schema")

func (p *footerParser) takeChunk(wire *wireChunk) error {
	if err := p.finishSchema(); err != nil {
		return err
	}
	g := &p.group
	if g.Chunks == nil {
		if err := p.grow(int64(unsafe.Sizeof(Group{}))*2 + int64(len(p.Leaves))*int64(unsafe.Sizeof(Chunk{}))); err != nil {
			return err
		}
		g.Chunks, g.Anchor = make([]Chunk, 0, len(p.Leaves)), p.fileSize
	}
	if len(g.Chunks) == len(p.Leaves) {
		return errChunks
	}
	column := &wire.Column
	c := Chunk{
		Extent: column.extent(), Values: column.Values, IsEncrypted: wire.Crypto.Valid, hasDictionary: column.DictionaryAt > 0,
		Uncompressed: int32(max(0, min(column.Uncompressed, math.MaxInt32))), pages: uint16(min(p.pages, math.MaxUint16)),
		codec:         uint8(min(uint32(column.Codec), math.MaxUint8)),
		columnIndexAt: wire.ColumnIndexAt, offsetIndexAt: wire.OffsetIndexAt, bloomAt: column.BloomAt,
		columnIndexSize: wire.ColumnIndexSize, offsetIndexSize: wire.OffsetIndexSize, bloomSize: column.BloomSize,
	}
	if c.Start < int64(len(Magic)) || c.End <= c.Start || c.End > p.fileSize || wire.FilePath != "" {
		g.misplaced = errors.New("a column of a row group lies outside the file")
	}
	if err := p.keepStatistics(&c, &column.Statistics); err != nil {
		return err
	}
	g.Chunks, g.Anchor, p.pages = append(g.Chunks, c), min(g.Anchor, column.anchor()), 0
	return nil
}

// anchor is part of stored checkpoints, and so stays as it is where extent knows better.
func (c *wireColumn) anchor() int64 {
	if c.DictionaryAt >= int64(len(Magic)) {
		return c.DictionaryAt
	}
	return c.DataAt
}

// extent disbelieves a dictionary at 0 or behind the data, which old writers claim
// when there is none.
func (c *wireColumn) extent() Extent {
	start := min(c.anchor(), cmp.Or(c.DataAt, math.MaxInt64))
	return Extent{start, start + c.Compressed}
}

func (p *footerParser) takeGroup(wire *wireGroup) error {
	g := p.group
	g.Rows, p.group = wire.Rows, partialGroup{}
	if err := p.finishSchema(); err != nil {
		return err
	}
	// The rows are counted from the footer alone, so it must agree with itself.
	for i, c := range g.Chunks {
		mayHaveMore := p.Leaves[i].MaxRep > 0 && g.Rows > 0
		if g.Rows < 0 || c.Values < g.Rows || c.Values > g.Rows && !mayHaveMore {
			return fmt.Errorf("a row group of %d rows has %d values in the column %q", g.Rows, c.Values, p.Leaves[i].Path())
		}
	}
	switch {
	case g.Rows == 0, len(p.Leaves) == 0:
		return nil
	case len(g.Chunks) != len(p.Leaves):
		return errChunks
	case len(p.Groups) == 0:
		g.Anchor = 0 // as for the first record of any object
	default:
		g.Anchor = max(g.Anchor, p.Groups[len(p.Groups)-1].Anchor)
	}
	g.FirstRow, p.Rows = p.Rows, p.Rows+g.Rows
	p.Groups = append(p.Groups, g.Group)
	return g.misplaced
}
