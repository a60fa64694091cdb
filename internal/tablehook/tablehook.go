// Package tablehook is what a table's format and the root package tell each other. Package tabular has
// names for its types. O stands for the root package's Object, and S for its Store.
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
	// List yields the objects that hold a table's rows, from its metadata. Each has its Table part set. The
	// listing asks for the layout of each path, as an object with only a URL, and calls List in place of listing it.
	// List must be set for the table's objects too; any other format is not opened on them.
	List func(ctx context.Context, req Request[S]) iter.Seq2[O, error]

	// Markers are for a format that reads both files and tables, and have no say under Input.Raw. The path is a table only
	// if it holds one of them: "_delta_log/", "metadata/" or ".hoodie/". The marker "" is for a path that is a table by its name.
	Markers []string

	// MayResize says that an object under AnyETag may have another size than the metadata states.
	// It is then read as it is, and has its true ETag. Otherwise another size is ErrChanged.
	MayResize bool
}

// Lists reports whether List takes a path that holds a marker, or "" if only the path is known.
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
	// LeftOut counts an object in the input's statistics.
	LeftOut func()
	// IsNew reports whether this is the first path of the listing to come to some name, such
	// as the name of a snapshot. So a table that is named twice can be read once.
	IsNew func(name string) bool
	// MayLack reports whether a read can do without a file that is gone: since the input skips
	// missing objects, or since earlier runs have read that part of the file.
	MayLack func(url string, part Part) bool
	// Chose is to be told the snapshot's number before any object. isNamed says that the format's settings
	// name that snapshot, so that every listing chooses the same one. Only then can the table be read in shards.
	Chose func(snapshot int64, isNamed bool)

	// Since and Listed are set in an incremental job. A table that can be read so calls Since with its snapshot,
	// before any object. It then yields the objects of the position's From, unless that is read, and the objects
	// that appends have added from there on. Any other change to its rows is ErrRewritten,
	// unless the format reads changes. It tells Listed of the snapshots that it passes on the way, and of its own snapshot at the end.
	Since  func(snapshot string) (Position, error)
	Listed func(snapshot string)
}

// A Position is how far a table has been read. Its snapshots are private to the table's
// format, and must stay the same from release to release.
type Position struct {
	// From is the snapshot to go on from. Unless all of it is read, its objects are listed again.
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
	// Change is set in a read of a table's changes, where one file may come several times. Each time has another Change:
	// "+7" is for the rows that commit 7 added from the file, and "-9" for the rows that commit 9 took away.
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
