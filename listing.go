package inputformat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/glob"
	"github.com/inputformat/inputformat/internal/unfold"
)

// Escape returns the path that names exactly s, whatever characters it holds.
func Escape(s string) string { return glob.Escape(s) }

// ListStatus yields the objects to read, each once: paths in the order given,
// and keys in byte order. It streams, so the first object follows the first page.
//
// Paths that are missing or match nothing are one error, which names them all
// and comes before any object. An error ends the sequence.
func (in *Input[T]) ListStatus(ctx context.Context) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		l, err := in.lister()
		if err != nil {
			yield(Object{}, err)
			return
		}
		objects := l.objects(ctx)
		if in.Manifest != nil {
			objects = l.named(ctx, in.Manifest(ctx, in.Store, l.Tuning))
		}
		var listed int64
		for o, err := range Refine(ctx, in.Format, l.engine, objects) {
			if err == nil {
				listed++
				l.listed.Add(1)
			}
			if !yield(o, err) || err != nil {
				return
			}
		}
		l.leftOut.Add(max(0, l.matched-listed)) // by the format
		if err := l.keys.missing(); err != nil {
			yield(Object{}, err)
		}
	}
}

// lister is the state of one listing.
type lister struct {
	*engine
	filter  Filter
	keys    keyWatch
	hidden  bool
	targets []*target
	byURL   map[string][]*target // by their exact key, or else their base

	matched    int64
	validating bool
	firstPages pageCache
}

// target is one of the paths.
type target struct {
	index int
	path  string // as given
	base  folder // the deepest directory that holds all its matches

	key    string  // if the path has no wildcard, the key that it may name
	stated bool    // whether key has been looked up
	object *Object // what was there
	denied error   // or why nobody knows

	found bool
}

func (in *Input[T]) lister() (*lister, error) {
	l := &lister{engine: in.engine(), filter: All(in.Filters...), hidden: in.Hidden, byURL: map[string][]*target{}}
	switch {
	case in.Store == nil:
		return nil, errors.New("the input has no store")
	case len(in.Paths) == 0 && in.Manifest == nil:
		return nil, errors.New("the input has no paths")
	case len(in.Paths) > 0 && in.Manifest != nil:
		return nil, errors.New("the input has both paths and a manifest")
	case slices.Contains(in.Paths, ""):
		return nil, errors.New("a path is empty")
	case l.filter.err != nil:
		return nil, l.filter.err
	}
	l.keys = newKeyWatch(l.filter.keys)
	for i, given := range in.Paths {
		t := &target{index: i, path: given}
		if err := l.parse(t, !in.Shallow); err != nil {
			return nil, locate(given, -1, err)
		}
		l.targets = append(l.targets, t)
		l.byURL[t.base.url] = append(l.byURL[t.base.url], t)
	}
	return l, nil
}

func (l *lister) parse(t *target, recursive bool) error {
	pattern, err := absolute(t.path)
	if err != nil {
		return err
	}
	literal, exact := glob.Literal(pattern)
	if exact && (!strings.HasSuffix(literal, "/") || strings.HasSuffix(literal, "//")) {
		t.key = literal
	}
	if exact && !strings.HasSuffix(literal, "/") {
		pattern, literal = pattern+"/", literal+"/"
	}
	root, err := glob.Compile(recursive, pattern)
	if err != nil {
		return err
	}
	t.base.url = literal[:strings.LastIndexByte(literal, '/')+1]
	t.base.glob, _ = root.EnterPath(t.base.url)
	t.base.visit = l.filter.visit(t.base.url, "")
	return nil
}

// canonical gives a URL's scheme one spelling. It reports false if there is none.
func canonical(url string) (string, bool) {
	scheme, rest, ok := strings.Cut(url, "://")
	if scheme = strings.ToLower(scheme); scheme == "s3a" || scheme == "s3n" { // Hadoop's names
		scheme = "s3"
	}
	return scheme + "://" + rest, ok && !strings.Contains(scheme, "/")
}

