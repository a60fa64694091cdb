package filter

import (
	"fmt"

	"github.com/inputformat/inputformat/internal/dates"
	"github.com/inputformat/inputformat/internal/glob"
	"github.com/inputformat/inputformat/internal/listing"
)

// Include returns the test that accepts what matches one of the globs, or lies in a directory that does.
func Include[O any](globs []string) (Test[O], error) {
	root, err := compile(globs)
	return Test[O]{
		Object: func(_ O, _, rel string) (bool, error) { return root.MatchPath(rel), nil },
		Dir: func(_, rel string) listing.Visit {
			dir, _ := root.EnterPath(rel)
			return visitOf(dir.Open(), dir.Dead())
		},
	}, err
}

// Exclude returns the test that leaves out what [Include] would accept.
func Exclude[O any](globs []string) (Test[O], error) {
	root, err := compile(globs)
	return Test[O]{
		Object: func(_ O, _, rel string) (bool, error) { return !root.MatchPath(rel), nil },
		Dir: func(_, rel string) listing.Visit {
			dir, _ := root.EnterPath(rel)
			return visitOf(!dir.Selective(), dir.Reached())
		},
	}, err
}

// visitOf takes whether all of a directory is wanted, and whether none of it is, which counts more.
func visitOf(all, none bool) listing.Visit {
	switch {
	case none:
		return listing.VisitNone
	case all:
		return listing.VisitAll
	}
	return listing.VisitEach
}

func compile(globs []string) (glob.State, error) {
	root, err := glob.Anywhere(globs)
	if err != nil {
		err = fmt.Errorf("filter %q: %w", globs, err)
	}
	return root, err
}

// Dates returns the test that accepts what lies in the directories yyyy/mm/dd of a span.
func Dates[O any](span dates.Span) Test[O] {
	return Test[O]{
		Object: func(_ O, url, rel string) (bool, error) { return span.Object(keyOf(url), len(keyOf(url))-len(rel)) },
		Dir:    func(url, rel string) listing.Visit { return visitOf(span.Dir(keyOf(url), len(keyOf(url))-len(rel))) },
	}
}

// Watching returns a test that accepts everything, and shows a watch all that it is asked about.
func Watching[O any](w *dates.Watch) Test[O] {
	return Test[O]{
		Object: func(_ O, url, _ string) (bool, error) {
			w.See(keyOf(url), true)
			return true, nil
		},
		Dir: func(url, _ string) listing.Visit {
			w.See(keyOf(url), false)
			return listing.VisitAll
		},
	}
}

func keyOf(url string) string { return url[len(listing.Root(url)):] }
