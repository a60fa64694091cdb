package where

import (
	"cmp"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/footprint"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// An Interval is the rows [First, End) of a row group.
type Interval struct{ First, End int64 }

// A Group is a row group, as far as it is to be read.
type Group struct {
	*meta.Group
	// Wanted are the rows that may meet the condition, in order and apart.
	Wanted []Interval

	narrowed map[*comparison][]Interval // by an index, to fewer rows than its statistics allow
	parts    map[*meta.Leaf]column.Part // of which not all pages are needed
}

// Whole returns all of a row group.
func Whole(g *meta.Group) *Group { return &Group{Group: g, Wanted: []Interval{{0, g.Rows}}} }

// Part returns what is needed of a leaf's chunk.
func (g *Group) Part(l *meta.Leaf) column.Part {
	if part, found := g.parts[l]; found {
		return part
	}
	return column.Part{Chunk: &g.Chunks[l.Index]}
}

func (g *Group) isWhole() bool { return len(g.Wanted) == 1 && g.Wanted[0] == Interval{0, g.Rows} }

func (g *Group) narrow(c *comparison, rows []Interval) {
	if g.narrowed == nil {
		g.narrowed = map[*comparison][]Interval{}
	}
	g.narrowed[c] = rows
}

// A pruning is one range's search for the rows that may meet a filter.
type pruning struct {
	*Filter
	src    *inputformat.Source
	memory *footprint.Memory
	leaves []*meta.Leaf // all that will be read
	groups []*Group
}

// Narrow works out the wanted rows of some groups from all that is known so far, which
// at first is their statistics. It drops the groups that have none.
func (f *Filter) Narrow(groups []*Group) []*Group {
	return slices.DeleteFunc(groups, func(g *Group) bool {
		g.Wanted = f.candidates(f.predicate, g)
		if f.nextRow != nil {
			g.Wanted = intersection(g.Wanted, f.numbered(g))
		}
		return len(g.Wanted) == 0
	})
}

// numbered returns the rows of a group that are wanted by their numbers. Each brings the next rows with it, so that the intervals are few.
func (f *Filter) numbered(g *Group) (rows []Interval) {
	const step = 1024
	for row := f.nextRow(g.FirstRow) - g.FirstRow; row < g.Rows; row = f.nextRow(g.FirstRow+row+step) - g.FirstRow {
		rows = extend(rows, Interval{row, min(row+step, g.Rows)})
	}
	return rows
}

// ConsultIndexes narrows groups further, down to the pages of some leaves. Each kind of
// index takes one or two round trips, however many groups there are.
func (f *Filter) ConsultIndexes(src *inputformat.Source, memory *footprint.Memory, groups []*Group, leaves []*meta.Leaf) ([]*Group, error) {
	p := &pruning{f, src, memory, leaves, groups}
	for _, consult := range []func() error{p.consultBlooms, p.consultPageIndexes} {
		if err := consult(); err != nil {
			return nil, err
		}
		p.groups = f.Narrow(p.groups)
	}
	return p.groups, p.choosePages()
}

// HasIndexes reports whether [Filter.ConsultIndexes] may find any.
func (f *Filter) HasIndexes(groups []*Group, fileSize int64) bool {
	for _, g := range groups {
		if !g.isWhole() && len(g.Chunks) > 0 && g.Chunks[0].OffsetIndex(fileSize).Size() > 0 {
			return true
		}
		for _, c := range f.comparisons {
			chunk := &g.Chunks[c.leaf.Index]
			if chunk.ColumnIndex(fileSize).Size() > 0 || c.hashes != nil && chunk.BloomStart(0, fileSize).Size() > 0 {
				return true
			}
		}
	}
	return false
}

func (f *Filter) candidates(p *tabular.Predicate, g *Group) (rows []Interval) {
	if c := f.readied[p]; c != nil {
		if rows, found := g.narrowed[c]; found {
			return rows
		}
		if f.isOpen(c, g) {
			return []Interval{{0, g.Rows}}
		}
		return nil
	}
	if !p.IsAny { // also for a comparison that no statistics apply to
		rows = []Interval{{0, g.Rows}}
	}
	for _, term := range p.Terms {
		if p.IsAny {
			rows = union(rows, f.candidates(term, g))
		} else {
			rows = intersection(rows, f.candidates(term, g))
		}
	}
	return rows
}

// isOpen reports whether any row of a group may meet a comparison, for all that is known.
func (f *Filter) isOpen(c *comparison, g *Group) bool {
	if _, isNarrowed := g.narrowed[c]; isNarrowed {
		return false
	}
	return f.mayMeet(c, f.footer.Statistics(c.leaf, &g.Chunks[c.leaf.Index]))
}

// isWorth reports whether to fetch an index of some size, which at best saves all of a group.
func (p *pruning) isWorth(g *Group, size int64) bool {
	const requestCost = 1 << 10
	var atStake int64
	for _, l := range p.leaves {
		atStake += g.Chunks[l.Index].Size()
	}
	return size > 0 && size+requestCost < atStake && size*meta.IndexFactor <= p.src.MaxScratch()
}

// A lookup is bytes of an index, and what to do with them while they are valid.
type lookup struct {
	meta.Extent
	use func(data []byte) error
}

// fetch does the lookups in order, with their requests merged and side by side.
func (p *pruning) fetch(lookups []lookup) error {
	if len(lookups) == 0 {
		return nil
	}
	spans := make([][]inputformat.Span, len(lookups))
	var largest, held int64
	for i, l := range lookups {
		spans[i], largest = []inputformat.Span{{Start: l.Start, End: l.End}}, max(largest, l.Size())
	}
	if err := p.memory.Resize(&held, largest); err != nil {
		return err
	}
	bytes, buf := p.src.Scatter(spans), make([]byte, largest)
	defer bytes.Close()
	for _, l := range lookups {
		if err := bytes.NextGroup(); err != nil {
			return err
		}
		if _, err := bytes.ReadAt(buf[:l.Size()], l.Start); err != nil {
			return err
		}
		if err := l.use(buf[:l.Size()]); err != nil {
			return err
		}
	}
	return p.memory.Resize(&held, 0)
}

func union(a, b []Interval) (rows []Interval) {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(a, b Interval) int { return cmp.Compare(a.First, b.First) })
	for _, next := range all {
		rows = extend(rows, next)
	}
	return rows
}

// extend adds an interval that starts no earlier than the last.
func extend(rows []Interval, next Interval) []Interval {
	last := len(rows) - 1
	switch {
	case next.First >= next.End:
	case last >= 0 && next.First <= rows[last].End:
		rows[last].End = max(rows[last].End, next.End)
	default:
		rows = append(rows, next)
	}
	return rows
}

func intersection(a, b []Interval) (rows []Interval) {
	for len(a) > 0 && len(b) > 0 {
		rows = extend(rows, Interval{max(a[0].First, b[0].First), min(a[0].End, b[0].End)})
		if a[0].End < b[0].End {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return rows
}
