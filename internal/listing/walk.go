package listing

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/glob"
	"github.com/inputformat/inputformat/internal/keyrange"
)

// folder is a directory, with what the glob and the filters make of it.
type folder struct {
	url   string
	glob  glob.State
	visit Visit
}

func (f folder) closed() bool { return f.glob.Dead() || f.visit == VisitNone }

// descend goes down from dir to the directory that holds url, or to the first
// closed one on the way.
func (l *Listing[O]) descend(t *target[O], dir folder, url string) folder {
	for !dir.closed() {
		name, _, deeper := strings.Cut(url[len(dir.url):], "/")
		if !deeper {
			break
		}
		dir = folder{url: url[:len(dir.url)+len(name)+1], glob: dir.glob.Enter(name, l.hidesDir(name))}
		if !dir.glob.Dead() {
			l.Keys.Dir(dir.url)
			dir.visit = l.Filter.Visit(dir.url, dir.url[len(t.base.url):])
		}
	}
	return dir
}

func (l *Listing[O]) hides(name string) bool {
	return !l.Hidden && (strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_"))
}

func (l *Listing[O]) hidesDir(name string) bool {
	isPartition := strings.HasPrefix(name, "_") && strings.Contains(name, "=")
	return l.hides(name) && !isPartition
}

func (l *Listing[O]) matches(dir folder, e Entry[O]) bool {
	name := e.URL[len(dir.url):]
	isMarker := name == "" && e.Size == 0 || strings.HasSuffix(name, "_$folder$")
	return !dir.closed() && !isMarker && dir.glob.Match(name, l.hides(name))
}

func (l *Listing[O]) wants(t *target[O], dir folder, e *Entry[O]) bool {
	if !l.matches(dir, *e) {
		return false
	}
	l.Keys.Object(e.URL)
	return l.accepts(e, e.URL[len(t.base.url):])
}

// walk returns the tasks that list what may match in a directory.
func (l *Listing[O]) walk(t *target[O], dir folder) (tasks []task[O]) {
	if dir.closed() {
		t.found = t.found || dir.visit == VisitNone // pruned is not missing
		return nil
	}
	tasks = append(tasks, l.passThrough(t, dir))
	for _, prefix := range dir.glob.Prefixes() {
		if strings.HasSuffix(prefix, "/") {
			tasks = append(tasks, l.walk(t, l.descend(t, dir, dir.url+prefix))...)
		} else {
			tasks = append(tasks, l.list(t, dir, dir.url+prefix))
		}
	}
	return tasks
}

// list lists one prefix in dir: flat if all below it is wanted, else by level.
func (l *Listing[O]) list(t *target[O], dir folder, prefix string) task[O] {
	delimited := !dir.glob.Open() || dir.visit == VisitEach
	isFirst := true
	listing := &keyrange.Listing[Entry[O]]{
		Prefix:    prefix,
		Delimited: delimited,
		Key:       func(e Entry[O]) string { return e.URL },
		Fetch: func(ctx context.Context, after, token string) (keyrange.Page[Entry[O]], error) {
			page, err := l.fetch(ctx, Request{Prefix: prefix, Delimited: delimited, After: after, Token: token})
			if t.object != nil && errors.Is(err, fault.ErrDenied) {
				err = nil // an exact key needs no list permission
			}
			return page, err
		},
		Emit: func(entries []Entry[O], isLast bool) ([]task[O], error) {
			isBucket := prefix == Root(prefix) && prefix == t.base.url && dir.glob.Reached()
			t.found = t.found || isBucket // it exists even when empty
			p := page[O]{target: t, dir: dir, entries: entries, delimited: delimited, isFirst: isFirst, isLast: isLast}
			isFirst = false
			return l.emit(p), nil
		},
		Leap: func(url string) string {
			at := l.descend(t, dir, url)
			if at.closed() && !delimited {
				return at.url + string(unicode.MaxRune)
			}
			return ""
		},
		Done: func() bool { return l.satisfied(t) },
	}
	return listing.Start()
}

// A page is some sorted entries in a directory, and how they came to be listed.
type page[O any] struct {
	target  *target[O]
	dir     folder
	entries []Entry[O]

	delimited, isFirst, isLast bool
}

// emit sorts a page into objects to yield and directories to walk.
func (l *Listing[O]) emit(p page[O]) (tasks []task[O]) {
	var run []Entry[O]
	flush := func() {
		if len(run) > 0 {
			tasks, run = append(tasks, task[O]{Results: run}), run[len(run):]
		}
	}
	t, at, notes := p.target, p.dir, l.notes(p)
	for i, e := range p.entries {
		for len(notes) > 0 && notes[0].dir <= e.URL {
			flush()
			tasks, notes = append(tasks, notes[0].task), notes[1:]
		}
		if !strings.HasPrefix(e.URL, at.url) {
			at = p.dir
		}
		at = l.descend(t, at, e.URL)
		t.found = t.found || at.glob.Reached() || l.matches(at, e)
		switch {
		case l.satisfied(t):
			return nil
		case p.delimited && at.url != p.dir.url:
			if l.showsSubdirectory(t, p.dir, at) {
				run = append(run, Entry[O]{URL: at.url, isSubdirectory: true})
			}
			flush()
			tasks = append(tasks, l.walk(t, at)...)
		case l.validating:
		case l.wants(t, at, &e) && !l.yieldedBefore(t, e):
			if run == nil && !p.delimited {
				run = make([]Entry[O], 0, len(p.entries)-i)
			}
			run = append(run, e)
		default:
			l.LeftOut()
		}
	}
	flush()
	return tasks
}

// showsSubdirectory holds for one that is left out only because the listing is shallow.
func (l *Listing[O]) showsSubdirectory(t *target[O], dir, sub folder) bool {
	if l.OnSubdirectory == nil || !l.Shallow || l.validating || !dir.glob.Reached() || !sub.glob.Dead() {
		return false
	}
	for earlier := range l.index.before(t.rank, sub.url) {
		if earlier.isDirectory() && strings.HasPrefix(dir.url, earlier.base.url) && l.descend(earlier, earlier.base, dir.url).glob.Reached() {
			return false // that one has shown it
		}
	}
	l.Keys.Dir(sub.url)
	return !l.hidesDir(leaf(strings.TrimSuffix(sub.url, "/"))) && l.Filter.Visit(sub.url, sub.url[len(t.base.url):]) != VisitNone
}
