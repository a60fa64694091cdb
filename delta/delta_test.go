package delta_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/tabular"
)

const written = "mem://lake/"

func TestEachVersionIsAsDeltaRsReadsIt(t *testing.T) {
	store := sample.Unzip(t, "testdata/tables.zip", written)
	truths, _ := filepath.Glob("testdata/*.jsonl")
	if len(truths) < 9 {
		t.Fatalf("only %q", truths)
	}
	for _, path := range truths {
		parts := strings.Split(filepath.Base(path), ".")
		n, _ := strconv.ParseInt(parts[1], 10, 64)
		want := string(sample.File(t, filepath.Base(path)))
		if got, err := read(t, store, delta.Rows{At: version(n)}, written+parts[0]); got != want || err != nil {
			t.Errorf("%s: %v, got\n%s", path, err, got)
		}
		if counted, err := sample.All(inputOf(store, delta.Count{At: version(n)}, written+parts[0])); len(counted) != strings.Count(want, "\n") {
			t.Errorf("%s: counted %d, %v", path, len(counted), err)
		}
	}
}

func TestStructs(t *testing.T) {
	type order struct {
		ID     int
		Day    time.Time
		Region *string
		Coupon string `parquet:",allowmissing"`
	}
	store := sample.Unzip(t, "testdata/tables.zip", written)
	day := time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC)
	orders, err := sample.All(inputOf(store, delta.Structs[order]{}, written+"orders", "id>=40"))
	slices.SortFunc(orders, func(a, b order) int { return a.ID - b.ID })
	if want := []order{{40, day, new("a b/c=d%"), "x"}, {41, day, nil, ""}}; !reflect.DeepEqual(orders, want) {
		t.Errorf("got %+v, %v", orders, err)
	}
	if orders, err := sample.All(inputOf(store, delta.Structs[order]{At: version(0)}, written+"orders")); len(orders) != 20 {
		t.Errorf("before there were coupons: got %d, %v", len(orders), err)
	}
	_, err = sample.All(inputOf(store, delta.Structs[struct{ Typo int }]{}, written+"orders"))
	if remedies := inputformat.Remedies(err); len(remedies) != 1 || !strings.Contains(remedies[0].Field, "allowmissing") {
		t.Errorf("got %v", err)
	}
}

// Each value of each column is asked for in every way. Statistics and partitions may spare files, but never a row.
func TestPruningLosesNoRow(t *testing.T) {
	store := sample.Unzip(t, "testdata/tables.zip", written)
	for _, table := range []struct {
		name string
		at   delta.At
	}{{"types", version(1)}, {"types", delta.At{}}, {"partitions", delta.At{}}} {
		format := delta.Rows{At: table.at}
		sample.CheckPruning(t, func() *inputformat.Input[tabular.Row] { return inputOf(store, format, written+table.name) }, "place.city", "place.geo.lat")
	}
}

func TestWherePrunesFiles(t *testing.T) {
	store := sample.Unzip(t, "testdata/tables.zip", written)
	for _, c := range []struct {
		table, where string
		files        int64
	}{
		{"orders", "day=2026-03-03", 2}, {"orders", "region='a b/c=d%'", 3}, {"orders", "region=__HIVE_DEFAULT_PARTITION__", 3}, {"orders", "id>40", 1},
		{"types", "at>2000-01-01", 1}, {"types", "price<1", 1}, {"types", "word=a", 0}, {"types", "tiny=__HIVE_DEFAULT_PARTITION__", 1},
	} {
		in := inputOf(store, delta.Count{}, written+c.table, c.where)
		if _, err := sample.All(in); err != nil || in.Stats().Listed != c.files || in.Stats().LeftOut == 0 {
			t.Errorf("%s: %+v, %v", c.where, in.Stats(), err)
		}
	}
	for _, where := range []string{"typo=1", "day=soon", "tags=a"} {
		for _, err := range inputOf(store, delta.Rows{}, written+"types", where).Splits(t.Context()) {
			if !errors.Is(err, inputformat.ErrUnsupported) {
				t.Errorf("%s: got %v", where, err)
			}
		}
	}
}

