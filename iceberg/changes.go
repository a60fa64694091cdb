package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/inputformat/inputformat/internal/table"
)

// A feed goes through the commits that lead to a snapshot, and emits the files of their changes. It compares each
// commit's manifests with its parent's, since not every writer leaves an entry for a file that it removes.
type feed struct {
	*pruner
	emit func(table.File) error

	keyFields map[string][]table.Field // see [snapshot.readDeletes]
	checked   map[int]bool             // the ids of the schemas that fit the last one
	kept      keptEntries
}

// A side is the table before or after a commit, without the manifests that the filter rules out.
type side struct {
	*snapshot
	ofData, ofDeletes []*manifest
	deletes           []*deleteFile
	index             *deleteIndex
}

// changes is the Changes of a [table.Snapshot].
func (s *snapshot) changes(ctx context.Context, filter *table.Filter, from int64, withRows bool, emit func(table.File) error) error {
	f := &feed{pruner: s.newPruner(filter), emit: emit, keyFields: map[string][]table.Field{}, checked: map[int]bool{}}
	steps, err := s.stepsSince(from)
	if err == nil && withRows {
		err = f.emitRows(ctx, from)
	}
	last := &side{snapshot: s.at(&snapshotEntry{ID: table.NoSnapshot}), index: &deleteIndex{}}
	for i := 0; i < len(steps) && err == nil; i++ {
		last, err = f.step(ctx, last, steps[i])
	}
	return err
}

func (e *snapshotEntry) change(adds bool) table.Change {
	return table.Change{Commit: e.ID, Sequence: e.Sequence, Time: time.UnixMilli(e.Time).UTC(), Adds: adds}
}

