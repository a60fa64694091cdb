package listing

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/committed"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/ordered"
)

// maxNamed bounds the memory that it takes to read each entry of a manifest once.
const maxNamed = 10_000_000

// Named yields the objects of a manifest, in its order. It looks up the unknown ones, each once.
func (l *Listing[O]) Named(ctx context.Context, entries iter.Seq2[Entry[O], error]) iter.Seq2[Entry[O], error] {
	window := func() int { return l.Requests/2 + 1 }
	return ordered.Map(ctx, l.distinct(entries), window, func(e Entry[O]) task[O] {
		key := e.URL[len(Root(e.URL)):]
		l.Keys.Object(e.URL)
		if e.Named && l.Filter.PrunesAbove(e.URL, key) {
			l.LeftOut()
			return task[O]{}
		}
		if e.IsUnknown {
			return l.lookUp(e, key)
		}
		return l.ifAccepted(e, key)
	})
}

func (l *Listing[O]) distinct(entries iter.Seq2[Entry[O], error]) iter.Seq2[Entry[O], error] {
	return func(yield func(Entry[O], error) bool) {
		seen := urlSet{}
		for e, err := range entries {
			var isWanted bool
			if err == nil {
				isWanted, err = l.isNext(&e, seen)
			}
			if err != nil {
				yield(Entry[O]{}, err)
				return
			}
			if isWanted && !yield(e, nil) {
				return
			}
		}
	}
}

type urlSet map[[16]byte]struct{}

func (l *Listing[O]) isNext(e *Entry[O], seen urlSet) (bool, error) {
	url, isURL := canonical(e.URL)
	if !isURL || !e.IsUnknown && url != e.URL {
		return false, fmt.Errorf("the manifest's entry %.200q is not a URL such as s3://bucket/key", e.URL)
	}
	e.URL = url
	if !e.Named {
		if isListed, err := l.wouldList(*e); !isListed {
			l.LeftOut()
			return false, err
		}
	}
	if !e.IsUnknown {
		return true, nil
	}
	sum := sha256.Sum256([]byte(url))
	if _, isRepeat := seen[[16]byte(sum[:])]; isRepeat {
		return false, nil
	}
	if len(seen) == maxNamed {
		return false, fmt.Errorf("%w: the manifest names more than %d objects without their sizes and ETags", fault.ErrTooLarge, maxNamed)
	}
	seen[[16]byte(sum[:])] = struct{}{}
	return true, nil
}

func (l *Listing[O]) lookUp(unknown Entry[O], key string) task[O] {
	var entry Entry[O]
	var err error
	return task[O]{
		Work: func(ctx context.Context) error {
			entry, err = l.Stat(ctx, unknown.URL)
			return nil
		},
		Then: func() ([]task[O], error) {
			switch {
			case err != nil && l.Skips(err):
				return nil, nil
			case err != nil:
				return nil, err
			}
			entry.Named = unknown.Named
			return []task[O]{l.ifAccepted(entry, key)}, nil
		},
	}
}

func (l *Listing[O]) ifAccepted(e Entry[O], key string) task[O] {
	if l.accepts(&e, key) {
		return l.guarded(e)
	}
	l.LeftOut()
	if err := l.undecided; err != nil {
		return task[O]{Work: func(context.Context) error { return err }}
	}
	return task[O]{}
}

// guarded returns the task that yields an entry, unless it is the file of a table. An inventory may have millions
// of directories, and shows most markers itself, so of its files only those that look like a table's are asked about.
func (l *Listing[O]) guarded(e Entry[O]) task[O] {
	if l.Guard == nil || !e.Named && !committed.MayBeOfTable(e.URL) {
		return ordered.Just(e)
	}
	var found committed.Finding
	return task[O]{
		Work: func(ctx context.Context) (err error) {
			found, err = l.Guard.Look(ctx, e.URL, slices.Collect(DirsOf(e.URL, Root(e.URL))))
			return err
		},
		Then: func() ([]task[O], error) { return []task[O]{ordered.Just(e)}, l.Guard.Report(found) },
	}
}

// Yields reports whether a listing of some paths would yield an entry, judging by its name and the filter. It makes
// no request.
func (l *Listing[O]) Yields(paths []string, e *Entry[O]) (bool, error) {
	if err := l.parse(paths); err != nil {
		return false, err
	}
	for t := range l.index.before(math.MaxInt, e.URL) {
		e.Named = t.key == e.URL
		isBelow := strings.HasPrefix(e.URL, t.base.url)
		if e.Named && l.accepts(e, leaf(e.URL)) || isBelow && l.wants(t, l.descend(t, t.base, e.URL), e) {
			l.Keys.Object(e.URL)
			return true, nil
		}
	}
	return false, l.undecided
}
