package iceberg

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

func (s *snapshot) place() table.Place {
	if s.entry == nil {
		return table.Place{}
	}
	oldest := s.entry
	for left := len(s.history); oldest.ParentID != nil && s.history[*oldest.ParentID] != nil && left > 0; left-- {
		oldest = s.history[*oldest.ParentID]
	}
	return table.Place{Kind: kind.Name, Table: s.uuid, Snapshot: s.entry.ID, Schema: s.schemaID, Oldest: oldest.ID}
}

// resumes holds a job of changes against the schema that its rows had. That may be newer than any snapshot, since a change of schema makes none.
func (s *snapshot) resumes(_ context.Context, filter *table.Filter, from, seen table.Place) error {
	switch {
	case seen.Table != s.uuid:
		return table.ErrReplaced
	case from.Snapshot == table.NoSnapshot && from.Oldest != s.place().Oldest: // pyiceberg makes the next snapshot look like the first
		return errPartlyExpired(from.Oldest)
	case !seen.ForChanges:
		return nil
	}
	s.resumedFrom = &from.Snapshot
	return s.checkSchema(filter, seen.Schema, "it was last read")
}

// checkSchema refuses an earlier schema, unless it fits that of the snapshot.
func (s *snapshot) checkSchema(filter *table.Filter, id int, since string) error {
	if then := *s; id != s.schemaID && then.useSchema(id) == nil { // or else it has been cleaned up, and only its files can tell
		return filter.CheckEarlier(then.schema, since)
	}
	return nil
}

func errPartlyExpired(id int64) error {
	return table.Rewritten("its snapshot %d is partly read, and has expired", id)
}

// at returns an earlier snapshot, under the schema of this one.
func (s *snapshot) at(entry *snapshotEntry) *snapshot {
	then := *s
	then.entry, then.reference.Snapshot, then.reference.Branch = entry, &entry.ID, ""
	return &then
}

func (s *snapshot) filesAt(ctx context.Context, filter *table.Filter, id int64) iter.Seq2[table.File, error] {
	return func(yield func(table.File, error) bool) {
		if s.history[id] == nil {
			yield(table.File{}, errPartlyExpired(id))
			return
		}
		s.at(s.history[id]).files(ctx, filter)(yield)
	}
}

// addedSince yields the files that brought new rows after a snapshot, as they were first
// written. No delete can apply to those, since a later one is refused.
func (s *snapshot) addedSince(ctx context.Context, filter *table.Filter, id int64) iter.Seq2[table.File, error] {
	return func(yield func(table.File, error) bool) {
		steps, err := s.stepsSince(id)
		if err != nil {
			yield(table.File{}, err)
			return
		}
		if id == table.NoSnapshot { // from which only a read of changes starts
			yield(table.File{}, table.Rewritten("it was read as changes, from before its first snapshot"))
			return
		}
		var listed []*manifest // of the last step
		for i, entry := range steps {
			step := s.at(entry)
			if i > 0 && *entry.ParentID != steps[i-1].ID {
				listed = nil
			}
			listed, err = step.grownFrom(ctx, listed)
			if err != nil {
				yield(table.File{}, err)
				return
			}
			p := step.newPruner(filter)
			for file, err := range step.filesOf(step.added(ctx, listed, p), p, &deleteIndex{}) {
				file.After = entry.ParentID
				if !yield(file, err) || err != nil {
					return
				}
			}
		}
	}
}

func (s *snapshot) follows(id int64) error {
	_, err := s.stepsSince(id)
	return err
}

// stepsSince returns the snapshots that lead from one to this, but for those that only compact.
func (s *snapshot) stepsSince(id int64) (steps []*snapshotEntry, _ error) {
	for entry, left := s.entry, len(s.history); entry.ID != id; left-- {
		if entry.Summary.Operation != "replace" || entry.ParentID == nil {
			steps = append(steps, entry)
		}
		switch parent := entry.ParentID; {
		case *cmp.Or(parent, new(int64(table.NoSnapshot))) == id: // which may have expired
			entry = &snapshotEntry{ID: id}
		case parent != nil && s.history[*parent] != nil && left > 0:
			entry = s.history[*parent]
		case s.history[id] == nil:
			return nil, table.Rewritten("the read is to go on after its snapshot %d, and nothing tells what came next: snapshots have expired, or this metadata file never had that one", id)
		default:
			return nil, table.Rewritten("the read is to go on after its snapshot %d, and the present one does not descend from that, as after a rollback", id)
		}
	}
	slices.Reverse(steps)
	return steps, nil
}

// added yields the entries that the snapshot has added, from its manifest list.
func (s *snapshot) added(ctx context.Context, listed []*manifest, p *pruner) entries {
	return func(yield func(inputformat.Located[entry], error) bool) {
		written, _, err := s.sift(s.written(listed), p)
		if err != nil {
			yield(inputformat.Located[entry]{}, err)
			return
		}
		for e, err := range s.entries(ctx, written, len(p.Paths()) > 0) {
			isOlder := err == nil && (e.Record.Status != added || *e.Record.SnapshotID != s.entry.ID)
			if !isOlder && !yield(e, err) {
				return
			}
		}
	}
}

// written returns the manifests of a list that this snapshot has written.
func (s *snapshot) written(listed []*manifest) []*manifest {
	return slices.DeleteFunc(slices.Clone(listed), func(m *manifest) bool { return m.SnapshotID != s.entry.ID })
}

// grownFrom returns the snapshot's manifest list, provided that the snapshot only adds rows to its parent. An overwrite
// that found nothing to replace does so too. before is the parent's list if that is at hand, or else nil.
func (s *snapshot) grownFrom(ctx context.Context, before []*manifest) ([]*manifest, error) {
	listed, err := s.manifestList(ctx)
	parent, isAppend := s.history[*s.entry.ParentID], s.entry.Summary.Operation == "append"
	if err == nil && before == nil && parent != nil {
		before, err = s.manifestsOf(ctx, parent)
	}
	if err != nil {
		return nil, err
	}
	mayDelete := func(m *manifest) bool { return m.liveFiles() <= 0 || m.Deleted != 0 || m.Content != dataContent }
	saysDeletes := number(s.entry.Summary.DeletedFiles) != 0 || slices.ContainsFunc(s.written(listed), mayDelete)
	switch {
	case saysDeletes && !isAppend, dropsFiles(before, listed, isAppend):
		return nil, table.NotAppended("its snapshot %d deletes, updates or overwrites rows", s.entry.ID)
	case parent == nil && !isAppend:
		return nil, table.Rewritten("its snapshot %d may have overwritten rows, and the snapshot before it has expired", s.entry.ID)
	}
	return listed, nil
}

// dropsFiles reports whether a manifest list lacks a data file of the list before it. Writers such as Paimon overwrite
// by leaving a manifest out, with no entry that says so. The files of a manifest that was merged are "existing"
// in a new one. Where there are no counts to go by, only an append is believed.
func dropsFiles(before, after []*manifest, isAppend bool) bool {
	gone := map[string]*manifest{}
	for _, m := range before {
		gone[m.Path] = m
	}
	var dropped int64
	for _, m := range after {
		if gone[m.Path] == nil && m.Content == dataContent {
			dropped -= m.Existing
		}
		delete(gone, m.Path)
	}
	for _, m := range gone {
		switch {
		case !m.hasCounts() && !isAppend:
			return true
		case m.Content == dataContent:
			dropped += m.liveFiles()
		}
	}
	return dropped > 0
}
