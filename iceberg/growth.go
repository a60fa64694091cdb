package iceberg

import (
	"context"
	"iter"
	"slices"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

func (s *snapshot) place() table.Place {
	if s.entry == nil {
		return table.Place{}
	}
	return table.Place{Kind: kind.Name, Table: s.uuid, Snapshot: s.entry.ID}
}

// at returns an earlier snapshot, under the schema of this one.
func (s *snapshot) at(entry *snapshotEntry) *snapshot {
	then := *s
	then.entry, then.reference.Snapshot = entry, &entry.ID
	return &then
}

func (s *snapshot) filesAt(ctx context.Context, filter *table.Filter, id int64) iter.Seq2[table.File, error] {
	return func(yield func(table.File, error) bool) {
		if s.history[id] == nil {
			yield(table.File{}, table.Rewritten("its snapshot %d is partly read, and has expired", id))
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
		for _, entry := range steps {
			step := s.at(entry)
			p := step.newPruner(filter)
			for file, err := range step.filesOf(step.added(ctx, p), p, &deleteIndex{}) {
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
		if entry.Summary.Operation != "replace" {
			steps = append(steps, entry)
		}
		switch parent := entry.ParentID; {
		case parent != nil && *parent == id: // which may have expired
			entry = &snapshotEntry{ID: id}
		case parent != nil && s.history[*parent] != nil && left > 0:
			entry = s.history[*parent]
		case s.history[id] == nil:
			return nil, table.Rewritten("its snapshot %d was read, and nothing tells what came after, since snapshots have expired or this metadata file is an older one", id)
		default:
			return nil, table.Rewritten("its snapshot %d was read, and the present one does not descend from that, as after a rollback", id)
		}
	}
	slices.Reverse(steps)
	return steps, nil
}

// added yields the entries that the snapshot has added, unless it has done more than that.
func (s *snapshot) added(ctx context.Context, p *pruner) entries {
	return func(yield func(inputformat.Located[lib.ManifestEntry], error) bool) {
		written, err := s.manifestList(ctx)
		written = slices.DeleteFunc(written, func(m lib.ManifestFile) bool { return m.SnapshotID() != s.entry.ID })
		if err == nil && !s.onlyAdds(written) {
			err = table.Rewritten("its snapshot %d deletes, updates or overwrites rows", s.entry.ID)
		}
		var ofData []manifest
		if err == nil {
			ofData, _, err = s.sift(written, p)
		}
		if err != nil {
			yield(inputformat.Located[lib.ManifestEntry]{}, err)
			return
		}
		for entry, err := range s.entries(ctx, ofData, len(p.Paths()) > 0) {
			isOlder := err == nil && (entry.Record.Status() != lib.EntryStatusADDED || entry.Record.SnapshotID() != s.entry.ID)
			if !isOlder && !yield(entry, err) {
				return
			}
		}
	}
}

// onlyAdds also holds for an overwrite that found nothing to replace, as of a new partition.
func (s *snapshot) onlyAdds(written []lib.ManifestFile) bool {
	mayDelete := func(m lib.ManifestFile) bool {
		hasNoCounts := m.AddedDataFiles()+m.ExistingDataFiles() <= 0
		return hasNoCounts || m.DeletedDataFiles() != 0 || m.ManifestContent() != lib.ManifestContentData
	}
	summary := s.entry.Summary
	deletesFiles := summary.DeletedFiles != "" && summary.DeletedFiles != "0"
	return summary.Operation == "append" || !deletesFiles && !slices.ContainsFunc(written, mayDelete)
}
