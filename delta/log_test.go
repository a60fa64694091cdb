package delta_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
)

type (
	checkpointRow struct {
		Protocol *protocolRow `parquet:"protocol"`
		MetaData *metaDataRow `parquet:"metaData"`
		Add      *addRow      `parquet:"add"`
		Sidecar  *sidecarRow  `parquet:"sidecar"`
	}
	protocolRow struct {
		MinReaderVersion int32 `parquet:"minReaderVersion"`
	}
	metaDataRow struct {
		SchemaString string `parquet:"schemaString"`
	}
	addRow struct {
		Path  string    `parquet:"path"`
		Size  int64     `parquet:"size"`
		Stats *statsRow `parquet:"stats_parsed"`
	}
	statsRow struct {
		MinValues idRow `parquet:"minValues"`
		MaxValues idRow `parquet:"maxValues"`
	}
	sidecarRow struct {
		Path        string `parquet:"path"`
		SizeInBytes int64  `parquet:"sizeInBytes"`
	}
)

var state = []checkpointRow{{Protocol: &protocolRow{1}}, {MetaData: &metaDataRow{idSchema}}}

func (l *lake) rowsOf(all ...int64) (rows []checkpointRow) {
	for _, id := range all {
		l.addID(id)
		rows = append(rows, checkpointRow{Add: &addRow{fmt.Sprint(id), int64(len(l.Store[root+fmt.Sprint(id)])), &statsRow{idRow{id}, idRow{id}}}})
	}
	return rows
}

func (l *lake) checkpoint(version int, ending string, data []byte) {
	l.Store[fmt.Sprintf("%s%020d.checkpoint.%s", logDir, version, ending)] = data
}

func TestCheckpoints(t *testing.T) {
	const id = "80a083e8-7026-4e79-81be-64bd76c43a11"
	sidecar := func(l *lake) sidecarRow {
		l.Store[logDir+"_sidecars/s 1.parquet"] = parquetOf(t, l.rowsOf(1, 2))
		return sidecarRow{"s%201.parquet", int64(len(l.Store[logDir+"_sidecars/s 1.parquet"]))}
	}
	for name, write := range map[string]func(*lake){
		"classic": func(l *lake) { l.checkpoint(5, "parquet", parquetOf(t, append(l.rowsOf(1, 2), state...))) },
		"multi-part": func(l *lake) {
			l.checkpoint(5, "0000000001.0000000002.parquet", parquetOf(t, l.rowsOf(1)))
			l.checkpoint(5, "0000000002.0000000002.parquet", parquetOf(t, append(l.rowsOf(2), state...)))
		},
		"V2 in Parquet": func(l *lake) {
			l.checkpoint(5, id+".parquet", parquetOf(t, append([]checkpointRow{{Sidecar: new(sidecar(l))}}, state...)))
		},
		"V2 in JSON": func(l *lake) {
			s := sidecar(l)
			l.checkpoint(5, id+".json", fmt.Appendf(nil, "%s\n%s\n{\"sidecar\":{\"path\":%q,\"sizeInBytes\":%d}}", protocol("v2Checkpoint"), metaData(idSchema, ""), s.Path, s.SizeInBytes))
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t)
			write(l)
			l.next = 6
			l.commit(remove("1"), l.addID(3), l.addID(2)).commit(`{"commitInfo":{}}`, `{"unknown":1}`)
			l.checkpoint(6, "0000000001.0000000002.parquet", parquetOf(t, state)) // its other part was never written
			l.checkpoint(7, "parquet", nil)
			for _, hint := range []string{`{"version":5}`, `{"version":2}`, `{"version":6}`, `{"version":99}`, `{"vers`, ""} {
				l.Store[logDir+"_last_checkpoint"] = []byte(hint)
				l.expectIDs(delta.At{}, 2, 3)
			}
			l.expectIDs(version(5), 1, 2)
			l.expectRefusal(version(4), "no version 4")
			l.expectRefusal(version(8), "no version 8")

			in := inputOf(l.Store, delta.Rows{At: version(5)}, root, "id=2")
			if rows, err := sample.All(in); len(rows) != 1 || in.Stats().LeftOut != 1 {
				t.Errorf("by the statistics in columns: %v, %v, %+v", rows, err, in.Stats())
			}
		})
	}
}

