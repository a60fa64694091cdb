package committed

import (
	"context"
	"errors"
	"slices"
	"strings"
)

var errLate = errors.New("was listed only after some of the files; give this directory as a path of its own, before any that holds it")

// A Finding is a directory that holds more than was committed.
type Finding struct {
	Dir string
	Why error
	// Refused says that we cannot tell which files are committed. Otherwise the uncommitted files are left out.
	Refused bool
	// MayBeStale says that the files left out may have been put there on purpose,
	// by a writer that does not keep the log.
	MayBeStale bool
}

// A Sieve takes the verdicts and files of a listing in their order, and decides which files to keep.
type Sieve struct {
	// Report is told of each finding once. If it returns nil for a refusal, the
	// files are kept.
	Report func(Finding) error

	verdicts []*Verdict // on the directories around the listing's place
	last     string     // the last file that was judged
	holders  []string   // the directories above that file in which files were judged
	reported memo[Finding, struct{}]
}

// Note adds a verdict. It fails if the verdict comes too late, after files that it concerns were kept.
func (s *Sieve) Note(v *Verdict) error {
	isKnown := slices.ContainsFunc(s.verdicts, func(old *Verdict) bool { return old.Dir == v.Dir && old.Kind == v.Kind })
	if isKnown {
		return nil
	}
	s.verdicts = slices.DeleteFunc(s.verdicts, func(old *Verdict) bool {
		isRelated := strings.HasPrefix(v.Dir, old.Dir) || strings.HasPrefix(old.Dir, v.Dir)
		return !isRelated && !strings.HasPrefix(s.last, old.Dir)
	})
	s.verdicts = append(s.verdicts, v)

	path, isLate := strings.CutPrefix(s.last, v.Dir)
	if v.Kind == Databricks { // whose markers are not about subdirectories
		isLate = slices.Contains(s.holders, v.Dir)
	}
	if !isLate || v.record != nil && v.record.hasAllThrough(path) {
		return nil
	}
	if v.record != nil || v.readLog != nil {
		v.record, v.readLog, v.cause = nil, nil, errLate
	}
	return s.report(v)
}

// Keeps reports whether a file is to be read. singledOut says whether the file
// was asked for apart from the rest of a directory.
func (s *Sieve) Keeps(ctx context.Context, url string, singledOut func(dir string) bool) (bool, error) {
	s.moveTo(url)
	for _, v := range s.verdicts {
		path, isInside := strings.CutPrefix(url, v.Dir)
		if !isInside || !v.covers(path) || v.Kind == Sink && s.hasSinkWithin(v, url) {
			continue
		}
		// A sink writes only to partitions, so other directories in it are not its own.
		within, _ := split(path)
		if v.Kind == Sink && abovePartitions(within) != "" && singledOut(v.Dir) {
			continue
		}
		if v.readLog != nil {
			log, err := v.readLog(ctx)
			v.settle(ctx, log, err)
		}
		if v.record != nil && v.record.has(path) {
			continue
		}
		if err := s.report(v); err != nil || v.record != nil {
			return false, err
		}
	}
	return true, nil
}

func (s *Sieve) moveTo(url string) {
	s.last = url
	dir, _ := split(url)
	if len(s.holders) == 0 || s.holders[len(s.holders)-1] != dir {
		s.holders = slices.DeleteFunc(s.holders, func(holder string) bool { return holder == dir || !strings.HasPrefix(dir, holder) })
		s.holders = append(s.holders, dir)
	}
}

// hasSinkWithin reports whether a sink nearer to a file than outer decides on it.
func (s *Sieve) hasSinkWithin(outer *Verdict, url string) bool {
	return slices.ContainsFunc(s.verdicts, func(v *Verdict) bool {
		return v.Kind == Sink && len(v.Dir) > len(outer.Dir) && strings.HasPrefix(url, v.Dir)
	})
}

func (s *Sieve) report(v *Verdict) error {
	if v.failure != nil {
		return v.failure
	}
	f := Finding{Dir: v.table(), Refused: v.record == nil, MayBeStale: v.Kind == Sink}
	_, err := s.reported.do(f, func() (struct{}, error) {
		f.Why = v.explain()
		return struct{}{}, s.Report(f)
	})
	return err
}
