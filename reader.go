package inputformat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/ownership"
)

// statsInterval is how many records pass between updates of the shared totals.
const statsInterval = 1 << 12

// A RecordReader reads the records of one split, in the manner of a
// [bufio.Scanner]. It is not safe for concurrent use.
type RecordReader[T any] struct {
	reading *reading
	format  Format[T]
	release func() // ends what Open started
	worker  int
	account *budget.Account // open from the first decoder to the reader's end
	isAside bool            // a scan is getting it ready, and has not yet handed it over

	// Asking the context would take a tenth of the time that a line takes.
	cancelled atomic.Bool
	unwatch   func() bool

	split   Split
	length  int64             // of the split as it was opened
	left    work              // the ranges that are not finished
	fetched []*fetched        // one for each of them
	begun   map[Object]string // the stamps of the objects of which a part is read

	// The first range that is left. The source and decoder are nil until its turn.
	cursor  ownership.Cursor
	src     *Source
	failure *atomic.Pointer[error] // of its bytes
	decoder Decoder[T]
	runs    RunDecoder[T] // the decoder, if it is one
	hints   hints

	// The record is run[at]. The cursor and the counts know only of run[0]; see settle.
	run    []T
	at     int
	record [1]T // what the decoder stores, and the run unless it has a longer one
	err    error

	delivered int64
	counted   int64 // of those, in the shared totals
	done      int64 // bytes of the present range in the shared totals
}

// A Position identifies a record, however its object was cut.
type Position struct {
	Object  Object
	Anchor  int64
	Ordinal int64 // how many records precede it at that anchor
}

// Open starts fetching a split and returns its reader, which must be closed.
// The split may come from any process, and need not match the input's Paths.
func (in *Input[T]) Open(ctx context.Context, split Split) (*RecordReader[T], error) {
	ctx, cancel := context.WithCancel(ctx)
	reading := in.newReading(ctx)
	r, err := in.newReader(reading, work{Split: split})
	if err != nil {
		cancel()
		return nil, err
	}
	r.release = func() {
		cancel()
		reading.probes.Wait()
	}
	return r, nil
}

func (in *Input[T]) newReader(reading *reading, w work) (*RecordReader[T], error) {
	if in.Store == nil || in.Format == nil {
		return nil, errors.New("the input needs a store and a format")
	}
	if err := w.validate(); err != nil {
		return nil, err
	}
	r := &RecordReader[T]{reading: reading, format: in.Format, release: func() {}, split: w.Split, length: w.Len(), begun: map[Object]string{}}
	r.run = r.record[:]
	r.unwatch = context.AfterFunc(reading.ctx, func() { r.cancelled.Store(true) })
	for _, rg := range w.Ranges {
		r.fetched = append(r.fetched, reading.prefetch(rg))
	}
	r.moveTo(w)
	return r, nil
}

// moveTo puts the reader before the first of some ranges.
func (r *RecordReader[T]) moveTo(left work) {
	r.left, r.done, r.hints = left, 0, hints{}
	if !left.Empty() {
		first := left.Ranges[0]
		r.cursor = ownership.At(first.Start, first.End, first.Delivered)
		if first.Until > 0 {
			r.cursor.EndAfter(first.Until)
		}
		r.hints = newHints(r.fetched[0])
	}
}

// Next advances to the next record. It returns false at the end of the split or
// after an error; [RecordReader.Err] tells which. A few more records may come
// after its context is cancelled.
func (r *RecordReader[T]) Next() bool {
	if r.runs != nil {
		if r.at+1 < len(r.run) && !r.cancelled.Load() {
			r.at++
			return true
		}
		r.endRun()
	}
	for r.decoder != nil || r.enter() {
		if r.cancelled.Load() {
			r.leave(-1, r.reading.ctx.Err())
			continue
		}
		if room(&r.cursor) == 0 { // a fault in the next record is another range's
			r.leave(-1, nil)
			continue
		}
		anchor, err := r.decoder.Next(&r.record[0])
		if err != nil || r.failure.Load() != nil && !r.src.predatesFailure() {
			r.stopAt(anchor, err)
			continue
		}
		move(r.account)
		if !passNew(&r.cursor, anchor) {
			r.passOver(anchor)
			continue
		}
		r.delivered++
		if r.delivered&(statsInterval-1) == 0 {
			r.updateStats(r.bytesRead())
		}
		if r.runs != nil {
			r.beginRun()
		}
		return true
	}
	return false
}

