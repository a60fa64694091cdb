package inputformat

import "errors"

// KeySize is the most bytes in [Entry.Before].
const KeySize = 1 << 10

// A MidwayDecoder is a [Decoder] of data whose records are all anchored at 0, and that can
// be entered midway all the same, at places that an earlier read has noted. Its checkpoints
// then carry a [Hint], and [Job.Index] can cut its objects. Package textio does most of the work.
//
// A decoder that wraps another is not one unless it says so, since it might hold records back
// or depend on earlier ones. If it does neither, it passes the call on with [Midway.Enter].
type MidwayDecoder[T any] interface {
	Decoder[T]

	// Enter comes between Open, which reads the top of the object as ever, and the first Next.
	// If it returns [errors.ErrUnsupported] it must have changed nothing, and it may
	// be called again without From. Ours do so if another format's Open has taken records from them.
	Enter(Midway) error
}

// Midway is what a reader asks of a [MidwayDecoder].
type Midway struct {
	// From, if set, is where to go on. Reader then stands at its Offset.
	From   *Entry
	Reader *RangeReader

	// Mark is to be called now and then from within Next, on its goroutine, with an entry
	// that lies after all the records so far and before any other. [Source.EntrySpacing] says how often.
	Mark func(Entry)

	// Skim says that records are only counted, so that Next need not store them.
	Skim bool
}

// Enter passes m on to a decoder, or returns [errors.ErrUnsupported] if that is no [MidwayDecoder].
func (m Midway) Enter(decoder any) error {
	if d, ok := decoder.(interface{ Enter(Midway) error }); ok {
		return d.Enter(m)
	}
	return errors.ErrUnsupported
}

// An Entry is a place between two records from which a decoder can go on.
type Entry struct {
	// Offset is that of the first stored byte that is needed.
	Offset int64
	// State is the decoder's own. One of over 40 KiB may not fit a split.
	State []byte
	// Before is the stored bytes that end at Offset. Set it if State holds any of the
	// object's data: it joins the head in the key that seals State.
	Before []byte
}

// EntrySpacing returns about how many stored bytes should lie between two entries, or 0
// if none is wanted. It is safe for concurrent use.
func (s *Source) EntrySpacing() int64 { return s.spacing.Load() }

// enterMidway asks a decoder that has just been opened for entries, and takes it to that of the range's hint.
func (r *RecordReader[T]) enterMidway(f *fetched) error {
	m := Midway{Skim: r.reading.skims, Mark: func(e Entry) {
		if anchor, _ := r.cursor.Last(); anchor == 0 {
			r.hints.add(e, r.cursor.Seen())
		}
	}}
	err := errors.ErrUnsupported
	if f.midway != nil {
		err = r.enterAtHint(f, m)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		f.readFromTop()
		err = m.Enter(r.decoder)
	}
	f.isPlaced.Store(true)
	if errors.Is(err, errors.ErrUnsupported) {
		r.src.spacing.Store(0)
		return nil
	}
	return err
}

func (r *RecordReader[T]) enterAtHint(f *fetched, m Midway) error {
	from, err := r.hints.open(f.midway)
	if err != nil {
		return err
	}
	if from == nil {
		r.reading.shared.tuning.Logger.Debug("replaying, since the hint is damaged or another's", "url", f.rg.URL)
		return errors.ErrUnsupported
	}
	m.From, m.Reader = &from.Entry, f.midway
	if err := m.Enter(r.decoder); err != nil {
		return err
	}
	r.cursor.PassMore(from.records)
	f.body = f.midway
	return nil
}
