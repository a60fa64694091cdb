package inputformat

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/listing"
)

// AnyETag stands for the ETag of an object that is never overwritten, as the files of a
// table are not. Only its size is checked, so nobody has to ask the store for more.
const AnyETag = "*"

// A Table yields the objects that hold the rows of a table, from its metadata. Each has its
// [Object.Table] set. See [Layout.Table].
type Table func(ctx context.Context, req TableRequest) iter.Seq2[Object, error]

// A TableRequest asks a [Table] for its objects.
type TableRequest struct {
	// URL is the path that names the table. That of a directory may end in a slash or not.
	URL string
	// Where, if set, is met by every row that is wanted. Objects without such a row may be left out.
	Where Selection
	// Store is as [Source.Store] returns it.
	Store Store
	// Memory is the budget of the input.
	Memory int64
	// LeftOut counts an object in [Stats].
	LeftOut func()
	// IsNew reports whether this is the first path of the listing to come to some name, such
	// as that of a snapshot. So a table that is named twice can be read once.
	IsNew func(name string) bool
	// Since and Listed are set in a read after a [Past]. A table that can be read so calls Since with its
	// snapshot, before any object. It then yields the objects of the mark's From, unless that is read, and
	// those that appends have added from there on. Any other change to its rows is [ErrRewritten]. It tells
	// Listed of the snapshots that it passes on the way, and of its own at the end.
	Since  func(snapshot string) (Mark, error)
	Listed func(snapshot string)
}

// A TablePart is what a table says of one of its objects, and what a reader needs to see
// that as the table does. It travels in the object's ranges.
type TablePart struct {
	// Format names the kind of table. It is empty for an object that is in none.
	Format string `json:"format"`
	// Shared and Own are private to that format: what all of the table's objects have in
	// common, and what is particular to this one. They must be UTF-8.
	Shared string `json:"shared,omitempty"`
	Own    string `json:"own,omitempty"`
}

func (p TablePart) isSet() bool { return p.Format != "" }

// tableAt returns how the format reads the table that a path names, or nil. marker is
// that of a directory, or empty if only the path is known.
func (in *Input[T]) tableAt(url, marker string) Table {
	layout := in.layoutByName(Object{URL: url})
	if layout.Table != nil || in.Raw {
		return layout.Table
	}
	return layout.Tables[marker]
}

// throughTables puts the objects of each table in the place of its entry. It tells found of each.
func (in *Input[T]) throughTables(ctx context.Context, entries iter.Seq2[entry, error], filter Filter, past *Past, found func()) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		shared, seen := in.resources(), map[string]bool{}
		req := TableRequest{Store: shared.store, Memory: shared.tuning.Memory, LeftOut: func() { shared.totals.leftOut.Add(1) }}
		req.IsNew = func(name string) bool {
			wasSeen := seen[name]
			seen[name] = true
			return !wasSeen
		}
		for e, err := range entries {
			if err != nil || !e.IsTable {
				if !yield(e, err) {
					return
				}
				continue
			}
			found()
			req.URL = e.URL
			for o, err := range objectsOfTable(ctx, past.growthOf(in.tableAt(e.URL, e.Marker)), req, filter, past != nil) {
				if !yield(entryOf(o), err) || err != nil {
					return
				}
			}
		}
	}
}

var errTableNarrowed = fmt.Errorf("%w: a filter leaves out this file of a table, and a later run could not find its rows; "+
	"to read only what is new, filter a table by conditions alone", ErrUnsupported)

func objectsOfTable(ctx context.Context, table Table, req TableRequest, filter Filter, needsAll bool) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		root := listing.TableRoot(req.URL)
		// Filters that look at objects may yet accept any of them.
		needed, _ := filter.comparisons(func(_ objectTest, isNegated bool) (Condition, error) { return expr.Always(!isNegated), nil })
		if !expr.IsAlways(needed, false) {
			req.Where = selectionOf(expr.Unquoted(needed))
		}
		// No directory settles a condition here, since only the metadata knows the partitions.
		rows := func(o Object, rel string) (Condition, error) {
			return filter.comparisons(func(t objectTest, isNegated bool) (Condition, error) { return t.alone().rows(o, rel, isNegated) })
		}
		selects := newSelector(rows, func(Object) Layout { return Layout{} })
		for o, err := range table(ctx, req) {
			isWanted := false
			if err == nil {
				isWanted, err = selects(&o, below(root, o.URL))
			}
			if err == nil && !isWanted && needsAll {
				err = locate(o.URL, -1, errTableNarrowed)
			}
			switch {
			case err != nil:
				yield(Object{}, locateOnce(req.URL, err))
				return
			case !isWanted:
				req.LeftOut()
			case !yield(o, nil):
				return
			}
		}
	}
}

// below returns the path of an object within a directory, or its name if it lies elsewhere.
func below(dir, url string) string {
	if rel, isInside := strings.CutPrefix(url, strings.TrimSuffix(dir, "/")+"/"); isInside {
		return rel
	}
	return url[strings.LastIndexByte(url, '/')+1:]
}

var errTakesNoTables = errors.New("this range is part of a table, and the format does not read that; read it with the format that planned it")

// checkTable refuses a format that would take an object of a table for a plain file.
func (r Range) checkTable(l Layout) error {
	if r.Table.isSet() && l.Table == nil {
		return fmt.Errorf("%w: %w (%s)", ErrBadSplit, errTakesNoTables, Printable(r.Table.Format))
	}
	return nil
}
