package parquet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/parquet/internal/vectors"
	"github.com/inputformat/inputformat/parquet/internal/where"
	"github.com/inputformat/inputformat/tabular"
)

// A plan is what a range has to read, as far as the footer tells.
type plan struct {
	*file
	tested, output *vectors.Assembler
	filter         *where.Filter // or nil

	leaves []*meta.Leaf // of both assemblers, in the order of the file
	groups []*where.Group
}

func (f *file) newPlan(r tabular.Request) (*plan, error) {
	p := &plan{file: f, tested: vectors.NewAssembler(f.Footer, r.Tested), output: vectors.NewAssembler(f.Footer, r.Output)}
	asked := slices.Concat(p.output.Leaves, p.tested.Leaves)
	if r.CountOnly {
		p.output = vectors.NewAssembler(f.Footer, nil)
	}
	for _, l := range slices.Concat(p.output.Leaves, p.tested.Leaves) {
		p.leaves = append(p.leaves, l.Leaf)
	}
	slices.SortFunc(p.leaves, byIndex)
	p.leaves = slices.Compact(p.leaves)

	for i, g := range f.Groups {
		if g.Anchor >= f.src.Start && g.Anchor < f.src.End {
			p.groups = append(p.groups, where.Whole(&f.Groups[i]))
		}
	}
	if r.Predicate != nil || r.NextRow != nil {
		p.filter = where.New(f.Footer, r)
		p.groups = p.filter.Narrow(p.groups)
	}
	return p, cmp.Or(p.output.Err, p.tested.Err, p.checkReadable(), f.checkEncryption(asked))
}

func byIndex(a, b *meta.Leaf) int { return cmp.Compare(a.Index, b.Index) }

// Spans implements [tabular.File]. It returns nil if an index may yet rule out most of the bytes.
func (f *file) Spans(r tabular.Request) ([][]inputformat.Span, error) {
	p, err := f.newPlan(r)
	if err != nil || p.filter != nil && p.filter.HasIndexes(p.groups, f.src.Object.Size) {
		return nil, err
	}
	return p.spans(), nil
}

var readOthers = inputformat.Remedy{When: "to read the others", Field: "Columns"}

// checkReadable refuses the columns that cannot be read, before any row.
func (p *plan) checkReadable() error {
	for _, l := range p.leaves {
		for _, g := range p.groups {
			if err := column.CheckCodec(g.Chunks[l.Index].Codec()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *file) checkEncryption(leaves []*vectors.Leaf) error {
	for _, l := range leaves {
		if len(f.Groups) > 0 && f.Groups[0].Chunks[l.Index].IsEncrypted {
			return inputformat.Advise(fmt.Errorf("%w: the column %q is encrypted", inputformat.ErrUnsupported, l.Path()), readOthers)
		}
	}
	return nil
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
