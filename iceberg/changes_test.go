package iceberg_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
)

func historyOf(store inputformat.Store, path string, snapshots []int64) sample.History {
	return sample.History{
		Store: store, Path: path, Snapshots: snapshots,
		Rows: func(at int64) tabular.Files { return iceberg.Files{At: iceberg.At{Snapshot: &at}} },
		Changes: func(after *int64, at int64) tabular.Files {
			return iceberg.ChangeFiles{After: after, At: iceberg.At{Snapshot: &at}}
		},
	}
}

// A timeline is a lake with many snapshots. Its manifests have no entries for what they remove, as Paimon's have none.
type timeline struct {
	*lake
	live      [][]file // by manifest
	written   map[string]lib.ManifestFile
	ids       []int64
	snapshots []string
	refs      string
}

func newTimeline(t *testing.T) *timeline {
	return &timeline{lake: newLake(t, idAndKind), written: map[string]lib.ManifestFile{}}
}

// commit makes a snapshot of the live manifests and some more.
func (l *timeline) commit(operation string, more ...[]file) *timeline {
	l.live = append(l.live, more...)
	var listed []lib.ManifestFile
	for _, files := range l.live {
		var all []string
		for _, f := range files {
			all = append(all, f.name)
		}
		names := strings.Join(all, " ")
		if l.written[names] == nil {
			l.written[names] = l.add(files...).manifests[len(l.manifests)-1]
		}
		listed = append(listed, l.written[names])
	}
	id, parent := int64(1000-len(l.ids)), "" // ids are in no order
	if len(l.ids) > 0 {
		parent = fmt.Sprintf(`"parent-snapshot-id":%d,`, id+1)
	}
	var list bytes.Buffer
	must(0, lib.WriteManifestList(3, &list, 1, nil, new(int64(99)), 0, listed))
	url := fmt.Sprintf("%smetadata/list-%d.avro", root, id)
	l.Store[url], l.ids = list.Bytes(), append(l.ids, id)
	l.snapshots = append(l.snapshots, fmt.Sprintf(`{"snapshot-id":%d,%s"timestamp-ms":%d,"schema-id":%d,"manifest-list":%q,"summary":{"operation":%q}}`,
		id, parent, 1000*len(l.ids), len(l.schemas)-1, url, operation))
	return l.publish()
}

func (l *timeline) publish() *timeline {
	var schemas []string
	for id, schema := range l.schemas {
		schemas = append(schemas, fmt.Sprintf(`{"schema-id":%d,%s`, id, schema[1:]))
	}
	l.Store[current] = fmt.Appendf(nil, `{"format-version":3,"location":%q,"current-schema-id":%d,"schemas":[%s],"partition-specs":%s,"current-snapshot-id":%d,"snapshots":[%s],"refs":{%s}}`,
		root, len(schemas)-1, strings.Join(schemas, ","), must(json.Marshal(l.specs)), l.ids[len(l.ids)-1], strings.Join(l.snapshots, ","), l.refs)
	return l
}

func (l *timeline) drop(name string) *timeline {
	for i, files := range l.live {
		l.live[i] = slices.DeleteFunc(slices.Clone(files), func(f file) bool { return f.name == name })
	}
	l.live = slices.DeleteFunc(l.live, func(files []file) bool { return len(files) == 0 })
	return l
}

// bounded gives a file statistics of the column id.
func bounded(f file, least, most int64) file {
	with, bound := f.with, func(n int64) map[int][]byte { return map[int][]byte{1: must(lib.Int64Literal(n).MarshalBinary())} }
	f.with = func(b *lib.DataFileBuilder) {
		if b.LowerBoundValues(bound(least)).UpperBoundValues(bound(most)).NullValueCounts(map[int]int64{1: 0}); with != nil {
			with(b)
		}
	}
	return f
}

