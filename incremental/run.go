package incremental

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental/internal/state"
	"github.com/inputformat/inputformat/internal/fault"
)

const (
	defaultBatchSize = 512 << 20
	defaultBatchTime = time.Minute
)

// A run is one call of [Job.Run].
type run[T, V any] struct {
	*Job[T, V]
	state    *state.State
	progress *progress
}

func (r *run[T, V]) all(ctx context.Context) error {
	if err := r.begin(ctx); err != nil {
		return err
	}
	readers := newLender(ctx, r.Input, r.progress.splits)
	defer readers.close()
	for {
		hasMore, err := readers.hasMore()
		if err != nil {
			return err
		}
		if !hasMore {
			return r.end(ctx)
		}
		stops, err := r.batch(ctx, readers)
		if stops || err != nil {
			return err
		}
	}
}

// end commits what a run has gained without taking a record, if anything.
func (r *run[T, V]) end(ctx context.Context) error {
	if !r.progress.isAhead() {
		return nil
	}
	return r.commit(ctx, r.state.Contents().Value)
}

// begin does all that comes before the listing.
func (r *run[T, V]) begin(ctx context.Context) error {
	if r.Func == nil {
		return errors.New("the job has no function")
	}
	if err := checkType[V](); err != nil {
		return err
	}
	source, err := newSource(r.Input, r.state, r.Adopt)
	if err != nil {
		return r.state.Locate(err)
	}
	if err := r.publish(ctx); err != nil {
		return err
	}
	r.progress, err = newProgress(ctx, r.state, source, r.Overwrites)
	if err != nil {
		return err
	}
	return r.progress.findVanished(ctx, r.Input.Store, r.Input.Skip, r.Input.Settings())
}

// batch calls the function once, and commits.
func (r *run[T, V]) batch(ctx context.Context, readers *lender[T]) (stops bool, _ error) {
	if err := r.state.Check(ctx); err != nil {
		return false, err
	}
	value, _ := decode[V](r.state.Contents().Value, r.Adopt) // publish has done so before
	b := newBatch(readers, r.progress, cmp.Or(max(r.BatchSize, 0), defaultBatchSize), cmp.Or(max(r.BatchTime, 0), defaultBatchTime))
	defer b.end()
	err := r.Func(ctx, b, &value)
	asksToStop := fault.IsOnly(err, inputformat.ErrStop)
	outcome := b.result()
	switch {
	case !asksToStop && (err != nil || outcome.err != nil):
		return false, cmp.Or(err, outcome.err)
	case !asksToStop && !outcome.isBegun:
		return false, errors.New("the job's function returned without taking a record")
	}
	text, err := encode(&value)
	if err == nil {
		err = r.commit(ctx, text)
	}
	if err == nil {
		err = r.publish(ctx)
	}
	if err == nil {
		return asksToStop || outcome.stops, outcome.err
	}
	return false, errors.Join(outcome.err, err)
}

// commit outlasts the context, so that a run which is cancelled can still keep its work.
func (r *run[T, V]) commit(ctx context.Context, value json.RawMessage) error {
	contents, done, areAll := r.progress.take()
	contents.Value = value
	if areAll {
		return r.state.Rewrite(context.WithoutCancel(ctx), contents, done)
	}
	return r.state.Commit(context.WithoutCancel(ctx), contents, done)
}

// publish also finds out whether the last value can be decoded.
func (r *run[T, V]) publish(ctx context.Context) error {
	text := r.state.Contents().Value
	value, err := decode[V](text, r.Adopt)
	switch {
	case err != nil:
		return r.state.Locate(err)
	case text == nil || r.Publish == nil:
		return nil
	}
	if err := r.Publish(ctx, value); err != nil {
		return fmt.Errorf("publishing the last commit: %w", err)
	}
	return nil
}
