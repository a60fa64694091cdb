package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/pflag"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
)

// stateOptions are the values of the flags for reading only what is new.
type stateOptions struct {
	state, overwrites string
	adopt, restart    bool
}

// overwrites are in the order of their constants.
var overwrites = []string{"read", "refuse", "ignore"}

func (o *stateOptions) register(f flagSet) {
	f.StringVar(&o.state, "state", "", "read only what earlier runs with the state at `FILE|URL` have not: exactly once, but at least once after a kill")
	f.choice(&o.overwrites, "overwrites", "with --state, what to do with a new version of an object that was read", overwrites...)
	f.BoolVar(&o.adopt, "adopt-state", false, "with --state, go on from a state that was made for other paths, conditions or another format")
	f.BoolVar(&o.restart, "restart-partial", false, "with --state, read the objects that are partly read from their start, which repeats some records")
}

func (o *options) checkState(flags *pflag.FlagSet) error {
	switch {
	case o.state == "" && flags.Changed("state"), o.state == "-":
		return errors.New("--state takes a file or a URL")
	case o.state == "" && (o.adopt || o.restart || flags.Changed("overwrites")):
		return errors.New("--overwrites, --adopt-state and --restart-partial need --state")
	case o.state != "" && (o.splits != "" || o.rest != ""):
		return errors.New("--state keeps what is left itself, so it takes neither --splits nor --rest")
	}
	return nil
}

// runWithState commits what scan has printed, however that ends.
func (s *session[T]) runWithState(ctx context.Context, printsAtEnd bool, scan func(scanner[T]) error) error {
	// Each write is given up on by itself, since a commit cannot leave its scan behind.
	s.stdout.to = &messages{to: s.stdout.to, patience: patience{signalled: ctx.Done()}}
	var why error // the last call printed nothing
	leaving := func(fn inputformat.ScanFunc[T]) inputformat.ScanFunc[T] {
		return func(ctx context.Context, r *inputformat.RecordReader[T]) error {
			why = fn(ctx, r)
			if why != nil {
				return incremental.ErrLeave
			}
			return nil
		}
	}
	job := incremental.New(s.in, s.state, func(_ context.Context, batch *incremental.Batch[T], state *noValue) error {
		err := scan(scanner[T]{batch.Scan, func(fn inputformat.ScanFunc[T]) error { return batch.ScanInOrder(leaving(fn)) }})
		// Later runs only warn, since a rare field may well be missing from what is new.
		if unseen := s.picker.unseen(); unseen != nil && !state.IsStored && err == nil && why == nil {
			return errors.Join(unseen, errors.New("the state counts none of the records as read"))
		}
		if err == nil || errors.As(err, new(unprinted)) {
			return err
		}
		return inputformat.ErrStop
	})
	job.Adopt, job.Restart, job.Overwrites = s.adopt, s.restart, constant[incremental.Overwrites](overwrites, s.overwrites)
	if printsAtEnd {
		job.BatchSize, job.BatchTime = math.MaxInt64, math.MaxInt64
	}
	_, err := job.Run(ctx)
	switch {
	case errors.Is(why, errAbandoned):
		return errors.Join(fmt.Errorf("%w; %s", errBlocked, lastBatchIsLeft), err)
	case err != nil, errors.Is(why, errLimit):
		return err
	}
	return why
}

// noValue keeps the command from a program's state, whose value would then lack the records.
type noValue struct {
	IsStored bool `json:"-"` // or else this is the state's first batch
}

func (v *noValue) UnmarshalJSON(text []byte) error {
	v.IsStored = true
	if string(text) != "{}" {
		return errors.New("a program keeps its results in it")
	}
	return nil
}
