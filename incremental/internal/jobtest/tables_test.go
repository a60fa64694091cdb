package jobtest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"testing"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

// The scripts in testdata say what each step of the two tables does. Each append adds ten rows.
type table struct {
	*lake
	isDelta bool
}

func newTable(t *testing.T, isDelta bool) table {
	l := &lake{objects: sample.Unzip(t, "testdata/tables.zip", "s3://lake/")}
	compaction := regexp.MustCompile(`"overwrite"([^{}]*"compaction")`)
	for url, data := range l.objects {
		if strings.HasSuffix(url, ".metadata.json") { // as an engine that compacts would call it
			l.objects[url] = compaction.ReplaceAll(data, []byte(`"replace"$1`))
		}
	}
	return table{l, isDelta}
}

func (tb table) metadata(step int) string {
	for url := range tb.objects {
		if strings.Contains(url, fmt.Sprintf("/metadata/%05d-", step)) {
			return url
		}
	}
	panic(step)
}

// withoutNote leaves out the column that the tables gain on the way.
func withoutNote(format inputformat.Format[struct{ ID int64 }]) inputformat.Format[row] {
	return inputformat.Map(format, func(from *struct{ ID int64 }, to *row) error {
		to.ID = from.ID
		return nil
	})
}

func (tb table) at(step int, where ...string) *incremental.Job[row, [2]int] {
	if tb.isDelta {
		return count(tb.lake, withoutNote(delta.Structs[struct{ ID int64 }]{At: delta.At{Version: new(int64(step))}}), "s3://lake/delta", where...)
	}
	return count(tb.lake, withoutNote(iceberg.Structs[struct{ ID int64 }]{}), tb.metadata(step), where...)
}

// rowsAt has the number of rows after each step that only adds or compacts.
var rowsAt = map[bool][]int{true: {10, 20, 20, 30, 40, 40, 50}, false: {0, 0, 10, 20, 20, 30, 30, 40, 50}}

func eachKind(t *testing.T, test func(t *testing.T, tb table, rows []int)) {
	for name, isDelta := range map[string]bool{"delta": true, "iceberg": false} {
		t.Run(name, func(t *testing.T) { test(t, newTable(t, isDelta), rowsAt[isDelta]) })
	}
}

func (tb table) anew() table { return table{tb.clone(), tb.isDelta} }

func TestATableIsReadOnFromAnyStepToAnyLater(t *testing.T) {
	eachKind(t, func(t *testing.T, fresh table, rows []int) {
		for from := range rows {
			for to := from; to < len(rows); to++ {
				tb := fresh.anew()
				expectRows(t, tb.at(from), whole(rows[from]))
				expectRows(t, tb.at(to), whole(rows[to]))

				tb = fresh.anew()
				for _, step := range []int{from, from, to} {
					upToRows(t, tb.at(step), 3)
				}
				expectRows(t, tb.at(len(rows)-1), whole(50))
				if head := tb.objects[statePlace]; bytes.Contains(head, []byte(`"recent"`)) {
					t.Errorf("files are kept though a snapshot is reached: %s", head)
				}
			}
		}
	})
}

func TestAnyOtherChangeToATableIsAnError(t *testing.T) {
	eachKind(t, func(t *testing.T, tb table, rows []int) {
		last := len(rows) - 1
		expectRows(t, tb.at(last-1), whole(40))
		expectError(t, tb.at(last+1), inputformat.ErrRewritten, "deletes, updates or overwrites rows")
		expectRows(t, tb.at(last), whole(50))
		expectError(t, tb.at(3), inputformat.ErrRewritten, "is to go on after")

		id := regexp.MustCompile(`"(id|table-uuid)":"`)
		for url, data := range tb.objects {
			if strings.HasSuffix(url, ".json") {
				tb.objects[url] = id.ReplaceAll(data, []byte(`"$1":"other`))
			}
		}
		expectError(t, tb.at(last), inputformat.ErrRewritten, "another table")
	})
}

