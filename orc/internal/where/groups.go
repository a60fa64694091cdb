package where

import (
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
)

// A Stripe is a stripe, as far as it is to be read.
type Stripe struct {
	*meta.Stripe
	*meta.StripeFooter // nil if no column is read
	// Runs are the rows that may be wanted, in order and apart.
	Runs []Run

	allowed map[*comparison][]finding // by row group, for the comparisons whose column has an index
}

// A finding holds a column's statistics for a row group, and whether any of the group's rows may meet a comparison.
type finding struct {
	mayMeet    bool
	statistics meta.Statistics
}

// A Run is consecutive row groups: the rows [First, End) of a stripe.
type Run struct {
	First, End int64
	// Parts say where the rows lie in each stream. If Parts is nil, the streams must be read from their start.
	Parts map[meta.StreamID]stream.Part
}

// Whole returns all of a stripe.
func Whole(s *meta.Stripe) *Stripe { return &Stripe{Stripe: s, Runs: []Run{{End: s.Rows}}} }

// groups returns how many row groups a stripe has, or 0 if its indexes are not to be used.
func (f *Filter) groups(s *Stripe) int64 {
	const leastStride = 100 // writers allow no less than 1000, and any less would let a small index stand for a huge one
	if f.footer.Stride < leastStride || s.StripeFooter == nil || s.Rows/f.footer.Stride > s.Stripe.Streams.Size() {
		return 0
	}
	return (s.Rows + f.footer.Stride - 1) / f.footer.Stride
}

// MayNarrow reports whether [Filter.Narrow] may leave out any rows of a stripe.
func (f *Filter) MayNarrow(s *Stripe) bool {
	hasBloom := func(c *comparison) bool { return bloomStream(c, s.StripeFooter).Size() > 0 }
	groups := f.groups(s)
	return groups > 1 && (f.UsesStatistics() || f.nextRow != nil) || groups == 1 && slices.ContainsFunc(f.comparisons, hasBloom)
}

// Narrow sets the runs of some stripes to the row groups that may be wanted, and finds those in the streams of some nodes.
// That takes up to three round trips, however many stripes there are.
func (f *Filter) Narrow(src *inputformat.Source, stripes []*Stripe, nodes []*meta.Node) error {
	stripes = slices.DeleteFunc(slices.Clone(stripes), func(s *Stripe) bool { return !f.MayNarrow(s) })
	positions := func(s *Stripe) []stream.Lookup { return f.lookUpPositions(s, nodes) }
	for _, lookUp := range []func(*Stripe) []stream.Lookup{f.lookUpStatistics, f.lookUpBlooms, positions} {
		var lookups []stream.Lookup
		for _, s := range stripes {
			lookups = append(lookups, lookUp(s)...)
		}
		if err := stream.Fetch(src, f.footer.Postscript, lookups); err != nil {
			return err
		}
	}
	return nil
}

// groupRows returns the rows [first, end) of a stripe that a row group has.
func (f *Filter) groupRows(s *Stripe, group int) (first, end int64) {
	first = int64(group) * f.footer.Stride
	return first, min(first+f.footer.Stride, s.Rows)
}

// byNode returns a lookup for each node that some comparisons test, if the node has the stream that is asked for.
func (f *Filter) byNode(streamOf func(*comparison) meta.Extent, use func([]*comparison, []byte)) (lookups []stream.Lookup) {
	sharers := map[meta.Extent][]*comparison{}
	for _, c := range f.comparisons {
		extent := streamOf(c)
		if extent.Size() > 0 && sharers[extent] == nil {
			lookups = append(lookups, stream.Lookup{Extent: extent, Use: func(data []byte) error {
				use(sharers[extent], data)
				return nil
			}})
		}
		sharers[extent] = append(sharers[extent], c)
	}
	return lookups
}

func (s *Stripe) rowIndex(n *meta.Node) meta.Extent {
	return s.StripeFooter.Streams[meta.StreamID{Node: n.ID, Kind: meta.RowIndex}]
}

func (f *Filter) lookUpStatistics(s *Stripe) []stream.Lookup {
	s.allowed = map[*comparison][]finding{}
	return f.byNode(func(c *comparison) meta.Extent { return s.rowIndex(c.node) }, func(comparisons []*comparison, data []byte) {
		for group, entry := range meta.ParseRowIndex(data, f.groups(s)) {
			first, end := f.groupRows(s, group)
			statistics := meta.ParseStatistics(entry.Statistics, comparisons[0].node.Kind)
			for _, c := range comparisons {
				s.allowed[c] = append(s.allowed[c], finding{f.mayMeet(c, statistics, end-first, meta.IsUTC(s.Zone)), statistics})
			}
		}
	})
}

func (f *Filter) lookUpBlooms(s *Stripe) []stream.Lookup {
	f.chooseGroups(s)
	if len(s.Runs) == 0 {
		return nil
	}
	return f.byNode(func(c *comparison) meta.Extent { return bloomStream(c, s.StripeFooter) }, func(comparisons []*comparison, data []byte) {
		for group, filter := range meta.ParseBloomFilters(data, f.groups(s)) {
			for _, c := range comparisons {
				if all := s.allowed[c]; all != nil && all[group].mayMeet {
					all[group].mayMeet = !c.rulesOut(filter, f.exactBounds(c.node, all[group].statistics))
				}
			}
		}
	})
}

// chooseGroups sets the runs to the row groups that may be wanted, from all that is known so far.
func (f *Filter) chooseGroups(s *Stripe) {
	s.Runs = nil
	for group := range int(f.groups(s)) {
		first, end := f.groupRows(s, group)
		mayMeet := func(c *comparison) bool { return s.allowed[c] == nil || s.allowed[c][group].mayMeet }
		switch last := len(s.Runs) - 1; {
		case !f.mayHold(s.FirstRow+first, s.FirstRow+end, mayMeet):
		case last >= 0 && s.Runs[last].End == first:
			s.Runs[last].End = end
		default:
			s.Runs = append(s.Runs, Run{First: first, End: end})
		}
	}
}

// isWhole reports whether all the stripe's rows are wanted.
func (s *Stripe) isWhole() bool { return len(s.Runs) == 1 && s.Runs[0].End-s.Runs[0].First == s.Rows }
