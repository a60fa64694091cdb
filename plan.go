package inputformat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/inputformat/inputformat/internal/ordered"
)

const (
	defaultSplitSize = 32 << 20
	// splitSlop is how much longer than the others an object's last range may be.
	splitSlop = 1.1
	// Larger objects are worth a worker each, so they are not packed.
	maxPackedObject = 4 << 20
	// maxSplitJSON leaves room under 64 KiB for the envelope and a checkpoint.
	maxSplitJSON = 64<<10 - 256
	// maxNamed is how many archived objects one error names.
	maxNamed = 20
	// So many objects wait for a survey's verdict, so that a small input fails
	// before its first record.
	maxHeldBack = 100
	maxSurveys  = 32 // at once
)

var errNeedsRestore = fmt.Errorf("%w: restore it to read it", ErrArchived)

// Splits yields the plan: the objects of [Input.ListStatus], cut into ranges,
// with small ones packed together. The same objects and settings always give
// the same plan. Archived objects are an error that names them.
func (in *Input[T]) Splits(ctx context.Context) iter.Seq2[Split, error] {
	return func(yield func(Split, error) bool) {
		for w, err := range in.plan(ctx, in.refuseArchived(in.ListStatus(ctx))) {
			if !yield(w.Split, err) {
				return
			}
		}
	}
}

// work is a split, with what its listing knew and a split does not carry.
type work struct {
	Split
	modified []time.Time // of each range's object; nil if unknown
}

func (w *work) add(o Object, start, end int64) {
	w.Ranges, w.modified = append(w.Ranges, o.Range(start, end)), append(w.modified, o.Modified)
}

// from returns the work from its i'th range on.
func (w work) from(i int) work {
	w.Ranges = w.Ranges[i:]
	if w.modified != nil {
		w.modified = w.modified[i:]
	}
	return w
}

// memory estimates what it takes to keep the work.
func (w work) memory() (bytes int64) {
	const perSplit, perRange = 128, 160
	for _, r := range w.Ranges {
		bytes += perRange + int64(len(r.URL)+len(r.ETag)+len(r.VersionID))
	}
	return perSplit + bytes
}

func (in *Input[T]) plan(ctx context.Context, objects iter.Seq2[Object, error]) iter.Seq2[work, error] {
	size := orDefault(in.SplitSize, defaultSplitSize)
	size = max(in.MinSplitSize, min(orDefault(in.MaxSplitSize, size), size))
	return func(yield func(work, error) bool) {
		var packed pack
		flush := func() bool {
			w := packed.work
			packed = pack{}
			return w.Empty() || yield(w, nil)
		}
		for o, err := range in.surveyed(ctx, objects) {
			if err != nil {
				yield(work{}, err)
				return
			}
			if !in.Unpacked && o.Size < min(size, maxPackedObject) {
				for !packed.take(o, size) {
					if !flush() {
						return
					}
				}
				continue
			}
			if !flush() {
				return
			}
			for w := range cut(o, size, in.layoutByName(o).Access != Whole) {
				if !yield(w, nil) {
					return
				}
			}
		}
		flush()
	}
}

// cut yields the splits of one object.
func cut(o Object, size int64, splittable bool) iter.Seq[work] {
	return func(yield func(work) bool) {
		for start, end := int64(0), int64(-1); end < o.Size; start = end {
			end = o.Size
			if splittable && float64(o.Size-start)/float64(size) > splitSlop {
				end = start + size
			}
			var w work
			w.add(o, start, end)
			if !yield(w) {
				return
			}
		}
	}
}

// pack is a split of small objects that is being filled.
type pack struct {
	work
	bytes    int64
	jsonSize int
}

// take reports whether o fitted. It always fits an empty pack.
func (p *pack) take(o Object, splitSize int64) bool {
	encoded, _ := json.Marshal(o.Range(0, o.Size)) // strings and numbers cannot fail
	bytes, jsonSize := p.bytes+o.Size, p.jsonSize+len(encoded)+len(",")
	if !p.Empty() && (bytes > splitSize || jsonSize > maxSplitJSON) {
		return false
	}
	p.add(o, 0, o.Size)
	p.bytes, p.jsonSize = bytes, jsonSize
	return true
}

