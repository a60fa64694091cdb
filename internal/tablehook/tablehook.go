// Package tablehook has the types through which a table's format and the root package talk to each other. Package
// tabular exports aliases of them. The type parameter O stands for the root package's Object, and S for its Store.
package tablehook

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/inputformat/inputformat/internal/fault"
)

// A Table is the part of a layout that is about tables. The zero value is for a format that reads none.
type Table[O, S any] struct {
	// List yields a table's data files, from its metadata. Each object has its Table field set.
	//
	// The listing asks the format for the layout of each path, passing an object that has only a URL. If that layout
	// has a List, the listing calls List and does not list the path. The layout of each data file must have a List
	// too: a format without one is refused for a table's objects.
	List func(ctx context.Context, req Request[S]) iter.Seq2[O, error]

	// Markers are for a format that reads both plain files and tables. If they are set, List is called only for a
	// path that holds one of them: "_delta_log/", "metadata/" or ".hoodie/". The marker "" is for a path whose name
	// shows that it is a table. Under Input.Raw, no marker matches.
	Markers []string

	// MayResize says that an object listed with AnyETag may have another size than the metadata states. Such an
	// object is then read as it is, and gets its true ETag. Without MayResize, another size is ErrChanged.
	MayResize bool
}

// Lists reports whether List is to be called for a path that holds a marker. Pass "" if only the path's name is
// known.
func (t Table[O, S]) Lists(marker string, isRaw bool) bool {
	return t.List != nil && (t.Markers == nil || !isRaw && slices.Contains(t.Markers, marker))
}

// A Request asks for the objects of a table.
type Request[S any] struct {
	// URL is the path that names the table. The path of a directory may end in a slash or not.
	URL string
	// Marker is the one of [Table.Markers] that the path holds.
	Marker string
	// Where, if set, is a Selection that every wanted row meets. Objects without such a row may be left out.
	Where string
	// Store is as Source.Store returns it.
	Store S
	// Memory is the budget of the input.
	Memory int64
	// Call LeftOut for each object that is pruned, to count it in the input's statistics.
	LeftOut func()
	// IsNew reports whether this listing sees a name for the first time. Pass the name of the snapshot, and yield
	// nothing if it is not new. A table that two paths name is then read once.
	IsNew func(name string) bool
	// MayLack reports whether the read can do without a file that is gone: either the input skips missing objects, or
	// earlier runs have read that part of the file.
	MayLack func(url string, part Part) bool
	// Call Chose with the snapshot's number before yielding any object. isNamed says that the format's settings name
	// that snapshot, so that every listing chooses the same snapshot. Only then can the table be read in shards.
	Chose func(snapshot int64, isNamed bool)

	// Since and Listed are set in an incremental job. To support such a job, List does this:
	//
	//  1. Before any object, it calls Since with the snapshot that it has chosen.
	//  2. It yields the objects of the snapshot [Position.From], unless [Position.IsRead] is set.
	//  3. It yields the objects that appends have added after From. Any other change to the rows is ErrRewritten,
	//     unless the format reads changes.
	//  4. It calls Listed with each snapshot that it passes on the way, and at the end with the chosen snapshot.
	Since  func(snapshot string) (Position, error)
	Listed func(snapshot string)
}

// A Position says how far an incremental job has read a table. Its snapshots are strings that only the table's format
// interprets. They are stored in states, so their spelling must stay the same from release to release.
type Position struct {
	// From is the snapshot to go on from. IsRead says that all its rows have been read. Otherwise its objects must be
	// listed again.
	From   string `json:"from"`
	IsRead bool   `json:"read,omitempty"`
	// Seen is the newest snapshot of which rows may have been read.
	Seen string `json:"seen"`
	// IsNew says that no earlier run has come to the table.
	IsNew bool `json:"-"`
}

// A Part is a table's metadata for a data file, such as the schema and the file's deletes. With it, a reader
// sees the file as the table does. It travels in the object's ranges.
type Part struct {
	// Format names the kind of table. It is empty for an object that is in none.
	Format string `json:"format"`
	// Shared and Own are private to that format: what all of the table's objects have in
	// common, and what is particular to this object. They must be UTF-8.
	Shared string `json:"shared,omitempty"`
	Own    string `json:"own,omitempty"`
	// Change is set in a read of a table's changes, where one file may come several times, each time with another
	// Change: "+7" is for the file's rows that commit 7 added, and "-9" for the file's rows that commit 9 removed.
	Change string `json:"change,omitempty"`
	// Need is "orc" if the file or its deletes are in ORC. The split then has version 3, which a release without ORC refuses.
	Need string `json:"need,omitempty"`
}

// IsSet reports that the object is part of a table.
func (p Part) IsSet() bool { return p.Format != "" }

var errCannotGrow = fmt.Errorf("%w: the format of this table cannot tell what was added to it", fault.ErrUnsupported)

// Growth is List for an incremental job, whose request has Since and Listed. It fails for a table that does not call Since.
func (t Table[O, S]) Growth(ctx context.Context, req Request[S]) iter.Seq2[O, error] {
	since, hasAsked := req.Since, false
	req.Since = func(snapshot string) (Position, error) {
		hasAsked = true
		return since(snapshot)
	}
	return func(yield func(O, error) bool) {
		for o, err := range t.List(ctx, req) {
			if err == nil && !hasAsked {
				err = errCannotGrow
			}
			if !yield(o, err) {
				return
			}
		}
	}
}
