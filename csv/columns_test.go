package csv_test

import (
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
)

const null = "__HIVE_DEFAULT_PARTITION__"

func TestOptionalColumnsAreNullWhereTheyLack(t *testing.T) {
	for want, format := range map[string]csv.Rows{
		"id=1 note is null|id=2 note=x": {Optional: []string{"note"}},
		"NOTE is null ID=1|NOTE=x ID=2": {Optional: []string{"note"}, Columns: []string{"NOTE", "ID"}},
		"note is null|note=x":           {Optional: []string{"note"}, Columns: []string{"note"}, SingleLine: true},
	} {
		if rows, err := sample.All(grown(format, 1)); show(rows) != want || err != nil {
			t.Errorf("got %q, %v; want %q", show(rows), err, want)
		}
	}
	expect(t, csv.Rows{Optional: []string{"c"}, Ragged: true}, "a,b\n1\n1,2,3\n", "a=1 b is null c is null|a=1 b=2 c is null")

	_, err := sample.All(grown(csv.Views{Columns: []string{"soon", "note"}, Optional: []string{"soon"}}, 1))
	if !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), "set Optional to note") {
		t.Errorf("got %v", err)
	}
}

func TestAnOptionalNameProvesAHeader(t *testing.T) {
	expect(t, csv.Rows{Optional: []string{"9"}}, "8,9\n3,4\n", "8=3 9=4")

	read := func(second string) (string, error) {
		store := memstore.Store{"mem://b/1": []byte("city\nOslo\n"), "mem://b/2": []byte(second)}
		format := csv.Rows{Optional: []string{"city", "town"}}
		rows, err := sample.All(&inputformat.Input[csv.Row]{Store: store, Format: format, Paths: []string{"mem://b/"}})
		return show(rows), err
	}
	if got, err := read("town\nBath\n"); got != "city=Oslo town is null|town=Bath city is null" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	// A part with no header must not pass for one that lacks every column.
	if got, err := read("Rome\nBath\n"); !strings.Contains(fmt.Sprint(err), "shares no name") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheChoiceOfColumnsKeepsCheckpoints(t *testing.T) {
	o := inputformat.Object{URL: "mem://b/a.csv"}
	chosen := csv.Rows{Columns: []string{"a"}, Optional: []string{"a"}, Partitions: true}
	if got, want := chosen.Layout(o, nil).Settings, (csv.Rows{}).Layout(o, nil).Settings; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestColumnsMayNamePartitions(t *testing.T) {
	format := csv.Rows{Columns: []string{"DAY", "id", "zone", "empty"}, Optional: []string{"day"}}
	rows, err := sample.Read(format, "day=07/id=9/zone="+null+"/empty=/other=x/a.csv", []byte("id,note\n1,x\n"))
	if show(rows) != "DAY=07 id=1 zone is null empty=" || err != nil {
		t.Errorf("got %q, %v", show(rows), err)
	}
}

// expectRow reads two rows that both give want.
func expectRow[T any](t *testing.T, rows csv.Rows, dirs string, want T) []T {
	t.Helper()
	format, name, data := csv.Structs[T]{Rows: rows}, dirs+"/a.csv", []byte("id,note\n1,x\n1,x\n")
	got, err := sample.Read(format, name, data)
	if err != nil || !reflect.DeepEqual(got, []T{want, want}) {
		t.Fatalf("%s: got %+v, %v; want %+v", dirs, got, err, want)
	}
	if err := formattest.Check(format, name, data); err != nil {
		t.Error(err)
	}
	return got
}

// level reads itself, and only from a word.
type level int

func (l *level) UnmarshalCSV(text []byte) error {
	if string(text) != "high" {
		return fmt.Errorf("%w: no such level", inputformat.ErrCorrupt)
	}
	*l = 3
	return nil
}

func TestPartitionsFillFields(t *testing.T) {
	type Place struct{ Zip *int }
	type Hidden struct{ Hour string }
	type row struct {
		Hidden
		ID    int
		Day   time.Time `csv:"dt"`
		Hour  int
		Zone  *string
		Shard int
		Count sql.NullInt64
		Level *level
		Home  *Place `csv:"home_,inline"`
	}
	const dirs = "id=x/dt=2026-03-01/HOUR=07/zone=" + null + "/shard=" + null + "/count=2/level=high/home_zip=5"
	want := row{
		ID: 1, Day: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), Hour: 7,
		Count: sql.NullInt64{Int64: 2, Valid: true}, Level: new(level(3)), Home: &Place{new(5)},
	}
	for _, rows := range []csv.Rows{{}, {Partitions: true}, {Columns: []string{"id", "dt"}}, {Optional: []string{"hour"}, SingleLine: true}} {
		got := expectRow(t, rows, dirs, want)
		if got[0].Level == got[1].Level || got[0].Home.Zip == got[1].Home.Zip {
			t.Error("two rows share a pointer")
		}
		expectRow(t, rows, dirs, &want)
	}
	expectRow(t, csv.Rows{}, "hour=07", struct{ Hour int }{7})
}

func TestUnderPartitionsAValueIsFirstACell(t *testing.T) {
	type row struct {
		Key  []byte
		N    int `csv:",omitempty"`
		P    *int
		Text *string
	}
	const dirs = "key=aGkh/n=/p=/text="
	expectRow(t, csv.Rows{Partitions: true}, dirs, row{Key: []byte("hi!")})
	expectRow(t, csv.Rows{Partitions: true, EmptyIsNull: true}, dirs, row{Key: []byte("hi!"), Text: new("")})
	expectRow(t, csv.Rows{}, dirs, struct{ Key []byte }{[]byte("aGkh")})
}

func TestAPartitionThatDoesNotFitIsNotSkipped(t *testing.T) {
	type inner struct{ Deep int }
	type row struct {
		Hour  int
		Level level
		*inner
	}
	for _, key := range []string{"hour=late", "level=3", "deep=1"} {
		for _, partitions := range []bool{false, true} {
			format := csv.Structs[row]{Rows: csv.Rows{Partitions: partitions, Optional: []string{"hour", "level", "deep"}}}
			_, err := sample.Read(format, key+"/a.csv", []byte("id\n1\n"))
			name, _, _ := strings.Cut(key, "=")
			if !errors.Is(err, inputformat.ErrUnsupported) || errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(err.Error(), `partition "`+name) {
				t.Errorf("%s: got %v", key, err)
			}
		}
	}
}

func TestOptionalExcusesAField(t *testing.T) {
	type row struct{ ID, Soon int }
	for _, allow := range []bool{false, true} {
		got, err := sample.All(grown(csv.Structs[row]{Rows: csv.Rows{Optional: []string{"soon"}}, AllowMissing: allow}, 1))
		if fmt.Sprint(got) != "[{1 0} {2 0}]" || err != nil {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestTheSurveyCountsPartitions(t *testing.T) {
	got, err := sample.Read(csv.Structs[struct{ ID, Day int }]{AllowMissing: true}, "day=7/a.csv", []byte("id\n1\n"))
	if fmt.Sprint(got) != "[{1 7}]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAColumnFillsOneField(t *testing.T) {
	type row struct {
		Upper  string `csv:"ID,allowmissing"`
		Lower  string `csv:"id"`
		First  string `csv:"Note"`
		Second string `csv:"NOTE,allowmissing"`
	}
	expectRow(t, csv.Rows{}, "x", row{Lower: "1", First: "x"})
}