func TestAnIcebergTableThatIsRolledBackOrRewritten(t *testing.T) {
	tb := newTable(t, false)
	expectRows(t, tb.at(8), whole(50))
	expectError(t, tb.at(10), inputformat.ErrRewritten, "rollback")

	tb = table{lake: &lake{objects: sample.Unzip(t, "testdata/tables.zip", "s3://lake/")}}
	expectRows(t, tb.at(3), whole(20))
	for _, summary := range []string{`"deleted-data-files"`, `"unknown"`} { // the manifests show it too
		tb.objects[tb.metadata(5)] = bytes.ReplaceAll(tb.objects[tb.metadata(5)], []byte(`"deleted-data-files"`), []byte(summary))
		expectError(t, tb.at(5), inputformat.ErrRewritten, "overwrites rows")
	}
}

func TestAHistoryThatIsGone(t *testing.T) {
	tb := newTable(t, true)
	expectRows(t, tb.at(0), whole(10))
	maps.DeleteFunc(tb.objects, func(url string, _ []byte) bool { return strings.HasSuffix(url, "0001.json") })
	expectError(t, tb.at(6), inputformat.ErrRewritten, "version 1 has changed")

	expire := func(tb table, oldest int) {
		first := regexp.MustCompile(`"snapshots":\[\{[^{}]*\{[^{}]*\}[^{}]*\},`)
		for range oldest {
			tb.objects[tb.metadata(8)] = first.ReplaceAll(tb.objects[tb.metadata(8)], []byte(`"snapshots":[`))
		}
	}
	tb = newTable(t, false)
	expectRows(t, tb.at(2), whole(10))
	expire(tb, 1)
	expectRows(t, tb.anew().at(8), whole(50))
	expire(tb, 1)
	expectError(t, tb.at(8), inputformat.ErrRewritten, "expired")
}

func TestATableKeepsItsConditions(t *testing.T) {
	eachKind(t, func(t *testing.T, tb table, rows []int) {
		last := len(rows) - 1
		narrowed := tb.anew()
		expectRows(t, narrowed.at(3, "half=0"), [2]int{rows[3] / 2, 2 * whole(rows[3] / 2)[1]})
		expectError(t, narrowed.at(last), incremental.ErrOtherJob, "half=0")
		expectRows(t, narrowed.at(last, "half=0"), [2]int{25, 600})

		expectRows(t, tb.at(3), whole(rows[3]))
		expectError(t, tb.at(last, "half=7"), incremental.ErrOtherJob, "half=7")
		j := tb.at(last)
		j.Input.Filters = []inputformat.Filter{inputformat.Exclude("half=1")}
		expectError(t, j, inputformat.ErrUnsupported, "by conditions alone")
		expectRows(t, tb.at(last), whole(50))
	})
}

func TestAnArchivedFileKeepsItsTableFromMovingOn(t *testing.T) {
	tb := newTable(t, true)
	for o := range tb.at(1).Input.ListStatus(t.Context()) {
		tb := tb.anew()
		j := tb.at(1)
		j.Input.Store, j.Input.Skip.Archived = tiered{tb.lake, o.URL, inputformat.ErrArchived}, true
		if got, err := j.Run(t.Context()); got[0] != 15 || err != nil {
			t.Fatal(got, err)
		}
		expectRows(t, tb.at(6), whole(50))
	}
}