func TestFiltersSeeTheTablesPartitionsAndNotItsDirectories(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(structOf(column("id", "long", ""), column("day", "integer", "")), "", "day"),
		l.add("day=9/a", parquetOf(t, ids(1, 2)), `"partitionValues":{"day":"1"}`), l.add("day=1/b", parquetOf(t, ids(2, 3)), `"partitionValues":{"day":"9"}`))
	where, not := inputformat.Where, inputformat.Not
	for _, filter := range []inputformat.Filter{
		where("day=1"), not(where("day=9")), inputformat.Any(where("day<2"), inputformat.Include("c")),
		not(inputformat.Any(where("id>5"), inputformat.Include("day=1/*"))),
	} {
		in := inputOf(l.Store, delta.Rows{}, root)
		in.Filters = []inputformat.Filter{filter}
		if rows, err := sample.All(in); sample.Printed(rows) != `{"id":1,"day":1}`+"\n" {
			t.Errorf("got %v, %v", rows, err)
		}
	}
}

func TestThePlanNeedsNoListingOfDataAndNoHeads(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	for url, data := range sample.Unzip(t, "testdata/tables.zip", "s3://lake/") {
		srv.Put(url, data)
	}
	in := inputOf(srv.Store(), delta.Rows{}, "s3://lake/orders/")
	rows, err := sample.All(in)
	if stats := in.Stats(); err != nil || stats.Lists != 1 || stats.Heads != 1 || stats.Records != int64(len(rows)) || len(rows) != 40 {
		t.Errorf("%d rows, %v, %+v", len(rows), err, stats)
	}
}

func TestOnlyTheTablesFormatReadsItsSplits(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(idSchema, ""), l.addID(1))
	if _, err := sample.Spread(t, inputOf(l.Store, delta.Rows{}, root), parquet.Rows{}, 1); !errors.Is(err, inputformat.ErrBadSplit) {
		t.Errorf("got %v", err)
	}
	if _, err := sample.Spread(t, inputOf(l.Store, parquet.Rows{}, root+"1"), delta.Rows{}, 1); !errors.Is(err, inputformat.ErrBadSplit) {
		t.Errorf("got %v", err)
	}
	for split := range inputOf(l.Store, delta.Rows{}, root).Splits(t.Context()) {
		if text := jsonOf(split); !strings.HasPrefix(text, `{"version":2,`) {
			t.Errorf("got %s", text)
		}
	}
}

func TestAFileThatIsGoneOrReplacedIsAnError(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(idSchema, ""), l.addID(1))
	l.Store[root+"1"] = parquetOf(t, ids(0, 2))
	l.expectRefusal(delta.At{}, "changed")
	delete(l.Store, root+"1")
	l.expectRefusal(delta.At{}, "vacuumed")
}

func TestPaths(t *testing.T) {
	l := newLake(t)
	data := parquetOf(t, ids(1, 2))
	l.Store["mem://other/a b+c"], l.Store[root+"x:y=%"] = data, data
	add := func(path string) string { return fmt.Sprintf(`{"add":{"path":%q,"size":%d}}`, path, len(data)) }
	l.commit(protocol(), metaData(idSchema, ""), add("mem://other/a%20b+c"), add("x%3Ay=%25"), l.addID(2))
	l.commit(remove(root + "%32"))
	l.expectIDs(delta.At{}, 1, 1)
	for i, path := range []string{"file:///etc/hostname", "file:/etc/hostname", "/etc/hostname", "abfss://c@a/x"} {
		l.next = 2
		l.commit(add(path))
		l.expectRefusal(version(2), "not in its store")
		if i == 0 {
			l.commit(remove(path)).expectIDs(version(3), 1, 1)
		}
	}
	if _, err := read(t, l.Store, delta.Rows{}, "mem://lake/*"); err == nil || !strings.Contains(err.Error(), "glob") {
		t.Errorf("got %v", err)
	}
	in := inputOf(l.Store, delta.Rows{At: version(0)}, root)
	in.Paths = append(in.Paths, strings.TrimSuffix(root, "/"))
	if rows, err := sample.All(in); len(rows) != 3 {
		t.Errorf("a table that is named twice: got %v, %v", rows, err)
	}
}
