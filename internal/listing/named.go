package listing

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/ordered"
)

// maxNamed bounds the memory that it takes to read each entry of a manifest once.
const maxNamed = 10_000_000

// Named looks up the objects at some URLs, in their order, and each once.
func (l *Listing[O]) Named(ctx context.Context, urls iter.Seq2[string, error]) iter.Seq2[Entry[O], error] {
	return func(yield func(Entry[O], error) bool) {
		window := func() int { return l.Requests/2 + 1 }
		for entry, err := range ordered.Map(ctx, distinct(urls), window, l.lookUp) {
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

func distinct(urls iter.Seq2[string, error]) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		seen := map[[16]byte]struct{}{}
		for given, err := range urls {
			url, isURL := canonical(given)
			sum := sha256.Sum256([]byte(url))
			_, isRepeat := seen[[16]byte(sum[:])]
			switch {
			case err != nil:
			case !isURL:
				err = fmt.Errorf("the manifest's entry %.200q is not a URL", given)
			case isRepeat:
				continue
			case len(seen) == maxNamed:
				err = fmt.Errorf("%w: the manifest names more than %d objects", fault.ErrTooLarge, maxNamed)
			}
			seen[[16]byte(sum[:])] = struct{}{}
			if !yield(url, err) || err != nil {
				return
			}
		}
	}
}

func (l *Listing[O]) lookUp(url string) task[O] {
	key := url[len(Root(url)):]
	l.Keys.Object(url)
	if l.Filter.PrunesAbove(url, key) {
		l.LeftOut()
		return task[O]{}
	}
	var entry Entry[O]
	var err error
	return task[O]{
		Work: func(ctx context.Context) error {
			entry, err = l.Stat(ctx, url)
			return nil
		},
		Then: func() ([]task[O], error) {
			switch {
			case err != nil && l.Skips(err):
				return nil, nil
			case err != nil:
				return nil, err
			case !l.accepts(&entry, key):
				l.LeftOut()
				return nil, l.undecided
			}
			entry.Named = true
			return []task[O]{ordered.Just(entry)}, nil
		},
	}
}

// Yields reports whether a listing of some paths would, by their names and the filter. It makes no request.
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