// upToRows makes a job commit after so many rows.
func upToRows(t *testing.T, j *incremental.Job[row, [2]int], left int) {
	t.Helper()
	j.Func = func(_ context.Context, b *incremental.Batch[row], sums *[2]int) error {
		for r := range b.Records() {
			*sums, left = [2]int{sums[0] + 1, sums[1] + int(r.ID)}, left-1
			if left == 0 {
				break
			}
		}
		return inputformat.ErrStop
	}
	if _, err := j.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestASnapshotThatIsPartlyReadCannotBeTakenBack(t *testing.T) {
	eachKind(t, func(t *testing.T, tb table, rows []int) {
		last := len(rows) - 1
		expectRows(t, tb.at(2), whole(rows[2]))
		upToRows(t, tb.at(last), 25)
		expectError(t, tb.at(last-1), inputformat.ErrRewritten, "is to go on after")
		expectRows(t, tb.at(last), whole(50))
	})
}

func TestAJobThatNeverCatchesUpStillMovesOn(t *testing.T) {
	tb := newTable(t, true)
	for _, version := range []int{0, 1, 3, 4, 6} {
		upToRows(t, tb.at(version), 9)
	}
	maps.DeleteFunc(tb.objects, func(url string, _ []byte) bool { return regexp.MustCompile(`000[0-2]\.json$`).MatchString(url) })
	expectRows(t, tb.at(6), whole(50))
}

func TestWhatIsLeftOfASnapshotHasThePresentColumns(t *testing.T) {
	tb := newTable(t, true)
	upToRows(t, tb.at(1), 3)
	expectRows(t, count(tb.lake, delta.Structs[row]{At: delta.At{Version: new(int64(6))}}, "s3://lake/delta"), whole(50))

	tb = newTable(t, true)
	upToRows(t, tb.at(1, "half=0"), 3)
	expectRows(t, tb.at(6, "half=0"), [2]int{25, 600})
}

func TestAFileThatIsAddedTwiceIsReadOnce(t *testing.T) {
	tb := newTable(t, true)
	expectRows(t, tb.at(0), whole(10))
	const commit = "s3://lake/delta/_delta_log/0000000000000000000%d.json"
	tb.objects[fmt.Sprintf(commit, 2)] = tb.objects[fmt.Sprintf(commit, 1)]
	expectRows(t, tb.at(2), whole(20))
}

func TestFilesBesideATableStayKnown(t *testing.T) {
	tb := newTable(t, true)
	tb.set("s3://lake/more/a.json", []byte(`{"id":0}`))
	for _, version := range []int{0, 1, 3} {
		format := auto.Structs[struct{ ID int64 }]()
		format.Delta = delta.Structs[struct{ ID int64 }]{At: delta.At{Version: new(int64(version))}}
		j := count(tb.lake, withoutNote(format), "s3://lake/more/")
		j.Input.Paths = append(j.Input.Paths, "s3://lake/delta/")
		want := whole(rowsAt[true][version])
		expectRows(t, j, [2]int{want[0] + 1, want[1]})
	}
}

func TestAPathIsATableOrPlainFilesForGood(t *testing.T) {
	withLog, plain := newTable(t, true), newTable(t, true)
	maps.DeleteFunc(withLog.objects, func(url string, _ []byte) bool { return strings.HasSuffix(url, "7.json") })
	maps.DeleteFunc(plain.objects, func(url string, _ []byte) bool { return strings.Contains(url, "_delta_log") })
	for _, order := range [][2]table{{withLog, plain}, {plain, withLog}} {
		before, after := order[0].anew(), order[1].anew()
		format := withoutNote(auto.Structs[struct{ ID int64 }]())
		upToRows(t, count(before.lake, format, "s3://lake/delta/"), 1000)
		after.set(statePlace, before.objects[statePlace])
		expectError(t, count(after.lake, format, "s3://lake/delta/"), incremental.ErrOtherJob, "as a table")
	}
}

// flat is a table of a user's, which knows nothing of growth.
type flat struct{ text.Lines }

func (f flat) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Lines.Layout(o, head)
	layout.Table.List = func(context.Context, tabular.TableRequest) iter.Seq2[inputformat.Object, error] {
		return func(yield func(inputformat.Object, error) bool) {
			yield(inputformat.Object{URL: dir + "a", Size: 4, ETag: inputformat.AnyETag, Table: tabular.TablePart{Format: "flat"}}, nil)
		}
	}
	return layout
}

func TestATableThatCannotTellItsGrowthIsRefused(t *testing.T) {
	l := newLake()
	l.add("a", 1)
	j := l.job()
	j.Input.Format = flat{}
	expectError(t, j, inputformat.ErrUnsupported, "what was added")
}

