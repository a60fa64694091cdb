package inputformat

import (
	"slices"
	"sync"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/fault"
)

// An opener opens ranges before their turn, in a scan that has one reader. Their decoders can then begin on spare
// cores, which is the only way to share out small objects:
//
//	range 1   open ── decode ── deliver
//	range 2           open ── decode ── deliver
//	range 3                   open ── decode ── deliver
//
// Ranges are opened one at a time and in order, so a format that compares each header with the
// earlier headers blames the same object as on one core. A nil opener opens each range in its turn.
type opener struct {
	reading *reading

	mu        sync.Mutex
	waiting   []*opening
	isOpening bool
	ahead     int // ranges that are open or being opened, and whose turn has not come
	turns     int // how many ranges have had their turn. The field ahead stays below this, so that a short read wastes little.
}

// An opening is the work of opening one range.
type opening struct {
	open func(isEarly bool) error
	// mayBeEarly is false for a large range that is streamed: its readahead would compete with the range being read.
	mayBeEarly bool

	// These are for a range that is opened early.
	done    chan struct{} // nil until it is begun; guarded by opener.mu
	account *budget.Account
	err     error
}

// add appends a range to the queue of ranges to open.
func (o *opener) add(op *opening, f *fetched) {
	if o == nil {
		return
	}
	access := Access(f.object.AccessByName())
	op.mayBeEarly = f.rg.Size <= o.reading.shared.tuning.ChunkSize || access == Random || access == Sparse
	o.mu.Lock()
	defer o.mu.Unlock()
	o.waiting = append(o.waiting, op)
	o.openNext()
}

// openNext begins to open the first waiting range, unless another is being opened, enough are open, or memory is
// short. The caller holds mu.
func (o *opener) openNext() {
	shared := o.reading.shared
	isWanted := len(o.waiting) > 0 && o.waiting[0].mayBeEarly && o.ahead < min(o.turns-1, shared.tuning.Workers)
	if !isWanted || o.isOpening || !shared.budget.IsRoomy() || o.reading.ctx.Err() != nil {
		return
	}
	op := o.waiting[0]
	o.waiting[0], o.waiting = nil, o.waiting[1:]
	op.done, o.isOpening, o.ahead = make(chan struct{}), true, o.ahead+1
	go func() {
		defer close(op.done)
		defer o.endOpening()
		defer fault.Recover(&op.err)
		op.err = op.open(true)
	}()
}

func (o *opener) endOpening() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.isOpening = false
	o.openNext()
}

// await returns once a range whose turn has come is open. If the range has an account of its
// own, await first calls closeOlder, since only the oldest account is sure to get memory.
func (o *opener) await(op *opening, closeOlder func()) error {
	if o == nil {
		return op.open(false)
	}
	o.mu.Lock()
	o.turns++
	isEarly, isInLine := op.done != nil, o.remove(op)
	if isEarly {
		o.ahead--
		o.openNext()
	}
	o.isOpening = o.isOpening || isInLine
	o.mu.Unlock()
	if isEarly {
		closeOlder()
		<-op.done
		return op.err
	}
	if isInLine { // true for every range except one that was restarted
		defer o.endOpening()
	}
	return op.open(false)
}

// remove takes a range out of the queue, and reports whether it was there. The caller holds mu.
func (o *opener) remove(op *opening) bool {
	i := slices.Index(o.waiting, op)
	if i >= 0 {
		o.waiting = slices.Delete(o.waiting, i, i+1)
	}
	return i >= 0
}

// drop takes a cancelled range out of the queue. If the range is being opened, drop waits for that to end.
func (o *opener) drop(op *opening) {
	if o == nil {
		return
	}
	o.mu.Lock()
	o.remove(op)
	done := op.done
	o.mu.Unlock()
	if done != nil {
		<-done
	}
}
