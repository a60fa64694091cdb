package roottest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

// The LISTs that look for markers, for a whole bucket and for a directory in it.
const probesOfABucket, probes = 3, 4

const someUUID = "313e00de-2c1f-4401-b4cb-815cb36969b1"

// files maps keys to contents.
type files map[string]string

// plain returns files that each hold their own key.
func plain(keys ...string) files {
	f := files{}
	for _, key := range keys {
		f[key] = key
	}
	return f
}

func (f files) with(key, data string) files {
	f = maps.Clone(f)
	f[key] = data
	return f
}

func (f files) serve(t testing.TB, pageSize int) *s3test.Server {
	srv := lake(t)
	srv.SetNetwork(s3test.Network{PageSize: pageSize})
	for key, data := range f {
		srv.Put("s3://lake/"+key, []byte(data))
	}
	return srv
}

func (f files) input(paths ...string) *input {
	store := memstore.Store{}
	for key, data := range f {
		store["s3://lake/"+key] = []byte(data)
	}
	in := &input{Store: store, Format: text.Lines{}}
	for _, path := range paths {
		in.Paths = append(in.Paths, "s3://lake/"+path)
	}
	return in
}

// batch returns a file of a sink's log.
func batch(urls ...string) string {
	lines := []string{"v1"}
	for _, url := range urls {
		lines = append(lines, `{"path":"`+url+`","size":11,"isDir":false,"modificationTime":1,"blockReplication":1,"blockSize":33554432,"action":"add"}`)
	}
	return strings.Join(lines, "\n")
}

// refusal checks that a listing is refused with some words, and returns the objects before that.
func refusal(t *testing.T, in *input, says string) []inputformat.Object {
	t.Helper()
	objects, err := collect(in.ListStatus(t.Context()))
	advisesRaw := slices.ContainsFunc(inputformat.Remedies(err), func(r inputformat.Remedy) bool { return r.Field == "Raw" })
	if !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), says) || !advisesRaw {
		t.Errorf("%q: got %d objects and %v, want a refusal that says %q", in.Paths, len(objects), err, says)
	}
	return objects
}

func refusedAtOnce(t *testing.T, in *input, says string) {
	t.Helper()
	if objects := refusal(t, in, says); len(objects) > 0 {
		t.Errorf("%q: %s came before the refusal", in.Paths, objects[0].URL)
	}
}

var tableMarkers = map[string]string{
	"_delta_log/0.json": "Delta table (it has _delta_log/)", ".hoodie/hoodie.properties": "Hudi", "metadata/v1.metadata.json": "Iceberg",
}

func TestTablesAreRefusedHoweverTheyAreReached(t *testing.T) {
	data := []string{"db/t/0/day=1/a", "db/t/0/day=2/a", "db/t/1", "db/t/2", "db/t/3"}
	for marker, says := range tableMarkers {
		table := plain(append(data, "db/t/"+marker)...)
		for _, pageSize := range []int{2, 1000} {
			srv := table.serve(t, pageSize)
			for path := range strings.FieldsSeq("db/t db/t/ db/t/0/day=1/ db/t/0/*/a db/t/[12] db/t/1* db/*/0/ db/*/1* db/{t,u}/0/day=2") {
				refusedAtOnce(t, lakeInput(srv, path), says)
			}
			for _, filter := range []inputformat.Filter{inputformat.Where("day=2"), inputformat.Include("a"), inputformat.Exclude("metadata", "_*")} {
				for _, path := range []string{"db/t/", "db/"} {
					in := lakeInput(srv, path)
					in.Filters = []inputformat.Filter{filter}
					refusal(t, in, says)
				}
			}
			shallow, hidden, raw := lakeInput(srv, "db/t"), lakeInput(srv, "db"), lakeInput(srv, "db/t/[0-9]")
			shallow.Shallow, hidden.Hidden, raw.Raw = true, true, true
			refusedAtOnce(t, shallow, says)
			refusal(t, hidden, says)
			equal(t, listed(t, raw), data)
			equal(t, listed(t, lakeInput(srv, "db/t/1")), data[2:3])

			log, _, _ := strings.Cut(marker, "/")
			equal(t, listed(t, lakeInput(srv, "db/t/"+log)), []string{"db/t/" + marker})
			equal(t, listed(t, lakeInput(srv, "db/*/"+log+"/*")), []string{"db/t/" + marker})
		}
		refusedAtOnce(t, table.input(""), says)
		refusedAtOnce(t, table.with("other/_SUCCESS", "").input("other/", "db/t/"), says)

		beside := table.with("db/u/a", "a").input("db/")
		beside.Filters = []inputformat.Filter{inputformat.Exclude("t")}
		equal(t, listed(t, beside), []string{"db/u/a"})
	}
}

