package incremental

import (
	"context"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental/internal/state"
	"github.com/inputformat/inputformat/internal/fault"
)

// findVanished asks after each version that is partly read, since no listing would miss it.
func (p *progress) findVanished(ctx context.Context, store inputformat.Store, skip inputformat.Skip, t inputformat.Tuning) error {
	var errs []error
	for _, split := range p.state.Contents().Rests {
		o := split.Ranges[0].Object()
		fate, err := fateOf(ctx, store, o, t)
		switch {
		case err != nil:
			return err
		case fate == isKept:
			p.unlisted = append(p.unlisted, p.rests[state.EntryOf(o)]...)
		case fate == isGone:
			lost := &inputformat.Error{URL: o.URL, Offset: split.Ranges[0].Start, Err: fmt.Errorf("%w, and its other records with it", ErrVanished)}
			errs = append(errs, giveUp(lost, skip, t))
			p.set(state.EntryOf(o), nil)
		}
	}
	return errors.Join(errs...)
}

func giveUp(lost *inputformat.Error, skip inputformat.Skip, t inputformat.Tuning) error {
	switch {
	case !skip.Missing:
		return inputformat.Advise(lost, inputformat.Remedy{When: "to go on without them", Field: "Skip.Missing"})
	case skip.Report != nil:
		skip.Report(lost)
	default:
		t.Logger.Warn("skipped", "url", lost.URL, "reason", lost.Err)
	}
	return nil
}

type fate int

const (
	isCurrent fate = iota
	isKept         // by a bucket with versions
	isGone
)

func fateOf(ctx context.Context, store inputformat.Store, o inputformat.Object, t inputformat.Tuning) (fate, error) {
	present, err := inputformat.Stat(ctx, store, o.URL, t)
	present.Table = o.Table
	switch {
	case err == nil && state.EntryOf(present) == state.EntryOf(o):
		return isCurrent, nil
	case err != nil && !isLost(err):
		return 0, err
	case o.VersionID == "":
		return isGone, nil
	}
	r := inputformat.NewRangeReader(ctx, store, o, t)
	defer r.Close()
	_, err = r.ReadAt(make([]byte, 1), 0)
	if isLost(err) {
		return isGone, nil
	}
	return isKept, err
}

func isLost(err error) bool {
	return errors.Is(err, inputformat.ErrChanged) || fault.IsMissing(err)
}