// emitRows emits all the files of a snapshot as additions.
func (f *feed) emitRows(ctx context.Context, id int64) error {
	for file, err := range f.filesAt(ctx, f.Filter, id) {
		if err == nil && id != f.entry.ID {
			err = f.checkSchemaOf(f.history[id])
		}
		if err == nil {
			file.Change = new(f.history[id].change(true))
			err = f.emit(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkSchemaOf is checkSchema for an earlier snapshot.
func (f *feed) checkSchemaOf(earlier *snapshotEntry) error {
	if earlier.SchemaID == nil || f.checked[*earlier.SchemaID] || f.resumedFrom != nil && *f.resumedFrom == earlier.ID {
		return nil
	}
	f.checked[*earlier.SchemaID] = true
	return f.checkSchema(f.Filter, *earlier.SchemaID, fmt.Sprint("the snapshot ", earlier.ID))
}

// step emits the changes of one commit, and returns the table after it. last is the side that was loaded last.
func (f *feed) step(ctx context.Context, last *side, commit *snapshotEntry) (after *side, err error) {
	before, parent := last, *cmp.Or(commit.ParentID, &last.entry.ID)
	switch {
	case parent == last.entry.ID:
	case f.history[parent] != nil:
		before, err = f.load(ctx, f.history[parent], last)
	case commit.Summary.Operation == "append":
		return f.stepFromExpired(ctx, last, commit)
	default:
		err = table.Rewritten("its snapshot %d has expired, and nothing tells which of its rows the snapshot %d has changed", parent, commit.ID)
	}
	if err == nil {
		after, err = f.load(ctx, commit, before)
	}
	if err != nil {
		return nil, err
	}
	if err := f.emitSurplus(ctx, before, after, commit.change(false), parent); err != nil {
		return nil, err
	}
	return after, f.emitSurplus(ctx, after, before, commit.change(true), parent)
}

// stepFromExpired is step for an append whose parent has expired. Its entries say which files it has added.
func (f *feed) stepFromExpired(ctx context.Context, last *side, commit *snapshotEntry) (*side, error) {
	after, err := f.load(ctx, commit, last)
	if err != nil {
		return nil, err
	}
	for file, err := range after.filesOf(after.added(ctx, after.ofData, f.pruner), f.pruner, after.index) {
		if err == nil {
			file.Change, file.After = new(commit.change(true)), commit.ParentID
			err = f.emit(file)
		}
		if err != nil {
			return nil, err
		}
	}
	return after, nil
}

// load reads only the manifests of deletes that another side does not have too.
func (f *feed) load(ctx context.Context, entry *snapshotEntry, known *side) (_ *side, err error) {
	s, uncounted := &side{snapshot: f.at(entry), deletes: known.deletes, index: known.index}, *f.Filter
	uncounted.LeftOut = func() {}
	s.ofData, s.ofDeletes, err = s.manifests(ctx, f.newPruner(&uncounted))
	if err := cmp.Or(err, f.checkSchemaOf(entry)); err != nil {
		return nil, err
	}
	paths, fresh := pathsOf(s.ofDeletes), surplus(s.ofDeletes, known.ofDeletes)
	if len(fresh) == 0 && len(s.ofDeletes) == len(known.ofDeletes) {
		return s, nil
	}
	kept := slices.DeleteFunc(slices.Clone(known.deletes), func(d *deleteFile) bool { return !paths[d.manifest.Path] })
	s.deletes, err = s.readDeletes(ctx, fresh, kept, f.keyFields)
	s.index = s.indexOf(s.deletes)
	return s, err
}

func pathsOf(manifests []*manifest) map[string]bool {
	paths := map[string]bool{}
	for _, m := range manifests {
		paths[m.Path] = true
	}
	return paths
}

// surplus returns the manifests that another list lacks.
func surplus(manifests, other []*manifest) []*manifest {
	paths := pathsOf(other)
	return slices.DeleteFunc(slices.Clone(manifests), func(m *manifest) bool { return paths[m.Path] })
}

// surplusDeletes returns the index of the delete files that another side lacks.
func (s *side) surplusDeletes(other *side) *deleteIndex {
	type key struct {
		table.DeleteFile
		path string
	}
	if s.index == other.index {
		return &deleteIndex{}
	}
	known := map[key]bool{}
	for _, d := range other.deletes {
		known[key{d.DeleteFile, d.path}] = true
	}
	return s.indexOf(slices.DeleteFunc(slices.Clone(s.deletes), func(d *deleteFile) bool { return known[key{d.DeleteFile, d.path}] }))
}

// A fileKey is equal for two entries of one data file to which the same deletes apply.
func fileKey(e *entry) xxh3.Uint128 {
	return xxh3.HashString128(fmt.Sprint(e.Sequence, " ", e.File.Path))
}

// keysOf returns those of the files of some manifests.
func (f *feed) keysOf(ctx context.Context, manifests []*manifest) (map[xxh3.Uint128]bool, error) {
	const perKey = 40
	keys, size := map[xxh3.Uint128]bool{}, int64(0)
	for e, err := range f.entries(ctx, manifests, false) {
		if err != nil {
			return nil, err
		}
		size += perKey
		if size <= f.lake.Room() {
			keys[fileKey(&e.Record)] = true
		}
	}
	if size > f.lake.Room() {
		return nil, f.lake.TooLarge("the files in the manifests that one commit of the Iceberg table rewrites", size)
	}
	return keys, nil
}

// emitSurplus emits the rows that the table has on one side of a commit, and lacks on the other side. A row is
// lacking there because its file is missing, or because a delete names the row.
func (f *feed) emitSurplus(ctx context.Context, has, other *side, change table.Change, parent int64) error {
	manifests, deletes := surplus(has.ofData, other.ofData), other.surplusDeletes(has)
	isOwn := pathsOf(manifests)
	if len(manifests) == 0 && deletes.size == 0 {
		return nil
	}
	rewritten, err := f.keysOf(ctx, surplus(other.ofData, has.ofData))
	if err != nil {
		return err
	}
	all := f.entries(ctx, manifests, len(f.Paths()) > 0)
	if deletes.size > 0 { // which may apply to any file
		all = f.kept.entries(ctx, f.snapshot, has.ofData)
	}
	for e, err := range all {
		if err != nil {
			return err
		}
		isOnBothSides := !isOwn[e.Record.manifest.Path] || rewritten[fileKey(&e.Record)]
		if isOnBothSides && deletes.size == 0 {
			continue
		}
		file, isChanged, err := f.changedFile(&e.Record, has, change, isOnBothSides, other, deletes)
		if err == nil && isChanged {
			file.After = &parent
			err = f.emit(file)
		}
		if err != nil {
			return table.At(e.Object.URL, err)
		}
	}
	return nil
}

// changedFile returns the file of an entry, unless no wanted row of it can have changed. deletes are those that only the other side has.
func (f *feed) changedFile(e *entry, has *side, change table.Change, isOnBothSides bool, other *side, deletes *deleteIndex) (file table.File, isChanged bool, _ error) {
	partition, err := f.partition(e)
	if err != nil {
		return file, false, err
	}
	if isOnBothSides {
		at, err := f.placeOf(e, partition)
		if err != nil || !f.mayDelete(deletes, &e.File, *at) {
			return file, false, err
		}
		// The reference leads to all the deletes of the other side, which name the same rows of this side.
		rest, err := other.fileOf(e, partition, deletes)
		if err != nil || rest.Deletes == nil {
			return file, false, err
		}
		change.Only = &rest.Deleted
	}
	if !f.admitsFile(e, partition) {
		f.LeftOut()
		return file, false, nil
	}
	file, err = has.fileOf(e, partition, has.index)
	file.Change = &change
	return file, true, err
}
