package incremental

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental/internal/state"
	"github.com/inputformat/inputformat/internal/fault"
)

const (
	defaultBatchSize = 512 << 20
	defaultBatchTime = time.Minute
)

// A run reads all that one listing finds new.
type run[T, V any] struct {
	*Job[T, V]
	state     *state.State
	progress  *progress
	log       *slog.Logger
	isStopped bool // by the job's function
}

func (j *Job[T, V]) newRun(s *state.State) *run[T, V] {
	return &run[T, V]{Job: j, state: s, log: j.Input.Settings().Logger.With("state", s.URL())}
}

func (r *run[T, V]) all(ctx context.Context) error {
	r.log.InfoContext(ctx, "run began", "commit", r.state.Serial())
	began, before, serial := time.Now(), r.Input.Stats(), r.state.Serial()
	err := r.read(ctx)
	after := r.Input.Stats()
	log := r.log.With("commits", r.state.Serial()-serial, "objects", after.Objects-before.Objects, "records", after.Records-before.Records,
		"dropped", after.Dropped-before.Dropped, "bytes", after.Done-before.Done, "took", time.Since(began))
	switch {
	case err == nil:
		log.InfoContext(ctx, "run ended")
	case ctx.Err() != nil:
		log.InfoContext(ctx, "run interrupted", "error", err)
	default:
		log.ErrorContext(ctx, "run failed", "error", err)
	}
	return err
}

func (r *run[T, V]) read(ctx context.Context) error {
	if err := r.begin(ctx); err != nil {
		return err
	}
	readers := newLender(ctx, r.Input, r.progress.splits)
	defer readers.close()
	err := r.batches(ctx, readers)
	switch {
	case errors.Is(err, inputformat.ErrBadSplit) && len(r.state.Contents().Rests) > 0:
		return inputformat.Advise(err, inputformat.Remedy{When: "to start it again, which repeats the records that were read of it", Field: "Restart"})
	case fault.IsOnly(err, context.Canceled) && ctx.Err() == nil: // the scan has failed outside any call
		err = cmp.Or(readers.close(), err)
	}
	return r.progress.explainMissing(err)
}

func (r *run[T, V]) batches(ctx context.Context, readers *lender[T]) error {
	for {
		hasMore, err := readers.hasMore()
		if err != nil {
			return err
		}
		if !hasMore {
			return r.end(ctx)
		}
		r.isStopped, err = r.batch(ctx, readers)
		if r.isStopped || err != nil {
			return err
		}
	}
}

// end commits what a run has gained without taking a record, if anything.
func (r *run[T, V]) end(ctx context.Context) error {
	text := r.state.Contents().Value
	switch {
	case r.Adopt && !r.progress.hasFound && len(r.progress.source.knownPaths) < len(r.Input.Paths):
		return r.state.Locate(fmt.Errorf("%w: the paths that are to adopt this state have no object", inputformat.ErrNotFound))
	case r.Adopt && text != nil: // without the fields that it has lost
		value, _ := decode[V](text, true) // publish has done so before
		return r.commitValue(ctx, &value)
	case r.progress.isAhead(), r.Adopt:
		return r.commit(ctx, text)
	}
	return nil
}

// begin does all that comes before the listing.
func (r *run[T, V]) begin(ctx context.Context) error {
	if r.Func == nil {
		return errors.New("the job has no function")
	}
	if r.Adopt && r.state.IsNew() { // a new state would read everything again
		err := fmt.Errorf("%w: there is no state here to adopt; check its path", inputformat.ErrNotFound)
		return r.state.Locate(inputformat.Advise(err, inputformat.Remedy{When: "to start a new one", Field: "Adopt", Value: false}))
	}
	source, err := newSource(r.Input, r.state, r.Adopt)
	if err != nil {
		return r.state.Locate(err)
	}
	if err := r.publish(ctx); err != nil {
		return err
	}
	r.progress, err = newProgress(ctx, r.state, source, r.Overwrites, r.Restart)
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
	case err != nil && !asksToStop:
		return false, err
	case outcome.err != nil && (!asksToStop || outcome.isInDoubt || !outcome.hasMoved):
		return false, outcome.err
	case !asksToStop && !outcome.isBegun:
		return false, errors.New("the job's function returned without taking a record")
	case outcome.stops && !outcome.hasMoved:
		return true, nil
	}
	err = r.commitValue(ctx, &value)
	if err == nil {
		err = r.publish(ctx)
	}
	if err == nil {
		return asksToStop || outcome.stops, outcome.err
	}
	return false, errors.Join(outcome.err, err)
}

func (r *run[T, V]) commitValue(ctx context.Context, value *V) error {
	text, err := encode(value)
	if err != nil {
		return err
	}
	return r.commit(ctx, text)
}

// commit outlasts the context, so that a run which is cancelled can still keep its work.
func (r *run[T, V]) commit(ctx context.Context, value json.RawMessage) error {
	contents, done, areAll := r.progress.take()
	contents.Value = value
	write := r.state.Commit
	if areAll {
		write = r.state.Rewrite
	}
	if err := write(context.WithoutCancel(ctx), contents, done); err != nil {
		return err
	}
	r.log.InfoContext(ctx, "committed", "commit", r.state.Serial(), "partlyRead", len(contents.Rests))
	return nil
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
