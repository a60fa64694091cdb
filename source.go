package inputformat

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/prefetch"
	"github.com/inputformat/inputformat/internal/privilege"
	"github.com/inputformat/inputformat/internal/scatter"
)

// DefaultMaxRecord is the limit on a record under the default memory budget.
const DefaultMaxRecord = 64 << 20

// A Source is a range of an object as a [Format] sees it: bytes, memory and
// cores. Its readers and claims are given back for it when the range is done.
//
// Once a read has failed, the range delivers no more records than [Tasks] or a [Pipeline] have
// read by then, and ends with that error, whatever the decoder makes of it.
type Source struct {
	Object     Object
	Start, End int64 // the range owns the records anchored in [Start, End)

	// Examined says that [Layout.Examine] has found the object Splittable.
	Examined bool
	// Former is the one of [Layout.Formerly] under which the range's checkpoint was
	// made, or "". The decoder must then find the records that it found at that time.
	Former string
	// Strict is likewise the one of [Layout.StricterSettings], or "".
	Strict string
	// Indexing says that the range is read for [Job.Index]. For that to give the same splits
	// each time, where entries lie must depend on the data alone.
	Indexing bool
	// Early says that the range is opened before its turn, while earlier ranges are read. Open
	// may then begin work on spare cores. Nothing is delivered or counted before the turn comes.
	Early bool

	reading *reading
	scratch int64
	aside   interface{ Close() }
	blob    blob
	head    []byte
	body    *RangeReader
	account *budget.Account
	claimed atomic.Int64 // of the account, by this source
	cores   func() int
	spacing atomic.Int64
	isNew   func(anchor int64) bool // whether a record that comes next is to be delivered
	onDrop  func()
	letters *privilege.DeadLetters // of the reader's present call
	uncount func(anchor int64)     // see [ownership.Cursor.Uncount]

	newReader func(start, goal int64) pieceReader
	member    string // the name of the last member that was opened within it

	// readAhead has the hasRead of each [Tasks] that reads. The slice is replaced, and never changed.
	readAhead atomic.Pointer[[]*atomic.Bool]

	inUse    []func() // each ends the use of a value of [Once]
	onceSize int64    // of those

	reserving sync.Mutex
	reserved  int64
}

// A blob is the bytes of a source: those of an object, or of a [Member].
type blob interface {
	scatter.Object
	Context() context.Context
	Failure() error
	Fail(offset int64, err error) error
}

// setBlob makes it the source of an object.
func (s *Source) setBlob(b *prefetch.Blob, body *prefetch.Reader) {
	s.blob, s.head, s.body = b, b.Head, &RangeReader{reader: body}
	s.newReader = func(start, goal int64) pieceReader { return b.Reader(start, goal) }
}

// Context is done when the reading stops.
func (s *Source) Context() context.Context { return s.blob.Context() }

// Failure returns the error of a read that has failed, or nil. It is safe for concurrent use.
func (s *Source) Failure() error { return s.blob.Failure() }

// Head returns the object's first [HeadSize] bytes, or all if it has fewer.
// They must not be modified, nor kept past the decoder's Close.
func (s *Source) Head() []byte { return s.head[:min(len(s.head), HeadSize)] }

// Reader returns the reader that stands at Start and goes on to the end of the
// object. Its bytes were requested before the range's turn came.
func (s *Source) Reader() *RangeReader { return s.body }

// takeAside returns what was set aside, or nil; see [privilege.Source].
func (s *Source) takeAside() interface{ Close() } {
	aside := s.aside
	s.aside = nil
	return aside
}

func (s *Source) closeAside() {
	if aside := s.takeAside(); aside != nil {
		aside.Close()
	}
}

// takeInUse returns the function that ends the use of the values of [Once] so far. Closing the source then does not.
func (s *Source) takeInUse() func() {
	inUse := s.inUse
	s.inUse = nil
	return func() {
		for _, release := range inUse {
			release()
		}
	}
}

func (s *Source) close() {
	s.closeAside()
	s.takeInUse()()
}

// Once returns what load makes of the range's object, such as a parsed footer. An
// [Input] calls it once for all the ranges of the object that it reads together or
// one after another, so the value must not be modified, nor refer to its source.
//
// load reserves the value's size with the claim that it is given. That stays claimed
// for as long as the value is kept. It must release any other claim before it returns.
func Once[T any](src *Source, load func(*Claim) (T, error)) (T, error) {
	o := src.Object
	return OnceFor(src, Object{URL: o.URL, Size: o.Size, ETag: o.ETag, VersionID: o.VersionID}, load)
}