// step makes a commit of any kind.
func (l *timeline) step(r *rand.Rand) {
	sequence, all := int64(len(l.ids)+1), slices.Concat(l.live...)
	name := func(what string) string { return fmt.Sprint(what, sequence, []string{".parquet", ".avro"}[r.IntN(2)]) }
	fresh := func(what string) file {
		first := r.Int64N(30)
		return bounded(numbered(name(what), sequence, first, first+10), first, first+9)
	}
	data := slices.DeleteFunc(slices.Clone(all), func(f file) bool { return f.content != lib.EntryContentData })
	if len(data) == 0 {
		l.commit("append", []file{fresh("a"), fresh("b")}, []file{fresh("c").in("k")})
		return
	}
	target, key := data[r.IntN(len(data))], r.Int64N(38)
	hasVector := slices.ContainsFunc(all, func(f file) bool { return strings.HasPrefix(f.name, target.name+".") })
	switch kind := r.IntN(7); {
	case kind == 0: // which may be a file of deletes, so that rows come back
		l.drop(all[r.IntN(len(all))].name).commit("overwrite", []file{fresh("a")})
	case kind == 1: // the manifests of data without a partition are merged
		merged := slices.DeleteFunc(data, func(f file) bool { return f.kind != "" })
		for _, f := range merged {
			l.drop(f.name)
		}
		l.commit("append", append(merged, fresh("a")))
	case kind == 2 && !hasVector: // as Flink deletes a row that the same commit adds
		added := fresh("a")
		l.commit("overwrite", []file{added}, []file{positions(name("p"), sequence, added.name, 2)},
			[]file{positions(name("q"), sequence, target.name, r.Int64N(5), 5+r.Int64N(5)).in(target.kind)})
	case kind == 3, kind == 4:
		for _, f := range all {
			if strings.HasPrefix(f.name, target.name+".") {
				l.drop(f.name)
			}
		}
		if slices.ContainsFunc(all, func(f file) bool {
			return f.content == lib.EntryContentPosDeletes && !strings.HasSuffix(f.name, ".puffin")
		}) {
			l.commit("delete") // since a vector would have to take in those positions
			return
		}
		v := vector(sequence, target.name, r.Uint64N(5), 5+r.Uint64N(5)).in(target.kind)
		v.name = fmt.Sprint(target.name, ".", sequence, ".puffin")
		l.commit("delete", []file{v})
	default:
		l.commit("overwrite", []file{bounded(keys(name("e"), sequence, []int{1}, row{ID: key}, row{ID: key + 2}), key, key+2)}, []file{fresh("a")})
	}
}

func TestASnapshotWithItsChangesIsTheLaterSnapshot(t *testing.T) {
	for seed := range uint64(8) {
		l, r := newTimeline(t), rand.New(rand.NewPCG(seed, 0))
		for range 7 {
			l.step(r)
		}
		historyOf(l.Store, current, l.ids).Check(t, [][]string{nil, nil, {"id > 12 and id < 25"}, {"kind = 'k'"}}[seed%4]...)
	}
}

func (l *timeline) changesAfter(after int64) (string, error) {
	changes, err := sample.All(inputOf(l.Store, iceberg.Changes[struct{ ID int64 }]{After: &after}, current))
	var all []string
	for _, c := range changes {
		all = append(all, fmt.Sprint(c.Commit, " ", c.Time.Unix(), " ", c.Kind, " ", c.Row.ID))
	}
	return strings.Join(all, ", "), err
}

