package delta

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

// filesAt yields those of an earlier version, under the schema of this one.
func (s *snapshot) filesAt(ctx context.Context, filter *table.Filter, version int64) iter.Seq2[table.File, error] {
	return func(yield func(table.File, error) bool) {
		then, err := s.snapshot(ctx, version)
		if err != nil {
			yield(table.File{}, fmt.Errorf("version %d of the table is partly read: %w", version, err))
			return
		}
		if err := s.checkMappingSince(ctx, version); err != nil {
			yield(table.File{}, err)
			return
		}
		then.schema, then.physical, then.partitions = s.schema, s.physical, s.partitions
		then.files(ctx, filter)(yield)
	}
}

// addedSince yields the files that brought new rows after a version, as they were first written.
func (s *snapshot) addedSince(ctx context.Context, filter *table.Filter, version int64) iter.Seq2[table.File, error] {
	var commit logFile // of the last action
	adds := func(yield func(inputformat.Located[action], error) bool) {
		commits, err := s.commitsSince(ctx, version)
		if err != nil {
			yield(inputformat.Located[action]{}, err)
			return
		}
		seen := map[xxh3.Uint128]bool{}
		firstAdd := int64(latest) // the version of the oldest file that is yielded
		for a, err := range s.readCommits(ctx, commits) {
			if a.Object.URL != commit.URL {
				commit, _ = parseName(a.Object, s.dir)
			}
			switch add := a.Record.Add; {
			case err != nil:
			case a.Record.MetaData != nil && firstAdd < commit.version:
				if err = s.checkMapping(ctx, a.Record.MetaData, commit.version); err == nil {
					continue
				}
			case a.Record.Remove.changesRows():
				err = table.NotAppended("its version %d deletes, updates or overwrites rows", commit.version)
			case !add.changesRows() || seen[s.pathKey(add)]:
				continue
			case int64(len(seen))*perFile > s.lake.Room():
				err = tooMany(s.lake, "the files that were added since the Delta table was last read", s.readCommits(ctx, commits), perFile)
			default:
				seen[s.pathKey(add)], firstAdd = true, min(firstAdd, commit.version)
			}
			if !yield(a, err) || err != nil {
				return
			}
		}
	}
	return func(yield func(table.File, error) bool) {
		for file, err := range s.filesOf(adds, filter) {
			file.After = new(commit.version - 1)
			if !yield(file, err) {
				return
			}
		}
	}
}

// checkMappingSince is checkMapping for all commits after a version.
func (s *snapshot) checkMappingSince(ctx context.Context, version int64) error {
	commits, err := s.commitsSince(ctx, version)
	if err != nil {
		return err
	}
	for a, err := range s.readCommits(ctx, commits) {
		if err == nil && a.Record.MetaData != nil {
			commit, _ := parseName(a.Object, s.dir)
			err = s.checkMapping(ctx, a.Record.MetaData, commit.version)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkMapping refuses the metaData action of a version if it removes the column mapping. The files
// from before that version name their columns in a way that the present schema no longer knows.
func (s *snapshot) checkMapping(ctx context.Context, changed *metadata, version int64) error {
	if changed.isMapped() {
		return nil
	}
	before, err := s.snapshot(ctx, version-1)
	if err != nil {
		return err
	}
	for field, name := range before.physical {
		if name != field.Name {
			err := fmt.Errorf("%w: its version %d removes the column mapping, and older files are yet to be read", inputformat.ErrRewritten, version)
			return inputformat.Advise(err, inputformat.Remedy{When: "for one run, which reads those", Field: "At.Version", Value: version - 1})
		}
	}
	return nil
}

func (s *snapshot) follows(version int64) error {
	if version < table.NoSnapshot {
		return fmt.Errorf("%w: the Delta table has no version %d", inputformat.ErrNotFound, version)
	}
	if version > s.version {
		return table.Rewritten("the read is to go on after its version %d, and this is version %d", version, s.version)
	}
	return nil
}

// resumes allows for delta-rs, which gives a table a new id when a merge changes its schema.
func (s *snapshot) resumes(ctx context.Context, _ *table.Filter, _, seen table.Place) error {
	if seen.Table == s.metadata.ID {
		return nil
	}
	then, err := s.snapshot(ctx, min(seen.Snapshot, s.version))
	if errors.Is(err, inputformat.ErrNotFound) || err == nil && then.metadata.ID != seen.Table {
		return table.ErrReplaced
	}
	return err
}

func (f *fileAction) changesRows() bool { return f != nil && (f.DataChange == nil || *f.DataChange) }

// commitsSince returns those that lead from a version to the snapshot.
func (s *snapshot) commitsSince(ctx context.Context, version int64) ([]inputformat.Object, error) {
	switch {
	case version >= s.version:
		return nil, nil
	case s.version-version > s.lake.Room()/perCommit:
		return nil, s.lake.TooLarge("the commits since the Delta table was last read", (s.version-version)*perCommit)
	}
	commits := make([]inputformat.Object, s.version-version)
	for f, err := range s.list(ctx, version+1, s.version) {
		if err != nil {
			return nil, err
		}
		if f.isCommit {
			commits[f.version-version-1] = f.Object
		}
	}
	if i := slices.Index(commits, inputformat.Object{}); i >= 0 {
		return nil, table.Rewritten("its log is cleaned up or has a gap, and nothing tells what version %d has changed", version+1+int64(i))
	}
	return commits, nil
}
