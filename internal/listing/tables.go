package listing

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/committed"
	"github.com/inputformat/inputformat/internal/ordered"
)

// Tables says which paths are read as tables. Such a path is one entry, and is not listed.
type Tables struct {
	// IsNamed reports whether a path is a table, whatever lies there.
	IsNamed func(url string) bool
	// Markers returns the markers that make a directory a table.
	Markers func(dir string) []string
}

var errTableGlob = errors.New("a table's path cannot be a glob")

// namedTable returns the entry of a target that is a table by its name, if it is one.
func (l *Listing[O]) namedTable(t *target[O]) (_ []task[O], isTable bool) {
	switch {
	case !l.Tables.IsNamed(t.literal):
		return nil, false
	case !t.isExact:
		return []task[O]{{Work: func(context.Context) error { return l.Locate(t.path, errTableGlob) }}}, true
	}
	return l.table(t, t.literal, ""), true
}

// tableOr returns the entry of a directory that has a table's marker, and otherwise what list does.
func (l *Listing[O]) tableOr(t *target[O], list func() []task[O]) []task[O] {
	dir := t.base.url
	markers := l.Tables.Markers(dir)
	// The first path is probed in any case. Of many partitions, the others are not worth it.
	isWorthAsking := t == l.targets[0] || !committed.IsOneOfMany(dir)
	switch {
	case t.marker != "":
		return l.table(t, dir, t.marker)
	case l.Prober == nil, len(markers) == 0, !t.isExact, t.isProbed, !isWorthAsking:
		return list()
	}
	// Few directories are tables, so the first page does not wait for the answer.
	listing := list()
	var verdicts []*committed.Verdict
	return []task[O]{{
		Work: func(ctx context.Context) error {
			return ordered.Beside(ctx, listing, func() (err error) {
				verdicts, err = l.Prober.Probe(ctx, []committed.Probe{{Dir: dir, Large: true}})
				return err
			})
		},
		Then: func() ([]task[O], error) {
			t.isProbed = true
			i := slices.IndexFunc(verdicts, func(v *committed.Verdict) bool { return slices.Contains(markers, v.Marker) })
			if i < 0 {
				return listing, nil
			}
			t.marker = verdicts[i].Marker
			return l.table(t, dir, t.marker), nil
		},
	}}
}

func (l *Listing[O]) table(t *target[O], url, marker string) []task[O] {
	t.found, t.isTable = true, true
	if l.validating {
		return nil
	}
	return []task[O]{ordered.Just(Entry[O]{URL: url, IsTable: true, Marker: marker})}
}

// TableRoot returns the directory of a table, with no slash at its end. url is that, or a
// file of Iceberg's metadata, whose name changes with each commit.
func TableRoot(url string) string {
	if dir, name := path.Split(url); strings.Contains(name, ".metadata.json") || name == "version-hint.text" {
		return strings.TrimSuffix(strings.TrimSuffix(dir, "/"), "/metadata")
	}
	return strings.TrimSuffix(url, "/")
}

// Below returns the path of an object within a directory, or its name if it lies elsewhere.
func Below(dir, url string) string {
	if rel, isInside := strings.CutPrefix(url, strings.TrimSuffix(dir, "/")+"/"); isInside {
		return rel
	}
	return url[strings.LastIndexByte(url, '/')+1:]
}
