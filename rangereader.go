package inputformat

import (
	"cmp"
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/fetch"
	"github.com/inputformat/inputformat/internal/prefetch"
	"github.com/inputformat/inputformat/internal/scatter"
)

// Who owns each buffer on the way from the store to the user, and until when it is valid:
//
//	BUFFER                   OWNER                                  VALID UNTIL
//	a chunk                  its request's goroutine, then the      the reader's next call
//	                         stream's one reader, then the pool
//	the head, or all of      the range; consecutive ranges of an    the decoder's Close
//	a small object           object share a head
//	decoded bytes            the codec's reader                     that reader's next call
//	a pipeline's batch of    its task, then the decoder             the decoder takes the next batch
//	frames and records
//	a vector                 the format's scanner                   the scanner's next call; but the bytes of its
//	                                                                strings never change, so records keep them
//	a view, or the slices    the decoder                            the next record
//	of a batch record
//	any other record         the user                               always

// A RangeReader reads one version of one object, by ranged requests that run in
// parallel ahead of it. Faults are retried, and a replaced object is [ErrChanged].
//
// ReadAt is safe for concurrent use. The other methods are not.
type RangeReader struct {
	reader pieceReader
	cancel func() // of a reader that has its object to itself; else nil
}

// A pieceReader reads an object, or a [Member] of one.
type pieceReader interface {
	io.ReaderAt
	Size() int64
	Offset() int64
	Next() ([]byte, error)
	Unread(rest []byte)
	Want(n int64)
	Begin()
	Close()
}

// NewRangeReader returns a reader of o, which comes from a listing or from [Stat]. The reader has a memory budget of
// its own. Close it when done.
func NewRangeReader(ctx context.Context, store Store, o Object, t Tuning) *RangeReader {
	return newResources(store, t).store.open(ctx, o)
}

// OpenObject is [NewRangeReader] for whatever version is now at url.
func OpenObject(ctx context.Context, store Store, url string, t Tuning) (*RangeReader, error) {
	s := newResources(store, t).store
	o, err := s.Stat(ctx, url)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, o), nil
}

// Stat calls [Store.Stat], with retries.
func Stat(ctx context.Context, store Store, url string, t Tuning) (Object, error) {
	return newResources(store, t).store.Stat(ctx, url)
}

func (s *retrying) open(ctx context.Context, o Object) *RangeReader {
	blob := prefetch.New(ctx, s.pool, locate, 0).Open(ctx, s.remote(o, nil))
	return &RangeReader{blob.Reader(0, o.Size), blob.Cancel}
}

// Size returns the size of the object.
func (r *RangeReader) Size() int64 { return r.reader.Size() }

// Offset returns the position in the object of the next byte to be read.
func (r *RangeReader) Offset() int64 { return r.reader.Offset() }

// Next returns the next bytes without copying them, or io.EOF. They are valid
// until the next call to Next, Read or Close, and must not be modified.
func (r *RangeReader) Next() ([]byte, error) { return r.reader.Next() }

// Want promises that the next n bytes will be read. If they lie past the end of the readahead, the reader can then
// request them at once instead of guessing how many are needed.
func (r *RangeReader) Want(n int64) { r.reader.Want(n) }

// Read implements [io.Reader].
func (r *RangeReader) Read(p []byte) (int, error) {
	piece, err := r.Next()
	n := copy(p, piece)
	r.reader.Unread(piece[n:])
	return n, err
}

// WriteTo implements [io.WriterTo], so that [io.Copy] needs no buffer.
func (r *RangeReader) WriteTo(w io.Writer) (written int64, err error) {
	for {
		piece, err := r.Next()
		if err == io.EOF {
			return written, nil
		}
		if err != nil {
			return written, err
		}
		n, err := w.Write(piece)
		written += int64(n)
		if err != nil {
			r.reader.Unread(piece[n:])
			return written, err
		}
	}
}

// ReadAt implements [io.ReaderAt]. It fetches just the bytes asked for, in
// parallel if they are many, and leaves the position alone.
func (r *RangeReader) ReadAt(p []byte, offset int64) (int, error) { return r.reader.ReadAt(p, offset) }

// Close cancels the reader's requests, waits for them and frees its buffers.
func (r *RangeReader) Close() error {
	if r.cancel != nil {
		r.cancel()
	}
	r.reader.Close()
	return nil
}

// reading is what the ranges of one scan, or of one lone reader, share.
type reading struct {
	ctx        context.Context
	shared     *resources
	layoutOf   func(Object, []byte) Layout
	skipper    *skipper
	prefetcher *prefetch.Prefetcher

	// group has the readers' budget accounts. Each scan has its own group: with one for the whole Input, a scan
	// within another could wait for memory that the outer scan holds. foreseeing has the accounts of
	// [Layout.Foresee], which the readers wait for.
	group, foreseeing *budget.Group
	examining         chan struct{} // a semaphore for the calls of [Layout.Examine]

	common  sync.Map // see [Shared]
	opener  *opener  // nil unless the scan is in order and has cores to spare
	readers int      // the most readers that decode at once
	skims   bool     // see [Midway.Skim]
	spacing int64    // see [Source.EntrySpacing]
}

// usualSpacing is about how many stored bytes a checkpoint may have to read again.
const usualSpacing = 128 << 10