// mappedTable has two versions with a column mapping, then one that removes it, and then an append.
func mappedTable(t *testing.T) table {
	type mapped struct {
		ID int64 `parquet:"col-1"`
	}
	type plain struct {
		ID int64 `parquet:"id"`
	}
	tb, version := table{newLake(), true}, 0
	commit := func(actions ...string) {
		tb.set(fmt.Sprintf("s3://lake/delta/_delta_log/%020d.json", version), []byte(strings.Join(actions, "\n")))
		version++
	}
	add := func(name string, changesRows bool, data []byte) string {
		tb.set("s3://lake/delta/"+name, data)
		return fmt.Sprintf(`{"add":{"path":%q,"size":%d,"dataChange":%t}}`, name, len(data), changesRows)
	}
	metaData := func(mode, ofField string) string {
		schema := `{"type":"struct","fields":[{"name":"id","type":"long","metadata":{` + ofField + `}}]}`
		return fmt.Sprintf(`{"metaData":{"id":"t","schemaString":%q,"configuration":{"delta.columnMapping.mode":%q}}}`, schema, mode)
	}
	commit(`{"protocol":{"minReaderVersion":2}}`, metaData("name", `"delta.columnMapping.physicalName":"col-1"`), add("a", true, parquetOf(t, mapped{0}, mapped{1})))
	commit(add("b", true, parquetOf(t, mapped{2})))
	commit(metaData("none", ""), `{"remove":{"path":"a","dataChange":false}}`, `{"remove":{"path":"b","dataChange":false}}`, add("c", false, parquetOf(t, plain{0}, plain{1}, plain{2})))
	commit(add("d", true, parquetOf(t, plain{3})))
	return tb
}

func TestFilesFromBeforeAColumnMappingWasRemoved(t *testing.T) {
	for _, begin := range []func(table){
		func(tb table) { expectRows(t, tb.at(0), whole(2)) },
		func(tb table) { upToRows(t, tb.at(1), 2) },
	} {
		tb := mappedTable(t)
		begin(tb)
		expectError(t, tb.at(3), inputformat.ErrRewritten, "removes the column mapping, and older files are yet to be read; for one run, which reads those, set At.Version to 1")
		expectRows(t, tb.at(1), whole(3))
		expectRows(t, tb.at(3), whole(4))
	}
}

func TestAnOverwriteThatOnlyLeavesAManifestOut(t *testing.T) {
	for _, operation := range []string{"overwrite", "append"} {
		tb := newTable(t, false)
		expectRows(t, tb.at(6), whole(30))
		// The next step adds a manifest. Take the older one out of its list.
		lists := regexp.MustCompile(`"manifest-list":"([^"]*)"`).FindAllSubmatch(tb.objects[tb.metadata(7)], -1)
		url := string(lists[len(lists)-1][1])
		listed, err := lib.ReadManifestList(bytes.NewReader(tb.objects[url]))
		var list bytes.Buffer
		if err := errors.Join(err, lib.WriteManifestList(2, &list, listed[0].SnapshotID(), nil, new(int64(2)), 0, listed[:1])); err != nil {
			t.Fatal(err)
		}
		tb.set(url, list.Bytes())
		tb.set(tb.metadata(7), []byte(strings.NewReplacer(`"overwrite"`, strconv.Quote(operation), "total-data-files", "x").Replace(string(tb.objects[tb.metadata(7)]))))
		expectError(t, tb.at(7), inputformat.ErrRewritten, "overwrites rows")
	}
}

func TestAFileThatWasCompactedAndVacuumedBeforeItWasRead(t *testing.T) {
	tb := newTable(t, true)
	expectRows(t, tb.at(0), whole(10))
	live := map[string]bool{}
	for o := range tb.at(2).Input.ListStatus(t.Context()) {
		live[o.URL] = true
	}
	maps.DeleteFunc(tb.objects, func(url string, _ []byte) bool { return strings.Contains(url, "/delta/half=") && !live[url] })
	expectError(t, tb.at(2), inputformat.ErrNotFound, "to read the table anew, start with another state; to go on without its rows, set Skip.Missing")

	anew := tb.at(2)
	anew.State += "2"
	expectRows(t, anew, whole(20))
	without := tb.at(2)
	without.Input.Skip.Missing = true
	expectRows(t, without, whole(10))
	expectRows(t, tb.at(2), whole(10))
}
