package meta

import (
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Statistics are what is sure about the values of a chunk or a page.
type Statistics struct {
	// Min and Max are encoded as PLAIN, without a length. They say nothing of NaN.
	// Writers cut long ones short, so a value may pass Max if it starts with that.
	Min, Max  []byte
	HasBounds bool

	HasNoNull, HasOnlyNulls bool
}

type wireStatistics struct {
	SignedMax []byte             `thrift:"1"`
	SignedMin []byte             `thrift:"2"`
	Nulls     thrift.Null[int64] `thrift:"3"`
	Max       []byte             `thrift:"5"`
	Min       []byte             `thrift:"6"`
}

// boundsSource is the pair of fields that a chunk's bounds were in.
type boundsSource uint8

const (
	noBounds     boundsSource = iota
	signedBounds              // the first, whose writers compared everything as signed
	typedBounds
)

func (p *footerParser) keepStatistics(c *Chunk, wire *wireStatistics) error {
	c.nulls = -1
	if wire.Nulls.Valid {
		c.nulls = wire.Nulls.V
	}
	least, most := wire.Min, wire.Max
	switch {
	case least != nil && most != nil:
		c.boundsFrom = typedBounds
	case wire.SignedMin != nil && wire.SignedMax != nil:
		c.boundsFrom, least, most = signedBounds, wire.SignedMin, wire.SignedMax
	default:
		return nil
	}
	least, most = least[:min(len(least), math.MaxUint8)], most[:min(len(most), math.MaxUint8)]
	if err := p.grow(int64(len(least)+len(most)) * 5 / 4); err != nil {
		return err
	}
	c.boundsAt, c.minSize, c.maxSize = uint32(len(p.bounds)), uint8(len(least)), uint8(len(most))
	p.bounds = append(append(p.bounds, least...), most...)
	return nil
}

// Statistics returns those of a leaf's chunk.
func (f *Footer) Statistics(l *Leaf, c *Chunk) Statistics {
	bounds := f.bounds[c.boundsAt:]
	s := Statistics{Min: bounds[:c.minSize], Max: bounds[c.minSize:][:c.maxSize]}
	isMisjoined := f.writer.misjoinsBounds && (l.IsFloat() || l.Kind == Decimal && l.HasBytes())
	s.HasBounds = !isMisjoined && f.trusts(l, c.boundsFrom, s)
	// Writers that gather no statistics may yet say that there are no nulls.
	s.HasNoNull = l.MaxDef == 0 || c.nulls == 0 && c.boundsFrom != noBounds && f.writer.isTrusted
	s.HasOnlyNulls = l.MaxDef > 0 && c.nulls == c.Values && c.boundsFrom == noBounds
	return s
}

// trusts reports whether bounds follow the order of a leaf's values. These bounds are not trusted:
//
//   - Bounds of strings, bytes, decimals stored as bytes and unsigned numbers, if they are in the old fields or the
//     file states no order for the column. Old writers compared such values as signed.
//   - Bounds of INT96 and of intervals, which follow no sure order.
//   - Bounds of the wrong size, and bounds of a decimal that may have been truncated.
//   - Bounds that the file's [writer] is known to get wrong.
//
// Package where also drops bounds before 1900 in Spark's legacy calendar. [tabular.Comparison.MayMeet] ignores bounds
// that are NaN or the wrong way round, and allows for a string's maximum that was truncated.
func (f *Footer) trusts(l *Leaf, source boundsSource, s Statistics) bool {
	width := l.Width
	isWhole := len(s.Min) == width && len(s.Max) == width
	isOrdered := source == typedBounds && l.Index < len(f.isOrdered) && f.isOrdered[l.Index]
	switch {
	case source == noBounds, l.Kind == Int96, l.Kind == Interval, l.IsFloat() && !f.writer.isTrusted:
		return false
	case l.Kind == String, l.Kind == Bytes, l.Kind == UUID:
		return isOrdered
	case l.Kind == Decimal && l.HasBytes():
		mayBeCut := l.Physical == format.ByteArray && max(len(s.Min), len(s.Max)) >= 16 || min(len(s.Min), len(s.Max)) == 0
		return isOrdered && !f.writer.misordersDecimals && !mayBeCut && (isWhole || l.Physical == format.ByteArray)
	case l.Kind == Uint, l.Kind == Float16:
		return isOrdered && isWhole
	}
	return isWhole
}
