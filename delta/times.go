package delta

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/inputformat/inputformat"
)

// A dated commit has a time in milliseconds.
type dated struct{ version, time int64 }

// versionAt returns the last version, up to that of the snapshot, that was committed by some
// time. A commit's time is that of its file, unless the table has it written within.
func (s *snapshot) versionAt(ctx context.Context, moment time.Time) (int64, error) {
	var commits []dated
	for f, err := range s.list(ctx, 0, s.version) {
		if err != nil {
			return 0, err
		}
		if f.isCommit {
			commits = append(commits, dated{f.version, f.Modified.UnixMilli()})
		}
	}
	slices.SortFunc(commits, func(a, b dated) int { return cmp.Compare(a.version, b.version) })
	for i := 1; i < len(commits); i++ { // clocks differ
		commits[i].time = max(commits[i].time, commits[i-1].time)
	}

	settings, want := s.metadata.Configuration, moment.UnixMilli()
	since, _ := strconv.ParseInt(settings["delta.inCommitTimestampEnablementVersion"], 10, 64) // or from the start
	sinceTime, _ := strconv.ParseInt(settings["delta.inCommitTimestampEnablementTimestamp"], 10, 64)
	hasTimes := isTrue(settings["delta.enableInCommitTimestamps"])
	var failure error
	later := sort.Search(len(commits), func(i int) bool {
		switch c := commits[i]; {
		case !hasTimes:
			return c.time > want
		case c.version < since:
			return want < sinceTime && c.time > want
		}
		written, err := s.timeWithin(ctx, commits[i].version)
		failure = cmp.Or(failure, err)
		return written > want
	})
	if failure == nil && later == 0 {
		failure = fmt.Errorf("%w: the log of the Delta table has no version as old as %s", inputformat.ErrNotFound, moment.UTC().Format(time.RFC3339Nano))
	}
	if failure != nil {
		return 0, failure
	}
	if later < len(commits) && commits[later].version != commits[later-1].version+1 {
		return 0, fmt.Errorf("%w: the version that the Delta table had at %s may be gone from its log; choose one by its number: %d came before, and %d after",
			inputformat.ErrNotFound, moment.UTC().Format(time.RFC3339Nano), commits[later-1].version, commits[later].version)
	}
	return commits[later-1].version, nil
}

func (l log) commitURL(version int64) string { return fmt.Sprintf("%s%020d.json", l.dir, version) }

// timeWithin is writtenTime for a version that must have one.
func (l log) timeWithin(ctx context.Context, version int64) (written int64, _ error) {
	commit, err := l.lake.Stat(ctx, l.commitURL(version))
	if err == nil {
		written, err = l.writtenTime(ctx, commit)
	}
	if err == nil && written == 0 {
		err = broken("the commit of version %d has no inCommitTimestamp", version)
	}
	return written, err
}

// writtenTime returns the time in a commit's first action, or 0.
func (l log) writtenTime(ctx context.Context, commit inputformat.Object) (int64, error) {
	for a, err := range l.read(ctx, nil, []inputformat.Object{commit}) {
		return a.Record.info().InCommitTimestamp, err
	}
	return 0, nil
}
