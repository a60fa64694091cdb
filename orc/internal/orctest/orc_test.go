// Package orctest_test has the tests of package orc. Those read Parquet too, whose modules would otherwise be in each user's go.sum.
package orctest_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

const mixedRows = 4300

// named returns the names of the files in testdata that match a pattern, of which there must be so many.
func named(t testing.TB, pattern string, want int) []string {
	names, _ := filepath.Glob("testdata/" + pattern)
	if len(names) != want {
		t.Fatalf("found %q", names)
	}
	for i := range names {
		names[i] = filepath.Base(names[i])
	}
	return names
}

func mixedFiles(t testing.TB) []string { return named(t, "mixed.*.orc", 6) }

func input[T any](format inputformat.Format[T], data []byte, where ...string) *inputformat.Input[T] {
	in := sample.Input(format, "a.orc", data)
	for _, condition := range where {
		in.Filters = append(in.Filters, inputformat.Where(condition))
	}
	return in
}

// lines returns rows as JSON, in their order.
func lines(rows []tabular.Row) string {
	var text []byte
	for _, row := range rows {
		text = append(row.AppendJSON(text), '\n')
	}
	return string(text)
}

// truth returns the rows that the mixed files must give, from the Parquet file that they were made of.
func truth(t testing.TB, columns []string, where ...string) []tabular.Row {
	rows, err := sample.All(input(parquet.Rows{Columns: columns}, sample.File(t, "mixed.parquet"), where...))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func expectError(t *testing.T, err, kind error, says string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(fmt.Sprint(err), says) {
		t.Errorf("got %v, want %v with %q", err, kind, says)
	}
}

func TestEveryWriterGivesTheSameRows(t *testing.T) {
	want := lines(truth(t, nil))
	for _, name := range mixedFiles(t) {
		for _, workers := range []int{1, 4} {
			in := input(orc.Rows{}, sample.File(t, name))
			in.Workers = workers
			if got, err := sample.All(in); err != nil || len(got) != mixedRows || lines(got) != want {
				t.Errorf("%s on %d workers: got %d rows, %v", name, workers, len(got), err)
			}
		}
	}
}

func TestSomeColumnsAreReadInSplitsAndFromCheckpoints(t *testing.T) {
	columns := []string{"addr.geo.name", "items.sizes", "price", "text"}
	want := sample.Printed(truth(t, columns))
	for _, name := range mixedFiles(t) {
		in := input(orc.Rows{Columns: columns}, sample.File(t, name))
		in.SplitSize = 20_000
		if got, err := sample.Spread(t, in, in.Format, 1111); err != nil || sample.Printed(got) != want {
			t.Errorf("%s: got %d rows, %v", name, len(got), err)
		}
	}
}

func TestAnyCutGivesEachRowOnce(t *testing.T) {
	type row struct{ ID int64 }
	if err := formattest.Check(orc.Batches[struct{ ID []int64 }]{Size: 400}, "a.orc", sample.File(t, "mixed.arrow-zstd.orc")); err != nil {
		t.Error(err)
	}
	if err := formattest.Check(orc.Structs[row]{}, "a.orc", sample.File(t, "union.orc")); err != nil {
		t.Error(err)
	}
}

func TestStructsAreAsInParquet(t *testing.T) {
	type row struct {
		Number int `orc:"id" parquet:"id"`
		Tiny   *int8
		Price  float64
		Wide   *tabular.Decimal
		At     time.Time
		Word   string
		Labels map[string]*int
		Items  []*struct{ Sizes []int16 }
		Addr   *struct{ Geo *struct{ Lat *float64 } }
	}
	want, _ := sample.Read(parquet.Structs[row]{}, "a.parquet", sample.File(t, "mixed.parquet"))
	for _, name := range mixedFiles(t) {
		// As Hive names its files.
		if got, err := sample.Read(auto.Structs[row](), "000000_0", sample.File(t, name)); err != nil || len(got) != mixedRows || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %d rows, %v", name, len(got), err)
		}
	}
}

