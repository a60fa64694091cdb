package orc

import (
	"fmt"
	"maps"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/orc/internal/where"
	"github.com/inputformat/inputformat/tabular"
)

// A plan is what a range has to read, as far as the footers of the file and its stripes tell.
type plan struct {
	*file
	tabular.Request
	filter *where.Filter

	wanted  tabular.Projection // both tested and output
	nodes   []*meta.Node       // that have streams to be read, in the order of the file
	stripes []*where.Stripe
}

func (f *file) newPlan(r tabular.Request) (*plan, error) {
	p := &plan{file: f, Request: r, filter: where.New(f.Footer, r), wanted: tabular.Projection{}}
	if err := p.checkEncryption(); err != nil {
		return nil, err
	}
	if r.CountOnly {
		p.Output = nil
	}
	p.wanted.Add(p.Tested)
	p.wanted.Add(p.Output)
	f.Root.Walk(p.wanted, func(n *meta.Node) {
		if n.ID >= 0 && len(p.wanted) > 0 {
			p.nodes = append(p.nodes, n)
		}
	})
	if err := p.chooseStripes(); err != nil {
		return nil, err
	}
	return p, p.readStripeFooters()
}

// checkEncryption refuses an encrypted column. The file also stores a masked copy of the column, often all null, which must not pass for the real values.
func (p *plan) checkEncryption() (err error) {
	for _, wanted := range []tabular.Projection{p.Tested, p.Output} {
		p.Root.Walk(wanted, func(n *meta.Node) {
			if n.IsEncrypted && err == nil {
				err = fmt.Errorf("%w: the column %q is encrypted", inputformat.ErrUnsupported, n.Name)
				err = inputformat.Advise(err, inputformat.Remedy{When: "to read the others", Field: "Columns"})
			}
		})
	}
	return err
}

func (p *plan) chooseStripes() (err error) {
	var statistics [][]byte
	for i := range p.Stripes {
		s := &p.Stripes[i]
		if s.Streams.Start < p.src.Start || s.Streams.Start >= p.src.End {
			continue
		}
		if statistics == nil && p.filter.UsesStatistics() {
			if statistics, err = p.stripeStatistics(); err != nil {
				return err
			}
		}
		if p.filter.Wants(s, statistics) {
			p.stripes = append(p.stripes, where.Whole(s))
		}
	}
	return nil
}

// readStripeFooters fetches them side by side. It keeps them, since a range is planned twice: once to fetch ahead, and again to be read.
func (p *plan) readStripeFooters() error {
	if len(p.nodes) == 0 || len(p.stripes) == 0 {
		return nil
	}
	nodes, ordinals := map[int]*meta.Node{}, make([]int, len(p.stripes))
	for _, n := range p.nodes {
		nodes[n.ID] = n
	}
	for i, s := range p.stripes {
		ordinals[i] = s.Ordinal
	}
	key := struct {
		file   *tail
		choice string
	}{p.tail, fmt.Sprint(ordinals, slices.Sorted(maps.Keys(nodes)))}
	footers, err := inputformat.OnceFor(p.src, key, func(kept *inputformat.Claim) (footers []*meta.StripeFooter, _ error) {
		const perNode = 400
		if err := kept.Reserve(perNode * int64(len(nodes)*len(p.stripes))); err != nil {
			return nil, err
		}
		var lookups []stream.Lookup
		for _, s := range p.stripes {
			lookups = append(lookups, stream.Lookup{Extent: s.Footer, Use: func(data []byte) error {
				footer, err := meta.ParseStripeFooter(data, s.Stripe, nodes)
				footers = append(footers, footer)
				return err
			}})
		}
		err := stream.Fetch(p.src, p.Postscript, lookups)
		return footers, err
	})
	for i := 0; i < len(footers) && err == nil; i++ {
		p.stripes[i].StripeFooter = footers[i]
	}
	return err
}

// Spans implements [tabular.File]. It returns nil if an index may yet rule out most of the bytes.
func (f *file) Spans(r tabular.Request) ([][]inputformat.Span, error) {
	p, err := f.newPlan(r)
	if err != nil || slices.ContainsFunc(p.stripes, p.filter.MayNarrow) {
		return nil, err
	}
	return p.spans(), nil
}

// spans returns the bytes of each stripe.
func (p *plan) spans() [][]inputformat.Span {
	spans := make([][]inputformat.Span, len(p.stripes))
	for i, s := range p.stripes {
		spans[i] = s.Spans(p.nodes)
	}
	return spans
}

// likelySize guesses the most that the chunks and dictionaries of the columns take at once.
func (p *plan) likelySize() (most int64) {
	const ratio, perStream = 4, 32 << 10
	for i := 0; i < len(p.stripes) && len(p.nodes) > 0; i++ {
		var size int64
		for id, stored := range p.stripes[i].StripeFooter.Streams {
			if id.Kind == meta.DictionaryData {
				size += ratio * stored.Size()
			} else if id.Kind < meta.RowIndex {
				size += perStream + min(ratio*stored.Size(), p.ChunkSize)
			}
		}
		most = max(most, size)
	}
	return most
}
