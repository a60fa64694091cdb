package inputformat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/namecheck"
	"github.com/inputformat/inputformat/internal/prefetch"
)

const (
	defaultSplitSize = 32 << 20
	// An object's last range may be up to splitSlop times the split size.
	splitSlop = 1.1
	// Larger objects are worth a worker each, so they are not packed.
	maxPackedObject = 4 << 20
	// maxMessage is the size of a queue's message that a split must fit. maxSplitJSON leaves room for the envelope
	// and a checkpoint.
	maxMessage   = 64 << 10
	maxSplitJSON = maxMessage - 256
	// maxCarried bounds a range's condition and table part together, and leaves room for the range's other fields.
	maxCarried = 56 << 10
	// maxNamed is how many archived objects one error names.
	maxNamed = 20
)

var errNeedsRestore = fmt.Errorf("%w: restore it to read it", ErrArchived)

// Splits yields the plan: the objects of [Input.ListStatus], cut into ranges,
// with small ones packed together. The same objects and settings always give
// the same plan. Archived objects are an error that names them. Under
// [Input.Shard], the plan has only that shard's ranges.
func (in *Input[T]) Splits(ctx context.Context) iter.Seq2[Split, error] {
	return splitsIn(in.planForOthers(ctx))
}

func splitsIn(plan iter.Seq2[work, error]) iter.Seq2[Split, error] {
	return func(yield func(Split, error) bool) {
		for w, err := range plan {
			if !yield(w.Split, err) {
				return
			}
		}
	}
}

// planForOthers is the plan for readers in other processes. It fails for an archived object, and for a range that is
// too large to send.
func (in *Input[T]) planForOthers(ctx context.Context) iter.Seq2[work, error] {
	return func(yield func(work, error) bool) {
		for w, err := range in.plan(ctx, in.refuseArchived(in.ListStatus(ctx)), nil) {
			if err == nil {
				err = w.Ranges[0].checkSize()
			}
			if err != nil {
				yield(work{}, err)
				return
			}
			if !yield(w, nil) {
				return
			}
		}
	}
}

// checkSize refuses a range that would not fit a message.
func (r Range) checkSize() error {
	const inParts = "cut a long list of values into parts and make a plan for each, or read in one process, where a list may have any length"
	size := len(r.Where)
	if r.Table.IsSet() {
		part, _ := json.Marshal(r.Table) // strings cannot fail
		size += len(part)
	}
	switch {
	case size <= maxCarried:
		return nil
	case r.Table.IsSet():
		err := fmt.Errorf("%w: the conditions and what its table says of it take %d bytes, and a split can carry %d; %s", ErrTooLarge, size, maxCarried, inParts)
		return locate(r.URL, -1, err)
	}
	return fmt.Errorf("%w: the conditions on columns take %d bytes, and a split can carry %d; %s", ErrTooLarge, size, maxCarried, inParts)
}

// work is a split, with the modification times that the listing knew and a split does not carry.
type work struct {
	Split
	modified []time.Time // of each range's object; nil if unknown
}

func (w *work) add(r Range, modified time.Time) {
	w.Ranges, w.modified = append(w.Ranges, r), append(w.modified, modified)
}

// modifiedOf returns zero if the time is not known.
func (w work) modifiedOf(i int) time.Time {
	if w.modified == nil {
		return time.Time{}
	}
	return w.modified[i]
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
	const perSplit, perRange = 128, 256
	for _, r := range w.Ranges {
		bytes += perRange + int64(len(r.URL)+len(r.ETag)+len(r.VersionID)+len(r.Where)+len(r.Table.Own)+len(r.Hint.State))
	}
	return perSplit + bytes
}

func (in *Input[T]) splitSize() int64 {
	size := orDefault(in.SplitSize, defaultSplitSize)
	return max(in.MinSplitSize, min(orDefault(in.MaxSplitSize, size), size))
}

func isWorthCutting(length, size int64) bool { return float64(length)/float64(size) > splitSlop }