func TestATimestampIsWhatTheWritersClockShowed(t *testing.T) {
	for _, name := range named(t, "times.spark-*.orc", 5) {
		rows, err := sample.Read(orc.Rows{}, name, sample.File(t, name))
		if err != nil || len(rows) != 15 {
			t.Fatalf("%s: got %d rows, %v", name, len(rows), err)
		}
		for _, row := range rows {
			text := row.Get("text").(string)
			if fmt.Sprint(row.Get("local").(tabular.LocalTime)) != text || fmt.Sprint(row.Get("day")) != text[:len(time.DateOnly)] {
				t.Errorf("%s: got %v", name, row)
			}
			for _, condition := range []string{"local='" + text + "'", "day=" + text[:len(time.DateOnly)]} {
				if found, err := sample.All(input(orc.Count{}, sample.File(t, name), condition)); len(found) == 0 {
					t.Errorf("%s: no row has %s: %v", name, condition, err)
				}
			}
		}
	}
}

func TestTimestampsFromPyarrow(t *testing.T) {
	want, _ := sample.Read(orc.Rows{}, "a.orc", sample.File(t, "times.spark-UTC.orc"))
	rows, err := sample.Read(orc.Rows{}, "a.orc", sample.File(t, "times.arrow.orc"))
	if err != nil || len(rows) != len(want)-2 {
		t.Fatalf("got %d rows, %v", len(rows), err)
	}
	for i, row := range rows {
		text := want[i+2].Get("text").(string)
		if tabular.Text(row.Get("local")) != text || tabular.Text(row.Get("instant").(time.Time)) != text+"Z" {
			t.Errorf("got %v, want %s", row, text)
		}
	}
}

func TestOddFiles(t *testing.T) {
	for name, want := range map[string]string{
		"union.orc":     `{"id":0,"either":7} {"id":1,"either":"a"} {"id":2,"either":null} {"id":3,"either":[1.5]} {"id":4,"either":-1}`,
		"value.orc":     `{"value":5} {"value":-6}`,
		"iceberg.orc":   `{"id":1,"key":"00000000-0000-0000-0000-0000000000ff","clock":"01:00:00.000001"}`,
		"like-text.orc": `{"name":"Alice and Bob, and so on"}`,
		"no-rows.orc":   "",
		"blank.orc":     "",
	} {
		got, err := sample.Read(auto.Rows(tabular.Choice{}), "000000_0", sample.File(t, name))
		if text := strings.ReplaceAll(strings.TrimSpace(lines(got)), "\n", " "); err != nil || text != want {
			t.Errorf("%s: got %s, %v", name, text, err)
		}
	}
	if got, err := sample.All(input(orc.Rows{}, sample.File(t, "union.orc"), "id>=3")); lines(got) != `{"id":3,"either":[1.5]}`+"\n"+`{"id":4,"either":-1}`+"\n" {
		t.Errorf("after some unions were passed over: got %v, %v", got, err)
	}
	if got, err := sample.All(input(orc.Structs[struct{ ID int }]{}, sample.File(t, "blank.orc"), "id>3")); err != nil || len(got) > 0 {
		t.Errorf("a file with no rows and no columns: got %v, %v", got, err)
	}
}

func TestWhatIsRefused(t *testing.T) {
	_, err := sample.Read(orc.Rows{}, "a.orc", sample.File(t, "lzo.orc"))
	expectError(t, err, inputformat.ErrUnsupported, "codec LZO")
	_, err = sample.Read(orc.Rows{}, "a.orc", sample.File(t, "mixed.parquet"))
	expectError(t, err, inputformat.ErrUnsupported, "not an ORC file")
	_, err = sample.All(input(orc.Rows{}, sample.File(t, "union.orc"), "either=7"))
	expectError(t, err, inputformat.ErrUnsupported, `"either" is union`)

	in := sample.Input(auto.Rows(tabular.Choice{}), "t/delta_0000001_0000001_0000/bucket_00000", sample.File(t, "union.orc"))
	in.Paths = []string{"mem://sample/t/"}
	expectError(t, sample.Drain(in), inputformat.ErrUnsupported, "transactional")
}

func TestLongValuesComeInFewRows(t *testing.T) {
	in := input(orc.Structs[struct {
		Text string
		List []int
	}]{}, sample.File(t, "long.orc"))
	in.Memory = 16 << 20 // 600 rows take 150 MB
	rows, most, before := 0, int64(0), sample.LiveHeap()
	for row, err := range in.Records(t.Context()) {
		if err != nil || len(row.Text) != rows%2*200_000 || len(row.List) != 20_000 {
			t.Fatalf("row %d: %v", rows, err)
		}
		rows++
		if rows%200 == 1 {
			most = max(most, sample.LiveHeap()-before)
		}
	}
	if rows != 600 || most > in.Memory {
		t.Errorf("got %d rows in %d bytes", rows, most)
	}
}