// refuseArchived ends a listing at its first archived object that is not to be
// skipped. It looks a page further, to name the others there.
func (in *Input[T]) refuseArchived(objects iter.Seq2[Object, error]) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		var errs []error
		skipper, lookahead := in.newSkipper(), 1000
		for o, err := range objects {
			if o.Archived {
				if err := locate(o.URL, -1, errNeedsRestore); !skipper.skipsAnswer(err) {
					errs = append(errs, err)
				}
			} else if len(errs) == 0 && !yield(o, err) {
				return
			}
			if len(errs) > 0 {
				lookahead--
			}
			if lookahead == 0 || len(errs) == maxNamed {
				break
			}
		}
		if len(errs) > 0 {
			yield(Object{}, errors.Join(errs...))
		}
	}
}

// survey is the state of [Layout.Survey] over one listing.
type survey struct {
	done    int
	lacking map[string]error // in every object so far; nil before the first
	settled bool             // nothing is lacking
}

// surveyed passes objects on, and ends with an error if all of them lack something.
func (in *Input[T]) surveyed(ctx context.Context, objects iter.Seq2[Object, error]) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		var s survey
		reading := in.newReading(ctx)
		taskFor := func(o Object) ordered.Task[Object] {
			if s.settled || o.Size == 0 {
				return ordered.Just(o)
			}
			return s.task(reading, o, in.layoutByName(o).Survey)
		}
		// The first object mostly settles it, so the window opens slowly.
		window := func() int { return min(1+s.done, maxSurveys) }

		var held []Object
		holding := true
		release := func() bool {
			for _, o := range held {
				if !yield(o, nil) {
					return false
				}
			}
			held, holding = held[:0], false
			return true
		}
		for o, err := range ordered.Map(ctx, objects, window, taskFor) {
			if err != nil {
				if release() {
					yield(Object{}, err)
				}
				return
			}
			held = append(held, o)
			mayWait := holding && !s.settled && len(held) < maxHeldBack
			if !mayWait && !release() {
				return
			}
		}
		if err := s.verdict(); err != nil {
			yield(Object{}, err)
		} else {
			release()
		}
	}
}

func (s *survey) task(reading *reading, o Object, look func(*Source) (map[string]error, error)) ordered.Task[Object] {
	if look == nil { // for all we know, this object has everything
		s.settled = true
		return ordered.Just(o)
	}
	var lacks map[string]error
	var err error
	return ordered.Task[Object]{
		Work: func(ctx context.Context) error {
			err = reading.look(ctx, reading.group, o, nil, func(src *Source) (err error) {
				lacks, err = look(src)
				return err
			})
			return context.Cause(ctx)
		},
		Then: func() ([]ordered.Task[Object], error) {
			s.done++
			switch {
			case errors.Is(err, ErrUnavailable), errors.Is(err, ErrUnreachable), errors.Is(err, ErrInterrupted):
				return nil, locate(o.URL, -1, err)
			case err == nil: // any other fault is lasting, and the object's reader reports it in its turn
				s.note(o, lacks)
			}
			return []ordered.Task[Object]{ordered.Just(o)}, nil
		},
	}
}

func (s *survey) note(o Object, lacks map[string]error) {
	if s.lacking == nil {
		s.lacking = map[string]error{}
		for name, why := range lacks {
			s.lacking[name] = locate(o.URL, -1, why)
		}
	}
	maps.DeleteFunc(s.lacking, func(name string, _ error) bool { return lacks[name] == nil })
	s.settled = s.settled || len(s.lacking) == 0
}

func (s *survey) verdict() error {
	if s.settled || s.lacking == nil {
		return nil
	}
	name := slices.Min(slices.Collect(maps.Keys(s.lacking)))
	return fmt.Errorf("no object of the input has %q: %w", name, s.lacking[name])
}
