package inputformat

import (
	"errors"
	"slices"
	"sync/atomic"
)

// call is what a reader knows of one call of a [ScanFunc]. With the methods here, a function
// that wraps the user's can end the call early, and learn what it has done. Package incremental does.
type call struct {
	first      int64   // records that were delivered before it
	passed     []Range // what is left of each range that it has moved on from
	onProgress func(bytes int64)
	// hasGivenWay says that a pause has found the reader waiting for memory.
	hasGivenWay bool
}

// waiting says whether a reader waits for memory, and in which range.
type waiting struct {
	in    atomic.Pointer[fetched]
	waits atomic.Int32
}

// Pause ends the present call of a scan's function early: once that has had a record or has to wait
// for memory, Next returns false with no error. The next call goes on from there. Any goroutine may call Pause.
func (r *RecordReader[T]) Pause() {
	r.interrupted.Store(true)
	r.giveWay()
}

func (r *RecordReader[T]) onWait() (done func()) {
	r.waiting.waits.Add(1)
	r.giveWay()
	return func() { r.waiting.waits.Add(-1) }
}

// giveWay cancels a range that waits for memory under a pause, since the readers that hold the
// memory may be paused already. The range then starts anew from its checkpoint.
func (r *RecordReader[T]) giveWay() {
	if f := r.waiting.in.Load(); f != nil && r.interrupted.Load() && r.waiting.waits.Load() > 0 {
		f.isPutOff.Store(true)
		f.cancel()
	}
}

// isOwed reports that a pause has to wait, since the call has had no record.
func (r *RecordReader[T]) isOwed() bool {
	return r.delivered+int64(r.at) == r.call.first && !r.call.hasGivenWay && r.reading.ctx.Err() == nil
}

func (r *RecordReader[T]) isPaused() bool {
	return r.interrupted.Load() && !r.isOwed() && r.reading.ctx.Err() == nil
}

// OnProgress has Next tell fn how many more stored bytes are read, for the rest of the
// present call. It does so every few thousand records, and at the end of each range.
func (r *RecordReader[T]) OnProgress(fn func(bytes int64)) { r.call.onProgress = fn }

// Left returns what is left of each range of [RecordReader.Split], up to the one that the
// reader stands in. That of a finished range has no bytes, and one that was skipped as archived or
// missing is still there, unless it is a table's file that is missing.
func (r *RecordReader[T]) Left() []Range {
	rest := r.Rest().Ranges
	return slices.Concat(r.call.passed, rest[:min(1, len(rest))])
}

// pass notes what is left of the first range as the reader moves on, with or without a fault to skip.
func (r *RecordReader[T]) pass(skipped error) {
	left := r.fetched[0].rg
	if errors.Is(skipped, ErrArchived) || errors.Is(skipped, ErrNotFound) && !left.Table.isSet() {
		left = r.Rest().Ranges[0]
	} else {
		left = left.Object().Range(left.End, left.End)
		left.Layout = r.begun[left.Object()]
	}
	r.call.passed = append(r.call.passed, left)
}

// endCall makes the reader ready for the next call, of which rest is the split.
func (r *RecordReader[T]) endCall(rest Split) {
	r.split, r.call = rest, call{first: r.delivered}
	r.interrupted.Store(false)
	if r.reading.ctx.Err() != nil {
		r.interrupted.Store(true)
	}
}
