package delta

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"time"

	"github.com/inputformat/inputformat"
)

// A commit is the actions of one version.
type commit struct {
	logFile
	time     time.Time
	isAppend bool // its writer says that it only adds new files

	protocol    *protocol
	metadata    *metadata
	touches     []touch
	changeFiles []*fileAction
	size        int64 // in memory
}

// A touch is an add or a remove.
type touch struct {
	*fileAction
	isRemove bool
}

// commitInfo is the part of that action which is of use here.
type commitInfo struct {
	InCommitTimestamp   int64
	IsBlindAppend       bool
	OperationParameters struct{ Mode string }
}

func (a action) info() (info commitInfo) {
	_ = json.Unmarshal(a.CommitInfo, &info) // what it lacks is not known
	return info
}

// gather yields whole commits. A commit that does not fit in memory has its size, but lacks some files.
func (l log) gather(ctx context.Context, commits []inputformat.Object) iter.Seq2[*commit, error] {
	return func(yield func(*commit, error) bool) {
		var c *commit
		for a, err := range l.readCommits(ctx, commits) {
			if err != nil {
				yield(nil, err)
				return
			}
			if c == nil || c.URL != a.Object.URL {
				if c != nil && !yield(c, nil) {
					return
				}
				c, commits = &commit{time: commits[0].Modified.Truncate(time.Second).UTC()}, commits[1:]
				c.logFile, _ = parseName(a.Object, l.dir)
			}
			c.take(a.Record, l.lake.Room())
		}
		if c != nil {
			yield(c, nil)
		}
	}
}

func (c *commit) take(a action, room int64) {
	const perAction = 400
	c.protocol, c.metadata = cmp.Or(a.Protocol, c.protocol), cmp.Or(a.MetaData, c.metadata)
	if a.CommitInfo != nil {
		info := a.info()
		c.isAppend = info.IsBlindAppend || info.OperationParameters.Mode == "Append"
		if info.InCommitTimestamp != 0 {
			c.time = time.UnixMilli(info.InCommitTimestamp).UTC()
		}
	}
	file := cmp.Or(a.Add, a.Remove, a.CDC)
	if file == nil {
		return
	}
	c.size += perAction + int64(len(file.Path)+len(file.Stats)+len(cmp.Or(file.DeletionVector, &deletionVector{}).PathOrInlineDv))
	switch {
	case c.size > room:
	case file == a.CDC:
		c.changeFiles = append(c.changeFiles, file)
	default:
		c.touches = append(c.touches, touch{file, file == a.Remove})
	}
}

// time returns that of the snapshot's commit, or zero if the log has only its checkpoint.
func (s *snapshot) time(ctx context.Context) (time.Time, error) {
	o, err := s.lake.Stat(ctx, s.commitURL(s.version))
	if errors.Is(err, inputformat.ErrNotFound) {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	written, err := s.writtenTime(ctx, o)
	if written != 0 {
		return time.UnixMilli(written).UTC(), err
	}
	return o.Modified.Truncate(time.Second).UTC(), err
}
