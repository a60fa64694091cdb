package delta

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/jsonl"
)

const latest = math.MaxInt64

// perCommit is about what it takes to hold the name of one.
const perCommit = 400

// A log is the directory _delta_log.
type log struct {
	lake      table.Lake
	root, dir string // each ends in a slash
}

func newLog(lake table.Lake, url string) log {
	root := strings.TrimSuffix(url, "/") + "/"
	return log{lake, root, root + "_delta_log/"}
}

// A logFile is a commit, or a part of a checkpoint.
type logFile struct {
	inputformat.Object
	version     int64
	isCommit    bool
	part, parts int
}

// A checkpoint has one file, or several parts, or a UUID. Other names are none of ours.
var logName = regexp.MustCompile(`^(\d{20})\.(?:(json)|checkpoint\.(?:parquet|(\d{10})\.(\d{10})\.parquet|[^.]+\.(?:json|parquet)))$`)

// list yields the files from one version to another.
func (l log) list(ctx context.Context, from, to int64) iter.Seq2[logFile, error] {
	return func(yield func(logFile, error) bool) {
		req := inputformat.ListRequest{Prefix: l.dir, Delimited: true, After: fmt.Sprintf("%s%020d", l.dir, from)}
		for more := true; more; {
			page, err := l.lake.List(ctx, req)
			if err != nil {
				yield(logFile{}, err)
				return
			}
			req.Token, more = page.Token, page.Token != ""
			for _, o := range page.Objects {
				f, isOurs := parseName(o, l.dir)
				if isOurs && f.version > to && !page.Unordered {
					return
				}
				if isOurs && from <= f.version && f.version <= to && !yield(f, nil) {
					return
				}
			}
		}
	}
}

func parseName(o inputformat.Object, dir string) (f logFile, isOurs bool) {
	m := logName.FindStringSubmatch(strings.TrimPrefix(o.URL, dir))
	if m == nil {
		return f, false
	}
	version, err := strconv.ParseInt(m[1], 10, 64)
	f = logFile{Object: o, version: version, isCommit: m[2] != "", part: 1, parts: 1}
	if m[3] != "" {
		f.part, _ = strconv.Atoi(m[3])
		f.parts, _ = strconv.Atoi(m[4])
	}
	isUnwritten := !f.isCommit && o.Size == 0 // by a writer that failed
	return f, err == nil && !isUnwritten && 1 <= f.part && f.part <= f.parts
}

// A segment is the files that make up one version.
type segment struct {
	version    int64
	checkpoint []inputformat.Object // the parts of the newest that is complete, or none
	commits    []inputformat.Object // that follow it
}

// segment returns that of a version, which may be latest.
func (l log) segment(ctx context.Context, version int64) (*segment, error) {
	hint, err := l.lastCheckpoint(ctx)
	if err != nil {
		return nil, err
	}
	const usualInterval = 100 // the most commits between two checkpoints, unless a table is set up otherwise
	if hint > version {
		hint = version - usualInterval
	}
	found := &findings{}
	if hint > 0 {
		found, err = l.find(ctx, hint, version)
	}
	if err == nil && found.checkpoint == nil { // so the hint is of no use, or wrong
		found, err = l.find(ctx, 0, version)
	}
	if err != nil {
		return nil, err
	}
	return found.segment(version)
}

// lastCheckpoint returns the version that the file _last_checkpoint names, or 0. It only
// saves listing, so any lasting fault in it does not matter.
func (l log) lastCheckpoint(ctx context.Context) (int64, error) {
	o, err := l.lake.Stat(ctx, l.dir+"_last_checkpoint")
	if err != nil {
		return 0, context.Cause(ctx)
	}
	var hint struct{ Version int64 }
	for first, err := range table.Read(ctx, l.lake, jsonl.Values[json.RawMessage]{}, o) {
		if err == nil && json.Unmarshal(first.Record, &hint) == nil {
			return hint.Version, nil
		}
	}
	return 0, context.Cause(ctx)
}