func TestALaterPathIsProbedIfOnePageDoesNotShowIt(t *testing.T) {
	srv := plain("a/_SUCCESS", "t/1", "t/2", "t/3", "t/_delta_log/0.json").serve(t, 2)
	refusedAtOnce(t, lakeInput(srv, "a/", "t/"), "Delta")
}

func TestAnEmptyObjectMayStandForADirectoryInATable(t *testing.T) {
	refusal(t, plain("t/_delta_log/0.json", "t/k=1/a").with("t/k=1", "").input("t/k=1"), "Delta")
}

func TestNestedParquetTablesAreRefusedBeforeTheirFirstFile(t *testing.T) {
	srv := plain("db/t/data/1.parquet", "db/t/data/2.parquet", "db/t/data/3.parquet", "db/t/metadata/v1.metadata.json").serve(t, 2)
	refusedAtOnce(t, lakeInput(srv, "db/"), "Iceberg")
}

func TestAMarkerIsFoundInADirectoryThatIsLeaptOver(t *testing.T) {
	in := lakeInput(plain("db/t/data/a", "db/t/metadata/a.stats", "db/t/metadata/v1.metadata.json").serve(t, 2), "db/")
	in.Filters = []inputformat.Filter{inputformat.Exclude("metadata")}
	refusedAtOnce(t, in, "Iceberg")
}

func TestAGlobFindsOneTableOrSinkAmongManyDirectories(t *testing.T) {
	for _, dir := range []string{"db/t%02d/", "db/day=%02d/", "db/%02d/"} {
		f, lone := files{}, fmt.Sprintf(dir, 40)
		for i := range 50 {
			f[fmt.Sprintf(dir, i)+"k=1/a"] = "row"
		}
		if objects := refusal(t, f.with(lone+"_delta_log/0.json", "{}").input("db/*/k=1/"), "Delta"); len(objects) != 40 {
			t.Errorf("%s: refused after %d objects, want 40", dir, len(objects))
		}
		sink := f.with(lone+"k=1/aborted", "row").with(lone+"_spark_metadata/0", batch(lone+"k=1/a"))
		equal(t, listed(t, sink.input("db/*/k=1/a*")), slices.Sorted(maps.Keys(f)))
	}
}

func TestHiveTransactions(t *testing.T) {
	for path := range strings.FieldsSeq(`base_0000002/000000_0 delta_0000001_0000001_0000/a delta_0000001_0000004/a
		delete_delta_0000003_0000003_0001/bucket_00000 base_1234567_v0000031/a delta_1234567_1234567_0000/000000_0
		delta_20240101_20240131/bucket_00001_0 base_-9223372036854775808/bucket_00000 delta_0000001_0000001_0000/HIVE_UNION_SUBDIR_1/a`) {
		table := plain("t/k=1/000000_0", "t/k=1/"+path)
		dir, _, _ := strings.Cut(path, "/")
		for _, input := range []string{"", "t/", "t/k=1/" + dir, "t/*/[bd]*/"} {
			refusedAtOnce(t, table.input(input), "t/: unsupported data: this is a transactional Hive table (it has "+dir)
		}
		equal(t, listed(t, table.input("t/k=1/"+path)), []string{"t/k=1/" + path})
		equal(t, listed(t, table.with("t/k=1/notes/a", "a").input("t/k=1/notes/")), []string{"t/k=1/notes/a"})
	}
}

func TestOrdinaryDirectoriesJustRead(t *testing.T) {
	keys := strings.Fields(`t/a t/base_1/a t/base_1234567/a t/base_20240101/000000_0 t/base_prices/a t/delta_1704067200_1704153600/000000_0
		t/delta_2024/a t/delta_20240101_20240131/000000_0 t/delta_20240101_20240131_0001/a t/delta_log/0.json t/metadata/a-m1.avro
		t/metadata/export.metadata.json t/part-0-tid-5-a t/x_delta_log/a`)
	f := plain(append(keys, "t/_SUCCESS", "t/_started_by_me", "t/_committed_rows", "t/_delta_log", "t/_temporary/_delta_log/0.json")...)
	for _, pageSize := range []int{1, 1000} {
		srv := f.serve(t, pageSize)
		for _, path := range []string{"", "t", "t/*"} {
			equal(t, listed(t, lakeInput(srv, path)), keys)
		}
	}
	in := &input{Store: memstore.Store{"mem://metadata/v1.metadata.json": nil, "mem://b/a": nil}, Paths: []string{"mem://metadata/", "mem://b/"}}
	equal(t, listed(t, in), []string{"mem://metadata/v1.metadata.json", "mem://b/a"})
}

