package main

import (
	"context"
	"errors"

	"github.com/inputformat/inputformat"
)

// A scanner is a job, or a batch of one that has a state.
type scanner[T any] struct {
	scan, scanInOrder func(inputformat.ScanFunc[T]) error
}

// read gives scan all that the flags ask for. Under --state it calls that for each batch,
// or at most once if it prints only at its end.
func (s *session[T]) read(ctx context.Context, printsAtEnd bool, scan func(scanner[T]) error) error {
	mayShowProgress := printsAtEnd || !isTerminal(s.stdout.to)
	if s.state != "" {
		s.startProgress(ctx, mayShowProgress)
		defer s.stopProgress()
		return s.runWithState(ctx, printsAtEnd, scan)
	}
	return s.runJob(ctx, mayShowProgress, func(job *inputformat.Job[T]) error {
		return scan(scanner[T]{
			scan:        func(fn inputformat.ScanFunc[T]) error { return job.Scan(ctx, fn) },
			scanInOrder: func(fn inputformat.ScanFunc[T]) error { return job.ScanInOrder(ctx, fn) },
		})
	})
}

// unprinted is the error of a scan that has printed nothing of what it took.
type unprinted struct{ error }

func (u unprinted) Unwrap() error { return u.error }

var errLimit = errors.New("the limit is reached")

// lookPastLimit commits only splits with no record left, so that the rest is
// empty exactly when all was read.
func lookPastLimit[T any](r *inputformat.RecordReader[T]) error {
	if r.Next() || r.Err() != nil {
		return errLimit
	}
	return nil
}
