package inputformat

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/inputformat/inputformat/internal/listing"
)

// A Past is what earlier reads of an input have done. Package incremental keeps one.
// Its functions are called one at a time.
type Past struct {
	// Left returns the ranges of a listed object that are still to be read. It may be asked twice.
	Left func(Object) ([]Range, error)
	// Table is told which snapshot of the table at some root is to be reached, and returns
	// where earlier reads stand. If there were none, that is the same snapshot, unread.
	Table func(root, snapshot string) (Mark, error)
	// Listed is told of a snapshot of that table once Left was asked about all its rows.
	Listed func(root, snapshot string)
	// Notes are the format's data from earlier reads. CSV, for example, keeps digests of the headers.
	// Noted is given the notes to keep for the next read.
	Notes Notes
	Noted func(Notes)
	// IsBegun says that something was read, so [Layout.Survey] has had its say.
	IsBegun bool
	// Paths are those of the input's that earlier reads had too. They may match nothing now.
	Paths []string
}

// A Mark is how far a table has been read. Its snapshots are private to the table's
// format, and must stay the same from release to release.
type Mark struct {
	// From is the snapshot to go on from. Unless all of it is read, its objects are listed again.
	From   string `json:"from"`
	IsRead bool   `json:"read,omitempty"`
	// Seen is the newest of which rows may have been read.
	Seen string `json:"seen"`
}

// SplitsAfter is [Input.Splits] for what a past has left. Objects of which
// nothing is left are listed, and cost no other request.
func (in *Input[T]) SplitsAfter(ctx context.Context, past Past) iter.Seq2[Split, error] {
	return splitsIn(in.plan(ctx, in.refuseArchived(in.list(ctx, &past)), &past))
}

// left is Left, for a past that may be nil.
func (p *Past) left(o Object) ([]Range, error) {
	if p == nil {
		return []Range{o.Range(0, o.Size)}, nil
	}
	ranges, err := p.Left(o)
	if err != nil {
		return nil, locateOnce(o.URL, err)
	}
	return ranges, nil
}

func (p *Past) isBegun() bool { return p != nil && p.IsBegun }

func (p *Past) hadPath(path string) bool { return p != nil && slices.Contains(p.Paths, path) }

// unread passes on the entries of which something is left.
func (p *Past) unread(entries iter.Seq2[entry, error], leftOut func()) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for e, err := range entries {
			var left []Range
			if err == nil {
				left, err = p.left(e.Object)
			}
			if err == nil && len(left) == 0 {
				leftOut()
			} else if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

var errCannotGrow = fmt.Errorf("%w: the format of this table cannot tell what was added to it", ErrUnsupported)

// growthOf returns the table as a past, which may be nil, has left it.
func (p *Past) growthOf(table Table) Table {
	if p == nil {
		return table
	}
	return func(ctx context.Context, req TableRequest) iter.Seq2[Object, error] {
		root, hasAsked := listing.TableRoot(req.URL), false
		req.Listed = func(snapshot string) { p.Listed(root, snapshot) }
		req.Since = func(snapshot string) (Mark, error) {
			hasAsked = true
			return p.Table(root, snapshot)
		}
		return func(yield func(Object, error) bool) {
			for o, err := range table(ctx, req) {
				if err == nil && !hasAsked {
					err = errCannotGrow
				}
				if !yield(o, err) {
					return
				}
			}
		}
	}
}
