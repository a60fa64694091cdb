// Package scatter reads many spans of one object in few requests and little memory.
//
// Spans come in groups, such as the wanted columns of each row group. Those of a
// group are read side by side, and may be far larger than the memory. So small
// spans are merged into one piece, a large one is held two pieces at a time, and
// later groups are fetched as far as there is room.
//
//	spans    ██ █ ██      ████████████████████     ██ █
//	pieces   └─────┘      └─────┴─────┴──────┘     └──┘
package scatter

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sort"

	"github.com/inputformat/inputformat/internal/ordered"
)

const (
	minPiece, maxPiece = 16 << 10, 8 << 20
	// Spans are merged across a gap of this many bytes, or of a quarter of their size.
	freeGap = 256
	// maxAhead bounds the requests for later groups.
	maxAhead = 32
)

// A Span is bytes [Start, End) of the object, which a group needs.
type Span struct {
	Start, End int64
	Group      int
}

// Memory is a claim on the budget.
type Memory interface {
	MaxScratch() int64
	Reserve(n int64) error
	TryReserve(n int64) bool
}

// piece is one read: several small spans, or a part of a large one.
type piece struct {
	Span           // with the first group that needs it
	lastGroup int  // and the last
	continues bool // the piece before it
	wanted    int64

	data    []byte // nil until it is requested
	arrived bool
}

func (c *piece) size() int64 { return c.End - c.Start }

// absorb takes in a later span, if the gap is small and the piece stays so.
func (c *piece) absorb(s Span, most int64) bool {
	wanted, size := c.wanted+s.End-s.Start, s.End-c.Start
	if c.continues || size > most || size > wanted+max(freeGap, wanted/4) {
		return false
	}
	c.End, c.wanted = max(c.End, s.End), wanted
	c.Group, c.lastGroup = min(c.Group, s.Group), max(c.lastGroup, s.Group)
	return true
}

// A Reader belongs to one goroutine, which must close it.
type Reader struct {
	object   io.ReaderAt
	memory   Memory
	requests *ordered.Queue[*piece]

	all        []*piece // by offset
	upcoming   []*piece // the pieces that begin spans, by group
	held       []*piece
	room, used int64
}

// NewReader plans the reads. widest is the most spans in one group.
func NewReader(ctx context.Context, object io.ReaderAt, memory Memory, spans []Span, widest int) *Reader {
	r := &Reader{object: object, memory: memory, room: memory.MaxScratch() / 4, requests: ordered.New[*piece](ctx, 2*widest+maxAhead)}
	size := max(minPiece, min(r.room/int64(3*max(widest, 1)), maxPiece))
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, s := range spans {
		length := s.End - s.Start
		mayMerge := len(r.all) > 0 && length <= size
		if mayMerge && r.all[len(r.all)-1].absorb(s, min(r.room/6, maxPiece)) {
			continue
		}
		for start := s.Start; start < s.End; start += size {
			part := Span{start, min(start+size, s.End), s.Group}
			r.all = append(r.all, &piece{Span: part, lastGroup: s.Group, continues: start > s.Start, wanted: length})
		}
	}
	r.upcoming = slices.DeleteFunc(slices.Clone(r.all), func(c *piece) bool { return c.continues })
	slices.SortStableFunc(r.upcoming, func(a, b *piece) int { return a.Group - b.Group })
	return r
}

// Enter frees what came before a group, and requests it and what follows.
func (r *Reader) Enter(group int) error {
	for _, c := range slices.Clone(r.held) {
		if c.lastGroup >= group {
			continue
		}
		if err := r.free(c); err != nil {
			return err
		}
	}
	for ahead := 0; len(r.upcoming) > 0; r.upcoming = r.upcoming[1:] {
		c := r.upcoming[0]
		if c.Group > group {
			ahead++
			used := r.used + c.size()
			if ahead > maxAhead || used > r.room*2/3 || !r.memory.TryReserve(used) {
				break
			}
		}
		if err := r.request(c); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) request(c *piece) error {
	if c.data != nil {
		return nil
	}
	// A group of very many spans needs a few small pieces of each, whatever the limit.
	if err := r.memory.Reserve(min(r.used+c.size(), r.memory.MaxScratch())); err != nil {
		return err
	}
	c.data = make([]byte, c.size())
	r.held, r.used = append(r.held, c), r.used+c.size()
	r.requests.Add(ordered.Call(func(context.Context) (*piece, error) {
		_, err := r.object.ReadAt(c.data, c.Start)
		return c, err
	}))
	return nil
}

// await waits for a piece that has been requested.
func (r *Reader) await(c *piece) error {
	for !c.arrived {
		next, err := r.requests.Next()
		if err != nil {
			return err
		}
		next.arrived = true
	}
	return nil
}

func (r *Reader) free(c *piece) error {
	if c.data == nil {
		return nil
	}
	if err := r.await(c); err != nil {
		return err
	}
	r.held = slices.DeleteFunc(r.held, func(other *piece) bool { return other == c })
	r.used -= c.size()
	c.data, c.arrived = nil, false
	return nil
}

// ReadAt implements [io.ReaderAt]. What lies in no span costs a request of its own.
func (r *Reader) ReadAt(p []byte, offset int64) (n int, _ error) {
	for n < len(p) {
		at := offset + int64(n)
		i := sort.Search(len(r.all), func(i int) bool { return r.all[i].End > at })
		if i == len(r.all) || r.all[i].Start > at {
			more, err := r.object.ReadAt(p[n:], at)
			return n + more, err
		}
		if err := r.reach(i); err != nil {
			return n, err
		}
		n += copy(p[n:], r.all[i].data[at-r.all[i].Start:])
	}
	return n, nil
}

// reach waits for the i'th piece. Within a large span, it trades the piece before
// for the piece after.
func (r *Reader) reach(i int) (err error) {
	c := r.all[i]
	if c.continues {
		err = r.free(r.all[i-1])
	}
	if err == nil {
		err = r.request(c)
	}
	if err == nil && i+1 < len(r.all) && r.all[i+1].continues {
		err = r.request(r.all[i+1])
	}
	if err != nil {
		return err
	}
	return r.await(c)
}

// Close waits for the requests, which the end of their context hurries.
func (r *Reader) Close() { r.requests.Stop() }