// sparkSink has the names and the escapes that Spark 4.1 writes. It was moved from "sink one".
func sparkSink() (_ files, committed []string) {
	const was = "file:///warehouse/sink%20one/"
	committed = []string{"s/k=a b/part-0.json", "s/k=a b/part-2.json", "s/k=p%3Aq/part-3.json", "s/k=x%2Fy%25+é/part-1.json", "s/k=z/part-4.json"}
	return plain(append(committed, "s/k=z/part-0.json", "s/k=z/part-5.json", "s/k=zz/part-6.json", "s/checkpoint/offsets/0")...).
		with("s/_spark_metadata/8", "not read, since it was compacted").
		with("s/_spark_metadata/9.compact", batch(was+"k=a%20b/part-0.json", was+"k=x%252Fy%2525+é/part-1.json", was+"k=a%20b/part-2.json")).
		with("s/_spark_metadata/10", batch(was+"k=p%253Aq/part-3.json", was+"k=z/part-5.json")).
		with("s/_spark_metadata/11", batch()).
		with("s/_spark_metadata/12", batch(was+"k=z/part-4.json")+"\n"+`{"path":"`+was+`k=z/part-5.json","action":"delete"}`).
		with("s/_spark_metadata/.13.tmp", batch(was+"k=zz/part-6.json")), committed
}

func TestASinkIsReadByItsLog(t *testing.T) {
	f, all := sparkSink()
	for _, pageSize := range []int{1, 3, 1000} {
		srv := f.serve(t, pageSize)
		for paths, want := range map[string][]string{
			"":                      all,
			"s":                     all,
			"s/k=*/part-*":          all,
			"*/k=z/":                all[4:],
			"s/k=z|s/k=a b":         {all[4], all[0], all[1]},
			"s/k=zz/part-6.json":    {"s/k=zz/part-6.json"},
			"s/k=z|s/*/*6.json":     all[4:],
			"s/checkpoint":          {"s/checkpoint/offsets/0"},
			"s/*/offsets":           {"s/checkpoint/offsets/0"},
			"s/_spark_metadata/1?":  {"s/_spark_metadata/10", "s/_spark_metadata/11", "s/_spark_metadata/12"},
			"s|s/checkpoint":        append([]string{"s/checkpoint/offsets/0"}, all...),
			"s/|s/k=zz/part-6.json": append(slices.Clone(all), "s/k=zz/part-6.json"),
		} {
			t.Run(paths, func(t *testing.T) { equal(t, listed(t, lakeInput(srv, strings.Split(paths, "|")...)), want) })
		}
	}
	refusal(t, f.input("s/k=zz/"), "no other matches")
	in := f.input("s/k=z/")
	equal(t, texts(mustCollect(t, in.Records(t.Context()))), all[4:])
	if got := in.Stats(); got.LeftOut != 2 || got.Listed != 1 || got.Gets != 4+1 {
		t.Errorf("got %+v, want 2 left out, and a GET for each of 4 batches and 1 file", got)
	}
}

func TestASinkMayBeAPartition(t *testing.T) {
	f := plain("t/day=1/part-0", "t/day=1/part-1", "t/day=2/part-1").with("t/day=1/_spark_metadata/0", batch("s3a://old/day=7/part-0"))
	equal(t, listed(t, f.input("t")), []string{"t/day=1/part-0", "t/day=2/part-1"})
}

func TestTheNearestSinkDecides(t *testing.T) {
	f := plain("t/day=1/part-0", "t/day=2/part-1", "t/day=2/part-2", "t/errors/part-3").
		with("t/_spark_metadata/0", batch("s3a://lake/t/day=1/part-0")).
		with("t/day=2/_spark_metadata/0", batch("s3a://lake/t/day=2/part-1")).
		with("t/errors/_spark_metadata/0", batch("s3a://lake/t/errors/part-3"))
	equal(t, listed(t, f.input("t/")), []string{"t/day=1/part-0", "t/day=2/part-1", "t/errors/part-3"})
	equal(t, listed(t, f.input("t/day=2/")), []string{"t/day=2/part-1"})
}

