package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/inputformat/inputformat"
)

// heapAllowance is what the process may use besides the budget before the
// garbage collector works harder. Left alone, that lets the heap double.
const heapAllowance = 24 << 20

// session is a verb at work.
type session[T any] struct {
	*options
	in           *inputformat.Input[T]
	stdin        io.Reader
	stdout       *output
	stderr       *messages
	stopProgress func()
	records      *atomic.Int64 // that are printed or counted, if the verb does either

	sampledObjects atomic.Int64
}

// work runs a verb against the store, and reports on it.
func (s *session[T]) work(ctx context.Context, v verb[T]) error {
	err := connect(ctx, s.options, s.in)
	if err != nil {
		return err
	}
	defer s.in.Close()
	s.in.Skip.Report = func(err *inputformat.Error) { _ = reportSkip(s.stderr, err) } // nowhere left to complain
	s.in.OnUncommitted = s.warnUnlessRefused
	if s.verbose {
		s.in.Logger = slog.New(slog.NewTextHandler(s.stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		budget := cmp.Or(s.tuning.Memory, inputformat.DefaultMemory)
		debug.SetMemoryLimit(max(budget, budget+heapAllowance+2*s.maxRecord))
	}

	if flag := s.tableFlag(); flag != "" {
		ctx = onlyTables(ctx, s.in, flag)
	}

	var subdirectories atomic.Int64
	s.in.OnSubdirectory = func(string) { subdirectories.Add(1) }

	began := time.Now()
	if v.runs || s.index { // a job has its rest to write after that
		err = v.run(ctx, s)
	} else {
		err = s.stdout.unlessBlocked(ctx, func() error { return v.run(ctx, s) })
	}
	err = cmp.Or(notATable(ctx), err)
	if err == nil && v.runs {
		err = s.checkColumns()
	}
	stats := s.in.Stats()
	if s.records != nil {
		stats.Records = s.records.Load()
	}
	if s.sampleRows > 0 {
		stats.Objects = s.sampledObjects.Load()
	}
	if err == nil && stats.Listed == 0 && subdirectories.Load() > 0 && s.state == "" {
		fmt.Fprintln(s.stderr, "s3input: warning: no object was read, and --recursive=false leaves out the subdirectories")
	}
	if s.stats {
		s.printStats(stats, time.Since(began))
	} else if stats.Truncated+stats.Dropped > 0 {
		fmt.Fprintf(s.stderr, "s3input: %d records truncated, %d skipped\n", stats.Truncated, stats.Dropped)
	}
	if _, joined := err.(interface{ Unwrap() []error }); !joined && isClosedPipe(err) {
		return nil // the consumer has all it wants
	}
	return err
}

// readsAll reports that the flags ask for the whole input, and not for a share of it.
func (s *session[T]) readsAll() bool {
	return s.splits == "" && s.state == "" && s.shard == "" && s.sampleRows == 0 && s.limit == math.MaxInt64
}

// checkColumns only warns of a column that no record had, if the others may have it.
func (s *session[T]) checkColumns() error {
	err := s.picker.unseen()
	if err == nil || s.readsAll() {
		return err
	}
	fmt.Fprintln(s.stderr, "s3input: warning: in the records that were read:", inputformat.Printable(message(err)))
	return nil
}

// warn reports a directory with uncommitted files, and goes on.
func (s *session[T]) warn(found *inputformat.Error) error {
	fmt.Fprintln(s.stderr, "s3input: warning:", inputformat.Printable(message(found)))
	return nil
}

func (s *session[T]) warnUnlessRefused(found *inputformat.Error) error {
	if errors.Is(found, inputformat.ErrUnsupported) {
		return found
	}
	return s.warn(found)
}

// isClosedPipe tells a closed standard output from a connection that broke.
func isClosedPipe(err error) bool {
	return errors.Is(err, syscall.EPIPE) && !errors.As(err, new(*inputformat.Error))
}

func (s *session[T]) printStats(t inputformat.Stats, took time.Duration) {
	w := tabwriter.NewWriter(s.stderr, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "objects\t%d listed, %d read, %d left out, %d skipped\n", t.Listed, t.Objects, t.LeftOut, t.Skipped)
	fmt.Fprintf(w, "records\t%d read, %d truncated, %d skipped\n", t.Records, t.Truncated, t.Dropped)
	fmt.Fprintf(w, "bytes\t%d (%s) in %v\n", t.Bytes, humanize.IBytes(uint64(t.Bytes)), took.Round(time.Millisecond))
	fmt.Fprintf(w, "requests\t%d GET, %d HEAD, %d LIST\n", t.Gets, t.Heads, t.Lists)
	fmt.Fprintf(w, "retries\t%d after faults, %d for slowness\n", t.Retries, t.Hedges)
	_ = w.Flush() // nowhere left to complain
}
