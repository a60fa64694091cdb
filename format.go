package inputformat

import (
	"context"
	"iter"
)

// HeadSize is how many of an object's first bytes a [Format] is shown.
const HeadSize = 16 << 10

// A Format turns bytes into records. It must be safe for concurrent use.
// Package formattest checks one against the rule of ownership.
type Format[T any] interface {
	// Layout says how an object is to be read, from its first [HeadSize] bytes.
	// It does no I/O. The planner, which knows only names, passes a nil head.
	Layout(o Object, head []byte) Layout

	// Open returns a decoder for the records that src owns. It is not called
	// for an empty object.
	Open(src *Source) (Decoder[T], error)
}

// A Layout is what a [Format] makes of an object.
type Layout struct {
	Access Access

	// Settings names the format and each setting that changes which records
	// there are. A checkpoint is refused under other settings than made it, so
	// keep this text the same from release to release.
	Settings string
}

// Access is how an object's bytes are used, and so what is worth fetching ahead.
type Access int

const (
	// Splittable data is read from the start of a range to a little past its end.
	Splittable Access = iota
	// Whole data cannot be entered midway. The range at 0 reads all of it, and
	// the others are never opened.
	Whole
	// Random data is read in pieces that the decoder chooses. An object that fits
	// one request is fetched whole all the same.
	Random
	// Sparse is Random where so little is read that nothing is worth fetching ahead.
	Sparse
)

// A Decoder reads the records of one range.
type Decoder[T any] interface {
	// Next stores the next record in *record and returns its anchor. At the end
	// it returns io.EOF, which it should do before it reads a record anchored at
	// or past the range's End. Records outside the range are dropped for it.
	//
	// With any other error, the number is the offset of the fault, or -1.
	Next(record *T) (anchor int64, err error)

	// Close ends any goroutines of the decoder. The source's context is done by then.
	Close() error
}

// A Refiner is a [Format] that has a say in the listing, for instance to drop
// index files. It should let [Object.Named] objects pass.
// Its store retries each call, and its Get is meant for a few bytes.
type Refiner interface {
	Refine(ctx context.Context, store Store, objects iter.Seq2[Object, error]) iter.Seq2[Object, error]
}

// Refine lets f refine a listing, if it is a [Refiner]. A format that wraps
// another passes the hook on with this.
func Refine[T any](ctx context.Context, f Format[T], store Store, objects iter.Seq2[Object, error]) iter.Seq2[Object, error] {
	if refiner, ok := f.(Refiner); ok {
		return refiner.Refine(ctx, store, objects)
	}
	return objects
}

// Map returns a format that converts each record of f. It runs where the
// records are decoded, so in parallel under [Input.Scan]. On entry *to still
// holds the record before, whose memory a borrowing format may reuse.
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
	return &mappedDecoder[From, To]{Decoder: decoder, convert: m.convert}, nil
}

func (m mapped[From, To]) Refine(ctx context.Context, store Store, objects iter.Seq2[Object, error]) iter.Seq2[Object, error] {
	return Refine(ctx, m.Format, store, objects)
}

type mappedDecoder[From, To any] struct {
	Decoder[From]
	convert func(*From, *To) error
	from    From
}

func (d *mappedDecoder[From, To]) Next(to *To) (int64, error) {
	anchor, err := d.Decoder.Next(&d.from)
	if err != nil {
		return anchor, err
	}
	return anchor, d.convert(&d.from, to)
}
