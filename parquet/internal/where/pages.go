package where

import (
	"unsafe"

	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

// An index only saves work, so one that is malformed is passed over.

// consultPageIndexes narrows each comparison to the pages whose statistics allow it.
func (p *pruning) consultPageIndexes() error {
	size := p.src.Object.Size
	var lookups []lookup
	var parsed int64
	for _, g := range p.groups {
		for _, c := range p.comparisons {
			if !p.isOpen(c, g) {
				continue
			}
			chunk := &g.Chunks[c.leaf.Index]
			places, bounds := chunk.OffsetIndex(size), chunk.ColumnIndex(size)
			if places.Size() == 0 || bounds.Size() == 0 || !p.isWorth(g, places.Size()+bounds.Size()) {
				continue
			}
			var pages []meta.Page
			lookups = append(lookups, lookup{places, func(data []byte) error {
				if err := p.memory.Resize(&parsed, meta.IndexFactor*(places.Size()+bounds.Size())); err != nil {
					return err
				}
				pages, _ = meta.ParseOffsetIndex(data, chunk, g.Rows)
				return nil
			}}, lookup{bounds, func(data []byte) error {
				if all, err := p.footer.ParseColumnIndex(data, c.leaf, pages); err == nil && pages != nil {
					g.narrow(c, p.rowsOf(c, pages, all))
				}
				pages = nil
				return p.memory.Resize(&parsed, 0)
			}})
		}
	}
	return p.fetch(lookups)
}

func (f *Filter) rowsOf(c *comparison, pages []meta.Page, statistics []meta.Statistics) (rows []Interval) {
	for i, page := range pages {
		if f.mayMeet(c, statistics[i]) {
			rows = extend(rows, Interval{page.FirstRow, page.EndRow})
		}
	}
	return rows
}

// choosePages finds, in each column, the pages that hold the wanted rows.
func (p *pruning) choosePages() error {
	var lookups []lookup
	var kept int64
	for _, g := range p.groups {
		if g.isWhole() {
			continue
		}
		g.parts = map[*meta.Leaf]column.Part{}
		for _, l := range p.leaves {
			chunk := &g.Chunks[l.Index]
			places := chunk.OffsetIndex(p.src.Object.Size)
			if !p.isWorth(g, places.Size()) {
				continue
			}
			lookups = append(lookups, lookup{places, func(data []byte) error {
				pages, _ := meta.ParseOffsetIndex(data, chunk, g.Rows)
				if pages == nil {
					return nil
				}
				runs := runsOf(pages, g.Wanted)
				g.parts[l] = column.Part{Chunk: chunk, Runs: runs, Dictionary: meta.Extent{Start: chunk.Start, End: pages[0].Start}}
				return p.memory.Resize(&kept, kept+int64(cap(runs))*int64(unsafe.Sizeof(meta.Page{})))
			}})
		}
	}
	return p.fetch(lookups)
}

// runsOf returns the pages that hold some rows, with neighbours joined.
func runsOf(pages []meta.Page, rows []Interval) (runs []meta.Page) {
	for _, page := range pages {
		for len(rows) > 0 && rows[0].End <= page.FirstRow {
			rows = rows[1:]
		}
		last := len(runs) - 1
		switch {
		case len(rows) == 0 || rows[0].First >= page.EndRow:
		case last >= 0 && runs[last].EndRow == page.FirstRow:
			runs[last].End, runs[last].EndRow = page.End, page.EndRow
		default:
			runs = append(runs, page)
		}
	}
	return runs
}
