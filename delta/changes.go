package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

// A feed goes through the commits that lead to a snapshot, and emits the files of their changes.
type feed struct {
	*snapshot
	filter *table.Filter
	emit   func(table.File) error

	era     *snapshot                    // has the protocol and the metadata that held before the next commit
	touches map[xxh3.Uint128]int         // by path, the number of adds and removes that are yet to come
	live    map[xxh3.Uint128]*fileAction // for those paths, the add that holds, or nil
	// believesRemoves says that the first version's files are not known, so a removed file is taken to have been live.
	believesRemoves bool
}

// changes is the Changes of a [table.Snapshot].
func (s *snapshot) changes(ctx context.Context, filter *table.Filter, from int64, withRows bool, emit func(table.File) error) error {
	commits, err := s.commitsSince(ctx, from)
	if err != nil {
		return err
	}
	f := &feed{snapshot: s, filter: filter, emit: emit, era: s, touches: map[xxh3.Uint128]int{}, live: map[xxh3.Uint128]*fileAction{}}
	if err := f.begin(ctx, from, withRows, commits); err != nil {
		return err
	}
	for c, err := range s.gather(ctx, commits) {
		if err == nil {
			err = table.At(c.URL, f.apply(c))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// begin finds the schema of the first version, and those of its files that the commits touch. If withRows is set, it emits all its files.
func (f *feed) begin(ctx context.Context, from int64, withRows bool, commits []inputformat.Object) error {
	found, err := f.survey(ctx, commits, withRows)
	if err != nil || found.onlyAppends && !withRows {
		return err
	}
	first, err := f.versionOrEmpty(ctx, from)
	switch {
	case errors.Is(err, inputformat.ErrNotFound) && !withRows && !found.hasMetadata:
		f.believesRemoves = true
		return nil
	case errors.Is(err, inputformat.ErrNotFound):
		return table.Rewritten("its log is cleaned up, and nothing tells what version %d held", from)
	case err != nil:
		return err
	}
	f.era = first
	inserts := table.Change{Commit: from, Sequence: from, Adds: true}
	if withRows {
		if inserts.Time, err = first.time(ctx); err != nil {
			return err
		}
	}
	view := f.viewOf(first)
	for a, err := range first.adds(ctx, f.checkpointFormat(f.filter)) {
		if err == nil && withRows {
			err = table.At(a.Object.URL, f.emitFile(view, inserts, nil, side{a.Record.Add, from}, side{}))
		}
		if err != nil {
			return err
		}
		if key := f.pathKey(a.Record.Add); f.touches[key] > 0 {
			f.live[key] = a.Record.Add
		}
	}
	return nil
}

func (f *feed) versionOrEmpty(ctx context.Context, version int64) (*snapshot, error) {
	switch version {
	case f.version:
		return f.snapshot, nil
	case table.NoSnapshot:
		return &snapshot{log: f.log, segment: &segment{version: version}}, nil
	}
	return f.log.snapshot(ctx, version)
}

// A survey is what some commits do, taken together.
type survey struct{ onlyAppends, hasMetadata bool }

// survey also counts the touches, and refuses commits whose files would not fit in memory.
func (f *feed) survey(ctx context.Context, commits []inputformat.Object, withRows bool) (survey, error) {
	found, held, largest := survey{onlyAppends: true}, int64(0), int64(0)
	mayBeMapped := true
	for c, err := range f.gather(ctx, commits) {
		if err == nil && c.metadata != nil {
			// If the column mapping is removed, no file from before can be read. At the start of the changes, no such file is due.
			if mayBeMapped && c.version > 0 && (withRows || c.URL != commits[0].URL) {
				err = f.checkMapping(ctx, c.metadata, c.version)
			}
			mayBeMapped = c.metadata.isMapped()
		}
		if err != nil {
			return found, err
		}
		found.hasMetadata = found.hasMetadata || c.metadata != nil || c.protocol != nil
		found.onlyAppends = found.onlyAppends && c.isAppend && !found.hasMetadata
		largest = max(largest, c.size)
		for _, t := range c.touches {
			held += perFile
			if t.isRemove { // whose add is held until then
				found.onlyAppends, held = false, held+c.size/int64(len(c.touches))
			}
			if held <= f.lake.Room() {
				f.touches[f.pathKey(t.fileAction)]++
			}
		}
	}
	if held+largest > f.lake.Room() {
		return found, f.lake.TooLarge("the files that these commits of the Delta table add and remove", held+largest)
	}
	return found, nil
}

// A step is a data file as the table has it before a commit and after the commit.
type step struct {
	before, after *fileAction // nil where the file is not in the table
	changesRows   bool
}

// stepsOf replays the adds and removes of a commit, as [snapshot.replay] does.
func (f *feed) stepsOf(c *commit) (steps []*step) {
	byPath := map[xxh3.Uint128]*step{}
	for _, t := range c.touches {
		key := f.pathKey(t.fileAction)
		s := byPath[key]
		if s == nil {
			s = &step{before: f.live[key], after: f.live[key]}
			steps, byPath[key] = append(steps, s), s
		}
		if _, isKnown := f.live[key]; t.isRemove && f.believesRemoves && !isKnown && s.before == nil {
			s.before = t.fileAction
		}
		s.changesRows = s.changesRows || t.changesRows()
		if !t.isRemove {
			s.after = t.fileAction
		} else if s.after != nil && s.after.DeletionVector.key() == t.DeletionVector.key() {
			s.after = nil
		}
		f.touches[key]--
	}
	for key, s := range byPath {
		f.live[key] = s.after
		if f.touches[key] == 0 {
			delete(f.touches, key)
			delete(f.live, key)
		}
	}
	return slices.DeleteFunc(steps, func(s *step) bool { return !s.changesRows })
}

// apply emits the changes of the next commit.
func (f *feed) apply(c *commit) error {
	steps, before := f.stepsOf(c), f.era
	if err := f.enterEra(c, len(steps) > 0); err != nil {
		return err
	}
	removes := table.Change{Commit: c.version, Sequence: c.version, Time: c.time}
	adds := removes
	adds.Adds = true
	if c.changeFiles != nil && len(steps) > 0 { // without a step, no row can have changed
		removes.HasKinds, adds.HasKinds, before, steps = true, true, f.era, nil
		for _, file := range c.changeFiles {
			steps = append(steps, &step{before: file, after: file})
		}
	}
	oldView, newView, previous := f.viewOf(before), f.viewOf(f.era), new(c.version-1)
	for _, s := range steps {
		if err := f.emitFile(oldView, removes, previous, side{s.before, *previous}, side{s.after, c.version}); err != nil {
			return err
		}
	}
	for _, s := range steps {
		if err := f.emitFile(newView, adds, previous, side{s.after, c.version}, side{s.before, *previous}); err != nil {
			return err
		}
	}
	return nil
}

// enterEra takes in a commit's protocol and metadata. It refuses the schema that ends there, unless that fits the last one.
func (f *feed) enterEra(c *commit, changesRows bool) error {
	if c.protocol == nil && c.metadata == nil {
		return nil
	}
	old := f.era
	f.era = &snapshot{log: f.log, segment: &segment{version: c.version}, protocol: cmp.Or(c.protocol, old.protocol), metadata: cmp.Or(c.metadata, old.metadata)}
	if err := f.era.settle(); err != nil || old.schema == nil {
		return err
	}
	if old.metadata.isMapped() && !f.era.metadata.isMapped() && !changesRows { // survey has made sure that no mapped file is read
		return nil
	}
	return f.filter.CheckEarlier(old.schema, fmt.Sprint("version ", c.version-1))
}

// viewOf returns the last snapshot, as if it were partitioned as the table was in some era.
func (f *feed) viewOf(era *snapshot) *snapshot {
	view := *f.snapshot
	view.partitions = nil
	for _, old := range era.partitions {
		if i := f.schema.Find(old); i >= 0 {
			view.partitions = append(view.partitions, &f.schema.Fields[i])
		}
	}
	return &view
}

// A side is a file as some version has it. Its action is nil if that version lacks the file.
type side struct {
	*fileAction
	version int64
}

// emitFile emits the rows that a file has on one side of a commit, and lacks on the other side.
func (f *feed) emitFile(view *snapshot, change table.Change, previous *int64, has, other side) error {
	isOnBothSides := has.fileAction != nil && other.fileAction != nil && !change.HasKinds
	if has.fileAction == nil || isOnBothSides && (other.DeletionVector == nil || other.DeletionVector.key() == has.DeletionVector.key()) {
		return nil
	}
	if f.believesRemoves && (has.Size == 0 || has.PartitionValues == nil && len(view.partitions) > 0) { // which a remove may leave out
		return table.Rewritten("its log is cleaned up, and nothing tells the size and the partition of the file %.300q", has.Path)
	}
	file, values, err := view.fileAt(has)
	if err == nil && isOnBothSides {
		var rest table.File
		rest, _, err = view.fileAt(other)
		change.Only = &rest.Deleted
	}
	if err != nil {
		return err
	}
	if !view.admits(f.filter, values, has.Stats) {
		f.filter.LeftOut()
		return nil
	}
	if !slices.Equal(view.partitions, f.partitions) {
		change.Partitions = []string{}
		for _, field := range view.partitions {
			change.Partitions = append(change.Partitions, field.Name)
		}
	}
	if file.Modified.Equal(time.UnixMilli(0)) { // as a change file has no time of its own
		file.Modified = change.Time
	}
	file.Change, file.After = &change, previous
	return f.emit(file)
}

// fileAt is fileOf for a file of an earlier version.
func (s *snapshot) fileAt(at side) (table.File, map[*table.Field]any, error) {
	file, values, err := s.fileOf(at.fileAction)
	file.Reference = table.JSON(reference{s.root, at.version, file.URL})
	return file, values, err
}
