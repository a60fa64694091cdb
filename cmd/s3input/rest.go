package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/inputformat/inputformat"
)

const lastBatchIsLeft = "the last batch counts as left, though part of it may be printed"

// runJob scans the paths or the given splits and, however that ends, writes the rest.
func (s *session[T]) runJob(ctx context.Context, mayShowProgress bool, scan func(*inputformat.Job[T]) error) error {
	var job *inputformat.Job[T]
	listing := context.WithoutCancel(ctx) // a signal must not end it
	switch {
	case s.splits == "" && s.index:
		job = s.in.Resume(s.in.Splits(listing))
	case s.splits == "":
		job = s.in.Start(listing)
	case s.splits == "-":
		job = s.in.Resume(inputformat.ReadSplits(interruptible(ctx, s.stdin)))
	default:
		file, err := os.Open(s.splits)
		if err != nil {
			return err
		}
		defer file.Close()
		job = s.in.Resume(inputformat.ReadSplits(interruptible(ctx, file)))
	}
	defer job.Close()

	s.startProgress(ctx, mayShowProgress)
	err := s.stdout.unlessBlocked(ctx, func() error { return scan(job) })
	s.stopProgress()
	if errors.Is(err, errLimit) {
		err = nil
	}
	if s.rest == "" {
		return err
	}
	if errors.Is(err, errBlocked) {
		err = fmt.Errorf("%w; %s", err, lastBatchIsLeft)
	}
	return s.saveRest(job, err)
}

// saveRest returns the scan's error, with what became of the rest.
func (s *session[T]) saveRest(job *inputformat.Job[T], scanErr error) error {
	var unfinished error
	arrived := func(yield func(inputformat.Split, error) bool) {
		for split, err := range job.Rest() {
			if errors.Is(err, errAbandoned) {
				unfinished = errors.New("the input of --splits had not ended, so the rest covers only the splits that had arrived")
				return
			}
			if !yield(split, err) {
				return
			}
		}
	}
	if err := inputformat.SaveSplits(s.rest, arrived); err != nil {
		if errors.Is(err, scanErr) {
			scanErr = nil // said once is enough
		}
		return errors.Join(scanErr, err, fmt.Errorf("no rest was written to %s", s.rest))
	}
	if unfinished == nil && (scanErr == nil || isClosedPipe(scanErr)) {
		return scanErr
	}
	return errors.Join(scanErr, unfinished, fmt.Errorf("what is left is in %s; go on with --splits %[1]s in place of the paths and filters, and the other flags as they were", s.rest))
}

// checkRestPath finds out before the work, not after it, that a rest can be written.
func checkRestPath(path string) error {
	if path == "" {
		return nil
	}
	info, err := os.Lstat(path)
	if path == "-" || err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--rest %s: the rest replaces a regular file, and this is not one", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("--rest %s: %w", path, err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