func (r *RecordReader[T]) beginRun() {
	if run := r.runs.Run(); run != nil {
		r.run = run[:1+min(int64(len(run)-1), r.cursor.Room())]
	}
}

// settle brings the cursor and the counts up to the record, within a run.
func (r *RecordReader[T]) settle() {
	r.cursor.PassMore(int64(r.at))
	r.run, r.at, r.delivered = r.run[r.at:], 0, r.delivered+int64(r.at)
}

// endRun leaves the run, whose records the decoder may now overwrite.
func (r *RecordReader[T]) endRun() {
	r.settle()
	r.record[0], r.run = r.run[0], r.record[:]
	if r.delivered-r.counted >= statsInterval {
		r.updateStats(r.bytesRead())
	}
}

// Generic code is compiled in the package that uses it. There, a call into an
// internal package is inlined only by way of a function of this one.
func move(a *budget.Account)                         { a.Move() }
func room(c *ownership.Cursor) int64                 { return c.Room() }
func passNew(c *ownership.Cursor, anchor int64) bool { return c.PassNew(anchor) }

// stopAt ends the range where its decoder did.
func (r *RecordReader[T]) stopAt(offset int64, err error) {
	if err == io.EOF {
		offset, err = r.faultIn(r.cursor.JudgeEnd())
	}
	r.leave(offset, err)
}

// passOver deals with a record that is not to be delivered.
func (r *RecordReader[T]) passOver(anchor int64) {
	switch verdict := r.cursor.Judge(anchor); verdict {
	case ownership.Delivered:
		r.cursor.Pass(anchor)
	case ownership.Earlier:
	default:
		r.leave(r.faultIn(verdict))
	}
}

// prepare opens the first decoder. That is where a reader most often waits for
// memory, which is harmless only while a scan's function holds no lock.
func (r *RecordReader[T]) prepare() {
	r.isAside = true
	r.enter()
	r.isAside = false
	if r.account != nil {
		r.account.InUse.Store(true)
	}
}

// enter moves on to the next range that can own records, and opens its decoder.
func (r *RecordReader[T]) enter() bool {
	for r.err == nil && !r.left.Empty() {
		f := r.fetched[0]
		r.reading.foresight.turn(f, r.fetched[1:], r.reading.readers)
		hasRecords, err := f.await(r.reading)
		if err == nil && !f.rg.isSpent() {
			f.former, err = f.rg.check(f.top.layout, f.top.access)
		}
		if err == nil && f.rg.Start == 0 && !f.rg.isEntered() {
			r.reading.shared.totals.objects.Add(1)
		}
		if err == nil && hasRecords {
			err = r.openDecoder(f)
			if err == nil {
				return true
			}
		}
		r.leave(-1, err)
	}
	return false
}

func (r *RecordReader[T]) openDecoder(f *fetched) error {
	r.src, r.failure = r.newSource(f), &f.failure
	decoder, err := r.format.Open(r.src)
	if err != nil {
		return err
	}
	r.decoder = decoder
	r.runs, _ = decoder.(RunDecoder[T])
	return r.enterMidway(f)
}

func (r *RecordReader[T]) openAccount() {
	if r.account == nil {
		r.account = r.reading.group.Open()
		r.account.InUse.Store(!r.isAside)
	}
}

