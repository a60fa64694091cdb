package inputformat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// statsInterval is how many records pass between updates of the shared totals.
const statsInterval = 1 << 12

// A RecordReader reads the records of one split, in the manner of a
// [bufio.Scanner]. It is not safe for concurrent use.
type RecordReader[T any] struct {
	ctx     context.Context
	engine  *engine
	format  Format[T]
	release func() // ends what Open started
	worker  int

	// Asking ctx would take a tenth of the time that a line takes.
	cancelled atomic.Bool
	unwatch   func() bool

	split   Split
	length  int64     // of the split as it was opened
	ranges  []Range   // those not finished
	sources []*Source // one for each of them
	src     *Source   // the first, while it is being decoded
	decoder Decoder[T]
	record  T
	err     error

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
	p := in.prefetcher(ctx)
	r, err := in.newReader(p, split)
	if err != nil {
		cancel()
		return nil, err
	}
	r.release = func() {
		cancel()
		p.wg.Wait()
	}
	return r, nil
}

func (in *Input[T]) prefetcher(ctx context.Context) *prefetcher {
	return &prefetcher{
		ctx: ctx, engine: in.engine(), scratch: semaphore.NewWeighted(in.engine().maxScratch()),
		layout: func(o Object, head []byte) Layout { return in.Format.Layout(o, head) },
	}
}

func (in *Input[T]) newReader(p *prefetcher, split Split) (*RecordReader[T], error) {
	if in.Store == nil || in.Format == nil {
		return nil, errors.New("the input needs a store and a format")
	}
	if err := split.validate(); err != nil {
		return nil, err
	}
	r := &RecordReader[T]{ctx: p.ctx, engine: p.engine, format: in.Format, release: func() {}, split: split, length: split.Len(), ranges: split.Ranges}
	r.unwatch = context.AfterFunc(r.ctx, func() { r.cancelled.Store(true) })
	for _, rg := range split.Ranges {
		r.sources = append(r.sources, p.source(rg))
	}
	return r, nil
}

// Next advances to the next record. It returns false at the end of the split or
// after an error; [RecordReader.Err] tells which. A few more records may come
// after its context is cancelled.
func (r *RecordReader[T]) Next() bool {
	for r.src != nil || r.open() {
		if r.cancelled.Load() {
			r.finish(-1, r.ctx.Err())
			continue
		}
		anchor, err := r.decoder.Next(&r.record)
		if s := r.src; err == nil && s.Start < s.anchor && s.anchor < anchor && anchor < s.End { // most lines
			s.anchor, s.seen = anchor, 1
		} else if !r.admit(anchor, err) {
			continue
		}
		if r.delivered++; r.delivered&(statsInterval-1) == 0 {
			r.updateStats(r.bytesRead())
		}
		return true
	}
	return false
}

// admit applies the rule of ownership to the decoder's answer, and reports
// whether that is a record to deliver.
func (r *RecordReader[T]) admit(anchor int64, err error) bool {
	s := r.src
	if err != nil || anchor >= s.End || anchor < s.anchor || anchor > s.Start && s.anchor <= s.Start && s.seen < s.skip {
		r.finish(anchor, err)
		return false
	}
	if anchor < s.Start {
		return false
	}
	if anchor != s.anchor {
		s.anchor, s.seen = anchor, 0
	}
	s.seen++
	return anchor > s.Start || s.seen > s.skip
}

// open moves on to the next range that can own records.
func (r *RecordReader[T]) open() bool {
	for r.err == nil && len(r.sources) > 0 {
		s, rg := r.sources[0], r.ranges[0]
		hasRecords, err := s.await(r.format.Layout)
		if err == nil && rg.Skip > 0 && rg.Settings != fingerprint(s.layout) {
			err = fmt.Errorf("%w: this checkpoint was made under other settings than the present ones (%s)", ErrBadSplit, s.layout.Settings)
		}
		if err == nil && s.Start == 0 {
			r.engine.objects.Add(1)
		}
		if err == nil && hasRecords {
			r.engine.decoding.Add(1)
			if r.decoder, err = r.format.Open(s); err == nil {
				r.src = s
				return true
			}
			r.engine.decoding.Add(-1)
		}
		r.leave(-1, err)
	}
	return false
}

func fingerprint(l Layout) string { return digest(l.Settings, 8) }

