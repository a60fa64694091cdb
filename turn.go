package inputformat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inputformat/inputformat/internal/hint"
	"github.com/inputformat/inputformat/internal/ownership"
	"github.com/inputformat/inputformat/internal/prefetch"
)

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
	for r.err == nil && !r.left.Empty() && !r.call.hasGivenWay {
		f := r.fetched[0]
		r.reading.prefetcher.Turn(f.Range, r.following, r.reading.readers)
		hasRecords, err := f.Await()
		if errors.Is(err, ErrChanged) && r.resize(f) {
			continue
		}
		if err == nil && !f.rg.isEmpty() {
			f.counting, err = f.rg.check(f.object.layout, f.object.access)
		}
		if err == nil && f.rg.Start == 0 && !f.rg.isHinted() {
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

// following yields the ranges after the first.
func (r *RecordReader[T]) following(yield func(*prefetch.Range) bool) {
	for _, f := range r.fetched[1:] {
		if !yield(f.Range) {
			return
		}
	}
}

// resize starts the first range anew, if its table may have stated the object's size wrongly
// and has. The ranges still cover the object between them, since the last one takes all the rest.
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

// restart puts another range in the place of the first.
func (r *RecordReader[T]) restart(rg Range) {
	r.closeDecoder()
	r.fetched[0].Close()
	r.fetched[0] = r.reading.fetch(rg)
	r.moveTo(work{Split{slices.Concat([]Range{rg}, r.left.Ranges[1:])}, r.left.modified})
}

func (r *RecordReader[T]) openDecoder(f *fetched) error {
	r.src, r.failure = r.newSource(f), f.FailureSlot()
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
		r.account.OnWait = r.onWait
	}
}

func (r *RecordReader[T]) newSource(f *fetched) *Source {
	shared := r.reading.shared
	r.openAccount()
	r.waiting.in.Store(f)
	o := f.object.Object
	if r.left.modified != nil {
		o.Modified = r.left.modified[0]
	} else {
		o.Modified = *cmp.Or(f.object.modified.Load(), &time.Time{})
	}
	src := &Source{
		Object: o, Start: f.rg.Start, End: f.rg.End, Examined: f.object.isExamined, Former: f.former, Strict: f.strict, Indexing: r.reading.skims,
		reading: r.reading, scratch: shared.budget.Share(), blob: f.Blob, body: &RangeReader{reader: f.Body}, account: r.account,
		cores:   func() int { return r.coresFor(f) },
		isNew:   func(anchor int64) bool { return !r.reading.skims && r.cursor.Judge(anchor) == ownership.New },
		onDrop:  func() { r.hints.Dropped(r.cursor.Seen()) },
		uncount: r.cursor.Uncount,
	}
	if f.object.access == Whole {
		src.End = o.Size
	}
	src.spacing.Store(r.reading.spacing)
	return src
}

// coresFor spares no core to decode ahead where that would fetch bytes for nothing.
func (r *RecordReader[T]) coresFor(f *fetched) int {
	if f.MayBeWasted() {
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
	if f.isPutOff.Load() && r.reading.ctx.Err() == nil { // so err says nothing about the range
		r.restart(r.Rest().Ranges[0])
		r.call.hasGivenWay = r.interrupted.Load()
		return
	}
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
	if !f.rg.isWhole() && f.Head != nil {
		r.begun[f.object.Object] = stamp(f.object.layout, f.former)
	}
	r.pass(cmp.Or(f.Failure(), err))
	f.Close()
	r.fetched[0] = nil
	r.fetched = r.fetched[1:]
	r.moveTo(r.left.from(1))
}

func (r *RecordReader[T]) unlessSkipped(f *fetched, offset int64, err error) error {
	skips := r.reading.skipper.skipsData
	liesAhead := r.src != nil && r.src.predatesFailure()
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
	if r.src == nil {
		return
	}
	defer r.account.GiveAll()
	r.src.blob.Cancel()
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

// enterMidway asks a decoder that has just been opened for entries, and takes it to that of the range's hint.
func (r *RecordReader[T]) enterMidway(f *fetched) error {
	m := Midway{Skim: r.reading.skims, Mark: func(e Entry) {
		if anchor, _ := r.cursor.Last(); anchor == 0 {
			r.hints.Add(hint.Entry(e), r.cursor.Seen())
		}
	}}
	err := errors.ErrUnsupported
	if f.Midway != nil {
		err = r.enterAtHint(f, m)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		f.ReadFromTop()
		err = m.Enter(r.decoder)
	}
	f.Place()
	if errors.Is(err, errors.ErrUnsupported) {
		r.src.spacing.Store(0)
		return nil
	}
	return err
}

func (r *RecordReader[T]) enterAtHint(f *fetched, m Midway) error {
	midway := &RangeReader{reader: f.Midway}
	from, err := f.rg.Hint.Open(f.hintedObject(cmp.Or(f.former, f.strict)), f.rg.Delivered, midway)
	if err != nil {
		return err
	}
	if from == nil {
		r.reading.shared.tuning.Logger.Debug("replaying, since the hint is damaged or another's", "url", f.rg.URL)
		return errors.ErrUnsupported
	}
	m.From, m.Reader = (*Entry)(&from.Entry), midway
	if err := m.Enter(r.decoder); err != nil {
		return err
	}
	r.cursor.PassMore(from.Records)
	f.Body = f.Midway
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

// pass notes what is left of the first range as the reader moves on, with or without a fault to skip.
func (r *RecordReader[T]) pass(skipped error) {
	left := r.fetched[0].rg
	if errors.Is(skipped, ErrArchived) || errors.Is(skipped, ErrNotFound) && !left.Table.IsSet() {
		left = r.Rest().Ranges[0]
	} else {
		left = left.Object().Range(left.End, left.End)
		left.Layout = r.begun[left.Object()]
	}
	r.call.passed = append(r.call.passed, left)
}
