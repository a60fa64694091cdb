package parquet

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/inputformat/inputformat"
)

const (
	minPiece, maxPiece = 16 << 10, 8 << 20
	// Columns are merged across a gap of this many bytes, or of a quarter of their size.
	freeGap = 256
	// maxAhead bounds the requests for later row groups.
	maxAhead = 32
)

// span is a column's bytes in the group'th of a range's row groups.
type span struct {
	start, end int64
	group      int
}

// piece is one read: several small spans, or a part of a large one.
type piece struct {
	span           // with the first group that needs it
	lastGroup int  // and the last
	continues bool // the piece before it
	wanted    int64

	data []byte
	done chan struct{} // nil until it is requested
	err  error
}

// pieces serves the decoder's reads. All columns of a row group are read at
// once, and may be far larger than the memory. So a large one is held two pieces
// at a time, and later row groups are fetched as far as there is room.
type pieces struct {
	src    *inputformat.Source
	footer []byte // the end of the object, while it is being opened

	all        []*piece // by offset
	upcoming   []*piece // the pieces that begin columns, by group
	held       []*piece
	room, used int64
	requests   sync.WaitGroup
}

func (p *pieces) plan(spans []span, columns int) error {
	p.room = p.src.MaxScratch() / 4
	size := max(minPiece, min(p.room/int64(3*max(columns, 1)), maxPiece))
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var total int64
	for _, s := range spans {
		length := s.end - s.start
		if total += length; len(p.all) > 0 && length <= size && p.all[len(p.all)-1].absorb(s, min(p.room/6, maxPiece)) {
			continue
		}
		for start := s.start; start < s.end; start += size {
			p.all = append(p.all, &piece{span: span{start, min(start+size, s.end), s.group}, lastGroup: s.group, continues: start > s.start, wanted: length})
		}
	}
	p.upcoming = slices.DeleteFunc(slices.Clone(p.all), func(c *piece) bool { return c.continues })
	slices.SortStableFunc(p.upcoming, func(a, b *piece) int { return a.group - b.group })
	return p.src.Reserve(min(total, max(p.room, 2*size*int64(columns)), p.src.MaxScratch()))
}

func (c *piece) absorb(s span, most int64) bool {
	wanted := c.wanted + s.end - s.start
	if c.continues || s.end-c.start > most || s.end-c.start > wanted+max(freeGap, wanted/4) {
		return false
	}
	c.end, c.wanted, c.group, c.lastGroup = max(c.end, s.end), wanted, min(c.group, s.group), max(c.lastGroup, s.group)
	return true
}

// enter frees what came before a row group, and requests it and what follows.
func (p *pieces) enter(group int) {
	for _, c := range slices.Clone(p.held) {
		if c.lastGroup < group {
			p.free(c)
		}
	}
	for ahead := 0; len(p.upcoming) > 0; p.upcoming = p.upcoming[1:] {
		c := p.upcoming[0]
		if c.group > group {
			if ahead++; ahead > maxAhead || p.used+c.end-c.start > p.room*2/3 {
				break
			}
		}
		p.request(c)
	}
}

func (p *pieces) request(c *piece) {
	if c.done != nil {
		return
	}
	c.data, c.done = make([]byte, c.end-c.start), make(chan struct{})
	p.held, p.used = append(p.held, c), p.used+c.end-c.start
	p.requests.Go(func() {
		defer close(c.done)
		_, c.err = p.src.ReadAt(c.data, c.start)
	})
}

func (p *pieces) free(c *piece) {
	if i := slices.Index(p.held, c); i >= 0 {
		<-c.done
		p.held, p.used, c.data, c.done = slices.Delete(p.held, i, i+1), p.used-(c.end-c.start), nil, nil
	}
}

// ReadAt implements [io.ReaderAt], for one goroutine.
func (p *pieces) ReadAt(b []byte, offset int64) (n int, _ error) {
	if at := offset - p.src.Object.Size + int64(len(p.footer)); at >= 0 && at+int64(len(b)) <= int64(len(p.footer)) {
		return copy(b, p.footer[at:]), nil
	}
	for n < len(b) {
		at := offset + int64(n)
		i := sort.Search(len(p.all), func(i int) bool { return p.all[i].end > at })
		if i == len(p.all) || p.all[i].start > at {
			more, err := p.src.ReadAt(b[n:], at)
			return n + more, err
		}
		c := p.all[i]
		if p.request(c); c.continues && p.all[i-1].done != nil {
			p.free(p.all[i-1])
		}
		if i+1 < len(p.all) && p.all[i+1].continues {
			p.request(p.all[i+1])
		}
		if <-c.done; c.err != nil {
			return n, c.err
		}
		n += copy(b[n:], c.data[at-c.start:])
	}
	return n, nil
}