// OnceFor is [Once] for what the ranges of several objects share, such as a file of deletes.
// That is known by a key, which must be comparable.
func OnceFor[T any](src *Source, key any, load func(*Claim) (T, error)) (value T, _ error) {
	type typed struct{ key any } // a type of its own for each T
	kept, err := src.reading.shared.memo.Get(src.Context(), src.account, typed{key}, func() (any, int64, error) {
		claim := src.NewClaim()
		defer claim.Release()
		value, err := load(claim)
		return value, claim.size, cmp.Or(src.blob.Failure(), err)
	})
	if err != nil {
		return value, err
	}
	src.inUse, src.onceSize = append(src.inUse, kept.Release), src.onceSize+kept.Size
	return kept.Value.(T), nil
}

// Shared returns the one value of type T that all ranges of a scan, or of a lone
// reader, have. It starts as zero, and needs a lock of its own.
func Shared[T any](src *Source) *T {
	value, _ := src.reading.common.LoadOrStore(reflect.TypeFor[T](), new(T))
	return value.(*T)
}

// ReaderFrom returns another reader, which stands at start and reads ahead to
// end. It can read further, at a cost that grows with how much further.
func (s *Source) ReaderFrom(start, end int64) *RangeReader {
	r := s.newReader(start, end)
	r.Begin()
	return &RangeReader{reader: r}
}

// Store returns the way to other objects, such as a file of deletes. Its calls are retried, and
// its Get holds all the bytes in memory. An [Input] or a [RangeReader] that is made on it
// has the tuning of this range's, and shares its budget.
func (s *Source) Store() Store { return s.reading.shared.store }

// ReadAt reads anywhere in the object. It is safe for concurrent use.
func (s *Source) ReadAt(p []byte, offset int64) (int, error) { return s.blob.ReadAt(p, offset) }

func (s *Source) watch(hasRead *atomic.Bool) {
	s.reserving.Lock()
	defer s.reserving.Unlock()
	all := append(slices.Clone(*cmp.Or(s.readAhead.Load(), new([]*atomic.Bool))), hasRead)
	s.readAhead.Store(&all)
}

// predatesFailure reports that a task has read the record at hand, which it does only while no read has failed.
func (s *Source) predatesFailure() bool {
	all := s.readAhead.Load()
	return all != nil && slices.ContainsFunc(*all, (*atomic.Bool).Load)
}

// sameEverywhere returns the object as every reader of it can know it, whether its
// time came from a listing, from an answer's header, or not at all.
func (s *Source) sameEverywhere() (Object, error) {
	o := s.Object
	if o.Table.IsSet() { // whose metadata may have another time than the store
		o.Modified = time.Time{}
	} else if o.Modified.IsZero() {
		now, err := s.reading.shared.store.Stat(s.Context(), o.URL)
		if err != nil {
			return o, s.blob.Fail(-1, err)
		}
		o.Modified = now.Modified
	}
	o.Modified = o.Modified.Truncate(time.Second).UTC()
	return o, nil
}

// EntrySpacing returns about how many stored bytes should lie between two entries, or 0
// if none is wanted. It is safe for concurrent use.
func (s *Source) EntrySpacing() int64 { return s.spacing.Load() }

// Cores returns how many goroutines this range may keep busy just now: its
// share of the workers.
func (s *Source) Cores() int { return s.cores() }

// MaxRecord returns the size of the largest record that the budget allows. Small
// budgets stop shrinking it where ordinary data would be refused.
func (s *Source) MaxRecord() int64 {
	return clamp(s.reading.shared.tuning.Memory/4, 1<<20, DefaultMaxRecord)
}

// TooLong returns the error for something, such as "a row", that is longer than [Source.MaxRecord].
func (s *Source) TooLong(what string) error {
	err := fmt.Errorf("%w: %s is longer than the limit of %d bytes", ErrTooLarge, what, s.MaxRecord())
	if s.MaxRecord() == DefaultMaxRecord {
		return err
	}
	return Advise(err, Remedy{When: "for the highest limit", Field: "Memory", Value: int64(DefaultMemory)})
}

// MaxScratch returns the most that one claim, or [Source.Reserve] in all, is granted.
func (s *Source) MaxScratch() int64 { return s.scratch }

// MaxNeed returns the most that a decoder which cannot do with less may claim in all. That
// is three quarters of the budget, but 2 GiB unless [Tuning.Memory] is set. Past the
// budget, only the oldest reader of a scan goes on.
func (s *Source) MaxNeed() int64 { return s.reading.shared.maxNeed }

// Reserve takes n more bytes from the budget until the range is done. For a need
// that changes, use a [Claim].
func (s *Source) Reserve(n int64) error {
	s.reserving.Lock()
	defer s.reserving.Unlock()
	if n > s.MaxScratch()-s.reserved {
		return s.tooMuch(max(n, s.reserved+n))
	}
	err := s.account.Take(s.Context(), max(n, 0))
	if err == nil {
		s.reserved += max(n, 0)
		s.claimed.Add(max(n, 0))
	}
	return err
}