func TestALargeSinkBelowThePathIsReadByItsLog(t *testing.T) {
	want := []string{"db/s/Day=1/0-" + someUUID, "db/s/Day=1/2-" + someUUID}
	f := plain(append(want, "db/s/Day=1/1-"+someUUID)...).with("db/s/_spark_metadata/0", batch(want...))
	equal(t, listed(t, lakeInput(f.serve(t, 2), "db/")), want)
}

func TestHivesOlderFilesAreRefusedUnderANarrowGlob(t *testing.T) {
	refusedAtOnce(t, lakeInput(plain("t/000000_0", "t/000001_0", "t/000002_0", "t/base_0000002/000000_0").serve(t, 2), "t/0*"), "transaction")
}

func TestALogThatCannotBeReadIsARefusal(t *testing.T) {
	f, _ := sparkSink()
	for says, broken := range map[string]files{
		"batch 13 is missing":                    f.with("s/_spark_metadata/14", batch()),
		"batch 0 is missing":                     plain("s/a", "s/_spark_metadata/.0.tmp"),
		`file 11: its version is "v2"`:           f.with("s/_spark_metadata/11", "v2"),
		`file 11: its version is ""`:             f.with("s/_spark_metadata/11", ""),
		"file 11: unexpected end":                f.with("s/_spark_metadata/11", batch("a")[:20]),
		`the action "move"`:                      f.with("s/_spark_metadata/11", "v1\n"+`{"path":"a","action":"move"}`),
		"file _committed_1: invalid":             plain("s/_committed_1", "s/a"),
		`file _committed_1: it has no list "add`: plain("s/a").with("s/_committed_1", "{}"),
	} {
		in := broken.input("s")
		in.Skip = inputformat.Skip{Corrupt: true, Missing: true}
		refusedAtOnce(t, in, says)
	}
}

func TestALongLogNeedsMemory(t *testing.T) {
	var urls []string
	for i := range 20_000 {
		urls = append(urls, fmt.Sprint("s3://lake/s/part-", i))
	}
	f := plain("s/part-19999", "s/part-20000").with("s/_spark_metadata/0", batch(urls...))
	small, larger := f.input("s"), f.input("s")
	small.Memory, larger.Memory = 1<<20, 2<<20
	refusedAtOnce(t, small, "set Memory")
	equal(t, listed(t, larger), []string{"s/part-19999"})
}

func TestARecordThatComesLateIsARefusalWhoseAdviceWorks(t *testing.T) {
	for _, f := range []files{
		plain("db/t/1", "db/t/2", "db/t/3").with("db/t/_spark_metadata/0", batch("s3://lake/db/t/2", "s3://lake/db/t/3")),
		plain("db/t/1", "db/t/2", "db/t/3").with("db/t/_committed_1", `{"added":[],"removed":["1"]}`),
	} {
		srv := f.serve(t, 2)
		refusal(t, lakeInput(srv, "db/"), "give this directory as a path of its own, before any that holds it")
		equal(t, listed(t, lakeInput(srv, "db/t/", "db/")), []string{"db/t/2", "db/t/3"})
		equal(t, listed(t, f.input("db/")), []string{"db/t/2", "db/t/3"})
	}
}

// databricks returns a directory that several jobs have written to.
func databricks(dir string) (_ files, committed []string) {
	committed = []string{dir + "part-0-tid-3-a", dir + "part-0-tid-6-vacuumed", dir + "theirs"}
	others := []string{dir + "old", dir + "part-0-tid-1-open", dir + "part-0-tid-2-overwritten", dir + "part-0-tid-3-retried", dir + "part-0-tid-4-cancelled"}
	f := plain(append(others, committed...)...)
	for name, data := range map[string]string{
		"_SUCCESS": "", "_started_1": "", "_started_3": "", "_started_4": "", "_committed_4": "",
		"_committed_2":       `{"added":["part-0-tid-2-overwritten"],"removed":[]}`,
		"_committed_3":       `{"added":["part-0-tid-3-a"],"removed":["old","part-0-tid-2-overwritten"]}`,
		"_committed_vacuum5": `{"added":[],"removed":["_committed_6","_committed_vacuum5"]}`,
	} {
		f[dir+name] = data
	}
	return f, committed
}

