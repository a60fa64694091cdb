package table

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A Place names a snapshot for good. Its JSON is a snapshot of a [tabular.Position].
type Place struct {
	Kind     string `json:"kind"`
	Table    string `json:"table"` // the id that it was created with
	Snapshot int64  `json:"snapshot"`
	// ForChanges says that a read of changes has come to the snapshot. In Iceberg, that also notes the id of the schema
	// that its rows had, and the oldest snapshot that this one descends from.
	ForChanges bool  `json:"changes,omitempty"`
	Schema     int   `json:"schema,omitempty"`
	Oldest     int64 `json:"oldest,omitempty"`
}

func (p Place) at(snapshot int64) Place {
	p.Snapshot = snapshot
	return p
}

// Rewritten returns the error for a table that cannot be read on from where it was left.
func Rewritten(format string, args ...any) error {
	return fmt.Errorf("%w: %s", inputformat.ErrRewritten, fmt.Sprintf(format, args...))
}

// ErrReplaced is for a table that is not the one which a job has read.
var ErrReplaced = Rewritten("another table has taken its place")

// adviseChanges adds the remedy of reading a table's changes.
func adviseChanges(err error, when string) error {
	return inputformat.Advise(err, inputformat.Remedy{When: when, Field: "Format", Value: "Changes"})
}

// NotAppended is [Rewritten] for a commit that a read of changes could follow.
func NotAppended(format string, args ...any) error {
	return adviseChanges(Rewritten(format, args...), "to follow updates and deletes from here on")
}

// adviseRestart adds the way on to an error of [Rewritten] that names no other.
func (f Files) adviseRestart(err error, req tabular.TableRequest) error {
	if !errors.Is(err, inputformat.ErrRewritten) || len(inputformat.Remedies(err)) > 0 {
		return err
	}
	if req.Since != nil {
		err = fmt.Errorf("%w; to read it anew, start with another state", err)
	}
	if f.After != nil {
		err = inputformat.Advise(err, inputformat.Remedy{When: "to start from all its present rows", Field: "After", Value: false})
	}
	return err
}

// A start is the snapshot that a listing goes on from.
type start struct {
	snapshot int64
	isRead   bool // or else its own rows come first
}

// startOf goes by an incremental job's position, or else by After. Without either, the snapshot itself is to be read.
func (f Files) startOf(ctx context.Context, s *Snapshot, filter *Filter, req tabular.TableRequest) (_ start, err error) {
	position := tabular.Position{IsNew: true}
	if req.Since != nil {
		position, err = req.Since(JSON(s.Place))
	}
	switch {
	case err != nil:
		return start{}, err
	case position.IsNew && f.After != nil:
		return start{*f.After, true}, s.Follows(*f.After)
	case position.IsNew:
		return start{s.Place.Snapshot, false}, nil
	}
	var from, seen Place
	err = errors.Join(json.Unmarshal([]byte(position.From), &from), json.Unmarshal([]byte(position.Seen), &seen))
	if err != nil || from.Kind != s.Place.Kind {
		return start{}, ErrReplaced
	}
	if err := s.Resumes(ctx, filter, from, seen); err != nil {
		return start{}, err
	}
	if seen.ForChanges != f.AreChanges && (!position.IsRead || from.Snapshot != seen.Snapshot) {
		return start{}, f.errHalfRead(seen)
	}
	return start{from.Snapshot, position.IsRead}, s.Follows(seen.Snapshot)
}

// errHalfRead refuses to switch between appends and changes midway, since each keeps count of its rows in its own way.
func (f Files) errHalfRead(seen Place) error {
	way := map[bool]string{false: "without changes", true: "as changes"}[seen.ForChanges]
	return inputformat.Advise(Rewritten("it is partly read, %s", way),
		inputformat.Remedy{When: "to finish that first, in one run " + way, Field: f.SnapshotField, Value: seen.Snapshot})
}

// growth yields the files of a start, unless it is read, and the files that appends have added to it.
func (s *Snapshot) growth(ctx context.Context, filter *Filter, from start) iter.Seq2[File, error] {
	if !from.isRead && from.snapshot == s.Place.Snapshot {
		return s.Files(ctx, filter)
	}
	return func(yield func(File, error) bool) {
		parts := []iter.Seq2[File, error]{s.FilesAt(ctx, filter, from.snapshot), s.AddedSince(ctx, filter, from.snapshot)}
		if from.isRead {
			parts = parts[1:]
		}
		for _, files := range parts {
			for file, err := range files {
				if !yield(file, err) || err != nil {
					return
				}
			}
		}
	}
}