func (s *Source) tooMuch(n int64) error {
	err := fmt.Errorf("%w: decoding needs %d bytes, and the memory budget allows %d", ErrTooLarge, n, s.MaxScratch())
	return Advise(err, RaiseMemory(2*n))
}

// A Claim is the part of the budget that one buffer or decoder has. Claims add
// up, over all ranges of an [Input]. One goroutine at a time may use a claim.
type Claim struct {
	src  *Source
	size int64
}

// NewClaim returns a claim of no bytes.
func (s *Source) NewClaim() *Claim { return &Claim{src: s} }

// MaxScratch returns the most that [Claim.Reserve] grants.
func (c *Claim) MaxScratch() int64 { return c.src.MaxScratch() }

// Reserve raises the claim to n bytes; call it before you allocate them. In a
// scan it may wait for other workers. Past MaxScratch it fails with [ErrTooLarge].
func (c *Claim) Reserve(n int64) error {
	if n > c.size && n > c.MaxScratch() {
		return c.src.tooMuch(n)
	}
	return c.raise(n)
}

func (c *Claim) raise(n int64) error {
	if n <= c.size {
		return nil
	}
	err := c.src.account.Take(c.src.Context(), n-c.size)
	if err == nil {
		c.setSize(n)
	}
	return err
}

func (c *Claim) setSize(n int64) {
	c.src.claimed.Add(n - c.size)
	c.size = n
}

// TryReserve is Reserve for memory that only makes decoding faster. It does not
// wait, and reports whether there was room.
func (c *Claim) TryReserve(n int64) bool {
	if n > c.size && n <= c.MaxScratch() && c.src.account.TryTake(n-c.size) {
		c.setSize(n)
	}
	return n <= c.size
}

// Grow returns buf with room for n bytes in all, and raises the claim to its
// capacity. That doubles, but past limit only as far as n. It is for the buffer of
// a record, so it refuses no size: check n against the format's own limit first.
func (c *Claim) Grow(buf []byte, n, limit int64) ([]byte, error) {
	if n <= int64(cap(buf)) {
		return buf, nil
	}
	size := max(n, min(2*int64(cap(buf)), limit))
	if err := c.raise(size); err != nil {
		return buf, err
	}
	return append(make([]byte, 0, size), buf...), nil
}

// Release frees the claim's bytes for others of the same reader. It can then be raised again.
func (c *Claim) Release() {
	if c.size > 0 {
		c.src.account.Give(c.size)
		c.setSize(0)
	}
}

// A Span is bytes [Start, End) of an object.
type Span struct {
	Start, End int64
	// Follows says that it is read after the span before it, which lies earlier.
	Follows bool
}

// A Scatter reads chosen spans of an object in merged requests, ahead of the
// decoder and within the budget. It belongs to one goroutine.
type Scatter struct {
	reader *scatter.Reader
	claim  *Claim
	next   int
}

// Scatter prepares to read groups of spans, one group after another: the wanted
// columns of each row group, say. The spans of a group may be read side by side,
// each from its start to its end. Close the result in the decoder's Close.
func (s *Source) Scatter(groups [][]Span) *Scatter {
	claim := s.NewClaim()
	room, ahead := s.reading.scatterRoom()
	return &Scatter{reader: scatter.NewReader(s.Context(), s.blob, claim, room, ahead, scatterSpans(groups)), claim: claim}
}

func scatterSpans(groups [][]Span) [][]scatter.Span {
	all := make([][]scatter.Span, len(groups))
	for i, group := range groups {
		for _, span := range group {
			all[i] = append(all[i], scatter.Span(span))
		}
	}
	return all
}

// Need returns about the most memory that the scatter has to wait for.
func (s *Scatter) Need() int64 { return s.reader.Need }

// Peek returns the bytes from an offset on that need no copy, and none if it lies in
// no span. They are valid until later bytes of that span, or one that follows it, are read.
func (s *Scatter) Peek(offset int64) ([]byte, error) { return s.reader.Peek(offset) }

// NextGroup moves on to the next group, which at first is the first.
func (s *Scatter) NextGroup() error {
	s.next++
	return s.reader.Enter(s.next - 1)
}

// ReadAt implements [io.ReaderAt]. What lies in no span costs a request of its own.
func (s *Scatter) ReadAt(p []byte, offset int64) (int, error) { return s.reader.ReadAt(p, offset) }

// Close waits for the requests and frees the buffers.
func (s *Scatter) Close() {
	s.reader.Close()
	s.claim.Release()
}