func TestDatabricksCommits(t *testing.T) {
	f, all, parts := files{}, []string(nil), []string(nil)
	for i := range 12 {
		more, committed := databricks(fmt.Sprintf("t/k=%02d/", i))
		maps.Copy(f, more)
		all, parts = append(all, committed...), append(parts, committed[:2]...)
	}
	for _, pageSize := range []int{2, 1000} {
		srv := f.serve(t, pageSize)
		for path, want := range map[string][]string{"t": all, "t/*/part-*": parts, "t/k=00": all[:3], "t/k=00/[ot]*": all[2:3], "t/k=00/o*": nil} {
			equal(t, listed(t, lakeInput(srv, path)), want)
		}
	}
	equal(t, listed(t, f.with("t/k=00/sub/a", "a").input("t/k=00/sub", "t/k=00")), append([]string{"t/k=00/sub/a"}, all[:3]...))
	in := f.input("t/")
	listed(t, in)
	if got := in.Stats(); got.Lists != 1+probes+12 || got.Gets != 12*3 || got.LeftOut != int64(len(f)-len(all)) {
		t.Errorf("got %+v, want a LIST for each directory and a GET for each commit", got)
	}
}

func TestOnUncommittedIsToldOnceOfEachDirectory(t *testing.T) {
	f, want := databricks("b/")
	maps.Copy(f, plain("d/1", "d/2", "d/_delta_log/0.json", "h/k=1/base_0000001/a", "h/k=2/base_0000001/a", "ok/part-0-tid-1-a", "ok/_started_1"))
	f["ok/_committed_1"] = `{"added":["part-0-tid-1-a"],"removed":[]}`
	in := lakeInput(f.serve(t, 2), "d/1*", "")
	var told []string
	in.OnUncommitted = func(found *inputformat.Error) error {
		told = append(told, fmt.Sprint(found.URL, errors.Is(found, inputformat.ErrUnsupported)))
		return nil
	}
	equal(t, listed(t, in), slices.Concat([]string{"d/1"}, want, []string{"d/2", "h/k=1/base_0000001/a", "h/k=2/base_0000001/a", "ok/part-0-tid-1-a"}))
	equal(t, told, []string{"s3://lake/d/true", "s3://lake/b/false", "s3://lake/h/true"})

	in = f.input("b/")
	in.OnUncommitted = func(found *inputformat.Error) error { return found }
	if _, err := collect(in.ListStatus(t.Context())); !strings.Contains(fmt.Sprint(err), "left out") {
		t.Errorf("got %v, want the function's error", err)
	}
}

// guarded fails the listings outside a prefix, and every Get.
type guarded struct {
	inputformat.Store
	prefix string
	err    error
}

func (s guarded) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	if !strings.HasPrefix(req.Prefix, s.prefix) {
		return inputformat.Page{}, s.err
	}
	return s.Store.List(ctx, req)
}

func (s guarded) Get(context.Context, inputformat.Object, int64, int64) (io.ReadCloser, error) {
	return nil, s.err
}

func TestOnlyADenialExcusesAProbe(t *testing.T) {
	f, _ := sparkSink()
	guard := func(prefix string, err error) *input {
		in := f.input("s/k=zz/")
		in.Store = guarded{in.Store, "s3://lake/" + prefix, err}
		return in
	}
	equal(t, listed(t, guard("s/k=zz/", inputformat.ErrDenied)), []string{"s/k=zz/part-6.json"})
	refusedAtOnce(t, guard("", inputformat.ErrDenied), "access denied")
	for _, prefix := range []string{"s/k=zz/", ""} {
		synctest.Test(t, func(t *testing.T) {
			objects, err := collect(guard(prefix, inputformat.ErrUnavailable).ListStatus(t.Context()))
			if len(objects) > 0 || !errors.Is(err, inputformat.ErrUnavailable) {
				t.Errorf("got %d objects and %v", len(objects), err)
			}
		})
	}
}