func (l *timeline) expectChanges(after int64, want string) {
	l.t.Helper()
	if got, err := l.changesAfter(after); err != nil || got != want {
		l.t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func (l *timeline) expectNoChanges(after int64, words string) {
	l.t.Helper()
	if got, err := l.changesAfter(after); got != "" || !errors.Is(err, inputformat.ErrRewritten) || !strings.Contains(err.Error(), words) {
		l.t.Errorf("got %q, %v, want %s", got, err, words)
	}
}

func smallHistory(t *testing.T) *timeline {
	l := newTimeline(t).commit("append", []file{bounded(numbered("a.parquet", 1, 0, 2), 0, 1), bounded(numbered("far.parquet", 1, 50, 51), 50, 50)})
	l.drop("a.parquet").commit("replace", []file{bounded(numbered("b.parquet", 1, 0, 2), 0, 1)})
	return l.commit("overwrite", []file{numbered("c.parquet", 3, 1, 2)}, []file{bounded(keys("e.parquet", 3, []int{1}, row{ID: 1}), 1, 1)})
}

func TestCompactionYieldsNothingAndKeysAreSoughtOnlyWhereTheyMayBe(t *testing.T) {
	l := smallHistory(t)
	l.expectChanges(-1, "1000 1 insert 0, 1000 1 insert 1, 1000 1 insert 50, 998 3 delete 1, 998 3 insert 1")
	delete(l.Store, root+"far.parquet")
	l.expectChanges(1000, "998 3 delete 1, 998 3 insert 1")
}

func TestChangesThatCannotBeRightAreRefusedBeforeTheFirstRow(t *testing.T) {
	for _, name := range []string{"b.parquet", "c.parquet", "e.parquet"} {
		l := smallHistory(t)
		delete(l.Store, root+name)
		l.expectNoChanges(-1, "has been vacuumed")
	}
	l := smallHistory(t)
	l.expectNoChanges(7, "snapshots have expired")
	l.snapshots = l.snapshots[2:]
	l.publish().expectNoChanges(999, "its snapshot 999 has expired")

	l = smallHistory(t)
	l.schemas = append(l.schemas, structOf(field(3, "id", "long")))
	l.commit("append").expectNoChanges(998, `"id" was the name of another column`)
}

func TestManyDeletesOfAChangeTravelByReference(t *testing.T) {
	var earlier, later []file
	for i := range int64(400) {
		earlier, later = append(earlier, keys(fmt.Sprint("e", i, ".parquet"), 2, []int{1}, row{ID: i})), append(later, keys(fmt.Sprint("f", i, ".parquet"), 3, []int{1}, row{ID: i + 2}))
	}
	l := newTimeline(t).commit("append", []file{numbered("a.parquet", 1, 398, 404)}).commit("delete", earlier).commit("delete", later)
	in := inputOf(l.Store, iceberg.Changes[struct{ ID int64 }]{After: new(int64(999))}, current)
	if got, err := sample.Spread(t, in, in.Format, 5); err != nil || len(got) != 2 || got[0].Row.ID != 400 || got[1].Row.ID != 401 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBranchesAndTags(t *testing.T) {
	l := newTimeline(t).commit("append", []file{numbered("a.parquet", 1, 0, 1)}).commit("append", []file{numbered("b.parquet", 2, 1, 2)})
	wide := []string{field(1, "key", "long")} // so that the schema travels by reference
	for id := 3; id < 500; id++ {
		wide = append(wide, field(id, fmt.Sprint("column", id), "long"))
	}
	l.schemas, l.refs = append(l.schemas, structOf(wide...)), `"audit":{"snapshot-id":1000,"type":"branch"},"2026":{"snapshot-id":1000,"type":"tag"}`
	l.publish()
	for ref, want := range map[string]string{"audit": `{"key":0}`, "2026": `{"id":0}`, "main": `{"key":0} {"key":1}`} {
		got, err := read(t, l.Store, iceberg.Rows{At: iceberg.At{Ref: ref}, Columns: strings.Split(want, `"`)[1:2]}, current)
		if err != nil || strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("%s: got %s, %v", ref, got, err)
		}
	}
	for words, at := range map[string]iceberg.At{`no branch or tag "Audit"; it has ["2026" "audit" "main"]`: {Ref: "Audit"}, "one way only": {Ref: "audit", Snapshot: new(int64(999))}} {
		if _, err := read(t, l.Store, iceberg.Rows{At: at}, current); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %s", err, words)
		}
	}
}

// follow runs a job that stops after so many changes, or at the end, and returns their number.
func (l *timeline) follow(after *int64, state string, most int) (n int, _ error) {
	in := inputOf(l.Store, tabular.Rows(iceberg.ChangeFiles{After: after}, tabular.Choice{}), current)
	_, err := incremental.New(in, state, func(_ context.Context, batch *incremental.Batch[tabular.Row], _ *struct{}) error {
		for _, err := range batch.Records() {
			if err != nil {
				return err
			}
			if n++; n == most {
				return inputformat.ErrStop
			}
		}
		return nil
	}).Run(l.t.Context())
	return n, err
}

func TestAJobWhoseFirstSnapshotExpiresMidway(t *testing.T) {
	l, state := newTimeline(t), filepath.Join(t.TempDir(), "state")
	l.commit("append", []file{numbered("a.parquet", 1, 0, 2)}).commit("append", []file{numbered("b.parquet", 2, 2, 4)})
	must(l.follow(new(int64(-1)), state, 1))
	l.snapshots = []string{strings.Replace(l.snapshots[1], `"parent-snapshot-id":1000,`, "", 1)} // as pyiceberg leaves it
	if n, err := l.publish().follow(nil, state, -1); n != 0 || err == nil || !strings.Contains(err.Error(), "1000 is partly read, and has expired") {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestAJobIsHeldAgainstTheSchemaThatItsRowsHad(t *testing.T) {
	l := newTimeline(t).commit("append", []file{numbered("a.parquet", 1, 0, 2)})
	early, late := filepath.Join(t.TempDir(), "early"), filepath.Join(t.TempDir(), "late")
	must(l.follow(nil, early, -1))
	l.schemas = append(l.schemas, structOf(field(1, "id", "long"), field(3, "kind", "string"))) // dropped, and added again
	if _, err := l.publish().follow(nil, early, -1); err == nil || !strings.Contains(err.Error(), "schema has changed since it was last read") {
		t.Errorf("got %v", err)
	}
	must(l.follow(nil, late, 1))
	if n, err := l.commit("append", []file{numbered("b.parquet", 2, 2, 4)}).follow(nil, late, -1); n != 3 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestPlanningManyUpsertsReadsEachManifestAFewTimes(t *testing.T) {
	l := newTimeline(t)
	for i := range int64(30) {
		l.commit("overwrite", []file{numbered(fmt.Sprint(i, ".parquet"), i+1, i, i+1)}, []file{keys(fmt.Sprint("e", i, ".parquet"), i+1, []int{1}, row{ID: i})})
	}
	planner := inputOf(l.Store, tabular.Count(iceberg.ChangeFiles{After: new(int64(-1))}, tabular.Choice{}), current)
	if err := inputformat.WriteSplits(io.Discard, planner.Splits(t.Context())); err != nil || planner.Stats().Gets > 200 {
		t.Errorf("%d requests, %v", planner.Stats().Gets, err)
	}
}
