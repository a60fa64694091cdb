package iceberg

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

var errTwoChoices = errors.New("choose a snapshot in one way only: by its id, by a time, or by a branch or tag")

// choose returns nil for a table that has no snapshot yet.
func (m *metadata) choose(at At) (_ *snapshotEntry, err error) {
	id := at.Snapshot
	switch {
	case id != nil && !at.Time.IsZero(), at.Ref != "" && at != At{Ref: at.Ref}:
		err = errTwoChoices
	case at.Ref != "":
		id, err = m.named(at.Ref)
	case !at.Time.IsZero():
		id, err = m.currentAt(at.Time)
	case id == nil:
		id, err = m.current()
	}
	if id == nil || err != nil {
		return nil, err
	}
	switch chosen := m.snapshot(*id); {
	case chosen == nil && at == At{}:
		return nil, broken("it lacks its current snapshot, %d", *id)
	case chosen == nil:
		return nil, fmt.Errorf("%w: the Iceberg table has no snapshot with the id %d; it may have expired", inputformat.ErrNotFound, *id)
	case chosen.KeyID != "":
		return nil, errEncrypted
	default:
		return new(*chosen), nil
	}
}

// snapshot returns nil for an id that the table does not have.
func (m *metadata) snapshot(id int64) *snapshotEntry {
	if i := slices.IndexFunc(m.Snapshots, func(s snapshotEntry) bool { return s.ID == id }); i >= 0 {
		return &m.Snapshots[i]
	}
	return nil
}

// current returns the id of the current snapshot, or nil. The metadata states it twice.
func (m *metadata) current() (*int64, error) {
	id := *cmp.Or(m.SnapshotID, new(int64(table.NoSnapshot)))
	if main, hasMain := m.Refs["main"]; hasMain && main.ID != id {
		return nil, broken("its branch main is at the snapshot %d, and its current-snapshot-id is not", main.ID)
	}
	if id == table.NoSnapshot {
		return nil, nil
	}
	return &id, nil
}

// named returns the id of the snapshot that a branch or a tag is at. Old writers leave out the branch main.
func (m *metadata) named(name string) (*int64, error) {
	if name == "main" {
		return m.current()
	}
	if ref, found := m.Refs[name]; found {
		return &ref.ID, nil
	}
	known := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq([]string{"main"}, maps.Keys(m.Refs)))))
	return nil, fmt.Errorf("%w: the Iceberg table has no branch or tag %.200q; it has %.100q", inputformat.ErrNotFound, name, known[:min(len(known), 20)])
}

// currentAt returns the id of the snapshot that was current at some time.
func (m *metadata) currentAt(moment time.Time) (*int64, error) {
	shown, last := moment.UTC().Format(time.RFC3339Nano), -1
	for i, logged := range m.Log {
		if logged.Time <= moment.UnixMilli() {
			last = i
		}
	}
	switch {
	case last < 0:
		return nil, fmt.Errorf("%w: the Iceberg table has no snapshot as old as %s", inputformat.ErrNotFound, shown)
	case last+1 < len(m.Log) && m.mayLackBetween(m.Log[last], m.Log[last+1], moment.UnixMilli()):
		return nil, fmt.Errorf("%w: the snapshot that the Iceberg table had at %s may have expired; choose one by its id: %d came before, and %d after",
			inputformat.ErrNotFound, shown, m.Log[last].ID, m.Log[last+1].ID)
	}
	return &m.Log[last].ID, nil
}

// mayLackBetween reports whether a snapshot that has expired may have been current at a time between two entries
// of the log. Java cuts the log off at an expired snapshot, but pyiceberg closes the gap and keeps no trace of it.
func (m *metadata) mayLackBetween(before, after logEntry, millis int64) bool {
	next := m.snapshot(after.ID)
	if before.Time == millis || next == nil || next.ParentID != nil && *next.ParentID == before.ID {
		return false
	}
	// Either there is a gap, or the table was rolled back, replaced or moved to a branch. Sequence numbers tell:
	// none may be missing from the entry before, up to the first that was given out after that time.
	newestBy := func(millis int64) (sequence int64) {
		for _, s := range m.Snapshots {
			if s.Time <= millis {
				sequence = max(sequence, s.Sequence)
			}
		}
		return sequence
	}
	from, to := newestBy(before.Time), min(newestBy(millis)+1, m.LastSequence)
	missing := to - from
	for _, s := range m.Snapshots {
		if from < s.Sequence && s.Sequence <= to {
			missing--
		}
	}
	return missing > 0 || from == 0 // version 1 has no such numbers
}
