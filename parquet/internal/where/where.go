// Package where finds the row groups and pages of a Parquet file that may meet a predicate. It goes by
// statistics, bloom filters and the page index, so that most rows are never fetched.
package where

import (
	"cmp"
	"encoding/binary"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/parquet/internal/vectors"
	"github.com/inputformat/inputformat/tabular"
)

// A Filter is a predicate that is made ready for one file.
type Filter struct {
	footer      *meta.Footer
	predicate   *tabular.Predicate
	nextRow     func(from int64) int64 // see [tabular.Request]
	comparisons []*comparison          // those that statistics apply to, in the order of the predicate
	readied     map[*tabular.Predicate]*comparison
}

// A comparison tests a leaf that is in no list.
type comparison struct {
	*tabular.Comparison
	field  *meta.Node
	leaf   *meta.Leaf
	hashes []uint64 // if only the values with these hashes in a bloom filter meet it; else nil
}

// New returns the filter of a file.
func New(footer *meta.Footer, r tabular.Request) *Filter {
	f := &Filter{footer: footer, predicate: cmp.Or(r.Predicate, &tabular.Predicate{}), nextRow: r.NextRow, readied: map[*tabular.Predicate]*comparison{}}
	f.ready(f.predicate)
	return f
}

func (f *Filter) ready(p *tabular.Predicate) {
	for _, term := range p.Terms {
		f.ready(term)
	}
	field := f.footer.Root
	for _, i := range p.Path {
		field = field.Children[i]
	}
	if p.Comparison != nil && field.Shape == meta.Scalar && field.Leaf.MaxRep == 0 {
		f.readied[p] = &comparison{p.Comparison, field, field.Leaf, f.hashesOf(p.Comparison, field)}
		f.comparisons = append(f.comparisons, f.readied[p])
	}
}

// mayMeet reports false if no row with some statistics meets a comparison.
func (f *Filter) mayMeet(c *comparison, s meta.Statistics) bool {
	bounds := tabular.Bounds{HasNoNull: s.HasNoNull, HasOnlyNulls: s.HasOnlyNulls}
	if s.HasBounds && !s.HasOnlyNulls {
		bounds.Min, bounds.Max = f.boundsOf(c.field, s)
	}
	return c.MayMeet(bounds)
}

// boundsOf returns the least and the greatest value as a row would hold them, or nil if they cannot be relied on.
func (f *Filter) boundsOf(field *meta.Node, s meta.Statistics) (least, most any) {
	var stored column.Stored
	l := field.Leaf
	for _, bound := range [][]byte{s.Min, s.Max} {
		switch {
		case l.Kind == meta.UUID && len(bound) != l.Width:
			return nil, nil
		case l.HasBytes():
			stored.Strings = append(stored.Strings, string(bound))
		case len(bound) == 8:
			stored.Words = append(stored.Words, int64(binary.LittleEndian.Uint64(bound)))
		case len(bound) == 4:
			stored.Words = append(stored.Words, int64(int32(binary.LittleEndian.Uint32(bound))))
		default:
			stored.Words = append(stored.Words, int64(bound[0]))
		}
	}
	// The change of calendar can change the order of old times.
	if vectors.IsLegacy(l, f.footer.Calendar) && !sparktime.IsSettled(stored.Words[0], cmp.Or(l.Unit, sparktime.Day)) {
		return nil, nil
	}
	values, err := vectors.Values(field, f.footer.Calendar, stored)
	if err != nil {
		return nil, nil
	}
	return values[0], values[1]
}