func TestAnAddThatHasLostItsPathIsRefused(t *testing.T) {
	type pathless struct {
		Path *string `parquet:"path"`
		Size int64   `parquet:"size"`
	}
	type row struct {
		Add *pathless `parquet:"add"`
	}
	l := newLake(t)
	l.checkpoint(5, "0000000001.0000000002.parquet", parquetOf(t, append(l.rowsOf(1), state...)))
	l.checkpoint(5, "0000000002.0000000002.parquet", parquetOf(t, []row{{&pathless{Size: 7}}}))
	for _, where := range [][]string{nil, {"id>0"}} { // under which statistics are read too
		if rows, err := sample.All(inputOf(l.Store, delta.Rows{}, root, where...)); rows != nil || !strings.Contains(fmt.Sprint(err), "has no path") {
			t.Errorf("%v: got %v, %v", where, rows, err)
		}
	}
}

func TestWhatIsRefusedComesBeforeAnyRow(t *testing.T) {
	for words, last := range map[string]string{
		`["catalogManaged" "future"]`: protocol("deletionVectors", "catalogManaged", "future"),
		"reader version 4":            `{"protocol":{"minReaderVersion":4}}`,
		`"orc"`:                       strings.Replace(metaData(idSchema, ""), "parquet", "orc", 1),
		`mode "other"`:                metaData(idSchema, `"delta.columnMapping.mode":"other"`),
		"has no physical name":        metaData(idSchema, `"delta.columnMapping.mode":"name"`),
		"interval day":                metaData(structOf(column("id", "long", ""), column("v", "interval day", "")), ""),
		"from long to string":         metaData(structOf(column("id", "string", `"delta.typeChanges":[{"fromType":"long","toType":"string"}]`)), ""),
		"is string in the table":      metaData(structOf(column("id", "string", "")), ""),
		`partitioned by "day"`:        metaData(idSchema, "", "day"),
		"schema is not":               metaData("[", ""),
		`storage type "x"`:            `{"add":{"path":"a","size":1,"deletionVector":{"storageType":"x"}}}`,
		"the metadata says 2":         `{"add":{"path":"a","size":1,` + strings.Replace(inline(1), `"cardinality":1`, `"cardinality":2`, 1) + `}}`,
		"commit is empty":             " ",
		"has no partition values":     metaData(structOf(column("id", "long", ""), column("day", "date", "")), "", "day"),
		"lacks columnMapping":         protocol() + "\n" + metaData(structOf(column("id", "long", `"delta.columnMapping.physicalName":"p"`)), `"delta.columnMapping.mode":"name"`),
		"has no size":                 `{"add":{"path":"a"}}`,
		"no URI":                      `{"add":{"path":"100%","size":1}}`,
		"has no path":                 `{"remove":{}}`,
		"Delta table cannot be read":  `{"add":{"path":"a",`,
	} {
		l := newLake(t)
		l.commit(protocol("columnMapping"), metaData(idSchema, ""), l.addID(1)).commit(last).expectRefusal(delta.At{}, words)
	}
	l := newLake(t)
	l.expectRefusal(delta.At{}, "no Delta table")
	l.commit(protocol(), l.addID(1)).expectRefusal(delta.At{}, "no metaData")
	l.commit(metaData(idSchema, ""))
	l.next++
	l.commit(l.addID(2)).expectRefusal(delta.At{}, "lacks the commit of version 2")
	l.expectIDs(version(1), 1)
	l.expectRefusal(delta.At{Version: new(int64(1)), Time: time.Unix(1, 0)}, "not both")
}

// datedStore gives version n of a table the time n·10 seconds.
type datedStore struct{ memstore.Store }

func (s datedStore) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	page, err := s.Store.List(ctx, req)
	for i, o := range page.Objects {
		page.Objects[i].Modified = time.Unix(10*int64(o.URL[len(o.URL)-len("0.json")]-'0'), 0)
	}
	return page, err
}