func (in *Input[T]) newReading(ctx context.Context) *reading {
	shared := in.resources()
	return &reading{
		ctx: ctx, shared: shared, skipper: in.newSkipper(), spacing: usualSpacing, examining: make(chan struct{}, 2),
		prefetcher: prefetch.New(ctx, shared.store.pool, locate, shared.tuning.Memory/8), group: shared.newGroup(), foreseeing: shared.newGroup(),
		layoutOf: func(o Object, head []byte) Layout { return in.Format.Layout(o, head) },
	}
}

func (r *resources) newGroup() *budget.Group { return r.budget.NewGroup(r.tuning.StallTimeout) }

// fetched is a range whose bytes are on their way.
type fetched struct {
	*prefetch.Range
	rg     Range
	object *inspected // which consecutive ranges share

	counting             // of the range's checkpoint
	modified time.Time   // of the object, if its listing has told it
	isPutOff atomic.Bool // the range was cancelled for a pause
}

// fetch starts to fetch a range.
func (rd *reading) fetch(rg Range) *fetched {
	b := prefetch.Bounds{Start: rg.Start, End: rg.End, IsEmpty: rg.isEmpty(), IsCounted: rg.Until > 0, Hint: rg.Hint, IsHinted: rg.isHinted()}
	b.First, b.Last = rg.hinted()
	started := rd.prefetcher.Start(&inspected{Object: rg.Object(), reading: rd}, b)
	return &fetched{Range: started, rg: rg, object: started.Probe.Object.(*inspected)}
}

// inspected is an object, with the layout that its format gives for its head. It implements [prefetch.Object].
type inspected struct {
	Object
	reading  *reading
	modified atomic.Pointer[time.Time] // as an answer of the store has told it

	// Inspect sets these.
	layout     Layout
	access     Access // the layout's, or what Examine made of it
	isExamined bool
}

func (o *inspected) Remote() fetch.Object {
	return o.reading.shared.store.remote(o.Object, func(modified time.Time) { o.modified.Store(&modified) })
}

func (o *inspected) Equal(other prefetch.Object) bool { return o.Object == other.(*inspected).Object }

func (o *inspected) AccessByName() prefetch.Access {
	return prefetch.Access(o.reading.layoutOf(o.Object, nil).Access)
}

func (o *inspected) Inspect(head []byte, isCut bool) (_ prefetch.Access, err error) {
	o.layout = o.reading.layoutOf(o.Object, head)
	o.access = o.layout.Access
	if isCut && o.access == Splittable && o.layout.Examine != nil {
		err = o.examine(head)
	}
	return prefetch.Access(o.access), err
}

func (o *inspected) examine(head []byte) error {
	rd := o.reading
	rd.examining <- struct{}{}
	defer func() { <-rd.examining }()
	// Ranges that hold the budget may be waiting for this, so it has a group of its own.
	return rd.look(rd.ctx, rd.shared.newGroup(), o.Object, prefetch.Ends{Head: head}, func(src *Source) (err error) {
		o.access, err = o.layout.Examine(src)
		o.isExamined = o.access == Splittable
		return err
	})
}

func (o *inspected) CanForesee() bool { return o.layout.Foresee != nil }

func (o *inspected) Foresee(ctx context.Context, ends prefetch.Ends, start, end, memory int64) (seen prefetch.Foreseen, err error) {
	rd := o.reading
	err = rd.look(ctx, rd.foreseeing, o.Object, ends, func(src *Source) (err error) {
		defer fault.Recover(&err)
		src.Start, src.End, src.scratch = start, end, memory
		groups, err := o.layout.Foresee(src)
		if err == nil {
			room, _ := rd.scatterRoom()
			seen = prefetch.Foreseen{Starts: scatter.Starts(scatterSpans(groups), room), Release: src.takeInUse(), Size: src.onceSize}
		}
		return err
	})
	return seen, err
}

// scatterRoom returns the memory that a [Scatter] plans for, and how much it may hold to fetch later groups. The
// budget is divided among at most 8 readers. With more, an even share would make requests so small that each waits
// for the one before, so some readers wait for memory instead.
func (rd *reading) scatterRoom() (room, ahead int64) {
	const mostSharers = 8
	share := rd.shared.budget.ForClaims() / clamp(int64(rd.readers), 2, mostSharers)
	return share * 2 / 3, share / 2
}

// look calls read with a source for the top of an object, outside any range. It fetches the head, unless ends has it.
func (rd *reading) look(ctx context.Context, group *budget.Group, o Object, ends prefetch.Ends, read func(*Source) error) (err error) {
	blob := rd.prefetcher.Open(ctx, rd.shared.store.remote(o, nil))
	defer blob.Close()
	if ends.Head == nil {
		if ends, err = rd.prefetcher.FetchEnds(ctx, &inspected{Object: o, reading: rd}); err != nil {
			return blob.Fail(0, err)
		}
	}
	blob.Ends = ends
	src := &Source{
		Object: o, End: 1, reading: rd, scratch: rd.shared.budget.Share(),
		account: group.Open(), cores: func() int { return 1 }, isNew: func(int64) bool { return false },
	}
	src.setBlob(blob, blob.Reader(0, 0))
	defer src.account.Close()
	defer src.close()
	defer blob.Cancel()
	err = read(src)
	return cmp.Or(blob.Failure(), err)
}
