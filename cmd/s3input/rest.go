package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/inputformat/inputformat"
)

// runJob scans the paths or the given splits and, however that ends, writes the rest.
func (s *session) runJob(ctx context.Context, mayShowProgress bool, scan func(*inputformat.Job[row]) error) error {
	var job *inputformat.Job[row]
	switch s.splits {
	case "":
		job = s.in.Start(context.WithoutCancel(ctx)) // a signal must not end the listing
	case "-":
		job = s.in.Resume(inputformat.ReadSplits(s.stdin))
	default:
		file, err := os.Open(s.splits)
		if err != nil {
			return err
		}
		defer file.Close()
		job = s.in.Resume(inputformat.ReadSplits(file))
	}
	defer job.Close()

	if mayShowProgress && s.progress && isTerminal(s.stderr) {
		s.stopProgress = s.showProgress(ctx)
	}
	err := scan(job)
	s.stopProgress()
	if errors.Is(err, errLimit) {
		err = nil
	}
	if s.rest == "" {
		return err
	}
	if restErr := writeRest(s.rest, job); restErr != nil {
		if errors.Is(restErr, err) {
			err = nil // said once is enough
		}
		return errors.Join(err, restErr, fmt.Errorf("no rest was written to %s", s.rest))
	}
	if err != nil && !isClosedPipe(err) {
		return errors.Join(err, fmt.Errorf("what is left is in %s; go on with --splits %[1]s", s.rest))
	}
	return err
}

// writeRest replaces the file at path all at once, or not at all.
func writeRest(path string, job *inputformat.Job[row]) error {
	file, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	out := bufio.NewWriter(file)
	if err := cmp.Or(inputformat.WriteSplits(out, job.Rest()), out.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func createBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
}

// checkRestPath finds out before the work, not after it, that a rest can be written.
func checkRestPath(path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Lstat(path); path == "-" || err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--rest %s: the rest replaces a regular file, and this is not one", path)
	}
	file, err := createBeside(path)
	if err != nil {
		return fmt.Errorf("--rest %s: %w", path, err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
