package inputformat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/hint"
	"github.com/inputformat/inputformat/internal/ownership"
	"github.com/inputformat/inputformat/internal/prefetch"
)

// A turn is a reader's state for one range.
type turn[T any] struct {
	*fetched
	opening
	cursor ownership.Cursor
	hints  hint.Keeper
	call   *call // of the reader

	// These are set once the range is open. The decoder stays nil if the range can own no record.
	src     *Source
	failure *atomic.Pointer[error] // of the range's bytes
	decoder Decoder[T]
	runs    RunDecoder[T]  // the decoder, if it is one
	lazy    lazyDecoder[T] // likewise
	isSound bool           // the object was found, and the range fits it
}

// newTurn starts to fetch a range. modified is zero if no listing has told it.
func (r *RecordReader[T]) newTurn(rg Range, modified time.Time) *turn[T] {
	t := &turn[T]{fetched: r.reading.fetch(rg), cursor: ownership.At(rg.Start, rg.End, rg.Delivered), hints: hint.NewKeeper(rg.Hint), call: &r.call}
	if rg.Until > 0 {
		t.cursor.EndAfter(rg.Until)
	}
	t.modified = modified
	t.open = func(isEarly bool) error {
		if !isEarly && r.reading.opener != nil {
			r.ownAccount() // even if the range fails and starts anew, its account must be older than those of later ranges
		}
		if !isEarly {
			return t.openDecoder(r.format, r.ownAccount, false)
		}
		t.account = r.reading.group.Open()
		return t.openDecoder(r.format, func() *budget.Account { return t.account }, true)
	}
	return t
}

// prepare opens the first decoder before the scan's function is called. Opening is where a reader most often waits
// for memory, and waiting within the function could deadlock if the function holds a lock.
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
	for r.err == nil && !r.left.Empty() && !r.call.hasGivenWay {
		t := r.turn
		r.reading.prefetcher.Turn(t.Range, r.following, r.reading.readers)
		r.waiting.in.Store(t.fetched)
		err := r.reading.opener.await(&t.opening, r.closeAccount)
		r.account, r.hasEntered = cmp.Or(t.account, r.account), true
		if errors.Is(err, ErrChanged) && !t.isSound && r.resize(t.fetched) {
			continue
		}
		if t.isSound && t.rg.Start == 0 && !t.rg.isHinted() {
			r.reading.shared.totals.objects.Add(1)
		}
		if err == nil && t.decoder != nil {
			r.isInRange = true
			if t.lazy != nil {
				r.step = t.lazy.newStep(r)
			}
			return true
		}
		r.leave(-1, err)
	}
	return false
}

// following yields the ranges after the first.
func (r *RecordReader[T]) following(yield func(*prefetch.Range) bool) {
	for _, t := range r.turns[1:] {
		if !yield(t.Range) {
			return
		}
	}
}

// resize restarts the first range with the object's true size, for a table whose metadata may state sizes wrongly. It
// reports whether it did. The object's ranges still cover it, since the last range is extended to the true end.
func (r *RecordReader[T]) resize(f *fetched) bool {
	rg := f.rg
	if rg.ETag != AnyETag || !r.reading.layoutOf(rg.Object(), nil).Table.MayResize {
		return false
	}
	now, err := r.reading.shared.store.Stat(r.reading.ctx, rg.URL)
	if err != nil || now.Size == 0 || now.ETag == AnyETag {
		return false
	}
	if rg.End == rg.Size {
		rg.End = now.Size
	}
	rg.Size, rg.ETag, rg.Start, rg.End = now.Size, now.ETag, min(rg.Start, now.Size), min(rg.End, now.Size)
	r.restart(rg)
	return true
}

// restart replaces the first range with rg, and starts to fetch it.
func (r *RecordReader[T]) restart(rg Range) {
	r.closeDecoder()
	r.call.settleLetters(false)
	r.turn.Close()
	r.turns[0] = r.newTurn(rg, r.turn.modified)
	r.moveTo(Split{slices.Concat([]Range{rg}, r.left.Ranges[1:])})
}

