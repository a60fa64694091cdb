package inputformat

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/hint"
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
	interrupted atomic.Bool // by the context or a pause
	unwatch     func() bool
	call        call
	waiting     waiting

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
	hints   hint.Keeper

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
		reading.prefetcher.Wait()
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
	r.unwatch = context.AfterFunc(reading.ctx, func() { r.interrupted.Store(true) })
	for _, rg := range w.Ranges {
		r.fetched = append(r.fetched, reading.fetch(rg))
	}
	r.moveTo(w)
	return r, nil
}

// moveTo puts the reader before the first of some ranges.
func (r *RecordReader[T]) moveTo(left work) {
	r.left, r.done, r.hints = left, 0, hint.Keeper{}
	if !left.Empty() {
		first := left.Ranges[0]
		r.cursor = ownership.At(first.Start, first.End, first.Delivered)
		if first.Until > 0 {
			r.cursor.EndAfter(first.Until)
		}
		r.hints = hint.NewKeeper(first.Hint)
	}
}

// Next advances to the next record. It returns false at the end of the split or
// after an error; [RecordReader.Err] tells which. A few more records may come
// after its context is cancelled.
func (r *RecordReader[T]) Next() bool {
	if r.runs != nil {
		if r.at+1 < len(r.run) && (!r.interrupted.Load() || r.mustDeliverFirst()) {
			r.at++
			return true
		}
		if r.isPaused() {
			return false
		}
		r.endRun()
	}
	for r.ensureDecoder() {
		if r.interrupted.Load() && !r.mustDeliverFirst() {
			if r.isPaused() {
				return false
			}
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

// ensureDecoder reports whether a decoder is open. Unless the reader is paused, it opens the next range's if need be.
func (r *RecordReader[T]) ensureDecoder() bool { return r.decoder != nil || !r.isPaused() && r.enter() }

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

func (r *RecordReader[T]) updateStats(done int64) {
	totals := &r.reading.shared.totals
	if !r.reading.skims {
		totals.records.Add(r.delivered - r.counted)
	}
	totals.done.Add(done - r.done)
	if r.call.onProgress != nil {
		r.call.onProgress(done - r.done)
	}
	r.counted, r.done = r.delivered, done
}

// bytesRead estimates how much of the present range is behind the reader.
func (r *RecordReader[T]) bytesRead() int64 {
	if r.src == nil {
		return r.done
	}
	f := r.fetched[0]
	if f.object.access == Whole || f.rg.Hint != (hint.Hint{}) {
		return f.rg.lengthBefore(f.Body.Taken())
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
	hasMoved := delivered != first.Delivered
	if f.strict != "" { // the count is under the present settings only once the replay is over
		hasMoved = delivered > 0 && r.cursor.Seen() == delivered
	}
	if hasMoved || start != first.Start {
		first.Start, first.Delivered = start, delivered
		first.Fingerprint, first.Layout = fingerprint(f.object.layout, f.former), stamp(f.object.layout, f.former)
		r.begun[f.object.Object] = first.Layout
	}
	rest := Split{append([]Range{first}, r.left.Ranges[1:]...)}
	rest.stamp(func(o Object) string { return r.begun[o] })
	rest.Ranges[0].Hint = r.hintAt(delivered, rest)
	return rest
}

// Close cancels the reader's requests, waits for them and frees its buffers.
func (r *RecordReader[T]) Close() error {
	r.unwatch()
	r.endRun()
	defer r.closeAccount()
	r.closeDecoder()
	r.updateStats(r.done)
	if r.hints.Newest != nil {
		r.Rest() // seals the hint while the head is at hand
	}
	// Cancel all first, or each range's room would go to the next.
	for _, f := range r.fetched {
		f.Cancel()
	}
	r.release()
	for _, f := range r.fetched {
		f.Close()
	}
	if r.err == nil && !r.left.Empty() {
		r.err = fs.ErrClosed
	}
	return nil
}

// hintAt returns the hint for a checkpoint after so many records, which is the first range of a rest.
func (r *RecordReader[T]) hintAt(delivered int64, rest Split) hint.Hint {
	f := r.fetched[0]
	return r.hints.At(delivered, func() hint.Object { return f.hintedObject(f.former) }, rest.roomForHint)
}

// roomForHint returns how long a state the hint of the split's first range can take. A split that is
// too long for a queue anyway has room for any.
func (s Split) roomForHint() int {
	encoded, _ := json.Marshal(s.Ranges) // strings and numbers cannot fail
	size := len(encoded) - len(s.Ranges[0].Hint.State)
	if size > maxMessage {
		return maxMessage
	}
	return max(1, maxSplitJSON-size)
}
