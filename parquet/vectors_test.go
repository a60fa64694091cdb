package parquet_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

func inLegacyCalendar(t *testing.T, data []byte, zone string) []byte {
	return edited(t, data, func(f *format.FileMetaData) {
		f.KeyValueMetadata = []format.KeyValue{{Key: "org.apache.spark.version", Value: "2.4.8"}, {Key: "org.apache.spark.timeZone", Value: zone}}
	})
}

type stamped struct {
	ID int64
	At int64 `parquet:",timestamp(millisecond)"`
}

// The 29th of February 1500 is only in the Julian calendar, and becomes the 1st of March. So its evening comes after the next morning.
func TestStatisticsInTheLegacyCalendarLoseNoRow(t *testing.T) {
	leapDay := time.Date(1500, time.March, 10, 0, 0, 0, 0, time.UTC) // as it is stored
	at := func(hours time.Duration) int64 { return leapDay.Add(hours * time.Hour).UnixMilli() }
	data := inLegacyCalendar(t, write(t, []stamped{{1, at(1)}, {2, at(23)}, {3, at(26)}}), "UTC")
	if ids, _, err := selected(data, "at > 1500-03-01T12:00:00Z"); !slices.Equal(ids, []int64{2}) {
		t.Errorf("got %v, %v", ids, err)
	}
}

func TestALegacyTimestampFailsOnlyAReadThatWantsIt(t *testing.T) {
	data := inLegacyCalendar(t, write(t, []stamped{{1, 0}, {2, 0}, {3, -1e13}, {4, 0}}), "Europe/Paris")
	if rows, err := sample.Read(parquet.Rows{}, "a", data); len(rows) != 2 || !strings.Contains(fmt.Sprint(err), "before 1900") {
		t.Errorf("got %v, %v", rows, err)
	}
	in := sample.Input(parquet.Rows{}, "a", data)
	in.Filters = []inputformat.Filter{inputformat.Where("id != 3")}
	if rows, err := sample.All(in); len(rows) != 3 || err != nil {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestAnINT96KeepsItsNanosecondsInAnyYear(t *testing.T) {
	type row struct {
		ID int64
		At *deprecated.Int96
	}
	stored := func(at time.Time) *deprecated.Int96 {
		day := at.Truncate(24 * time.Hour)
		nanos := uint64(at.Sub(day))
		return &deprecated.Int96{uint32(nanos), uint32(nanos >> 32), uint32(day.Unix()/86400 + 2_440_588)}
	}
	usual, far := time.Date(2026, 3, 1, 1, 2, 3, 4000, time.UTC), time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)
	for _, times := range [][2]time.Time{{usual, far}, {usual, usual.Add(7)}, {usual.Add(7), far.Add(1)}} {
		data := write(t, []row{{1, stored(times[0])}, {2, nil}, {3, stored(times[1])}})
		got, err := sample.Read(parquet.Structs[struct{ At time.Time }]{}, "a", data)
		if want := []struct{ At time.Time }{{times[0]}, {}, {times[1]}}; !slices.Equal(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
		if ids, _, err := selected(data, "at = "+tabular.Text(times[1])); !slices.Equal(ids, []int64{3}) {
			t.Errorf("%v: got %v, %v", times, ids, err)
		}
	}
}

func TestAColumnMayLeaveItsDictionary(t *testing.T) {
	type row struct {
		Name string   `parquet:",dict"`
		Tags []string `parquet:",dict"`
	}
	var want []row
	for i := range 3000 {
		want = append(want, row{fmt.Sprint("name ", i/3), []string{"a", fmt.Sprint("tag ", i), "b"}})
	}
	data := write(t, want, parquetgo.DictionaryMaxBytes(2000), parquetgo.PageBufferSize(700))
	if got, err := sample.Read(parquet.Structs[row]{}, "a", data); !reflect.DeepEqual(got, want) {
		t.Errorf("got %d rows, %v", len(got), err)
	}
}

// A null row's index names the dictionary's first entry, which is no part of that row.
func TestNullRowsDoNotTakeTheSizeOfALongValue(t *testing.T) {
	type row struct {
		ID   int64
		Blob string `parquet:",optional,dict"`
	}
	rows := make([]row, 2000)
	for i := range rows {
		rows[i].ID = int64(i)
		if i%10 == 9 { // so that all parts of the file use the dictionary
			rows[i].Blob = "short"
		}
	}
	rows[0].Blob = strings.Repeat("x", 200_000)
	data := write(t, rows)
	batches, err := sample.Read(inputformat.Map(parquet.Batches[struct{ Blob []string }]{}, func(b *struct{ Blob []string }, n *int) error {
		*n = len(b.Blob)
		return nil
	}), "a", data)
	if !slices.Equal(batches, []int{2000}) {
		t.Errorf("got batches of %v rows, %v", batches, err)
	}
	for _, condition := range []string{"id >= 0", "id < 100", "id between 1100 and 1200"} {
		in := sample.Input(parquet.Structs[struct{ Blob []byte }]{}, "a", data)
		in.Filters = []inputformat.Filter{inputformat.Where(condition)}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got, err := sample.All(in)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || len(got) < 100 || allocated > 10<<20 {
			t.Errorf("%s: allocated %d bytes, %v", condition, allocated, err)
		}
	}
}

func TestLeavesMustAgreeWhereAStructIsNull(t *testing.T) {
	type pair struct{ A, B int64 }
	schema := parquetgo.SchemaOf(struct{ P *pair }{})
	var file bytes.Buffer
	w := parquetgo.NewWriter(&file, schema)
	value, null := parquetgo.Int64Value(7), parquetgo.NullValue()
	_, err := w.WriteRows([]parquetgo.Row{{value.Level(0, 1, 0), null.Level(0, 0, 1)}, {null.Level(0, 0, 0), value.Level(0, 1, 1)}})
	if err := cmp.Or(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	if rows, err := sample.Read(parquet.Rows{}, "a", file.Bytes()); len(rows) > 0 || !errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(err.Error(), "at offset 0:") {
		t.Errorf("got %v, %v", rows, err)
	}
}