func (r *RecordReader[T]) newSource(f *fetched) *Source {
	shared := r.reading.shared
	r.openAccount()
	o := f.top.object
	if r.left.modified != nil {
		o.Modified = r.left.modified[0]
	} else {
		o.Modified = *cmp.Or(f.top.modified.Load(), &time.Time{})
	}
	src := &Source{
		Object: o, Start: f.rg.Start, End: f.rg.End, Examined: f.top.examined, Former: f.former, Indexing: r.reading.skims,
		reading: r.reading, scratch: shared.budget.Share(), blob: f.blob, body: f.body, account: r.account,
		cores:  func() int { return r.coresFor(f) },
		isNew:  func(anchor int64) bool { return !r.reading.skims && r.cursor.Judge(anchor) == ownership.New },
		onDrop: func() { r.hints.lastDrop = r.cursor.Seen() },
	}
	if f.top.access == Whole {
		src.End = o.Size
	}
	src.spacing.Store(r.reading.spacing)
	return src
}

// coresFor spares no core to decode ahead where that would fetch bytes for nothing.
func (r *RecordReader[T]) coresFor(f *fetched) int {
	if f.mayBeWasted() {
		return 1
	}
	return max(1, r.reading.shared.tuning.Workers/max(1, r.reading.group.Size()))
}

// faultIn returns the place and the error of a verdict that ends the range.
func (r *RecordReader[T]) faultIn(verdict ownership.Verdict) (int64, error) {
	anchor, ordinal := r.cursor.Last()
	switch verdict {
	case ownership.Backwards:
		return anchor, fmt.Errorf("the format's anchors went back from %d", anchor)
	case ownership.Short:
		first := r.left.Ranges[0]
		if ordinal+1 < first.Delivered {
			return anchor, fmt.Errorf("%w: it skips %d records where there are %d", ErrBadSplit, first.Delivered, ordinal+1)
		}
		return anchor, fmt.Errorf("%w: it ends after %d records where there are %d", ErrBadSplit, first.Until, ordinal+1)
	}
	return -1, nil
}

// leave ends the first range, or the reader if there is an error that is not to
// be skipped.
func (r *RecordReader[T]) leave(offset int64, err error) {
	f := r.fetched[0]
	r.err = r.unlessSkipped(f, offset, err)
	r.closeDecoder()
	if r.err != nil || len(r.fetched) == 1 {
		r.closeAccount()
	}
	if r.err != nil {
		r.updateStats(r.done)
		return
	}
	r.updateStats(f.rg.length())
	if !f.rg.isWhole() && f.head != nil {
		r.begun[f.top.object] = stamp(f.top.layout, f.former)
	}
	f.close()
	r.fetched[0] = nil
	r.fetched = r.fetched[1:]
	r.moveTo(r.left.from(1))
}

func (r *RecordReader[T]) unlessSkipped(f *fetched, offset int64, err error) error {
	skips := r.reading.skipper.skipsData
	liesAhead := r.src != nil && r.src.predatesFailure()
	if failure := f.failed(); failure != nil && !liesAhead {
		err, skips = failure, r.reading.skipper.skipsAnswer
	}
	switch {
	case err == nil:
		return nil
	case r.reading.ctx.Err() != nil:
		return context.Cause(r.reading.ctx)
	}
	if at, ok := errors.AsType[*Error](err); ok && at.URL != f.rg.URL { // a function of the user's has read another object
		return locate(f.rg.URL, offset, err)
	}
	err = locate(f.rg.URL, offset, err)
	if r.reading.skipper.Corrupt && errors.Is(err, ErrCorrupt) && f.rg.End < f.rg.Size {
		at, _ := errors.AsType[*Error](err)
		err = &Error{at.URL, at.Offset, fmt.Errorf("%w (giving up the range that ends at %d)", at.Err, f.rg.End)}
	}
	if skips(err) {
		return nil
	}
	return err
}

