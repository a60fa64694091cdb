package inputformat

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/inputformat/inputformat/internal/unfold"
)

const (
	// maxManifest bounds the memory that it takes to read each entry once.
	maxManifest = 10_000_000
	// manifestBatch is how many entries are looked up before the next are read.
	manifestBatch = 1000
)

// A Manifest yields the URLs of the objects to read, in place of a listing. Keys
// are literal. An object that is named twice is read once, and one that is
// missing is an error. Package manifest reads the usual files of URLs.
type Manifest func(ctx context.Context, store Store, t Tuning) iter.Seq2[string, error]

// named looks up the objects of a manifest, in its order.
func (l *lister) named(ctx context.Context, urls iter.Seq2[string, error]) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		seen := map[[16]byte]struct{}{}
		var steps []step
		flush := func() bool {
			for o, err := range unfold.Run(ctx, max(1, l.Requests/2), steps...) {
				if l.matched++; !yield(o, err) || err != nil {
					return false
				}
			}
			steps = nil
			return true
		}
		for given, err := range urls {
			url, isURL := canonical(given)
			sum := sha256.Sum256([]byte(url))
			_, isRepeat := seen[[16]byte(sum[:])]
			switch {
			case err != nil:
			case !isURL:
				err = fmt.Errorf("the manifest's entry %.200q is not a URL", given)
			case len(seen) == maxManifest:
				err = fmt.Errorf("%w: the manifest names more than %d objects", ErrTooLarge, maxManifest)
			case !isRepeat:
				seen[[16]byte(sum[:])], steps = struct{}{}, append(steps, l.lookUp(url))
			}
			if err != nil {
				yield(Object{}, err)
				return
			}
			if len(steps) == manifestBatch && !flush() {
				return
			}
		}
		flush()
	}
}

func (l *lister) lookUp(url string) step {
	_, rest, _ := strings.Cut(url, "://")
	_, key, _ := strings.Cut(rest, "/")
	if l.keys.object(url); l.filter.prunesAbove(url, key) {
		l.leftOut.Add(1)
		return step{}
	}
	var o Object
	var failure *Error
	return step{
		Fetch: func(ctx context.Context) (err error) {
			if o, err = l.Stat(ctx, url); errors.As(err, &failure) && l.skip.covers(err) {
				return nil
			}
			return err
		},
		Then: func() ([]step, error) {
			if o.Named = true; failure != nil {
				l.skips(failure)
			} else if l.filter.accepts(o, key) {
				return []step{{Items: []Object{o}}}, nil
			} else {
				l.leftOut.Add(1)
			}
			return nil, nil
		},
	}
}
