package inputformat

import (
	"context"
	"fmt"
	"iter"

	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// isTable reports whether the format reads a path as a table. marker is a marker in that directory, such as
// _delta_log/, or "" if only the path is known.
func (in *Input[T]) isTable(url, marker string) bool {
	return in.layoutByName(Object{URL: url}).Table.Lists(marker, in.Raw)
}

type tableRequest = tablehook.Request[Store]

// throughTables replaces each entry that is a table with the table's objects. It calls found for each table.
func (in *Input[T]) throughTables(ctx context.Context, entries iter.Seq2[entry, error], f Filter, past *past, found func()) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		shared, seen := in.resources(), map[string]bool{}
		req := tableRequest{Store: shared.store, Memory: shared.tuning.Memory, LeftOut: func() { shared.totals.leftOut.Add(1) }}
		req.IsNew = func(name string) bool {
			wasSeen := seen[name]
			seen[name] = true
			return !wasSeen
		}
		req.MayLack = func(url string, part tablehook.Part) bool {
			return in.Skip.Missing || past != nil && past.IsDone(Object{URL: url, Table: part})
		}
		for e, err := range entries {
			if err != nil || !e.IsTable {
				if !yield(e, err) {
					return
				}
				continue
			}
			found()
			req.URL, req.Marker = e.URL, e.Marker
			for o, err := range in.objectsOfTable(ctx, req, f, past) {
				if !yield(entryOf(o), err) || err != nil {
					return
				}
			}
		}
	}
}

var errTableNarrowed = fmt.Errorf("%w: a filter leaves out this file of a table, and a later run could not find its rows; "+
	"to read only what is new, filter a table by conditions alone", ErrUnsupported)

var errChangesNarrowed = fmt.Errorf("%w: a filter leaves out this file of a table's changes, so a row's delete could be lost while its insert comes; "+
	"filter changes by conditions alone, such as one on _commit_timestamp", ErrUnsupported)

func (in *Input[T]) objectsOfTable(ctx context.Context, req tableRequest, f Filter, past *past) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		if needed := f.tree.Needed(); !expr.IsAlways(needed, false) {
			req.Where = expr.JSON(expr.Unquoted(needed))
		}
		root, selects := listing.TableRoot(req.URL), selecting(f.tree.RowsInTable, func(Object) bool { return false })
		isNamed := false
		req.Chose = func(snapshot int64, byName bool) {
			isNamed = byName
			in.resources().snapshots.Store(root, snapshot)
			in.Settings().Logger.InfoContext(ctx, "reading a table", "url", root, "snapshot", snapshot)
		}
		for o, err := range past.listTable(ctx, in.layoutByName(Object{URL: req.URL}).Table, req) {
			if err == nil && in.Shard.isPart() && !isNamed {
				err = errUnnamedSnapshot
			}
			isWanted := false
			if err == nil {
				isWanted, err = selects(&o, listing.Below(root, o.URL))
			}
			if err == nil && !isWanted && o.Table.Change != "" {
				err = locate(o.URL, -1, errChangesNarrowed)
			} else if err == nil && !isWanted && past != nil {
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
