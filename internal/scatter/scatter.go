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
)

// maxAhead bounds the requests for later groups, and those within a window.
const maxAhead = 32

// An Object is safe for concurrent use.
type Object interface {
	io.ReaderAt
	// Borrow returns some bytes, and the function that ends their use.
	Borrow(start, end int64) (data []byte, giveBack func(), err error)
}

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

	object   Object
	memory   Memory
	requests *ordered.Queue[*piece]

	all         []*piece // by offset
	upcoming    []*piece // the pieces that follow no other, by group
	held        []*piece
	ahead, used int64
}

// NewReader plans the reads, to fit in about so many bytes of room. It fetches later groups while it holds less than ahead.
func NewReader(ctx context.Context, object Object, memory Memory, room, ahead int64, groups [][]Span) *Reader {
	r := &Reader{object: object, memory: memory, ahead: ahead}
	r.all, r.Need = plan(groups, room)
	r.requests = ordered.New[*piece](ctx, len(r.all))
	r.upcoming = startsOf(r.all)
	return r
}

// Starts returns, in their order, the reads with which a [Reader] would begin each lane.
func Starts(groups [][]Span, room int64) (spans []Span) {
	all, _ := plan(groups, room)
	for _, p := range startsOf(all) {
		for p := range p.inWindow {
			spans = append(spans, Span{Start: p.start, End: p.end})
		}
	}
	return spans
}

func startsOf(all []*piece) []*piece {
	starts := slices.DeleteFunc(slices.Clone(all), (*piece).follows)
	slices.SortStableFunc(starts, func(a, b *piece) int { return a.group - b.group })
	return starts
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
			if ahead > maxAhead || used > r.ahead || !r.memory.TryReserve(used) {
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
	if p.isRequested {
		return nil
	}
	// A group of very many lanes needs a few small pieces of each, whatever the limit.
	if err := r.memory.Reserve(min(r.used+p.memory(), r.memory.MaxScratch())); err != nil {
		return err
	}
	p.isRequested = true
	r.held, r.used = append(r.held, p), r.used+p.memory()
	r.requests.Add(ordered.Call(func(context.Context) (_ *piece, err error) {
		p.data, p.giveBack, err = r.object.Borrow(p.start, p.end)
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
		p.drop()
		r.used -= p.memory()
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
	for next := range p.inWindow {
		if err := r.request(next); err != nil {
			return err
		}
	}
	return nil
}

// inWindow yields a piece, and those after it in its lane that are requested together with it.
func (p *piece) inWindow(yield func(*piece) bool) {
	left := p.window - p.size()
	for n := 0; yield(p) && p.next != nil && p.next.size() <= left && n < maxAhead; n++ {
		p, left = p.next, left-p.next.size()
	}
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
		p.drop()
	}
	r.held = nil
}