// ownAccount returns the account that the reader keeps from range to range.
func (r *RecordReader[T]) ownAccount() *budget.Account {
	if r.account == nil {
		r.account = r.reading.group.Open()
		r.account.InUse.Store(!r.isAside)
		r.account.OnWait = r.onWait
	}
	return r.account
}

// openDecoder waits for the range's head, and opens a decoder if the range can own records. It uses nothing
// of the reader, so it can run before the range's turn.
func (t *turn[T]) openDecoder(format Format[T], account func() *budget.Account, isEarly bool) error {
	hasRecords, err := t.Await()
	if err == nil && !t.rg.isEmpty() {
		t.counting, err = t.rg.check(t.object.layout, t.object.access)
	}
	t.isSound = err == nil
	if err != nil || !hasRecords {
		return err
	}
	t.src, t.failure = t.newSource(account(), &t.cursor, &t.hints), t.FailureSlot()
	t.src.Early, t.src.letters = isEarly, &t.call.letters
	decoder, err := format.Open(t.src)
	if err != nil {
		return err
	}
	t.decoder = decoder
	t.runs, _ = decoder.(RunDecoder[T])
	if lazy, isLazy := decoder.(lazyDecoder[T]); isLazy && lazy.hasRuns() {
		t.lazy = lazy
	}
	return t.enterMidway()
}

func (f *fetched) newSource(account *budget.Account, cursor *ownership.Cursor, hints *hint.Keeper) *Source {
	rd, o := f.object.reading, f.object.Object
	o.Modified = cmp.Or(f.modified, *cmp.Or(f.object.modified.Load(), &time.Time{}))
	src := &Source{
		Object: o, Start: f.rg.Start, End: f.rg.End, Examined: f.object.isExamined, Former: f.former, Strict: f.strict, Indexing: rd.skims,
		reading: rd, scratch: rd.shared.budget.Share(), account: account,
		cores:   f.cores,
		isNew:   func(anchor int64) bool { return !rd.skims && cursor.Judge(anchor) == ownership.New },
		onDrop:  func() { hints.Dropped(cursor.Seen()) },
		uncount: cursor.Uncount,
	}
	src.setBlob(f.Blob, f.Body)
	if f.object.access == Whole {
		src.End = o.Size
	}
	src.spacing.Store(rd.spacing)
	return src
}

// cores implements [Source.Cores]. It returns 1 where decoding ahead might fetch bytes that are never used.
func (f *fetched) cores() int {
	rd := f.object.reading
	switch {
	case f.MayBeWasted():
		return 1
	case rd.opener != nil: // so the other open ranges only wait for their turn
		return rd.shared.tuning.Workers
	}
	return max(1, rd.shared.tuning.Workers/max(1, rd.group.Size()))
}

