package inputformat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
)

const (
	// splitSlop is how much longer than the others an object's last range may be.
	splitSlop = 1.1
	// Larger objects are worth a worker each, so they are not packed.
	maxPackedObject = 4 << 20
	// maxSplitJSON leaves room under 64 KiB for the envelope and a checkpoint.
	maxSplitJSON = 64<<10 - 256
	// maxNamed is how many archived objects one error names.
	maxNamed = 20
)

var errNeedsRestore = fmt.Errorf("%w: restore it to read it", ErrArchived)

// Splits yields the plan: the objects of [Input.ListStatus], cut into ranges,
// with small ones packed together. The same objects and settings always give
// the same plan. Archived objects are an error that names them.
func (in *Input[T]) Splits(ctx context.Context) iter.Seq2[Split, error] {
	return in.plan(in.engine().refuseArchived(in.ListStatus(ctx)))
}

func (in *Input[T]) plan(objects iter.Seq2[Object, error]) iter.Seq2[Split, error] {
	size := orDefault(in.SplitSize, defaultSplitSize)
	size = max(in.MinSplitSize, min(orDefault(in.MaxSplitSize, size), size))
	return func(yield func(Split, error) bool) {
		var packed pack
		flush := func() bool {
			split := packed.Split
			packed = pack{}
			return split.Empty() || yield(split, nil)
		}
		for o, err := range objects {
			if err != nil {
				yield(Split{}, err)
				return
			}
			if !in.Unpacked && o.Size < min(size, maxPackedObject) {
				for !packed.add(o.Range(0, o.Size), size) {
					if !flush() {
						return
					}
				}
				continue
			}
			if !flush() {
				return
			}
			splittable := in.Format == nil || in.Format.Layout(o, nil).Access != Whole
			start := int64(0)
			for ; splittable && float64(o.Size-start)/float64(size) > splitSlop; start += size {
				if !yield(Split{[]Range{o.Range(start, start+size)}}, nil) {
					return
				}
			}
			if !yield(Split{[]Range{o.Range(start, o.Size)}}, nil) {
				return
			}
		}
		flush()
	}
}

// pack is a split of small objects that is being filled.
type pack struct {
	Split
	bytes    int64
	jsonSize int
}

// add reports whether r fitted. It always fits an empty pack.
func (p *pack) add(r Range, splitSize int64) bool {
	encoded, _ := json.Marshal(r) // strings and numbers cannot fail
	if !p.Empty() && (p.bytes+r.Size > splitSize || p.jsonSize+len(encoded)+1 > maxSplitJSON) {
		return false
	}
	p.Ranges, p.bytes, p.jsonSize = append(p.Ranges, r), p.bytes+r.Size, p.jsonSize+len(encoded)+1
	return true
}

// refuseArchived ends a listing at its first archived object that is not to be
// skipped. It looks a page further, to name the others there.
func (e *engine) refuseArchived(objects iter.Seq2[Object, error]) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		var errs []error
		lookahead := 1000
		for o, err := range objects {
			if o.Archived {
				if err := locate(o.URL, -1, errNeedsRestore); !e.skips(err) {
					errs = append(errs, err)
				}
			} else if len(errs) == 0 && !yield(o, err) {
				return
			}
			if len(errs) > 0 {
				if lookahead--; lookahead == 0 || len(errs) == maxNamed {
					break
				}
			}
		}
		if len(errs) > 0 {
			yield(Object{}, errors.Join(errs...))
		}
	}
}