func TestTimeTravel(t *testing.T) {
	l := newLake(t)
	at := func(seconds int) string { return fmt.Sprintf(`{"commitInfo":{"inCommitTimestamp":%d000}}`, seconds) }
	l.commit(protocol(), metaData(idSchema, ""), l.addID(0)).commit(l.addID(1)).commit(l.addID(2))
	check := func(want map[int64]int) {
		t.Helper()
		for seconds, n := range want {
			rows, err := sample.All(inputOf(datedStore{l.Store}, delta.Rows{At: delta.At{Time: time.Unix(seconds, 0)}}, root))
			if len(rows) != n || errors.Is(err, inputformat.ErrNotFound) != (n == 0) {
				t.Errorf("at %d: got %d rows, %v", seconds, len(rows), err)
			}
		}
	}
	check(map[int64]int{-1: 0, 0: 1, 19: 2, 20: 3, 999: 3})
	l.commit(at(100), l.addID(3), metaData(idSchema,
		`"delta.enableInCommitTimestamps":"true","delta.inCommitTimestampEnablementVersion":"3","delta.inCommitTimestampEnablementTimestamp":"100000"`))
	l.commit(at(200), l.addID(4))
	check(map[int64]int{10: 2, 99: 3, 100: 4, 199: 4, 200: 5})
}

func TestTimeTravelIntoAGapOfTheLogIsRefused(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(idSchema, ""), l.addID(0))
	l.next = 2
	l.commit(l.addID(2)).checkpoint(2, "parquet", parquetOf(t, append(l.rowsOf(0, 1, 2), state...)))
	rows, err := sample.All(inputOf(datedStore{l.Store}, delta.Rows{At: delta.At{Time: time.Unix(15, 0)}}, root))
	if !errors.Is(err, inputformat.ErrNotFound) || !strings.Contains(err.Error(), "0 came before, and 2 after") {
		t.Errorf("got %v, %v", rows, err)
	}
	l.expectIDs(version(0), 0)
}

func TestMoreFilesThanThePlanHolds(t *testing.T) {
	l, rows := newLake(t), state
	for i := range 5000 {
		rows = append(rows, checkpointRow{Add: &addRow{Path: fmt.Sprint(i), Size: 1}})
	}
	l.checkpoint(0, "parquet", parquetOf(t, rows))
	l.next = 1
	plan := func() (n int, _ error) {
		in := inputOf(l.Store, delta.Rows{}, root)
		in.Memory = 2 << 20
		for split, err := range in.Splits(t.Context()) {
			if err != nil {
				return n, err
			}
			n += len(split.Ranges)
		}
		return n, nil
	}
	l.commit(remove("7"))
	if n, err := plan(); n != 4999 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
	l.commit(`{"add":{"path":"a"}}`)
	if n, err := plan(); n != 0 || !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("a fault at the end: got %d, %v", n, err)
	}
	var many []string
	for i := range 10_000 {
		many = append(many, remove(fmt.Sprint("gone", i)))
	}
	l.commit(many...)
	if _, err := plan(); !errors.Is(err, inputformat.ErrTooLarge) || inputformat.Remedies(err)[0].Field != "Memory" {
		t.Errorf("got %v", err)
	}
}

func TestTheMemoryThatAnErrorNamesHoldsTheWholeLog(t *testing.T) {
	manyCommits, manyFiles := newLake(t).commit(protocol(), metaData(idSchema, "")), []string{protocol(), metaData(idSchema, "")}
	for range 3000 {
		manyCommits.commit("{}")
	}
	for i := range 30_000 {
		manyFiles = append(manyFiles, remove(fmt.Sprint(i)))
	}
	for _, l := range []*lake{manyCommits, newLake(t).commit(manyFiles...)} {
		sample.FollowMemory(t, 1<<20, func() *inputformat.Input[tabular.Row] { return inputOf(l.Store, delta.Rows{}, root) })
	}
}