// faultIn returns the offset and the error for a verdict that ends the range. The error is nil for a normal end.
func (r *RecordReader[T]) faultIn(verdict ownership.Verdict) (int64, error) {
	anchor, ordinal := r.turn.cursor.Last()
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

// leave ends the first range and moves to the next. If there is an error that is not to be skipped, it ends the
// reader instead.
func (r *RecordReader[T]) leave(offset int64, err error) {
	f := r.turn.fetched
	if f.isPutOff.Load() && r.reading.ctx.Err() == nil { // so err says nothing about the range
		r.restart(r.Rest().Ranges[0])
		r.call.hasGivenWay = r.interrupted.Load()
		return
	}
	r.err = r.unlessSkipped(f, offset, err)
	r.closeDecoder()
	if r.err != nil || len(r.turns) == 1 {
		r.closeAccount()
	}
	if r.err != nil {
		r.updateStats(r.done)
		return
	}
	r.updateStats(f.rg.length())
	if !f.rg.isWhole() && f.Head != nil {
		r.begun[f.object.Object] = stamp(f.object.layout, f.former)
	}
	r.pass(cmp.Or(f.Failure(), err))
	f.Close()
	r.turns[0], r.turns = nil, r.turns[1:]
	r.moveTo(Split{r.left.Ranges[1:]})
}

func (r *RecordReader[T]) unlessSkipped(f *fetched, offset int64, err error) error {
	skips := r.reading.skipper.skipsData
	liesAhead := r.turn.src != nil && r.turn.src.predatesFailure()
	if failure := f.Failure(); failure != nil && !liesAhead {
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
	if at, _ := errors.AsType[*Error](err); f.rg.Table.IsSet() && errors.Is(err, ErrNotFound) {
		err = &Error{at.URL, at.Offset, fmt.Errorf("%w, though its table's metadata names it, so it may have been vacuumed or expired", at.Err)}
	}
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
	if r.turn.lazy != nil {
		r.step = r.advance
	}
	r.isInRange = false
	r.turn.closeDecoder()
}

func (t *turn[T]) closeDecoder() {
	src, decoder := t.src, t.decoder
	if src == nil {
		return
	}
	defer src.account.GiveAll()
	t.Cancel()
	defer src.close()
	t.src, t.decoder = nil, nil
	if decoder != nil {
		_ = decoder.Close() // it has only read
	}
}

func (r *RecordReader[T]) closeAccount() {
	if r.account != nil {
		r.account.Close()
	}
}

// enterMidway calls Enter on a decoder that has just been opened. That asks the decoder to report entries and, if the
// range has a usable hint, moves the decoder there.
func (t *turn[T]) enterMidway() error {
	m := Midway{Skim: t.src.Indexing, Mark: func(e Entry) {
		if anchor, _ := t.cursor.Last(); anchor == 0 {
			t.hints.Add(hint.Entry(e), t.cursor.Seen())
		}
	}}
	err := errors.ErrUnsupported
	if t.Midway != nil {
		err = t.enterAtHint(m)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		t.ReadFromTop()
		err = m.Enter(t.decoder)
	}
	t.Place()
	if errors.Is(err, errors.ErrUnsupported) {
		t.src.spacing.Store(0)
		return nil
	}
	return err
}

func (t *turn[T]) enterAtHint(m Midway) error {
	midway := &RangeReader{reader: t.Midway}
	from, err := t.rg.Hint.Open(t.hintedObject(cmp.Or(t.former, t.strict)), t.rg.Delivered, midway)
	if err != nil {
		return err
	}
	if from == nil {
		t.src.reading.shared.tuning.Logger.Debug("replaying, since the hint is damaged or another's", "url", t.rg.URL)
		return errors.ErrUnsupported
	}
	m.From, m.Reader = (*Entry)(&from.Entry), midway
	if err := m.Enter(t.decoder); err != nil {
		return err
	}
	t.cursor.PassMore(from.Records)
	t.Body = t.Midway
	return nil
}

// hintedObject returns all that a hint of the range depends on. earlierSettings are the format's
// settings when the checkpoint was made, or "" if the settings have not changed since.
func (f *fetched) hintedObject(earlierSettings string) hint.Object {
	return hint.Object{
		URL: f.rg.URL, ETag: f.rg.ETag, VersionID: f.rg.VersionID, Size: f.rg.Size,
		Head: f.Head[:min(len(f.Head), HeadSize)], Settings: cmp.Or(earlierSettings, f.object.layout.Settings),
	}
}

// pass records, for [privilege.Reader.Left], what is left of the first range as the reader moves on. skipped is the
// error that ended the range, or nil. An archived or missing object may come back, so its range stays unread.
func (r *RecordReader[T]) pass(skipped error) {
	left := r.turn.rg
	mayReturn := errors.Is(skipped, ErrArchived) || errors.Is(skipped, ErrNotFound) && !left.Table.IsSet()
	r.call.settleLetters(!mayReturn)
	if mayReturn {
		left = r.Rest().Ranges[0]
	} else {
		left = left.Object().Range(left.End, left.End)
		left.Layout = r.begun[left.Object()]
	}
	r.call.passed = append(r.call.passed, left)
}
