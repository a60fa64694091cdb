package inputformat

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/inputformat/inputformat/internal/glob"
	"github.com/inputformat/inputformat/internal/keyrange"
	"github.com/inputformat/inputformat/internal/unfold"
)

type step = unfold.Step[Object]

// folder is a directory, with what the glob and the filters make of it.
type folder struct {
	url   string
	glob  glob.State
	visit visit
}

func (f folder) closed() bool { return f.glob.Dead() || f.visit == visitNone }

// descend goes down from dir to the directory that holds url, or to the first
// closed one on the way.
func (l *lister) descend(t *target, dir folder, url string) folder {
	for !dir.closed() {
		name, _, deeper := strings.Cut(url[len(dir.url):], "/")
		if !deeper {
			break
		}
		isPartition := strings.HasPrefix(name, "_") && strings.Contains(name, "=")
		dir = folder{url: url[:len(dir.url)+len(name)+1], glob: dir.glob.Enter(name, l.hides(name) && !isPartition)}
		if !dir.glob.Dead() {
			l.keys.dir(dir.url)
			dir.visit = l.filter.visit(dir.url, dir.url[len(t.base.url):])
		}
	}
	return dir
}

func (l *lister) hides(name string) bool {
	return !l.hidden && (strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_"))
}

func (l *lister) matches(dir folder, o Object) bool {
	name := o.URL[len(dir.url):]
	isMarker := name == "" && o.Size == 0 || strings.HasSuffix(name, "_$folder$")
	return !dir.closed() && !isMarker && dir.glob.Match(name, l.hides(name))
}

func (l *lister) wants(t *target, dir folder, o Object) bool {
	if !l.matches(dir, o) {
		return false
	}
	l.keys.object(o.URL)
	return l.filter.accepts(o, o.URL[len(t.base.url):])
}

// walk returns the steps that list what may match in a directory.
func (l *lister) walk(t *target, dir folder) (steps []step) {
	if dir.closed() {
		t.found = t.found || dir.visit == visitNone // pruned is not missing
		return nil
	}
	for _, prefix := range dir.glob.Prefixes() {
		if strings.HasSuffix(prefix, "/") {
			steps = append(steps, l.walk(t, l.descend(t, dir, dir.url+prefix))...)
		} else {
			steps = append(steps, l.list(t, dir, dir.url+prefix))
		}
	}
	return steps
}

// list lists one prefix in dir: flat if all below it is wanted, else by level.
func (l *lister) list(t *target, dir folder, prefix string) step {
	delimited := !dir.glob.Open() || dir.visit == visitEach
	listing := &keyrange.Listing[Object]{
		Prefix:    prefix,
		Delimited: delimited,
		Key:       func(o Object) string { return o.URL },
		Fetch: func(ctx context.Context, after, token string) (keyrange.Page[Object], error) {
			page, err := l.page(ctx, ListRequest{Prefix: prefix, Delimited: delimited, After: after, Token: token})
			if t.object != nil && errors.Is(err, ErrDenied) {
				err = nil // an exact key needs no list permission
			}
			return page, err
		},
		Emit: func(entries []Object) ([]step, error) {
			isBucket := strings.Count(prefix, "/") == 3 && prefix == t.base.url && dir.glob.Reached()
			t.found = t.found || isBucket // it exists even when empty
			return l.emit(t, dir, entries, delimited), nil
		},
		Skip: func(url string) string {
			if at := l.descend(t, dir, url); at.closed() && !delimited {
				return at.url + string(unicode.MaxRune)
			}
			return ""
		},
		Done: func() bool { return l.satisfied(t) },
	}
	return listing.Start()
}

// emit sorts a page into objects to yield and directories to walk.
func (l *lister) emit(t *target, dir folder, entries []Object, delimited bool) (steps []step) {
	var run []Object
	flush := func() {
		if len(run) > 0 {
			steps, run = append(steps, step{Items: run}), nil
		}
	}
	at := dir
	for i, o := range entries {
		if !strings.HasPrefix(o.URL, at.url) {
			at = dir
		}
		at = l.descend(t, at, o.URL)
		t.found = t.found || at.glob.Reached() || l.matches(at, o)
		switch {
		case l.satisfied(t):
			return nil
		case delimited && at.url != dir.url:
			flush()
			steps = append(steps, l.walk(t, at)...)
		case l.validating:
		case l.wants(t, at, o) && !l.claimed(o, t):
			if run == nil && !delimited {
				run = make([]Object, 0, len(entries)-i)
			}
			run = append(run, o)
		default:
			l.leftOut.Add(1)
		}
	}
	flush()
	return steps
}

// page lists a page as one sorted run, in which a directory is an Object too.
func (l *lister) page(ctx context.Context, req ListRequest) (keyrange.Page[Object], error) {
	if page, ok := l.firstPages.get(req); ok {
		return page, nil
	}
	page, err := l.List(ctx, req)
	if err != nil {
		return keyrange.Page[Object]{}, err
	}
	byURL := func(a, b Object) int { return strings.Compare(a.URL, b.URL) }
	entries := keyrange.Page[Object]{Entries: page.Objects, Token: page.Token, Unordered: page.Unordered || !slices.IsSortedFunc(page.Objects, byURL)}
	if len(page.Dirs) > 0 {
		for _, dir := range page.Dirs {
			entries.Entries = append(entries.Entries, Object{URL: dir})
		}
		slices.SortFunc(entries.Entries, byURL)
	}
	entries.Entries = slices.DeleteFunc(entries.Entries, func(o Object) bool { return !strings.HasPrefix(o.URL, req.Prefix) })
	if l.validating {
		l.firstPages.put(req, entries)
	}
	return entries, nil
}

// pageCache keeps some of the pages that validated the paths, for listing them.
type pageCache struct {
	mu    sync.Mutex
	pages map[ListRequest]keyrange.Page[Object]
	size  int
}

func (c *pageCache) put(req ListRequest, page keyrange.Page[Object]) {
	const maxEntries = 32_000
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += len(page.Entries) + 1; c.size <= maxEntries {
		if c.pages == nil {
			c.pages = map[ListRequest]keyrange.Page[Object]{}
		}
		c.pages[req] = page
	}
}

func (c *pageCache) get(req ListRequest) (keyrange.Page[Object], bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	page, ok := c.pages[req]
	delete(c.pages, req)
	return page, ok
}
