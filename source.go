package inputformat

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/inputformat/inputformat/internal/fetch"
)

// DefaultMaxRecord is the limit on a record under the default memory budget.
const DefaultMaxRecord = 64 << 20

// A Source is a range of an object, as a [Format] sees it. Its readers are
// closed for it when the range is done.
type Source struct {
	Object     Object
	Start, End int64 // the range owns the records anchored in [Start, End)

	engine *engine
	blob   blob
	cancel context.CancelFunc
	body   RangeReader
	probe  *probe        // fetches the head, unless
	whole  *fetch.Stream // one request fetches the whole object
	layout Layout

	skip   int64 // records at Start that a checkpoint has behind it
	anchor int64 // of the last record decoded
	seen   int64 // records decoded at that anchor

	mu     sync.Mutex
	others []*RangeReader

	scratch   *semaphore.Weighted
	reserving sync.Mutex
	reserved  int64
}

// Context is done when the reading stops.
func (s *Source) Context() context.Context { return s.blob.ctx }

// Head returns the object's first [HeadSize] bytes, or all if it has fewer.
// They must not be modified, nor kept past the decoder's Close.
func (s *Source) Head() []byte { return s.blob.head[:min(len(s.blob.head), HeadSize)] }

// Reader returns the reader that stands at Start and goes on to the end of the
// object. Its bytes were requested before the range's turn came.
func (s *Source) Reader() *RangeReader { return &s.body }

// ReaderFrom returns another reader, which stands at start and reads ahead to
// end. It can read further, at a cost that grows with how much further.
func (s *Source) ReaderFrom(start, end int64) *RangeReader {
	r := &RangeReader{blob: &s.blob, goal: end}
	r.taken.Store(start)
	if from := max(start, int64(len(s.blob.head))); from < end {
		r.stream = s.engine.pool.Open(s.blob.ctx, s.blob.remote, from, end, false)
		r.stream.Activate()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.others = append(s.others, r)
	return r
}

// ReadAt reads anywhere in the object. It is safe for concurrent use.
func (s *Source) ReadAt(p []byte, offset int64) (int, error) { return s.blob.ReadAt(p, offset) }

// MaxRecord returns the size of the largest record that the budget allows.
func (s *Source) MaxRecord() int64 { return s.engine.maxRecord() }

// MaxScratch returns the most that [Source.Reserve] grants.
func (s *Source) MaxScratch() int64 { return s.engine.maxScratch() }

// Reserve claims n bytes of the budget for a decoder's large needs, such as a
// compression window, in place of any smaller claim. In a scan it waits while
// other workers hold the room. It fails with [ErrTooLarge] if there can be none.
func (s *Source) Reserve(n int64) error {
	s.reserving.Lock()
	defer s.reserving.Unlock()
	if n <= s.reserved {
		return nil
	}
	if n > s.MaxScratch() {
		return fmt.Errorf("%w: decoding needs %d bytes, and the memory budget allows %d", ErrTooLarge, n, s.MaxScratch())
	}
	// Waiting with a claim in hand could deadlock two readers.
	s.scratch.Release(s.reserved)
	s.reserved = 0
	if err := s.scratch.Acquire(s.blob.ctx, n); err != nil {
		return err
	}
	s.reserved = n
	return nil
}

// Cores returns how many goroutines this range may keep busy just now: its
// share of the workers.
func (s *Source) Cores() int {
	return max(1, s.engine.Workers/int(max(1, s.engine.decoding.Load())))
}

// Truncated counts the record about to be returned as cut short.
func (s *Source) Truncated(anchor int64) {
	if s.isNew(anchor) {
		s.engine.truncated.Add(1)
	}
}

// Dropped counts a record that the decoder passes over. It returns false if the
// record is not this range's, or was passed over before a checkpoint.
func (s *Source) Dropped(anchor int64) bool {
	if !s.isNew(anchor) {
		return false
	}
	s.engine.dropped.Add(1)
	return true
}

// isNew reports whether a record at anchor, coming next, is to be delivered.
func (s *Source) isNew(anchor int64) bool {
	replayed := s.skip == 0 || s.anchor == s.Start && s.seen >= s.skip
	return anchor < s.End && (anchor > s.Start || anchor == s.Start && replayed)
}

// close frees what the range holds. Its decoder has been closed.
func (s *Source) close() {
	s.cancel()
	for _, r := range append(s.others, &s.body) {
		_ = r.Close() // never fails
	}
	if s.whole != nil {
		s.whole.Close()
	}
	s.scratch.Release(s.reserved)
	s.reserved = 0
}