// findings are what a listing has shown, less what a later checkpoint has made needless.
type findings struct {
	newest     int64 // version of any commit, or -1
	base       int64 // that of the checkpoint, or -1
	checkpoint []inputformat.Object
	commits    map[int64]inputformat.Object
}

func (l log) find(ctx context.Context, from, to int64) (*findings, error) {
	found := &findings{newest: -1, base: -1, commits: map[int64]inputformat.Object{}}
	parts := map[[2]int64]map[int]inputformat.Object{} // by version and their number
	for f, err := range l.list(ctx, from, to) {
		switch {
		case err != nil:
			return nil, err
		case int64(len(found.commits))*perCommit > l.lake.Room():
			return nil, tooMany(l.lake, "the commits since the Delta table's last checkpoint", l.list(ctx, found.base+1, to), perCommit)
		case f.version <= found.base:
		case f.isCommit:
			found.commits[f.version], found.newest = f.Object, max(found.newest, f.version)
		default:
			key := [2]int64{f.version, int64(f.parts)}
			if parts[key] == nil {
				parts[key] = map[int]inputformat.Object{}
			}
			parts[key][f.part] = f.Object
			if len(parts[key]) == f.parts {
				found.startAt(f.version, parts[key])
				delete(parts, key)
			}
		}
	}
	return found, nil
}

// tooMany returns the error for items that do not fit in memory. It counts them all, to name the memory that is enough.
func tooMany[T any](lake table.Lake, what string, items iter.Seq2[T, error], perItem int64) error {
	var need int64
	for _, err := range items {
		if err != nil {
			return err
		}
		need += perItem
	}
	return lake.TooLarge(what, need)
}

func (f *findings) startAt(version int64, parts map[int]inputformat.Object) {
	f.base, f.newest, f.checkpoint = version, max(f.newest, version), nil
	for part := range len(parts) {
		f.checkpoint = append(f.checkpoint, parts[part+1])
	}
	maps.DeleteFunc(f.commits, func(v int64, _ inputformat.Object) bool { return v <= version })
}

var errNoLog = fmt.Errorf("%w: this is no Delta table, since no commit lies in a _delta_log/ here", inputformat.ErrNotFound)

func (f *findings) segment(version int64) (*segment, error) {
	switch {
	case version == latest && f.newest < 0:
		return nil, errNoLog
	case version != latest && f.newest < 0:
		return nil, fmt.Errorf("%w: the log of the Delta table has no version %d, nor an earlier one", inputformat.ErrNotFound, version)
	case version != latest && f.newest < version:
		return nil, fmt.Errorf("%w: the Delta table has no version %d; the nearest before it is %d", inputformat.ErrNotFound, version, f.newest)
	}
	s := &segment{version: f.newest, checkpoint: f.checkpoint}
	for v := f.base + 1; v <= f.newest; v++ {
		commit, found := f.commits[v]
		switch {
		case !found && v == 0 && version != latest:
			return nil, fmt.Errorf("%w: version %d of the Delta table can no longer be read, since the start of its log is cleaned up", inputformat.ErrNotFound, version)
		case !found:
			return nil, broken("its log lacks the commit of version %d", v)
		}
		s.commits = append(s.commits, commit)
	}
	return s, nil
}

var errTwoChoices = errors.New("choose a snapshot by its version or by a time, and not both")

func (l log) snapshotAt(ctx context.Context, at At) (*snapshot, error) {
	switch {
	case at.Version != nil && !at.Time.IsZero():
		return nil, errTwoChoices
	case at.Version != nil && (*at.Version < 0 || *at.Version == latest):
		return nil, fmt.Errorf("%w: the Delta table has no version %d", inputformat.ErrNotFound, *at.Version)
	case at.Version != nil:
		return l.snapshot(ctx, *at.Version)
	}
	current, err := l.snapshot(ctx, latest)
	if err != nil || at.Time.IsZero() {
		return current, err
	}
	version, err := current.versionAt(ctx, at.Time)
	if err != nil || version == current.version {
		return current, err
	}
	return l.snapshot(ctx, version)
}