// finish works out why the decoder's last answer ends the present range.
func (r *RecordReader[T]) finish(anchor int64, err error) {
	s := r.src
	switch {
	case err != nil && err != io.EOF: //nolint:errorlint // a wrapped EOF is a fault, not the end
	case err == nil && anchor < s.anchor:
		err = fmt.Errorf("the format's anchors went back from %d", s.anchor)
	case s.anchor <= s.Start && s.seen < s.skip:
		anchor, err = s.Start, fmt.Errorf("%w: it skips %d records where there are %d", ErrBadSplit, s.skip, s.seen)
	default:
		err = nil
	}
	r.leave(anchor, err)
}

// leave ends the first range, or the reader if err is not one to skip.
func (r *RecordReader[T]) leave(offset int64, err error) {
	s := r.sources[0]
	// A decoder may mistake a failed request for bad data, or for the end of it.
	if failure := s.blob.failure.Load(); failure != nil {
		err = failure
	}
	if err != nil && r.ctx.Err() != nil {
		r.err = context.Cause(r.ctx)
	} else if err != nil {
		located := locate(s.Object.URL, offset, err)
		if r.engine.skip.Corrupt && errors.Is(err, ErrCorrupt) && s.End < s.Object.Size {
			located = &Error{located.URL, located.Offset, fmt.Errorf("%w (giving up the range that ends at %d)", located.Err, s.End)}
		}
		if !r.engine.skips(located) {
			r.err = located
		}
	}
	r.closeDecoder()
	if r.err != nil {
		r.updateStats(r.done)
		return
	}
	r.updateStats(s.End - s.Start)
	s.close()
	r.sources[0] = nil
	r.sources, r.ranges, r.done = r.sources[1:], r.ranges[1:], 0
}

func (r *RecordReader[T]) closeDecoder() {
	if r.src != nil {
		r.src.cancel()
		_ = r.decoder.Close() // it has only read
		r.engine.decoding.Add(-1)
		r.src, r.decoder = nil, nil
	}
}

func (r *RecordReader[T]) updateStats(done int64) {
	r.engine.records.Add(r.delivered - r.counted)
	r.engine.done.Add(done - r.done)
	r.counted, r.done = r.delivered, done
}

// bytesRead estimates how much of the present range is behind the reader.
func (r *RecordReader[T]) bytesRead() int64 {
	switch s := r.src; {
	case s == nil:
		return r.done
	case s.layout.Access == Whole:
		return int64(float64(s.End) * float64(s.body.taken.Load()) / float64(s.Object.Size))
	default:
		return max(0, s.anchor-s.Start)
	}
}

// Record returns the record that Next found. It is the caller's to keep, unless
// the format says that it lends its records.
func (r *RecordReader[T]) Record() T { return r.record }

// Position returns the place of the record that Next found.
func (r *RecordReader[T]) Position() Position {
	if r.src == nil {
		return Position{}
	}
	return Position{r.src.Object, r.src.anchor, r.src.seen - 1}
}

// Err returns the error that stopped Next, or nil at the end of the split.
func (r *RecordReader[T]) Err() error { return r.err }

// Progress returns the share of the split's stored bytes that is read, from 0 to 1.
func (r *RecordReader[T]) Progress() float64 {
	if len(r.ranges) == 0 {
		return 1
	}
	return float64(r.length-Split{r.ranges}.Len()+r.bytesRead()) / float64(max(r.length, 1))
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
	if len(r.ranges) == 0 {
		return Split{}
	}
	rest := Split{slices.Clone(r.ranges)}
	if s, first := r.sources[0], &rest.Ranges[0]; s.anchor > s.Start || s.seen > s.skip {
		first.Start, first.Skip, first.Settings = s.anchor, s.seen, fingerprint(s.layout)
	}
	return rest
}

// Close cancels the reader's requests, waits for them and frees its buffers.
func (r *RecordReader[T]) Close() error {
	r.unwatch()
	r.closeDecoder()
	r.updateStats(r.done)
	// Cancel all first, or each range's room would go to the next.
	for _, s := range r.sources {
		s.cancel()
	}
	r.release()
	for _, s := range r.sources {
		s.close()
	}
	if r.err == nil && len(r.sources) > 0 {
		r.err = fs.ErrClosed
	}
	return nil
}
