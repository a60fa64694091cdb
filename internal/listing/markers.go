package listing

import (
	"context"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/committed"
)

// A note is the task that brings verdicts on a directory, and so goes before its files.
type note[O any] struct {
	dir  string
	task task[O]
}

func verdictsFrom[O any](work func(context.Context) ([]*committed.Verdict, error)) task[O] {
	var verdicts []*committed.Verdict
	return task[O]{
		Work: func(ctx context.Context) (err error) {
			verdicts, err = work(ctx)
			return err
		},
		Then: func() ([]task[O], error) {
			entries := make([]Entry[O], len(verdicts))
			for i, v := range verdicts {
				entries[i].verdict = v
			}
			return []task[O]{{Results: entries}}, nil
		},
	}
}

func (l *Listing[O]) probe(probes ...committed.Probe) task[O] {
	if l.Prober == nil || len(probes) == 0 {
		return task[O]{}
	}
	return verdictsFrom[O](func(ctx context.Context) ([]*committed.Verdict, error) { return l.Prober.Probe(ctx, probes) })
}

// DirsOf yields the directories that hold url, starting with top.
func DirsOf(url, top string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := len(top) - 1; 0 <= i && i < len(url); i++ {
			if url[i] == '/' && !yield(url[:i+1]) {
				return
			}
		}
	}
}

// isListedWhole reports whether the listing shows every name in a directory.
func (f folder) isListedWhole() bool { return slices.Equal(f.glob.Prefixes(), []string{""}) }

// approach returns the probes of the directories that lead to a target, to be made
// beside its first page.
func (l *Listing[O]) approach(t *target[O]) task[O] {
	dirs := slices.Collect(DirsOf(t.base.url, Root(t.base.url)))
	if t.object != nil { // an empty object, which is seldom a directory too
		t.unprobed = dirs
		return task[O]{}
	}
	// The first object waits for the first path, which therefore asks at once what
	// the others ask only if a page does not show it.
	isFirst := t == l.targets[0]
	if l.validating && !isFirst {
		return task[O]{}
	}
	var probes []committed.Probe
	for _, dir := range dirs {
		if dir != t.base.url {
			probes = append(probes, committed.Probe{Dir: dir, Above: true})
		} else if isFirst || !t.base.isListedWhole() {
			probes = append(probes, committed.Probe{Dir: dir, Large: isFirst && t.base.isListedWhole()})
		}
	}
	return l.probe(probes...)
}

// passThrough returns the probe of a directory that a glob does not list whole. Any one
// of a thousand partitions may be a table or a sink, so none is spared.
func (l *Listing[O]) passThrough(t *target[O], dir folder) task[O] {
	if l.validating || dir.url == t.base.url || dir.isListedWhole() {
		return task[O]{}
	}
	return l.probe(committed.Probe{Dir: dir.url})
}

// notes returns what a page calls for, in the order of the directories.
func (l *Listing[O]) notes(p page[O]) (notes []note[O]) {
	if l.Prober == nil || l.validating || len(p.entries) == 0 {
		return nil
	}
	for _, probe := range p.probes() {
		if l.isOpen(p, probe.Dir) {
			notes = append(notes, note[O]{probe.Dir, l.probe(probe)})
		}
	}
	var scanner committed.Scanner
	for i := range p.entries {
		scanner.See(p.entries[i].URL)
	}
	for _, sign := range scanner.Signs {
		showsFiles := sign.Kind == committed.MaybeIceberg && !p.delimited
		if !showsFiles && l.isOpen(p, sign.Dir) {
			judge := func(ctx context.Context) ([]*committed.Verdict, error) { return l.Prober.Judge(ctx, sign), nil }
			notes = append(notes, note[O]{sign.Dir, verdictsFrom[O](judge)})
		}
	}
	slices.SortStableFunc(notes, func(a, b note[O]) int { return strings.Compare(a.dir, b.dir) })
	return notes
}

// isOpen reports whether files may be wanted in a directory that a page touches.
func (l *Listing[O]) isOpen(p page[O], dir string) bool {
	if len(dir) < len(p.dir.url) {
		return len(dir) >= len(Root(p.dir.url)) // a bucket's name is no marker
	}
	return !l.descend(p.target, p.dir, dir).closed()
}

// probes returns a probe for each directory whose markers this page cannot show.
func (p page[O]) probes() (probes []committed.Probe) {
	base := p.target.base.url
	for _, dir := range p.target.unprobed {
		probes = append(probes, committed.Probe{Dir: dir, Above: dir != base})
	}
	if p.isLast {
		return probes
	}
	last := p.entries[len(p.entries)-1].URL
	for dir := range DirsOf(last, p.dir.url) {
		if dir == base && p.isFirst || dir != base && committed.Precedes(last, dir) {
			probes = append(probes, committed.Probe{Dir: dir, Large: true})
		}
	}
	return probes
}

// sift takes an entry in its turn, and reports whether it is an object to yield.
func (l *Listing[O]) sift(ctx context.Context, e *Entry[O]) (bool, error) {
	if e.verdict != nil {
		return false, l.Sieve.Note(e.verdict)
	}
	if e.isSubdirectory {
		l.OnSubdirectory(e.URL)
		return false, nil
	}
	if e.IsTable {
		return true, nil
	}
	// A later path that names the object counts on this one to yield it.
	isKey := func(t *target[O]) bool { return t.key == e.URL }
	e.Named = e.Named || len(l.targets) > 1 && slices.ContainsFunc(l.index.byStart[e.URL], isKey)
	if e.Named {
		return true, nil
	}
	keeps, err := l.Sieve.Keeps(ctx, e.URL, func(dir string) bool { return l.singlesOut(*e, dir) })
	if !keeps && err == nil {
		l.LeftOut()
	}
	return keeps, err
}

// singlesOut reports whether some path matches an entry, but not all of dir.
func (l *Listing[O]) singlesOut(e Entry[O], dir string) bool {
	for t := range l.index.before(math.MaxInt, e.URL) {
		if !strings.HasPrefix(e.URL, t.base.url) || !l.matches(l.descend(t, t.base, e.URL), e) {
			continue
		}
		if len(t.base.url) > len(dir) || !l.descend(t, t.base, dir).glob.Reached() {
			return true
		}
	}
	return false
}
