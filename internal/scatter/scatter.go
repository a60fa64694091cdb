// Package scatter reads many spans of one object in few requests and little memory.
//
// Spans come in groups, such as the wanted columns of each row group. A group has
// lanes, which are read side by side and may be far larger than the memory. So small
// spans are merged into one piece, a large lane is held a window at a time, and
// later groups are fetched as far as there is room.
//
//	spans    ██ █ ██      ████████████████████     ██ █
//	pieces   └─────┘      └─────┴─────┴──────┘     └──┘
package scatter

import (
	"context"
	"io"
	"slices"
	"sort"

	"github.com/inputformat/inputformat/internal/ordered"
	"github.com/inputformat/inputformat/internal/recycle"
)

// maxAhead bounds the requests for later groups, and those within a window.
const maxAhead = 32

// Memory is a claim on the budget.
type Memory interface {
	MaxScratch() int64
	Reserve(n int64) error
	TryReserve(n int64) bool
}

// A Reader belongs to one goroutine, which must close it.
type Reader struct {
	// Need is about the most memory that it cannot do without.
	Need int64

	object   io.ReaderAt
	memory   Memory
	requests *ordered.Queue[*piece]

	all        []*piece // by offset
	upcoming   []*piece // the pieces that follow no other, by group
	held       []*piece
	room, used int64
}

// NewReader plans the reads, to fit in about so many bytes of room.
func NewReader(ctx context.Context, object io.ReaderAt, memory Memory, room int64, groups [][]Span) *Reader {
	r := &Reader{object: object, memory: memory, room: room}
	r.all, r.Need = plan(groups, room)
	r.requests = ordered.New[*piece](ctx, len(r.all))
	r.upcoming = slices.DeleteFunc(slices.Clone(r.all), (*piece).follows)
	slices.SortStableFunc(r.upcoming, func(a, b *piece) int { return a.group - b.group })
	return r
}

// Enter frees what came before a group, and requests it and what follows.
func (r *Reader) Enter(group int) error {
	if err := r.free(func(p *piece) bool { return p.lastGroup < group }); err != nil {
		return err
	}
	ahead := 0
	for _, p := range r.held {
		if p.group > group {
			ahead++
		}
	}
	for ; len(r.upcoming) > 0; r.upcoming = r.upcoming[1:] {
		p := r.upcoming[0]
		if p.group > group {
			ahead++
			used := r.used + p.memory()
			if ahead > maxAhead || used > r.room*2/3 || !r.memory.TryReserve(used) {
				break
			}
		}
		if err := r.request(p); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) request(p *piece) error {
	if p.data != nil {
		return nil
	}
	// A group of very many lanes needs a few small pieces of each, whatever the limit.
	if err := r.memory.Reserve(min(r.used+p.memory(), r.memory.MaxScratch())); err != nil {
		return err
	}
	p.data = recycle.Get(int(p.size()))
	r.held, r.used = append(r.held, p), r.used+p.memory()
	r.requests.Add(ordered.Call(func(context.Context) (*piece, error) {
		_, err := r.object.ReadAt(p.data, p.start)
		return p, err
	}))
	return nil
}

// await waits for a piece that has been requested.
func (r *Reader) await(p *piece) error {
	for !p.arrived {
		next, err := r.requests.Next()
		if err != nil {
			return err
		}
		next.arrived = true
	}
	return nil
}

func (r *Reader) free(isDone func(*piece) bool) (err error) {
	r.held = slices.DeleteFunc(r.held, func(p *piece) bool {
		if err != nil || !isDone(p) {
			return false
		}
		err = r.await(p)
		if err != nil {
			return false
		}
		recycle.Put(p.data)
		r.used, p.data, p.arrived = r.used-p.memory(), nil, false
		return true
	})
	return err
}

// Peek returns the bytes that are at hand from an offset on, and none if it lies in
// no span. They are valid until a later part of their lane is read.
func (r *Reader) Peek(offset int64) ([]byte, error) {
	i := sort.Search(len(r.all), func(i int) bool { return r.all[i].start > offset }) - 1
	if i < 0 || r.all[i].end <= offset {
		return nil, nil
	}
	p := r.all[i]
	if err := r.slideTo(p); err != nil {
		return nil, err
	}
	if err := r.await(p); err != nil {
		return nil, err
	}
	return p.data[offset-p.start:], nil
}

// slideTo trades the pieces before one in its lane for those after it.
func (r *Reader) slideTo(p *piece) error {
	if p.follows() {
		if err := r.free(func(other *piece) bool { return other.lane == p.lane && other.start < p.start }); err != nil {
			return err
		}
	}
	err := r.request(p)
	left := p.window - p.size()
	for next, n := p.next, 0; err == nil && next != nil && next.size() <= left && n < maxAhead; next, n = next.next, n+1 {
		err, left = r.request(next), left-next.size()
	}
	return err
}

// ReadAt implements [io.ReaderAt]. What lies in no span costs a request of its own.
func (r *Reader) ReadAt(p []byte, offset int64) (n int, _ error) {
	for n < len(p) {
		atHand, err := r.Peek(offset + int64(n))
		if err != nil {
			return n, err
		}
		if len(atHand) == 0 {
			more, err := r.object.ReadAt(p[n:], offset+int64(n))
			return n + more, err
		}
		n += copy(p[n:], atHand)
	}
	return n, nil
}

// Close waits for the requests, which the end of their context hurries.
func (r *Reader) Close() {
	r.requests.Stop()
	for _, p := range r.held {
		recycle.Put(p.data)
		p.data = nil
	}
	r.held = nil
}
