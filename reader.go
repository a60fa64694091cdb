package inputformat

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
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

	// A flag stands in for the context, since calling ctx.Err would add a tenth to the time that a line takes.
	interrupted atomic.Bool // by the context or a pause
	unwatch     func() bool
	call        call
	waiting     waiting

	split  Split
	length int64             // of the split as it was opened
	left   Split             // the ranges that are not finished
	turns  []*turn[T]        // one for each of them
	begun  map[Object]string // the stamps of the objects of which a part is read

	// turn is the first unfinished range, or the last range once all are finished. Until hasEntered, another
	// goroutine may be opening it.
	turn       *turn[T]
	hasEntered bool
	isInRange  bool // it is entered, and its decoder is open

	// The current record is run[at]. The cursor and the counts have advanced only to run[0]; see settle.
	run     []T
	at      int64
	isInRun bool
	last    atomic.Int64 // Next steps up to run[last] without a call. It is 0 once the reader is interrupted.
	step    func() bool  // what Next calls otherwise: advance, or the step of a [lazyDecoder]
	record  [1]T         // what the decoder stores, and the run unless it has a longer one
	err     error

	delivered int64
	counted   int64 // how many of the delivered records are in the shared totals
	done      int64 // bytes of the present range in the shared totals
}

// A Position identifies a record, however its object was cut.
type Position struct {
	Object  Object
	Anchor  int64
	Ordinal int64 // how many records precede it at that anchor
	// Member is the name of the file that holds the record, if the object is an archive.
	Member string
}

// Open starts fetching a split and returns its reader, which must be closed. The split may come from any process, and
// need not match the input's Paths. A malformed split is [ErrBadSplit]. An error in fetching or decoding comes later,
// from [RecordReader.Err].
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
	r.run, r.step = r.record[:], r.advance
	r.unwatch = context.AfterFunc(reading.ctx, r.interrupt)
	r.turn = new(turn[T])
	for i, rg := range w.Ranges {
		t := r.newTurn(rg, w.modifiedOf(i))
		r.turns = append(r.turns, t)
		reading.opener.add(&t.opening, t.fetched)
	}
	r.moveTo(w.Split)
	return r, nil
}

// moveTo puts the reader before the first of some ranges.
func (r *RecordReader[T]) moveTo(left Split) {
	r.left, r.done, r.hasEntered = left, 0, false
	if !left.Empty() {
		r.turn = r.turns[0]
	}
}

// Next advances to the next record. It returns false at the end of the split or
// after an error; [RecordReader.Err] tells which. A few more records may come
// after its context is cancelled.
func (r *RecordReader[T]) Next() bool {
	r.at++ // written so that the compiler inlines it
	return r.at <= r.last.Load() || r.step()
}

// advance is the slow path of Next, which has already incremented r.at.
func (r *RecordReader[T]) advance() bool {
	if r.at < int64(len(r.run)) && r.turn.lazy == nil && (!r.interrupted.Load() || r.mustDeliverFirst(r.at-1)) {
		r.openShortWay()
		return true
	}
	r.at--
	if r.isInRun {
		if r.isPaused() {
			return false
		}
		r.endRun()
	}
	for r.ensureDecoder() {
		t := r.turn
		if r.interrupted.Load() && !r.mustDeliverFirst(0) {
			if r.isPaused() {
				return false
			}
			r.leave(-1, r.reading.ctx.Err())
			continue
		}
		if room(&t.cursor) == 0 { // a fault in the next record is another range's
			r.leave(-1, nil)
			continue
		}
		anchor, err := t.decoder.Next(&r.record[0])
		if err != nil || t.failure.Load() != nil && !t.src.predatesFailure() {
			r.stopAt(anchor, err)
			continue
		}
		move(r.account)
		if !passNew(&t.cursor, anchor) {
			r.passOver(anchor)
			continue
		}
		r.delivered++
		if r.delivered&(statsInterval-1) == 0 {
			r.updateStats(r.bytesRead())
		}
		if t.runs != nil || t.lazy != nil {
			r.beginRun()
		}
		return true
	}
	return false
}

// ensureDecoder reports whether a decoder is open. Unless the reader is paused, it opens the next range's if need be.
func (r *RecordReader[T]) ensureDecoder() bool { return r.isInRange || !r.isPaused() && r.enter() }

func (r *RecordReader[T]) beginRun() {
	t := r.turn
	var run []T
	if t.lazy != nil {
		run = t.lazy.blankRun()
		run[0] = r.record[0]
	} else if run = t.runs.Run(); run == nil {
		return
	}
	r.run, r.isInRun = run[:1+min(int64(len(run)-1), t.cursor.Room())], true
}

// openShortWay lets Next step through the rest of the run without calling advance.
func (r *RecordReader[T]) openShortWay() {
	r.last.Store(int64(len(r.run) - 1))
	if r.interrupted.Load() {
		r.last.Store(0)
	}
}

// interrupt makes Next look at the context and at any pause. Any goroutine may call it.
func (r *RecordReader[T]) interrupt() {
	r.interrupted.Store(true)
	r.last.Store(0)
}

// settle advances the cursor and the counts to the current record of a run.
func (r *RecordReader[T]) settle() {
	if r.at > 0 {
		r.last.Store(0)
		r.turn.cursor.PassMore(r.at)
		r.run, r.at, r.delivered = r.run[r.at:], 0, r.delivered+r.at
	}
}

