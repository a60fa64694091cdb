package parquet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/fill"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/parquet/internal/where"
)

// A plan is what a range has to read, as far as the footer tells.
type plan struct {
	*file
	fillers       []fill.Filler
	wantedColumns *column.Set   // that those read
	filter        *where.Filter // or nil

	leaves []*meta.Leaf // of both, in the order of the file
	groups []*where.Group
}

func newPlan(r reading, src *inputformat.Source) (*plan, error) {
	f, err := openFor(r, src)
	if err != nil {
		return nil, err
	}
	b, fillers, err := r.bind(f)
	if err != nil {
		return nil, err
	}
	p := &plan{file: f, fillers: fillers, wantedColumns: &b.Columns, leaves: slices.Clone(b.Columns.Leaves)}
	for i, g := range f.Groups {
		if g.Anchor >= src.Start && g.Anchor < src.End {
			p.groups = append(p.groups, where.Whole(&f.Groups[i]))
		}
	}
	if src.Object.Where != "" || f.hasDeletes() {
		if err := p.addFilter(r); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(p.leaves, func(a, b *meta.Leaf) int { return cmp.Compare(a.Index, b.Index) })
	p.leaves = slices.Compact(p.leaves)
	return p, p.checkReadable()
}

// spansAhead returns the bytes of each group, unless an index may yet rule out most of them.
func spansAhead(r reading, src *inputformat.Source) ([][]inputformat.Span, error) {
	// No footer is fetched only to be found too large.
	if _, err := openWithin(src, src.MaxScratch()/parsedFactor); err != nil {
		return nil, err
	}
	p, err := newPlan(r, src)
	if err != nil || p.filter != nil && p.filter.HasIndexes(p.groups, src.Object.Size) {
		return nil, err
	}
	return p.spans(), nil
}

func (p *plan) addFilter(r reading) error {
	p.filter = where.New(p.Footer)
	if p.src.Object.Where != "" {
		if err := p.filter.Require(p.src, p.root, func(column string) error { return r.lacks(p.header(), column) }); err != nil {
			return err
		}
	}
	if p.hasDeletes() {
		if err := p.filter.Exclude(p.view); err != nil {
			return err
		}
	}
	p.leaves, p.groups = append(p.leaves, p.filter.Columns.Leaves...), p.filter.Narrow(p.groups)
	return nil
}

// checkReadable refuses the columns that cannot be read, before any row.
func (p *plan) checkReadable() error {
	for _, l := range p.leaves {
		if l.Variant != nil {
			return inputformat.Advise(fmt.Errorf("%w: %q is a VARIANT", inputformat.ErrUnsupported, l.Variant.Name), readOthers)
		}
		for _, g := range p.groups {
			if err := column.CheckCodec(g.Chunks[l.Index].Codec()); err != nil {
				return err
			}
		}
	}
	return p.checkEncryption(p.leaves)
}

// spans returns the bytes of each group.
func (p *plan) spans() [][]inputformat.Span {
	spans := make([][]inputformat.Span, len(p.groups))
	for i, g := range p.groups {
		for _, l := range p.leaves {
			spans[i] = g.Part(l).AppendSpans(spans[i])
		}
	}
	return spans
}

// pageSize guesses the most that the pages and dictionaries take at once.
func (p *plan) pageSize() (most int64) {
	const largest = 8 << 20 // a chunk past this is likelier to have pages that the footer does not count
	for _, g := range p.groups {
		var size int64
		for _, l := range p.leaves {
			size += min(g.Chunks[l.Index].PageSize(), largest)
		}
		most = max(most, size)
	}
	return most
}

func (p *plan) largestGroup() (rows int64) {
	for _, g := range p.groups {
		rows = max(rows, g.Rows)
	}
	return max(rows, 1)
}
