package delta_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
)

func (l *lake) history() sample.History {
	h := sample.History{
		Store: l.Store, Path: root, Rows: func(at int64) tabular.Files { return delta.Files{At: version(at)} },
		Changes: func(after *int64, at int64) tabular.Files { return delta.ChangeFiles{After: after, At: version(at)} },
	}
	for v := range int64(l.next) {
		h.Snapshots = append(h.Snapshots, v)
	}
	return h
}

type changeRow struct {
	ID   int64  `parquet:"id"`
	Kind string `parquet:"_change_type"`
}

func (l *lake) changeFile(path string, rows ...changeRow) string {
	return strings.Replace(l.add(path, parquetOf(l.t, rows), `"dataChange":false`), "add", "cdc", 1)
}

// A writer makes commits of every kind at random.
type writer struct {
	*lake
	*rand.Rand
	files, gone []modelFile
	made        int64
}

type modelFile struct {
	path    string
	rows    []idRow
	deleted []uint64
}

func (f modelFile) members(more ...string) []string {
	if f.deleted != nil {
		more = append(more, inline(f.deleted...))
	}
	return more
}

func (f modelFile) live() (rows []idRow) {
	for i, row := range f.rows {
		if !slices.Contains(f.deleted, uint64(i)) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (w *writer) put(f modelFile, more ...string) string {
	w.files = append(w.files, f)
	return w.add(f.path, parquetOf(w.t, f.rows), f.members(more...)...)
}

func (w *writer) fresh(rows []idRow) modelFile {
	w.made++
	return modelFile{path: fmt.Sprint("f", w.made), rows: append(rows, ids(100*w.made, 100*w.made+w.Int64N(20))...)}
}

func (w *writer) step() {
	if len(w.files) == 0 || w.IntN(6) == 0 {
		w.commit(`{"commitInfo":{"isBlindAppend":true}}`, w.put(w.fresh(ids(0, 1))), w.put(w.fresh(ids(1, 2))))
		return
	}
	i := w.IntN(len(w.files))
	old := w.files[i]
	w.files = slices.Delete(w.files, i, i+1)
	removal := remove(old.path, old.members()...) // with no size, as early writers left it
	switch kind := w.IntN(8); {
	case kind == 0:
		w.gone = append(w.gone, old)
		w.commit(removal)
	case kind == 1 && len(w.gone) > 0: // a restore
		w.commit(removal, w.put(w.gone[0]))
		w.gone = append(w.gone[1:], old)
	case kind == 2 && len(old.live()) > 0: // a compaction
		w.made++
		w.commit(remove(old.path, old.members(`"dataChange":false`)...), w.put(modelFile{path: fmt.Sprint("f", w.made), rows: old.live()}, `"dataChange":false`))
	case kind == 3 && len(old.live()) > 0: // an update, whose change files have the new rows first
		kept := old.live()
		updated := w.fresh(append(slices.Clone(kept[1:]), idRow{-w.made}))
		var added []changeRow
		for _, row := range updated.rows[len(kept)-1:] {
			added = append(added, changeRow{row.ID, "insert"})
		}
		added[0].Kind = "update_postimage"
		w.commit(w.changeFile(updated.path+".a", added[0]), removal, w.put(updated),
			w.changeFile(updated.path+".b", append(added[1:], changeRow{kept[0].ID, "update_preimage"})...))
	case kind == 4: // a file that is there is added again, and one that is not there is removed
		w.commit(w.put(old), remove("never"))
	default: // another deletion vector, which may bring rows back
		changed := modelFile{old.path, old.rows, nil}
		for row := range uint64(len(old.rows)) {
			if w.IntN(4) == 0 {
				changed.deleted = append(changed.deleted, row)
			}
		}
		if slices.Equal(changed.deleted, old.deleted) {
			w.commit(removal, w.put(changed))
		} else {
			w.commit(w.put(changed), removal)
		}
	}
}

func newWriter(t *testing.T, seed uint64) *writer {
	return &writer{lake: newLake(t).commit(protocol("deletionVectors"), metaData(idSchema, "")), Rand: rand.New(rand.NewPCG(seed, 0))}
}

func TestASnapshotWithItsChangesIsTheLaterSnapshot(t *testing.T) {
	for seed := range uint64(12) {
		w := newWriter(t, seed)
		for range 9 {
			w.step()
		}
		w.history().Check(t, [][]string{nil, nil, {"id > 205 and id < 410"}}[seed%3]...)
	}
}

// follow runs a job that stops after so many changes, or at the end.
func follow(t *testing.T, l *lake, files tabular.Files, state string, most int) (changes []tabular.Row, _ error) {
	in := inputOf(l.Store, tabular.Rows(files, tabular.Choice{}), root)
	in.SplitSize = 300
	_, err := incremental.New(in, state, func(_ context.Context, batch *incremental.Batch[tabular.Row], _ *struct{}) error {
		for change, err := range batch.Records() {
			if err != nil {
				return err
			}
			if changes = append(changes, change); len(changes) == most {
				return inputformat.ErrStop
			}
		}
		return nil
	}).Run(t.Context())
	return changes, err
}

func TestAJobGetsEachChangeOnceWhereverItStops(t *testing.T) {
	for seed := range uint64(12) {
		w, state := newWriter(t, seed), filepath.Join(t.TempDir(), "state")
		w.step()
		files, all := delta.ChangeFiles{}, []tabular.Row(nil)
		if seed%2 == 0 { // which only the first run heeds
			files.After = new(int64(-1))
		}
		for run := range 16 {
			most := -1
			if run < 14 {
				w.step()
				most = 1 + w.IntN(15)
			}
			changes, err := follow(t, w.lake, files, state, most)
			if all = append(all, changes...); err != nil || run == 15 && changes != nil {
				t.Fatalf("seed %d, run %d: %v, %v", seed, run, changes, err)
			}
		}
		replica := sample.Replica{}
		commits := replica.Apply(t, all)
		if want, _ := read(t, w.Store, delta.Rows{}, root); replica.String() != want || !slices.IsSorted(commits) {
			t.Errorf("seed %d, by the commits %d: got\n%swant\n%s", seed, commits, replica, want)
		}
	}
}

func TestTheWayOnFromErrRewrittenIsToReadChanges(t *testing.T) {
	l, state := newLake(t), filepath.Join(t.TempDir(), "state")
	l.commit(protocol(), metaData(idSchema, ""), l.addID(1), l.addID(2))
	run := func(files tabular.Files, most int, want int, words string) {
		t.Helper()
		if got, err := follow(t, l, files, state, most); len(got) != want || (err == nil) != (words == "") || !strings.Contains(fmt.Sprint(err), words) {
			t.Fatalf("got %v, %v", got, err)
		}
	}
	run(delta.Files{}, 1, 1, "")
	l.commit(remove("1"), l.addID(3), l.addID(4))
	run(delta.Files{}, -1, 0, "set Format to Changes")
	run(delta.ChangeFiles{}, -1, 0, "in one run without changes, set At.Version to 0")
	run(delta.Files{At: version(0)}, -1, 1, "")
	run(delta.ChangeFiles{}, 2, 2, "")
	run(delta.Files{}, -1, 0, "in one run as changes, set At.Version to 1")
	delete(l.Store, root+"1") // whose change has been read
	run(delta.ChangeFiles{}, -1, 1, "")
}

func (l *lake) changesAfter(after int64, columns string, where ...string) (string, error) {
	rows, err := sample.All(inputOf(l.Store, tabular.Rows(delta.ChangeFiles{After: &after}, tabular.Choice{Columns: strings.Fields(columns)}), root, where...))
	var all []string
	for _, row := range rows {
		all = append(all, strings.Trim(fmt.Sprint(row.Values), "[]"))
	}
	return strings.Join(all, ", "), err
}

func (l *lake) expectChanges(after int64, columns, want string, where ...string) {
	l.t.Helper()
	if got, err := l.changesAfter(after, columns, where...); err != nil || got != want {
		l.t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func (l *lake) expectNoChanges(after int64, kind error, words string) {
	l.t.Helper()
	if got, err := l.changesAfter(after, ""); got != "" || !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		l.t.Errorf("got %q, %v, want %s", got, err, words)
	}
}

func TestAChangeHasItsRowKindAndCommit(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(idSchema, ""), l.addID(1))
	l.commit(`{"commitInfo":{"inCommitTimestamp":1772366400123}}`, remove("1"), l.addID(2), l.changeFile("c", changeRow{2, "update_postimage"}, changeRow{1, "update_preimage"}))
	l.commit(`{"commitInfo":["any","JSON"]}`, l.addID(3))
	moment := time.UnixMilli(1772366400123).UTC()
	got, err := sample.All(inputOf(l.Store, delta.Changes[idRow]{After: new(int64(0)), At: version(1)}, root))
	want := []tabular.Change[idRow]{{Row: idRow{1}, Kind: tabular.UpdatePreimage, Commit: 1, Sequence: 1, Time: moment}, {Row: idRow{2}, Kind: tabular.UpdatePostimage, Commit: 1, Sequence: 1, Time: moment}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	got, err = sample.All(inputOf(l.Store, delta.Changes[idRow]{At: version(1)}, root))
	if err != nil || !slices.Equal(got, []tabular.Change[idRow]{{Row: idRow{2}, Kind: tabular.Insert, Commit: 1, Sequence: 1, Time: moment}}) {
		t.Errorf("got %v, %v", got, err)
	}
	l.expectChanges(-1, "id _commit_version", "1 0, 3 2", "_change_type = 'insert'")
	l.expectChanges(-1, "id", "1, 2", "_commit_version = 1")
	delete(l.Store, root+"c") // which no wanted change is in
	l.expectChanges(0, "id", "3", "_commit_version > 1")
}

func TestChangesThatCannotBeRightAreRefusedBeforeTheFirstRow(t *testing.T) {
	good := func() *lake {
		l := newLake(t)
		l.commit(protocol("deletionVectors"), metaData(idSchema, ""), l.add("a", parquetOf(t, ids(0, 3))), l.addID(5))
		l.commit(l.addID(6))
		l.commit(remove("a"), l.add("a", l.Store[root+"a"], l.inFile("u", vectorID, 1)))
		l.commit(remove("5"))
		return l.commit(remove("6"), l.changeFile("c", changeRow{6, "delete"}))
	}
	good().expectChanges(0, "id _change_type", "6 insert, 1 delete, 5 delete, 6 delete")
	for _, url := range []string{root + "5", root + "6", root + "c", vectorFile} {
		l := good()
		delete(l.Store, url)
		l.expectNoChanges(0, inputformat.ErrNotFound, "has been vacuumed")
		l.expectNoChanges(0, inputformat.ErrRewritten, "do not set After")
	}
	l := good()
	delete(l.Store, root+"5")
	in := inputOf(l.Store, delta.Changes[idRow]{After: new(int64(0))}, root)
	in.Skip.Missing = true
	if got, err := sample.All(in); len(got) != 3 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	l = good()
	delete(l.Store, fmt.Sprintf("%s%020d.json", logDir, 2))
	l.expectNoChanges(0, inputformat.ErrCorrupt, "lacks the commit of version 2")
	good().expectNoChanges(5, inputformat.ErrRewritten, "this is version 4")
	good().expectNoChanges(-2, inputformat.ErrNotFound, "no version -2")
	good().commit(metaData(structOf(column("id", "long", ""), column("_Change_Type", "string", "")), "")).expectNoChanges(0, inputformat.ErrUnsupported, "has a column _change_type")
	l = good()
	l.commit(l.addID(7), l.changeFile("d", changeRow{7, "upsert"})).expectNoChanges(4, inputformat.ErrCorrupt, `"upsert"`)
}

func mapped(name, dataType, physical string) string {
	return column(name, dataType, fmt.Sprintf(`"delta.columnMapping.physicalName":%q`, physical))
}

func TestChangesAcrossAChangeOfSchema(t *testing.T) {
	const byName = `"delta.columnMapping.mode":"name"`
	for want, later := range map[string]string{
		`1 <nil>`:                             metaData(structOf(column("id", "long", ""), column("note", "string", "")), ""),
		`1.00`:                                metaData(structOf(column("id", "decimal(22,2)", "")), ""),
		`1`:                                   metaData(structOf(mapped("key", "long", "id")), byName),
		`"id" was int64, and is string`:       metaData(structOf(column("id", "string", "")), ""),
		`"key" is new and "id" is gone`:       metaData(structOf(column("key", "long", "")), ""),
		`"id" was the name of another column`: metaData(structOf(mapped("id", "long", "col-2")), byName),
	} {
		l := newLake(t)
		l.commit(protocol("columnMapping"), metaData(idSchema, ""), l.addID(1)).commit(later).commit(remove("1"))
		if strings.HasPrefix(want, `"`) {
			l.expectNoChanges(0, inputformat.ErrRewritten, "schema has changed since version 0, and the rows from then cannot be given under the present one: "+want)
		} else if got, err := l.changesAfter(0, ""); err != nil || !strings.HasPrefix(got, want+" delete 2") {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
	l := newLake(t)
	withNote := func(dataType string) string {
		return metaData(structOf(column("id", "long", ""), column("note", `{"type":"array","elementType":"`+dataType+`"}`, "")), "")
	}
	l.commit(protocol(), withNote("long"), l.addID(1)).commit(withNote("date"), remove("1"))
	l.expectNoChanges(0, inputformat.ErrRewritten, `"note" was int64, and is date`)
	l.expectChanges(0, "id", "1")
}

func TestChangesAcrossTheRemovalOfColumnMapping(t *testing.T) {
	l := newLake(t)
	l.commit(protocol("columnMapping"), metaData(structOf(mapped("key", "long", "id")), `"delta.columnMapping.mode":"name"`)).commit(l.addID(1))
	l.commit(metaData(structOf(column("key", "long", "")), ""), remove("1", `"dataChange":false`), l.add("k", parquetOf(t, []struct {
		Key int64 `parquet:"key"`
	}{{1}}), `"dataChange":false`)).commit(remove("k"))
	l.expectNoChanges(0, inputformat.ErrRewritten, "set At.Version to 1")
	l.expectChanges(1, "key _change_type", "1 delete")
}

func TestChangesAcrossAChangeOfPartitions(t *testing.T) {
	type both struct {
		ID   int64  `parquet:"id"`
		Kind string `parquet:"kind"`
	}
	l, schema := newLake(t), structOf(column("id", "long", ""), column("kind", "string", ""))
	l.commit(protocol(), metaData(schema, "", "kind"), l.add("a", parquetOf(t, ids(0, 3)), `"partitionValues":{"kind":"x"}`))
	l.commit(metaData(schema, ""), remove("a"), l.add("b", parquetOf(t, []both{{1, "x"}, {2, "y"}})))
	l.commit(metaData(schema, "", "id"), remove("b"), l.add("c", parquetOf(t, []both{{0, "x"}}), `"partitionValues":{"id":"7"}`))
	for _, where := range [][]string{nil, {"kind = 'x'"}, {"id = 1"}} {
		l.history().Check(t, where...)
	}
}

func TestChangesAfterAVersionThatIsCleanedUp(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(idSchema, ""), l.addID(1))
	l.commit(remove("1", fmt.Sprintf(`"size":%d`, len(l.Store[root+"1"]))), l.addID(2))
	l.Store[fmt.Sprintf("%s%020d.checkpoint.a.json", logDir, 1)] = []byte(strings.Join([]string{protocol(), metaData(idSchema, ""), l.addID(2)}, "\n"))
	delete(l.Store, fmt.Sprintf("%s%020d.json", logDir, 0))
	l.expectChanges(0, "id _change_type", "1 delete, 2 insert")
	l.expectNoChanges(-1, inputformat.ErrRewritten, "cleaned up or has a gap")
	l.commit(remove("older")).expectNoChanges(0, inputformat.ErrRewritten, `the size and the partition of the file "older"`)
	l.commit(metaData(idSchema, "")).expectNoChanges(0, inputformat.ErrRewritten, "nothing tells what version 0 held")
}

func TestSplitsOfChangesHaveVersion3AndNeedTheirFormat(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(idSchema, ""), l.addID(1)).commit(remove("1"))
	in, names := inputOf(l.Store, delta.Changes[idRow]{After: new(int64(-1))}, root), map[string]bool{}
	in.Unpacked = true
	for split, err := range in.Splits(t.Context()) {
		names[split.ID()] = true
		_, readErr := sample.ReadSplits(inputOf(l.Store, delta.Structs[idRow]{}, root), split)
		if err != nil || !strings.HasPrefix(jsonOf(split), `{"version":3`) || !errors.Is(readErr, inputformat.ErrBadSplit) {
			t.Errorf("%s, %v: %v", jsonOf(split), err, readErr)
		}
	}
	if len(names) != 2 {
		t.Errorf("got the names %q", slices.Collect(maps.Keys(names)))
	}
}

type metered struct {
	inputformat.Store
	bytes *atomic.Int64
}

func (m metered) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	m.bytes.Add(end - start)
	return m.Store.Get(ctx, o, start, end)
}

func TestOnlyThePagesOfDeletedRowsAreFetched(t *testing.T) {
	var file strings.Builder
	if err := pq.Write(&file, ids(0, 2_000_000), pq.MaxRowsPerRowGroup(1_000_000), pq.PageBufferSize(32<<10)); err != nil {
		t.Fatal(err)
	}
	var many []uint64 // too many for a split
	for row := uint64(0); row < 600_000; row += 20 {
		many = append(many, row)
	}
	l, data := newLake(t), []byte(file.String())
	l.commit(protocol("deletionVectors"), metaData(idSchema, ""), l.add("a", data, inline(many...)))
	l.commit(remove("a", inline(many...)), l.add("a", data, inline(append(many, 1_500_000, 1_999_999)...)))
	store := metered{l.Store, new(atomic.Int64)}
	in := inputOf(store, delta.Changes[idRow]{After: new(int64(0))}, root)
	got, err := sample.Spread(t, in, in.Format, 10)
	if err != nil || len(got) != 2 || got[0].Row.ID != 1_500_000 || got[1].Row.ID != 1_999_999 || store.bytes.Load() > int64(len(data))/4 {
		t.Errorf("got %v, %v, from %d of %d bytes", got, err, store.bytes.Load(), len(data))
	}
}

func TestTooManyChangedFilesNameTheMemoryThatIsEnough(t *testing.T) {
	l, data := newLake(t), parquetOf(t, ids(0, 1))
	var adds, removes []string
	for i := range 1500 {
		adds, removes = append(adds, l.add(fmt.Sprint(i), data)), append(removes, remove(fmt.Sprint(i)))
	}
	l.commit(append(adds, protocol(), metaData(idSchema, ""))...).commit(removes...)
	sample.FollowMemory(t, 2<<20, func() *inputformat.Input[tabular.Change[idRow]] {
		return inputOf(l.Store, delta.Changes[idRow]{After: new(int64(0))}, root)
	})
}

// delta-rs does so when a merge adds a column.
func TestATableThatGetsANewIDIsStillFollowed(t *testing.T) {
	withID := func(id string) string {
		return strings.Replace(metaData(idSchema, ""), `{"format"`, `{"id":"`+id+`","format"`, 1)
	}
	l, state := newLake(t), filepath.Join(t.TempDir(), "state")
	for i, id := range []string{"a", "b", "c"} {
		l.commit(protocol(), withID(id), l.addID(int64(i)))
		if got, err := follow(t, l, delta.ChangeFiles{}, state, -1); len(got) != 1 || err != nil {
			t.Fatalf("got %v, %v", got, err)
		}
	}
	other := newLake(t).commit(protocol(), withID("d")).commit(withID("d")).commit(withID("d")).commit(withID("d"))
	if _, err := follow(t, other, delta.ChangeFiles{}, state, -1); err == nil || !strings.Contains(err.Error(), "another table") {
		t.Errorf("got %v", err)
	}
}

func TestAFilterOnFilesCannotLoseADelete(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(idSchema, ""), l.addID(1)).commit(remove("1"))
	in := inputOf(l.Store, delta.Changes[idRow]{After: new(int64(0))}, root)
	in.Filters = []inputformat.Filter{inputformat.Exclude("1")}
	if _, err := sample.All(in); err == nil || !strings.Contains(err.Error(), "by conditions alone") {
		t.Errorf("got %v", err)
	}
}

func TestManyCommitsWithMetadataTakeLinearWork(t *testing.T) {
	l := newLake(t).commit(protocol(), metaData(idSchema, ""))
	for range 50 {
		l.commit(metaData(idSchema, ""))
	}
	in := inputOf(l.Store, delta.Changes[idRow]{After: new(int64(0))}, root)
	if _, err := sample.All(in); err != nil || in.Stats().Gets > 250 {
		t.Errorf("%d requests, %v", in.Stats().Gets, err)
	}
}
