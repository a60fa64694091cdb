package inputformat

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Map returns a format that converts each record of f. *to is zero when convert is called. convert runs in order, on
// the goroutine that reads: yours under [Input.Records], and each worker under [Input.Scan]. A read can stop at any
// record and resume exactly, as it can with f.
//
// An error from convert fails the read, even io.EOF. An error that wraps [ErrCorrupt] blames the object, so
// [Skip.Corrupt] applies to it.
func Map[From, To any](f Format[From], convert func(from *From, to *To) error) Format[To] {
	return mapped[From, To]{f, convert}
}

type mapped[From, To any] struct {
	Format[From]
	convert func(*From, *To) error
}

func (m mapped[From, To]) Open(src *Source) (Decoder[To], error) {
	decoder, err := m.Format.Open(src)
	if err != nil {
		return nil, err
	}
	runs, _ := decoder.(RunDecoder[From])
	return &mappedDecoder[From, To]{Decoder: decoder, runs: runs, convert: m.convert}, nil
}

type mappedDecoder[From, To any] struct {
	Decoder[From]
	runs    RunDecoder[From] // the decoder, if it is one
	convert func(*From, *To) error

	from   From
	anchor int64
	run    []From // from, and the records that follow it at the same anchor
	taken  int    // records of run that were converted
	blanks []To   //nolint:unused // used through a generic interface, which the linter cannot follow
	err    error  // of convert, if a step has met it
}

// A lazyDecoder is like a [RunDecoder], but makes each record of a run only in that record's turn.
type lazyDecoder[T any] interface {
	hasRuns() bool
	// blankRun returns a slot for the record that Next has just stored, and slots for some that follow at the same
	// anchor.
	blankRun() []T
	// newStep returns the function for the reader's step field. Within a run, that function converts the record that
	// the reader has moved to. In every other case it calls [RecordReader.advance].
	newStep(r *RecordReader[T]) func() bool
}

func (d *mappedDecoder[From, To]) hasRuns() bool { return d.runs != nil } //nolint:unused // used through a generic interface, which the linter cannot follow

func (d *mappedDecoder[From, To]) blankRun() []To { //nolint:unused // used through a generic interface, which the linter cannot follow
	const most = 256
	n := 1 + min(max(len(d.run)-d.taken, 0), most)
	d.blanks = slices.Grow(d.blanks[:0], n)[:n]
	return d.blanks
}

// If newStep were inlined, the compiler would inline nothing into its copy of the step.
//
//go:noinline
func (d *mappedDecoder[From, To]) newStep(r *RecordReader[To]) func() bool { //nolint:unused // used through a generic interface, which the linter cannot follow
	return func() bool {
		if r.at >= int64(len(r.run)) || d.err != nil || r.interrupted.Load() && !r.mustDeliverFirst(r.at-1) {
			return r.advance()
		}
		from, to := &d.run[d.taken], &r.run[r.at]
		d.taken++
		*to = *new(To)
		if err := d.convert(from, to); err != nil {
			d.err = ofUser(err) // for Next, which advance will call
			return r.advance()
		}
		return true
	}
}

func (d *mappedDecoder[From, To]) Enter(m Midway) error {
	err := m.Enter(d.Decoder)
	if err == nil && m.Skim {
		d.convert = func(*From, *To) error { return nil }
	}
	return err
}

func (d *mappedDecoder[From, To]) Next(to *To) (_ int64, err error) {
	if d.err != nil {
		err, d.err = d.err, nil
		return d.anchor, err
	}
	from := &d.from
	if d.taken < len(d.run) {
		from = &d.run[d.taken]
	} else if err := d.nextRun(); err != nil {
		return d.anchor, err
	}
	d.taken++
	*to = *new(To)
	return d.anchor, ofUser(d.convert(from, to))
}

func (d *mappedDecoder[From, To]) nextRun() (err error) {
	d.run, d.taken = nil, 0
	d.anchor, err = d.Decoder.Next(&d.from)
	if err == nil && d.runs != nil {
		d.run = d.runs.Run()
	}
	return err
}

// ofUser wraps the error of a user's function, so that io.EOF ends nothing.
func ofUser(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("mapping a record: %w", err)
}

// FlatMap returns a format that makes any number of records from each record of f. convert calls emit for each new
// record, or not at all to drop the record. It also gets the object, with its partitions. Its goroutine and its
// errors are as for [Map].
//
// A read can stop at any emitted record and resume exactly. A checkpoint counts the emitted records, and convert runs
// again to get back there. So convert must depend on its arguments alone. name stands for convert in
// [Layout.Settings]: change the name when convert emits other records, and older checkpoints are then refused.
//
// So that every reader sees the same arguments, the object's Modified is in UTC and in whole seconds, and zero in a
// table.
func FlatMap[From, To any](f Format[From], name string, convert func(o Object, from *From, emit func(To)) error) Format[To] {
	return flatMapped[From, To]{f, name, convert}
}

type flatMapped[From, To any] struct {
	inner   Format[From]
	name    string
	convert func(Object, *From, func(To)) error
}

func (m flatMapped[From, To]) Layout(o Object, head []byte) Layout {
	layout := m.inner.Layout(o, head)
	layout.Settings += fmt.Sprintf(" flatmap=%q", m.name)
	layout.Formerly = nil
	return layout
}

func (m flatMapped[From, To]) Open(src *Source) (Decoder[To], error) {
	o, err := src.sameEverywhere()
	if err != nil {
		return nil, err
	}
	decoder, err := m.inner.Open(src)
	if err != nil {
		return nil, err
	}
	d := &flatMappedDecoder[From, To]{Decoder: decoder, src: src, object: o, convert: m.convert}
	d.emit = func(to To) { d.emitted = append(d.emitted, to) }
	return d, nil
}

type flatMappedDecoder[From, To any] struct {
	Decoder[From]
	src     *Source
	object  Object
	convert func(Object, *From, func(To)) error
	emit    func(To)

	from    From
	anchor  int64
	emitted []To // what convert has made of the field from
	taken   int
}

func (d *flatMappedDecoder[From, To]) Enter(m Midway) error {
	if d.emitted != nil {
		return errors.ErrUnsupported
	}
	m.Skim = false // only convert can tell how many records there are
	return m.Enter(d.Decoder)
}

func (d *flatMappedDecoder[From, To]) Next(to *To) (int64, error) {
	for d.taken == len(d.emitted) {
		if err := d.convertNext(); err != nil {
			return d.anchor, err
		}
	}
	*to = d.emitted[d.taken]
	d.taken++
	return d.anchor, nil
}

func (d *flatMappedDecoder[From, To]) convertNext() (err error) {
	d.emitted, d.taken = d.emitted[:0], 0
	d.anchor, err = d.Decoder.Next(&d.from)
	switch {
	case err != nil:
		return err
	case d.anchor >= d.src.End: // convert may emit nothing, so the reader might never see this anchor
		return io.EOF
	case d.anchor < d.src.Start:
		return nil
	}
	return cmp.Or(ofUser(d.convert(d.object, &d.from, d.emit)), d.src.Context().Err())
}
