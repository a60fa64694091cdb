package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
)

// stateOptions are the values of the flags for reading only what is new.
type stateOptions struct {
	state, overwrites string
	sse, sseKMSKeyID  string
	adopt, restart    bool
	follow            time.Duration
}

// overwrites are in the order of their constants.
var overwrites = []string{"refuse", "read", "ignore"}

var encryptions = []string{"AES256", "aws:kms", "aws:kms:dsse"}

func (o *stateOptions) register(f flagSet) {
	f.StringVar(&o.state, "state", "", "read only what earlier runs with the state at `FILE|URL` have not: exactly once, but at least once after a kill")
	f.DurationVar(&o.follow, "follow", 0, "with cat --state, keep running until a signal, and look for new objects after each `INTERVAL`, such as 30s")
	f.choice(&o.overwrites, "overwrites", "with --state, what to do with a new version of an object that was read", overwrites...)
	f.StringVar(&o.sse, "sse", "", "with --state on S3, have it encrypted in this `WAY`: "+strings.Join(encryptions, ", "))
	f.complete("sse", encryptions)
	f.StringVar(&o.sseKMSKeyID, "sse-kms-key-id", "", "with --state on S3, have it encrypted under the KMS key with this `ID`")
	f.BoolVar(&o.adopt, "adopt-state", false, "with --state, go on from a state that was made for other paths, conditions or another format")
	f.BoolVar(&o.restart, "restart-partial", false, "with --state, read the objects that are partly read from their start, which repeats some records")
}

func (o *options) checkState(flags *pflag.FlagSet) error {
	switch {
	case o.state == "" && flags.Changed("state"), o.state == "-":
		return errors.New("--state takes a file or a URL")
	case o.state == "" && slices.ContainsFunc([]string{"overwrites", "adopt-state", "restart-partial", "sse", "sse-kms-key-id"}, flags.Changed):
		return errors.New("--overwrites, --adopt-state, --restart-partial, --sse and --sse-kms-key-id need --state")
	case flags.Changed("follow") && (o.state == "" || o.follow <= 0 || flags.Lookup("output") == nil):
		return errors.New("--follow takes an interval such as 30s, and is for cat with --state")
	case flags.Changed("sse") && !slices.Contains(encryptions, o.sse):
		return fmt.Errorf("--sse takes %s", strings.Join(encryptions, ", "))
	case o.sse == "AES256" && o.sseKMSKeyID != "":
		return errors.New("--sse-kms-key-id needs --sse aws:kms or aws:kms:dsse")
	case o.sseKey != "" && o.sse+o.sseKMSKeyID != "":
		return errors.New("--sse-c-key-file encrypts the state too, so it takes neither --sse nor --sse-kms-key-id")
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
	run := job.Run
	if s.follow > 0 {
		run = func(ctx context.Context) (noValue, error) { return job.Follow(ctx, s.follow) }
	}
	_, err := run(ctx)
	if errors.Is(err, incremental.ErrOtherJob) && s.in.Stats().Listed == 0 && s.guessing != nil {
		// --skip-bad has chosen JSON for all objects, but the state has read other formats too.
		s.in.Format = s.guessing.(inputformat.Format[T])
		_, err = run(ctx)
	}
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