// absolute gives every spelling of a location one URL.
func absolute(pattern string) (string, error) {
	if url, ok := canonical(pattern); strings.HasPrefix(url, "file:///") {
		pattern = url[len("file://"):]
	} else if ok {
		return url, nil
	}
	full := pattern
	if !path.IsAbs(pattern) && !filepath.IsAbs(pattern) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		full = Escape(filepath.ToSlash(dir)) + "/" + pattern
	}
	if full = path.Clean("/" + full); strings.HasSuffix(pattern, "/") && full != "/" {
		full += "/"
	}
	return "file://" + full, nil
}

func (l *lister) objects(ctx context.Context) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		// A lone path needs no pass of its own: if it is missing, nothing was yielded.
		passes := []bool{true, false}
		if len(l.targets) == 1 {
			passes = passes[1:]
		}
		for _, l.validating = range passes {
			var steps []step
			for _, t := range l.targets {
				steps = append(steps, l.start(t)...)
			}
			for o, err := range unfold.Run(ctx, int(clamp(int64(l.Requests)/4, 1, 32)), steps...) {
				if l.matched++; !yield(o, err) || err != nil {
					return
				}
			}
			if err := l.missing(); err != nil {
				yield(Object{}, err)
				return
			}
		}
	}
}

// start looks a target up as a key, and failing that as a directory or glob.
func (l *lister) start(t *target) []step {
	if t.key == "" || t.stated {
		return l.resolved(t)
	}
	var o Object
	var err error
	return []step{{
		Fetch: func(ctx context.Context) error {
			o, err = l.Stat(ctx, t.key)
			return nil
		},
		Then: func() ([]step, error) {
			switch t.stated = true; {
			case err == nil:
				t.object, t.found, o.Named = &o, true, true
				l.byURL[t.key] = append(l.byURL[t.key], t)
			case errors.Is(err, ErrDenied): // it may be a directory that we can list
				t.denied = err
			case !errors.Is(err, ErrNotFound):
				return nil, err
			}
			return l.resolved(t), nil
		},
	}}
}

func (l *lister) resolved(t *target) (steps []step) {
	if t.object != nil && !l.validating {
		if l.keys.object(t.key); l.filter.accepts(*t.object, leaf(t.key)) && !l.claimed(*t.object, t) {
			steps = append(steps, step{Items: []Object{*t.object}})
		} else {
			l.leftOut.Add(1)
		}
	}
	if t.isDirectory() && !l.satisfied(t) {
		steps = append(steps, l.walk(t, t.base)...)
	}
	return steps
}

// isDirectory holds for an empty object too, which some tools leave as a marker.
func (t *target) isDirectory() bool { return t.object == nil || t.object.Size == 0 }

func (l *lister) satisfied(t *target) bool { return l.validating && t.found }

// claimed reports whether a target before t yields o. Working that out again
// spares remembering every key.
func (l *lister) claimed(o Object, t *target) bool {
	yields := func(earlier *target) bool {
		switch {
		case earlier.index >= t.index:
			return false
		case earlier.object != nil && earlier.key == o.URL:
			return l.filter.accepts(o, leaf(o.URL))
		}
		return earlier.isDirectory() && strings.HasPrefix(o.URL, earlier.base.url) && l.wants(earlier, l.descend(earlier, earlier.base, o.URL), o)
	}
	for i := 0; t.index > 0 && i < len(o.URL); i++ {
		if (o.URL[i] == '/' || i == len(o.URL)-1) && slices.ContainsFunc(l.byURL[o.URL[:i+1]], yields) {
			return true
		}
	}
	return false
}

// missing names the targets that were not found, and forgets those that are skipped.
func (l *lister) missing() error {
	var errs []error
	l.targets = slices.DeleteFunc(l.targets, func(t *target) bool {
		if t.found {
			return false
		}
		err := locate(t.path, -1, cmp.Or(t.denied, fmt.Errorf("%w: no object matches this path", ErrNotFound)))
		if !l.skips(err) {
			errs = append(errs, err)
		}
		return true
	})
	return errors.Join(errs...)
}

func leaf(url string) string { return url[strings.LastIndexByte(url, '/')+1:] }
