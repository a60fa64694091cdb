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

// A Source gives a [Format] one range of an object: its bytes, and the memory and cores to decode them. When the
// range is done, the library closes the source's readers and releases its claims.
//
// The source keeps the first error that any of its readers meets. The range then ends with that error, whatever the
// decoder returns. It delivers no more records, except those that [Tasks] or a [Pipeline] had read before the
// failure.
type Source struct {
	Object     Object
	Start, End int64 // the range owns the records anchored in [Start, End)

	// Examined says that [Layout.Examine] has found the object Splittable.
	Examined bool
	// Former is the entry of [Layout.Formerly] under which the range's checkpoint was made, or "". If it is set, the
	// decoder must find the same records as it did under those settings.
	Former string
	// Strict is the entry of [Layout.StricterSettings] under which the checkpoint was made, or "".
	Strict string
	// Indexing says that the range is read for [Job.Index]. The offset of each [Entry] must then depend on the data
	// alone, so that indexing gives the same splits each time.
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
	onceSize int64    // the total size of those values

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

// setBlob makes s read an object's bytes.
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

// Reader returns the range's main reader, which begins at Start and can read past End, to the end of the object. Its
// first bytes were requested before the range's turn.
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

// takeInUse hands the caller the job of releasing the values that [Once] has returned so far. It returns the function
// that does so.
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

// Once calls load to get a value for the range's object, such as a parsed footer, or returns load's error. An [Input]
// shares the value among all ranges of the object that it reads together or one after another. So the value must not
// be modified, and must not refer to src.
//
// load must reserve the value's size with the claim that it is given. Those bytes stay claimed for as long as the
// value is kept. load must release any other claim before it returns.
func Once[T any](src *Source, load func(*Claim) (T, error)) (T, error) {
	o := src.Object
	return OnceFor(src, Object{URL: o.URL, Size: o.Size, ETag: o.ETag, VersionID: o.VersionID}, load)
}

// OnceFor is [Once] for a value that the ranges of several objects share, such as a file of deletes. key identifies
// the value, and must be comparable.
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

// Shared returns the one value of type T that all ranges of a scan, or of a reader from [Input.Open], share. The
// value starts as zero. Ranges run concurrently, so T needs a lock of its own.
func Shared[T any](src *Source) *T {
	value, _ := src.reading.common.LoadOrStore(reflect.TypeFor[T](), new(T))
	return value.(*T)
}

// ReaderFrom returns another reader, which begins at start and reads ahead to end. It can read past end, but that
// costs further requests.
func (s *Source) ReaderFrom(start, end int64) *RangeReader {
	r := s.newReader(start, end)
	r.Begin()
	return &RangeReader{reader: r}
}

// Store returns a store for reading other objects, such as a file of deletes. Its calls are retried, and its Get
// holds all the bytes in memory. An [Input] or a [RangeReader] that uses this store shares the tuning and the budget
// of the range's input.
func (s *Source) Store() Store { return s.reading.shared.store }

// ReadAt reads anywhere in the object. It is safe for concurrent use.
func (s *Source) ReadAt(p []byte, offset int64) (int, error) { return s.blob.ReadAt(p, offset) }

func (s *Source) watch(hasRead *atomic.Bool) {
	s.reserving.Lock()
	defer s.reserving.Unlock()
	all := append(slices.Clone(*cmp.Or(s.readAhead.Load(), new([]*atomic.Bool))), hasRead)
	s.readAhead.Store(&all)
}

// predatesFailure reports that the current record is sound even if a read has failed since: a task read it, and tasks
// read only before a failure.
func (s *Source) predatesFailure() bool {
	all := s.readAhead.Load()
	return all != nil && slices.ContainsFunc(*all, (*atomic.Bool).Load)
}

// sameEverywhere returns the object with a Modified that is the same for every reader, whether the reader got the
// time from a listing, from a response's header, or has to ask the store.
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

// MaxRecord returns the size of the largest record that the budget allows: a quarter of the budget, but at least 1
// MiB and at most [DefaultMaxRecord].
func (s *Source) MaxRecord() int64 {
	return clamp(s.reading.shared.tuning.Memory/4, 1<<20, DefaultMaxRecord)
}

// TooLong returns the [ErrTooLarge] for a record that is longer than [Source.MaxRecord]. what names the record, as in
// "a row".
func (s *Source) TooLong(what string) error {
	err := fmt.Errorf("%w: %s is longer than the limit of %d bytes", ErrTooLarge, what, s.MaxRecord())
	if s.MaxRecord() == DefaultMaxRecord {
		return err
	}
	return Advise(err, Remedy{When: "for the highest limit", Field: "Memory", Value: int64(DefaultMemory)})
}

// MaxScratch returns the most bytes that one claim can reserve. The same limit applies to the total of
// [Source.Reserve].
func (s *Source) MaxScratch() int64 { return s.scratch }

// MaxNeed returns the most bytes that a decoder may claim in all, if it cannot work with less. That is three quarters
// of [Tuning.Memory] if it is set, and otherwise 2 GiB. While claims exceed the budget, only the oldest reader of
// each scan runs.
func (s *Source) MaxNeed() int64 { return s.reading.shared.maxNeed }

// Reserve takes n more bytes from the budget until the range is done. It waits and fails as [Claim.Reserve] does. For
// a need that changes, use a [Claim].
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

// Grow returns buf with a capacity of at least n bytes, and raises the claim to that capacity. The capacity doubles,
// but exceeds limit only as far as n requires. Grow is for the buffer of a record, and refuses no size: check n
// against the format's own limit first.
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

// Release frees the claim's bytes for other claims of the same reader. The claim can then be raised again.
func (c *Claim) Release() {
	if c.size > 0 {
		c.src.account.Give(c.size)
		c.setSize(0)
	}
}

// A Span is bytes [Start, End) of an object.
type Span struct {
	Start, End int64
	// Follows says that this span is read only after the previous span of its group, which lies earlier in the
	// object.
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

// Need returns about the most memory that the scatter cannot work without.
func (s *Scatter) Need() int64 { return s.reader.Need }

// Peek returns, without copying, the fetched bytes that start at offset, or none if offset is in no span. They are
// valid until later bytes of that span, or of a span that Follows it, are read.
func (s *Scatter) Peek(offset int64) ([]byte, error) { return s.reader.Peek(offset) }

// NextGroup moves on to the next group. Call it before reading the first group too.
func (s *Scatter) NextGroup() error {
	s.next++
	return s.reader.Enter(s.next - 1)
}

// ReadAt implements [io.ReaderAt]. Bytes that are in no span cost a request of their own.
func (s *Scatter) ReadAt(p []byte, offset int64) (int, error) { return s.reader.ReadAt(p, offset) }

// Close waits for the requests and frees the buffers.
func (s *Scatter) Close() {
	s.reader.Close()
	s.claim.Release()
}