func TestLocalDirectoriesAreKeptToWhatWasCommitted(t *testing.T) {
	dir := t.TempDir()
	f, all := sparkSink()
	for key, data := range f.with("d/k=1/0", "row").with("d/_delta_log/0.json", "{}") {
		path := filepath.Join(dir, key)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(data), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	at := func(path string) *input {
		return &input{Store: local.Store{}, Format: text.Lines{}, Paths: []string{dir + path}}
	}
	refusedAtOnce(t, at(""), "Delta")
	if err := os.Symlink("loop", dir+"/loop"); err != nil {
		t.Fatal(err)
	}
	refusedAtOnce(t, at("/d/k=1"), "Delta")
	equal(t, texts(mustCollect(t, at("/s").Records(t.Context()))), all)
	equal(t, texts(mustCollect(t, at("/s/k=z").Records(t.Context()))), all[4:])
}

func TestProbesAreFewForEachPath(t *testing.T) {
	f := files{}
	var named, dirs []string
	for i := range 200 {
		dir := fmt.Sprintf("a/t/day=%03d/", i)
		f[dir+"hour=1/part-0-"+someUUID+".parquet"], f[dir+"metadata/a"] = "row", "row"
		named, dirs = append(named, dir+"metadata/a"), append(dirs, dir)
	}
	for _, c := range []struct {
		paths []string
		want  int64
	}{
		{[]string{"a/t/"}, 3 + 2},
		{named, 0},
		{dirs, 3 + 3},
		{[]string{"a/t/day=*/hour=1/"}, 1 + 2 + 200*2}, // each day is passed through, and has a metadata/ to look into
	} {
		in, raw := f.input(c.paths...), f.input(c.paths...)
		raw.Raw = true
		equal(t, listed(t, in), listed(t, raw))
		got, least := in.Stats(), raw.Stats()
		if got.Lists-least.Lists != c.want || got.Heads != least.Heads || got.Gets != 0 {
			t.Errorf("%s: %+v, want %d LISTs more than %+v", c.paths[0], got, c.want, least)
		}
	}
}

func TestProbesRunBesideTheFirstPage(t *testing.T) {
	for _, paths := range [][]string{{"a/b/t/"}, {"a/b/t/k=1/", "a/b/t/k=2/"}, {"a/b/t/{k=1,k=2}/p*"}} {
		synctest.Test(t, func(t *testing.T) {
			in := plain("a/b/t/k=1/p", "a/b/t/k=2/p").input(paths...)
			in.Store = &slowPages{Store: in.Store}
			began, waited := time.Now(), time.Duration(0)
			for range in.ListStatus(t.Context()) {
				waited = time.Since(began)
				break
			}
			if waited != 80*time.Millisecond {
				t.Errorf("%s: the first object took %v of a fake clock, which is not one request", paths, waited)
			}
		})
	}
}

// Wherever the markers sort and the pages end, a listing is right or is refused.
func TestNoListingSucceedsWithUncommittedFiles(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		f, hasTable := files{}, false
		var want []string
		for _, dir := range rapid.SliceOfNDistinct(rapid.StringMatching(`db/[0Aaz]{1,2}/`), 1, 6, rapid.ID).Draw(r, "dirs") {
			names := rapid.SliceOfNDistinct(rapid.StringMatching(`([Kk]=[12]/)?[0Aaz]`), 2, 12, rapid.ID).Draw(r, "names")
			for _, name := range names {
				f[dir+name] = "row"
			}
			switch rapid.IntRange(0, 8).Draw(r, "writer") {
			case 0:
				f[dir+rapid.SampledFrom(slices.Sorted(maps.Keys(tableMarkers))).Draw(r, "marker")], hasTable = "{}", true
			case 1, 2, 3:
				f[dir+"orphan"], f[dir+"0rphan"], f[dir+"_spark_metadata/0"] = "row", "row", batch(names...)
			case 4, 5, 6:
				f[dir+"old"], f[dir+"0ld"], f[dir+"_committed_1"] = "row", "row", `{"added":[],"removed":["old","0ld"]}`
			}
			for _, name := range names {
				want = append(want, dir+name)
			}
		}
		slices.Sort(want)
		srv := f.serve(t, rapid.IntRange(1, 20).Draw(r, "page"))
		objects, err := collect(lakeInput(srv, rapid.SampledFrom([]string{"db/", "db/*/", "db/*/**", "db/*/[0AKakoz]*"}).Draw(r, "path")).ListStatus(t.Context()))
		var got []string
		for _, o := range objects {
			got = append(got, strings.TrimPrefix(o.URL, "s3://lake/"))
		}
		if !errors.Is(err, inputformat.ErrUnsupported) && (err != nil || hasTable || !slices.Equal(got, want)) {
			r.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestAnOrdinaryKeyCostsNoAllocation(t *testing.T) {
	allocations := func(raw bool) float64 {
		return testing.AllocsPerRun(1, func() {
			in := &input{Store: endless{objects: 900}, Paths: []string{"mem://b/"}, Raw: raw}
			mustCollect(t, in.ListStatus(t.Context()))
		})
	}
	if more := allocations(false) - allocations(true); more > 450 {
		t.Errorf("looking for markers among 900 keys took %v allocations", more)
	}
}
