package scatter

import (
	"cmp"
	"slices"

	"github.com/inputformat/inputformat/internal/recycle"
)

const (
	minPiece, maxPiece = 16 << 10, 4 << 20
	// Spans are merged across a gap of this many bytes, or of a quarter of their size.
	freeGap = 256
)

// A Span is bytes [Start, End) of the object.
type Span struct {
	Start, End int64
	// Follows puts it in the lane of the span before it, to be read after that.
	Follows bool
}

// piece is one request: several small spans, or a part of a large one.
type piece struct {
	start, end       int64
	wanted           int64 // of those bytes
	group, lastGroup int   // the first and the last that need it

	// In a lane that is held a window at a time:
	lane   *piece // the first
	next   *piece
	window int64

	isRequested, arrived bool
	data                 []byte
	giveBack             func()
}

func (p *piece) drop() {
	if p.giveBack != nil {
		p.giveBack()
	}
	p.isRequested, p.arrived, p.data, p.giveBack = false, false, nil, nil
}

func (p *piece) size() int64   { return p.end - p.start }
func (p *piece) memory() int64 { return int64(recycle.Size(int(p.size()))) }

func (p *piece) follows() bool { return p.lane != nil && p.lane != p }

// absorb takes in a later piece, if the gap is small and the result stays so.
func (p *piece) absorb(later *piece, most int64) bool {
	wanted, size := p.wanted+later.wanted, later.end-p.start
	if size > most || size > wanted+max(freeGap, wanted/4) {
		return false
	}
	p.end, p.wanted = max(p.end, later.end), wanted
	p.group, p.lastGroup = min(p.group, later.group), max(p.lastGroup, later.group)
	return true
}

// plan returns the pieces by offset, and about the most that one group holds at once.
func plan(groups [][]Span, room int64) (all []*piece, need int64) {
	var loose []*piece // those that are held for as long as their group is read
	for group, spans := range groups {
		lanes, total := lanesOf(spans), length(spans)
		var held int64
		for _, lane := range lanes {
			// Half of the room is shared out by size and half evenly, for two pieces of each lane.
			share := int64(float64(room) * float64(length(lane)) / float64(total))
			size := min(max(minPiece, (share+room/int64(len(lanes)))/4), maxPiece)
			if total <= room/2 || length(lane) <= size {
				loose, held = append(loose, cut(lane, group, maxPiece)...), held+length(lane)
			} else {
				all, held = append(all, chain(cut(lane, group, size), size)...), held+2*size
			}
		}
		need = max(need, held)
	}
	byOffset := func(a, b *piece) int { return cmp.Compare(a.start, b.start) }
	slices.SortFunc(loose, byOffset)
	all = append(all, merge(loose, min(room/6, maxPiece))...)
	slices.SortFunc(all, byOffset)
	return all, need
}

func lanesOf(spans []Span) (lanes [][]Span) {
	first := 0
	for i := range spans {
		if i+1 == len(spans) || !spans[i+1].Follows {
			lanes, first = append(lanes, spans[first:i+1]), i+1
		}
	}
	return lanes
}

func length(spans []Span) (n int64) {
	for _, s := range spans {
		n += s.End - s.Start
	}
	return n
}

func cut(lane []Span, group int, size int64) (pieces []*piece) {
	for _, s := range lane {
		for start := s.Start; start < s.End; start += size {
			end := min(start+size, s.End)
			pieces = append(pieces, &piece{start: start, end: end, wanted: end - start, group: group, lastGroup: group})
		}
	}
	return pieces
}

func merge(pieces []*piece, most int64) (merged []*piece) {
	for _, p := range pieces {
		if len(merged) == 0 || !merged[len(merged)-1].absorb(p, most) {
			merged = append(merged, p)
		}
	}
	return merged
}

func chain(pieces []*piece, size int64) []*piece {
	pieces = merge(pieces, size)
	for i, p := range pieces {
		p.lane, p.window = pieces[0], 2*size
		if i > 0 {
			pieces[i-1].next = p
		}
	}
	return pieces
}