func (r *RecordReader[T]) closeDecoder() {
	if r.src == nil {
		return
	}
	defer r.account.GiveAll()
	r.src.blob.cancel()
	defer r.src.close()
	decoder := r.decoder
	r.src, r.decoder, r.runs = nil, nil, nil
	if decoder != nil {
		_ = decoder.Close() // it has only read
	}
}

func (r *RecordReader[T]) closeAccount() {
	if r.account != nil {
		r.account.Close()
	}
}

func (r *RecordReader[T]) updateStats(done int64) {
	totals := &r.reading.shared.totals
	if !r.reading.skims {
		totals.records.Add(r.delivered - r.counted)
	}
	totals.done.Add(done - r.done)
	r.counted, r.done = r.delivered, done
}

// bytesRead estimates how much of the present range is behind the reader.
func (r *RecordReader[T]) bytesRead() int64 {
	if r.src == nil {
		return r.done
	}
	f := r.fetched[0]
	if f.top.access == Whole || f.rg.Hint != (Hint{}) {
		return f.rg.lengthBefore(f.body.taken.Load())
	}
	anchor, _ := r.cursor.Last()
	return anchor - f.rg.Start
}

// Record returns the record that Next found. It is the caller's to keep, unless
// the format lends its records; see [Layout.Lends].
func (r *RecordReader[T]) Record() T { return r.run[r.at] }

// Position returns the place of the record that Next found.
func (r *RecordReader[T]) Position() Position {
	if r.src == nil {
		return Position{}
	}
	anchor, ordinal := r.cursor.Last()
	return Position{r.src.Object, anchor, ordinal + int64(r.at)}
}

// Err returns the error that stopped Next, or nil at the end of the split.
func (r *RecordReader[T]) Err() error { return r.err }

// Progress returns the share of the split's stored bytes that is read, from 0 to 1.
func (r *RecordReader[T]) Progress() float64 {
	if r.left.Empty() {
		return 1
	}
	return float64(r.length-r.left.Len()+r.bytesRead()) / float64(max(r.length, 1))
}

// Split returns the split that the reader was given. Under [Input.Scan] it is
// the part that was left when the function was called.
func (r *RecordReader[T]) Split() Split { return r.split }

// Worker returns the number of the goroutine that [Input.Scan] reads it on,
// counted from 0.
func (r *RecordReader[T]) Worker() int { return r.worker }

// Rest returns a split of exactly the records that Next has yet to find. It may
// be called at any time, also after an error or Close, and is empty once Next
// has reached the end.
func (r *RecordReader[T]) Rest() Split {
	if r.left.Empty() {
		return Split{}
	}
	r.settle()
	first, f := r.left.Ranges[0], r.fetched[0]
	start, delivered := r.cursor.Checkpoint()
	if start != first.Start || delivered != first.Delivered {
		first.Start, first.Delivered = start, delivered
		first.Fingerprint, first.Layout = fingerprint(f.top.layout, f.former), stamp(f.top.layout, f.former)
		r.begun[f.top.object] = first.Layout
	}
	rest := Split{append([]Range{first}, r.left.Ranges[1:]...)}
	rest.stamp(func(o Object) string { return r.begun[o] })
	rest.Ranges[0].Hint = r.hints.at(delivered, rest.Ranges)
	return rest
}

// Close cancels the reader's requests, waits for them and frees its buffers.
func (r *RecordReader[T]) Close() error {
	r.unwatch()
	r.endRun()
	defer r.closeAccount()
	r.closeDecoder()
	r.updateStats(r.done)
	if r.hints.newest != nil {
		r.Rest() // seals the hint while the head is at hand
	}
	// Cancel all first, or each range's room would go to the next.
	for _, f := range r.fetched {
		f.cancel()
	}
	r.release()
	for _, f := range r.fetched {
		f.close()
	}
	if r.err == nil && !r.left.Empty() {
		r.err = fs.ErrClosed
	}
	return nil
}
