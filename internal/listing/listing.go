// Package listing finds the objects that paths or a manifest name: each once, in
// order, with many requests in flight and in bounded memory.
//
// Each path is a target. It is looked up as a key, and failing that walked as a
// directory or a glob. A walk lists only the prefixes that can match, and leaves
// out the directories that the filter prunes. Verdicts on directories with
// uncommitted files travel in the same line as the objects, just before them.
//
// The package needs only an object's URL and size. O is all else about it.
package listing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/committed"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/ordered"
)

// pageSize is how many entries a request is expected to bring.
const pageSize = 1000

// An Entry is an object or, within a page, a directory.
type Entry[O any] struct {
	URL    string
	Size   int64
	Named  bool // a path or a manifest spells out its key
	Object O
	// IsUnknown says that a manifest gives only its URL.
	IsUnknown bool

	// IsTable says that the entry is only a table's URL, and Marker by what that was recognised.
	IsTable bool
	Marker  string

	verdict        *committed.Verdict // if set, the entry is only that
	isSubdirectory bool               // that is left out
}

// A Request asks for one page.
type Request struct {
	Prefix       string
	Delimited    bool
	After, Token string
}

// A Page is the answer to a Request.
type Page[O any] struct {
	Objects   []Entry[O]
	Dirs      []string
	Token     string
	Unordered bool
}

// A Listing is one pass over an input. Its functions other than List and Stat
// are called one at a time.
type Listing[O any] struct {
	List func(context.Context, Request) (Page[O], error)
	Stat func(ctx context.Context, url string) (Entry[O], error)
	// Locate says which path an error is about.
	Locate func(path string, err error) error
	// Skips reports whether to go on without what an error is about.
	Skips func(error) bool
	// LeftOut is told of each object that is not wanted.
	LeftOut func()
	// OnSubdirectory, if set, is called for each subdirectory that only Shallow leaves out.
	OnSubdirectory func(url string)
	// Prober and Sieve limit the listing to committed files, unless Prober is nil.
	Prober *committed.Prober
	Sieve  committed.Sieve
	// Guard, unless it is nil, keeps the files of tables out of a manifest.
	Guard *committed.Guard

	// Keys is shown the paths, to tell afterwards which partitions none had.
	Keys *hive.Watch

	Tables          Tables
	Filter          Filter[O]
	Shallow, Hidden bool
	Requests        int
	// MayBeEmpty allows a path to match nothing.
	MayBeEmpty func(path string) bool

	undecided  error
	targets    []*target[O]
	index      targetIndex[O]
	validating bool // this pass only finds out whether each target exists
	firstPages pageCache[O]
	inventory  inventory[O]
}

type task[O any] = ordered.Task[Entry[O]]

// Paths yields the objects under some paths. Paths that are missing are one
// error, which comes before any object.
func (l *Listing[O]) Paths(ctx context.Context, paths []string) iter.Seq2[Entry[O], error] {
	return func(yield func(Entry[O], error) bool) {
		err := l.parse(paths)
		// A lone path needs no pass of its own: if it is missing, nothing was yielded.
		if err == nil && len(paths) > 1 {
			err = l.validate(ctx)
		}
		if err != nil {
			yield(Entry[O]{}, err)
			return
		}
		for entry, err := range l.pass(ctx) {
			err = cmp.Or(err, l.undecided)
			var isWanted bool
			if err == nil {
				isWanted, err = l.sift(ctx, &entry)
			}
			if err != nil {
				yield(Entry[O]{}, err)
				return
			}
			if isWanted && !yield(entry, nil) {
				return
			}
		}
		if err := cmp.Or(l.undecided, l.missing()); err != nil {
			yield(Entry[O]{}, err)
		}
	}
}

// validate names the paths that are missing.
func (l *Listing[O]) validate(ctx context.Context) error {
	l.validating = true
	defer func() { l.validating = false }()
	for _, err := range l.pass(ctx) {
		if err != nil {
			return err
		}
	}
	return l.missing()
}

func (l *Listing[O]) pass(ctx context.Context) iter.Seq2[Entry[O], error] {
	var tasks []task[O]
	for _, t := range l.targets {
		tasks = append(tasks, l.start(t)...)
	}
	const maxWidth = 32
	return ordered.Run(ctx, max(1, min(l.Requests/4, maxWidth)), pageSize, tasks)
}

// start looks a target up as a key, and failing that as a directory or glob.
func (l *Listing[O]) start(t *target[O]) []task[O] {
	if tasks, isTable := l.namedTable(t); isTable {
		return tasks
	}
	if t.key == "" || t.lookedUp {
		return l.resolved(t)
	}
	var entry Entry[O]
	var err error
	return []task[O]{{
		Work: func(ctx context.Context) error {
			entry, err = l.Stat(ctx, t.key)
			return nil
		},
		Then: func() ([]task[O], error) {
			t.lookedUp = true
			switch {
			case err == nil:
				entry.Named = true
				t.object, t.found = &entry, true
			case errors.Is(err, fault.ErrDenied): // it may be a directory that we can list
				t.denied = err
			case !errors.Is(err, fault.ErrNotFound):
				return nil, err
			}
			return l.resolved(t), nil
		},
	}}
}

func (l *Listing[O]) resolved(t *target[O]) (tasks []task[O]) {
	if t.object != nil && !l.validating {
		l.Keys.Object(t.key)
		if l.accepts(t.object, leaf(t.key)) && !l.yieldedBefore(t, *t.object) {
			tasks = append(tasks, ordered.Just(*t.object))
		} else {
			l.LeftOut()
		}
	}
	if t.isDirectory() && !l.satisfied(t) {
		tasks = append(tasks, l.tableOr(t, func() []task[O] {
			return append([]task[O]{l.approach(t)}, l.walk(t, t.base)...)
		})...)
	}
	return tasks
}

func (l *Listing[O]) satisfied(t *target[O]) bool { return l.validating && t.found }

// yieldedBefore reports whether a target before t yields an entry. Working that
// out again spares remembering every key.
func (l *Listing[O]) yieldedBefore(t *target[O], e Entry[O]) bool {
	for earlier := range l.index.before(t.rank, e.URL) {
		var yields bool
		switch {
		case earlier.isTable:
		case earlier.object != nil && earlier.key == e.URL:
			yields = l.accepts(&e, leaf(e.URL))
		case earlier.isDirectory() && strings.HasPrefix(e.URL, earlier.base.url):
			yields = l.wants(earlier, l.descend(earlier, earlier.base, e.URL), &e)
		}
		if yields {
			return true
		}
	}
	return false
}

// missing names the targets that were not found, and forgets those that are skipped.
func (l *Listing[O]) missing() error {
	var errs []error
	for _, t := range l.targets {
		if t.found || l.MayBeEmpty(t.path) && t.denied == nil {
			continue
		}
		err := l.Locate(t.path, cmp.Or(t.denied, fmt.Errorf("%w: no object matches this path", fault.ErrNotFound)))
		if !l.Skips(err) {
			errs = append(errs, err)
		}
	}
	l.targets = slices.DeleteFunc(l.targets, func(t *target[O]) bool { return !t.found })
	return errors.Join(errs...)
}

func leaf(url string) string { return url[strings.LastIndexByte(url, '/')+1:] }