// plan cuts and packs objects into splits, without the parts that earlier runs have read. past may be nil.
func (in *Input[T]) plan(ctx context.Context, objects iter.Seq2[Object, error], past *past) iter.Seq2[work, error] {
	size := in.splitSize()
	checker := in.newChecker(ctx, past)
	objects = checker.Compare(objects, func(first []Object) error { return in.compareHeaders(ctx, first, past) })
	if !past.isBegun() {
		objects = checker.Survey(ctx, objects)
	}
	return func(yield func(work, error) bool) {
		var packed pack
		flush := func() bool {
			w := packed.work
			packed = pack{}
			return w.Empty() || yield(w, nil)
		}
		for o, err := range objects {
			var left []Range
			if err == nil {
				left, err = in.leftOf(o, past)
			}
			if err != nil {
				yield(work{}, err)
				return
			}
			if len(left) == 0 {
				continue
			}
			isUntouched := len(left) == 1 && left[0].isWhole() && !left[0].isCounted()
			if isUntouched && !in.Unpacked && o.Size < min(size, maxPackedObject) {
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
			for r := range pieces(left, size, in.layoutByName(o).Access != Whole) {
				if !yield(work{Split{[]Range{r}}, []time.Time{o.Modified}}, nil) {
					return
				}
			}
		}
		flush()
	}
}

// leftOf returns the ranges of an object that are to be read. past may be nil.
func (in *Input[T]) leftOf(o Object, past *past) ([]Range, error) {
	if past == nil {
		return in.share(o), nil
	}
	return past.left(o)
}

// newChecker returns the checker of column names for one listing. past may be nil.
func (in *Input[T]) newChecker(ctx context.Context, past *past) *namecheck.Checker[Object] {
	shared, hold := in.resources(), namecheck.Briefly()
	if past != nil {
		hold = namecheck.Within(shared.tuning.Memory/8, !past.IsBegun)
	}
	reading := in.newReading(ctx)
	return &namecheck.Checker[Object]{
		Hold: hold, IsBegun: past.isBegun(), LeftOut: func() { shared.totals.leftOut.Add(1) },
		Locate: func(url string, err error) error { return locate(url, -1, err) },
		Describe: func(o Object) namecheck.Object {
			return namecheck.Object{URL: o.URL, Size: o.Size, Where: string(o.Where), IsInTable: o.Table.IsSet()}
		},
		Make: func(o Object, url, where string) Object {
			o.URL, o.Where = url, Selection(where)
			return o
		},
		SchemaOf: func(o Object) namecheck.Schema {
			s := in.layoutByName(o).Schema
			if s.Lacks == nil {
				return namecheck.Schema{}
			}
			return namecheck.Schema{HasColumns: s.AppliesWhere, HasOptional: s.HasOptional, IsCompared: s.IsCompared}
		},
		Lacks: func(ctx context.Context, o Object, tested []string, isThorough bool) (lacks map[string]error, err error) {
			err = reading.look(ctx, reading.group, o, prefetch.Ends{}, func(src *Source) (err error) {
				if isThorough {
					src.End = o.Size
				}
				lacks, err = in.layoutByName(o).Schema.Lacks(src, tested)
				return err
			})
			return lacks, err
		},
	}
}

// compareHeaders fetches the heads of some objects in parallel, and has their format compare the headers in order. If
// past is not nil, the format also gets the notes of earlier runs, and its new notes are stored in past.
func (in *Input[T]) compareHeaders(ctx context.Context, objects []Object, past *past) error {
	var notes Notes
	if past != nil {
		notes = slices.Clone(past.Notes)
	} else if len(objects) < 2 {
		return nil
	}
	reading := in.newReading(ctx)
	reading.common.Store(reflect.TypeFor[Notes](), &notes)
	defer reading.prefetcher.Wait()
	var probes []*prefetch.Probe
	for _, o := range objects {
		probes = append(probes, reading.prefetcher.Probe(&inspected{Object: o, reading: reading}, false))
	}
	for i, o := range objects {
		probes[i].Wait()
		var disagreement error
		err := probes[i].Err
		if err == nil {
			err = reading.look(ctx, reading.group, o, probes[i].Ends, func(src *Source) error {
				if _, err := in.layoutByName(o).Schema.Lacks(src, nil); errors.Is(err, ErrUnsupported) {
					disagreement = err
				}
				return nil
			})
		}
		if !fault.IsPassing(err) { // a lasting fault is for the object's reader to report
			err = cmp.Or(disagreement, context.Cause(ctx))
		}
		if err != nil {
			return locate(o.URL, -1, err)
		}
	}
	if past != nil {
		past.Noted(notes)
	}
	return nil
}

// pieces cuts ranges to a size. Checkpoints stay as they are.
func pieces(ranges []Range, size int64, splittable bool) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for _, rest := range ranges {
			for splittable && !rest.isCounted() && isWorthCutting(rest.End-rest.Start, size) {
				piece := rest
				piece.End, rest.Start = rest.Start+size, rest.Start+size
				if !yield(piece) {
					return
				}
			}
			if !yield(rest) {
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

// take adds o to the pack if it fits, and reports whether it did. Any object fits an empty pack.
func (p *pack) take(o Object, splitSize int64) bool {
	r := o.Range(0, o.Size)
	if !p.Empty() {
		r = r.after(p.Ranges[len(p.Ranges)-1])
	}
	r.Where = ""                  // which is JSON already, and may be long
	encoded, _ := json.Marshal(r) // strings and numbers cannot fail
	bytes, jsonSize := p.bytes+o.Size, p.jsonSize+len(encoded)+len(",")
	if o.Where != "" {
		jsonSize += len(`,"where":`) + len(o.Where)
	}
	if !p.Empty() && (bytes > splitSize || jsonSize > maxSplitJSON) {
		return false
	}
	p.add(o.Range(0, o.Size), o.Modified)
	p.bytes, p.jsonSize = bytes, jsonSize
	return true
}

// refuseArchived ends a listing with an error at the first archived object that is not to be skipped. It first looks
// about a page further, so that the error names the archived objects there too.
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