// endRun leaves the run, whose records the decoder may now overwrite.
func (r *RecordReader[T]) endRun() {
	r.settle()
	r.record[0], r.run, r.isInRun = r.run[0], r.record[:], false
	if r.delivered-r.counted >= statsInterval {
		r.updateStats(r.bytesRead())
	}
}

// These wrappers are for inlining. Generic code is compiled in the package that uses it, and there a call into an
// internal package is inlined only if it goes through a function of this package.
func move(a *budget.Account)                         { a.Move() }
func room(c *ownership.Cursor) int64                 { return c.Room() }
func passNew(c *ownership.Cursor, anchor int64) bool { return c.PassNew(anchor) }

// stopAt ends the range after its decoder has returned err, which may be io.EOF.
func (r *RecordReader[T]) stopAt(offset int64, err error) {
	if err == io.EOF {
		offset, err = r.faultIn(r.turn.cursor.JudgeEnd())
	}
	r.leave(offset, err)
}

// passOver skips a record that is not to be delivered, or ends the range if the record shows that the range is over.
func (r *RecordReader[T]) passOver(anchor int64) {
	switch verdict := r.turn.cursor.Judge(anchor); verdict {
	case ownership.Delivered:
		r.turn.cursor.Pass(anchor)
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
	if !r.isInRange {
		return r.done
	}
	f := r.turn
	if f.object.access == Whole || f.rg.Hint != (hint.Hint{}) {
		return f.rg.lengthBefore(f.Body.Taken())
	}
	anchor, _ := r.turn.cursor.Last()
	return anchor - f.rg.Start
}

// Record returns the record that Next found. It is the caller's to keep, unless
// the format lends its records; see [Layout.Lends].
func (r *RecordReader[T]) Record() T { return r.run[r.at] }

// Position returns the place of the record that Next found.
func (r *RecordReader[T]) Position() Position {
	if !r.isInRange {
		return Position{}
	}
	anchor, ordinal := r.turn.cursor.Last()
	return Position{r.turn.src.Object, anchor, ordinal + r.at, r.turn.src.member}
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

// Worker returns the number of the [Input.Scan] worker that has this reader, counted from 0.
func (r *RecordReader[T]) Worker() int { return r.worker }

// Rest returns a checkpoint: a split of exactly the records that Next has yet to find. Pass it to [Input.Open], in
// any process, to resume. Rest may be called at any time, also after an error or Close. The split is empty once Next
// has reached the end.
func (r *RecordReader[T]) Rest() Split {
	if r.left.Empty() {
		return Split{}
	}
	rest := Split{slices.Clone(r.left.Ranges)}
	if r.hasEntered {
		r.moveToCheckpoint(&rest.Ranges[0])
	}
	rest.stamp(func(o Object) string { return r.begun[o] })
	if r.hasEntered {
		_, delivered := r.turn.cursor.Checkpoint()
		rest.Ranges[0].Hint = r.hintAt(delivered, rest)
	}
	return rest
}

// moveToCheckpoint makes the first range start after the records that were delivered.
func (r *RecordReader[T]) moveToCheckpoint(first *Range) {
	r.settle()
	t := r.turn
	start, delivered := t.cursor.Checkpoint()
	hasMoved := delivered != first.Delivered
	if t.strict != "" { // the count is under the present settings only once the replay is over
		hasMoved = delivered > 0 && t.cursor.Seen() == delivered
	}
	if hasMoved || start != first.Start {
		first.Start, first.Delivered = start, delivered
		first.Fingerprint, first.Layout = fingerprint(t.object.layout, t.former), stamp(t.object.layout, t.former)
		r.begun[t.object.Object] = first.Layout
	}
}

// Close cancels the reader's requests, waits for them and frees its buffers.
func (r *RecordReader[T]) Close() error {
	r.unwatch()
	r.endRun()
	defer r.closeAccount()
	if r.isInRange {
		r.closeDecoder()
	}
	r.updateStats(r.done)
	if r.hasEntered && r.turn.hints.Newest != nil {
		r.Rest() // seals the hint while the head is at hand
	}
	// Cancel all first, or each range's room would go to the next.
	for _, t := range r.turns {
		t.Cancel()
	}
	r.release()
	for _, t := range r.turns {
		r.reading.opener.drop(&t.opening)
		t.closeDecoder()
		t.Close()
		if t.account != nil {
			t.account.Close()
		}
	}
	if r.err == nil && !r.left.Empty() {
		r.err = fs.ErrClosed
	}
	return nil
}

// hintAt returns the hint for the first range of rest, which is a checkpoint after that many delivered records.
func (r *RecordReader[T]) hintAt(delivered int64, rest Split) hint.Hint {
	f := r.turn
	return r.turn.hints.At(delivered, func() hint.Object { return f.hintedObject(f.former) }, rest.roomForHint)
}

// roomForHint returns the longest Hint.State that the split's first range can take and still fit a queue's message. A
// split that is too long for a message anyway has room for any state.
func (s Split) roomForHint() int {
	encoded, _ := json.Marshal(s.Ranges) // strings and numbers cannot fail
	size := len(encoded) - len(s.Ranges[0].Hint.State)
	if size > maxMessage {
		return maxMessage
	}
	return max(1, maxSplitJSON-size)
}
