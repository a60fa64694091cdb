package inputformat

import (
	"errors"
	"slices"
)

// call is what a reader knows of one call of a [ScanFunc]. With the methods here, a function
// that wraps the user's can end the call early, and learn what it has done. Package incremental does.
type call struct {
	first      int64   // records that were delivered before it
	passed     []Range // what is left of each range that it has moved on from
	onProgress func(bytes int64)
}

// Pause ends the present call of a scan's function early: once that has had a record, Next
// returns false with no error. The next call goes on from there. Any goroutine may call Pause.
func (r *RecordReader[T]) Pause() { r.interrupted.Store(true) }

// isOwed reports that a pause has to wait, since the call has had no record.
func (r *RecordReader[T]) isOwed() bool {
	return r.delivered+int64(r.at) == r.call.first && r.reading.ctx.Err() == nil
}

func (r *RecordReader[T]) isPaused() bool {
	return r.interrupted.Load() && !r.isOwed() && r.reading.ctx.Err() == nil
}

// OnProgress has Next tell fn how many more stored bytes are read, for the rest of the
// present call. It does so every few thousand records, and at the end of each range.
func (r *RecordReader[T]) OnProgress(fn func(bytes int64)) { r.call.onProgress = fn }

// Left returns what is left of each range of [RecordReader.Split], up to the one that the
// reader stands in. That of a finished range has no bytes, and one that was skipped as
// archived is still there.
func (r *RecordReader[T]) Left() []Range {
	rest := r.Rest().Ranges
	return slices.Concat(r.call.passed, rest[:min(1, len(rest))])
}

// pass notes what is left of the first range as the reader moves on, with or without a fault to skip.
func (r *RecordReader[T]) pass(skipped error) {
	left := r.fetched[0].rg
	if errors.Is(skipped, ErrArchived) {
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
