package parquet_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3test"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func write[T any](t testing.TB, rows []T, options ...parquetgo.WriterOption) []byte {
	var file bytes.Buffer
	if err := parquetgo.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func cat(format parquet.Rows, data []byte) (string, error) {
	rows, err := sample.Read(format, "a.parquet", data)
	text, jsonErr := json.Marshal(rows)
	return string(text), errors.Join(err, jsonErr)
}

func TestValuesPrintAsPeopleWriteThem(t *testing.T) {
	const want = `[{"id":1,"yes":true,"tiny":-5,"huge":18446744073709551615,"single":0.1,"nan":"NaN","city":"Zürich","blob":"\\xffa",` +
		`"day":"1969-12-31","clock":"23:59:58.5","local":"1960-03-01T12:00:00.123456","instant":"2026-03-01T11:00:00Z",` +
		`"nanos":"2026-03-01T00:00:00.000000001","price":-0.05,"wide":-12345678901234567890.1230,"uuid":"00112233-4455-6677-8899-aabbccddeeff",` +
		`"lists":[[1,null],[],null],"tags":{"7":["a"],"8":[]},"items":[{"name":"tea","n":2},null]},{"id":2,"yes":null,`
	got, err := cat(parquet.Rows{}, sample.File(t, "types.parquet"))
	if rest, ok := strings.CutPrefix(got, want); !ok || strings.Count(rest, "null") != 17 || err != nil {
		t.Errorf("got %s, %v", got, err)
	}

	if got, err := cat(parquet.Rows{}, sample.File(t, "odd.parquet")); got != `[{"span":"P1M2DT3.5S","midnight":"24:00:00"}]` {
		t.Errorf("got %s, %v", got, err)
	}

	type old struct {
		At      deprecated.Int96
		Numbers []int32 // repeated, with no annotation
	}
	data := write(t, []old{{deprecated.Int96{1_500_000_000, 0, 2_461_101}, []int32{1, 2}}, {At: deprecated.Int96{0, 0, 2_440_587}}})
	if got, err := cat(parquet.Rows{Columns: []string{"numbers", "At"}}, data); got != `[{"numbers":[1,2],"At":"2026-03-01T00:00:01.5Z"},{"numbers":[],"At":"1969-12-31T00:00:00Z"}]` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestStructs(t *testing.T) {
	type item struct {
		Name string
		N    uint8
	}
	type order struct {
		Number int `parquet:"id"`
		City   *string
		Day    time.Time
		Local  string
		Clock  time.Duration
		Price  float64
		Wide   parquet.Decimal
		Lists  [][]*int64
		Tags   map[int][]string
		Items  []*item
		Mine   int `parquet:"-"`
	}
	want := []order{{
		1, new("Zürich"), time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC), "1960-03-01T12:00:00.123456", 24*time.Hour - 1500*time.Millisecond,
		-0.05, "-12345678901234567890.1230", [][]*int64{{new(int64(1)), nil}, {}, nil}, map[int][]string{7: {"a"}, 8: {}}, []*item{{"tea", 2}, nil}, 0,
	}, {Number: 2}}
	data := sample.File(t, "types.parquet")
	if got, err := sample.Read(parquet.Structs[order]{}, "a", data); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	refuses(t, parquet.Structs[struct{ Other int }]{}, data, `no column "Other"`)
	refuses(t, parquet.Structs[struct{ Tiny uint64 }]{}, data, "uint64 cannot hold -5")
	refuses(t, parquet.Structs[struct{ Huge int64 }]{}, data, "cannot hold 18446744073709551615")
	refuses(t, parquet.Structs[struct{ Price int }]{}, data, "cannot hold -0.05")
	refuses(t, parquet.Structs[struct{ City int }]{}, data, "a field of type string would take it")
}

func TestFieldsOfOtherTypes(t *testing.T) {
	type Base struct{ City sql.NullString }
	type order struct {
		*Base
		Day   parquet.Date
		Local any
	}
	got, err := sample.Read(parquet.Structs[order]{}, "a", sample.File(t, "types.parquet"))
	if text, _ := json.Marshal(got[0]); string(text) != `{"City":{"String":"Zürich","Valid":true},"Day":"1969-12-31","Local":"1960-03-01T12:00:00.123456"}` {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestUnwantedFieldsOfAStructAreNotFetched(t *testing.T) {
	type inner struct {
		Small int64
		Large [100]byte
	}
	data := write(t, slices.Repeat([]struct{ Items []inner }{{[]inner{{Small: 7}}}}, 20_000))
	in := sample.Input(parquet.Structs[struct{ Items []struct{ Small int } }]{}, "a", data)
	if got, err := sample.All(in); err != nil || got[19_999].Items[0].Small != 7 || in.Stats().Bytes > int64(len(data)/4) {
		t.Errorf("%v, after %d of %d bytes", err, in.Stats().Bytes, len(data))
	}
}

func refuses[T any](t *testing.T, format inputformat.Format[T], data []byte, says string) {
	t.Helper()
	if _, err := sample.Read(format, "a.parquet", data); !strings.Contains(fmt.Sprint(err), says) || !strings.Contains(fmt.Sprint(err), "a.parquet") {
		t.Errorf("got %v, want %q", err, says)
	}
}

type event struct {
	ID   int64
	Tags []string `parquet:",list"`
}

func events(t testing.TB, n int, options ...parquetgo.WriterOption) []byte {
	rows := make([]event, n)
	for i := range rows {
		rows[i] = event{int64(i), strings.Fields(strings.Repeat("tag ", i%4))}
	}
	return write(t, rows, options...)
}

func TestRangesOwnRowGroups(t *testing.T) {
	data := events(t, 40, parquetgo.MaxRowsPerRowGroup(9), parquetgo.Compression(&parquetgo.Snappy))
	if err := errors.Join(formattest.Check(parquet.Rows{}, "a", data), formattest.Check(parquet.Structs[event]{}, "a", data), formattest.Check(parquet.Rows{}, "a", events(t, 0))); err != nil {
		t.Error(err)
	}
	anchors := map[int64]int{}
	for row, err := range sample.Input(parquet.Rows{}, "a", data).LocatedRecords(t.Context()) {
		if anchors[row.Anchor]++; err != nil {
			t.Fatal(err)
		}
	}
	if len(anchors) != 5 || anchors[0] != 9 {
		t.Errorf("got %v", anchors)
	}
}

type wide struct {
	A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T int64
}

func TestOnlyWantedColumnsAreFetched(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	rows := make([]wide, 60_000)
	for i := range rows {
		rows[i] = wide{A: random.Int64(), C: int64(i), T: -int64(i)}
	}
	for _, c := range []struct {
		groupRows, memory int64
		columns           []string
		share             float64
		requests          int64
	}{
		{60_000, 0, []string{"C", "T"}, 0.11, 4},
		{2000, 0, []string{"C", "T"}, 0.12, 64},
		{2000, 0, nil, 1.01, 16},
		{60_000, 16 << 20, nil, 1.01, 320}, // the row group is larger than the room for it
	} {
		data := write(t, rows, parquetgo.MaxRowsPerRowGroup(c.groupRows))
		in := sample.Input(parquet.Rows{Columns: c.columns}, "a", data)
		in.Memory = c.memory
		got, err := sample.All(in)
		for i, row := range got {
			if row.Get("C") != int64(i) || row.Get("T") != -int64(i) {
				t.Fatalf("%+v: row %d is %v", c, i, row)
			}
		}
		if s := in.Stats(); len(got) != len(rows) || err != nil || float64(s.Bytes) > c.share*float64(len(data)) || s.Gets-s.Hedges > c.requests {
			t.Errorf("%+v: %d rows, %v; %d of %d bytes in %d requests", c, len(got), err, s.Bytes, len(data), s.Gets)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	data := events(t, 40)
	refuses(t, parquet.Rows{}, []byte("id,name\n"), "not a Parquet file")
	refuses(t, parquet.Rows{Columns: []string{"x"}}, data, `no column "x"`)
	refuses(t, parquet.Rows{}, []byte("PARE\x00\x00\x00\x00PARE"), "encrypted")
	for size := 1; size < len(data); size++ {
		if _, err := cat(parquet.Rows{}, data[:size]); !errors.Is(err, inputformat.ErrCorrupt) {
			t.Fatalf("cut at %d: %v", size, err)
		}
	}
	data[200] ^= 1
	refuses(t, parquet.Rows{}, data, "corrupt")
}

func TestTablesAreRefused(t *testing.T) {
	data := events(t, 1)
	for marker, says := range map[string]string{
		"_delta_log/0.json": "Delta", ".hoodie/hoodie.properties": "Hudi", "metadata/v1.metadata.json": "Iceberg", "metadata/export_metadata.json": "",
	} {
		store := memstore.Store{"mem://b/t=1/" + marker: data, "mem://b/t=1/data/day=1/a.parquet": data}
		for path, isRefused := range map[string]bool{"": true, "t=1": true, "t=1/data/day=1/": true, "t=1/data/*/*.parquet": true, "t=1/data/day=1/a.parquet": false} {
			rows, err := sample.All(&inputformat.Input[parquet.Row]{Store: store, Format: parquet.Rows{}, Paths: []string{"mem://b/" + path}})
			if isRefused && says != "" {
				if len(rows) > 0 || !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), says) {
					t.Errorf("%s beside %s: %d rows, %v", path, marker, len(rows), err)
				}
			} else if len(rows) == 0 || err != nil {
				t.Errorf("%s beside %s: %d rows, %v", path, marker, len(rows), err)
			}
		}
	}
}

func BenchmarkParquet(b *testing.B) {
	data := events(b, 200_000)
	b.Run("rows", func(b *testing.B) { sample.Benchmark(b, parquet.Rows{}, "a", data) })
	b.Run("structs", func(b *testing.B) { sample.Benchmark(b, parquet.Structs[event]{}, "a", data) })
}

// embedding is a user's format, which gets all but Open from the one that it embeds.
type embedding struct {
	inputformat.Format[parquet.Row]
}

func (f embedding) Open(src *inputformat.Source) (inputformat.Decoder[parquet.Row], error) {
	return f.Format.Open(src)
}

func TestAFormatThatWrapsOursRefusesTablesToo(t *testing.T) {
	store := memstore.Store{"mem://b/t/_delta_log/0.json": nil, "mem://b/t/a.parquet": events(t, 1)}
	for _, format := range []inputformat.Format[parquet.Row]{
		embedding{parquet.Rows{}},
		inputformat.Map(parquet.Rows{}, func(_, _ *parquet.Row) error { return nil }),
		inputformat.FlatMap(parquet.Rows{}, "", func(inputformat.Object, *parquet.Row, func(parquet.Row)) error { return nil }),
	} {
		err := sample.Drain(&inputformat.Input[parquet.Row]{Store: store, Format: format, Paths: []string{"mem://b/t"}})
		// A manifest of the live files would bring back the rows that deletion vectors remove.
		if message := strings.ToLower(fmt.Sprint(err)); !strings.Contains(message, "delta table") || strings.Contains(message, "manifest") {
			t.Errorf("%T: got %v", format, err)
		}
	}
}

func TestTheTableCheckStaysInsideAnAccessPoint(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/t/a.parquet", events(t, 1))
	in := &inputformat.Input[parquet.Row]{Store: srv.Store(), Format: parquet.Rows{}, Paths: []string{srv.AccessPoint("lake") + "/t/"}}
	if rows, err := sample.All(in); len(rows) != 1 || err != nil {
		t.Errorf("%d rows, %v", len(rows), err)
	}
	srv.Put("s3://lake/_delta_log/0.json", nil)
	if err := sample.Drain(in); !errors.Is(err, inputformat.ErrUnsupported) {
		t.Errorf("a table at the top: %v", err)
	}
}

func TestAllowMissingNeedsSomeFileWithTheColumn(t *testing.T) {
	type address struct{ City string }
	type wide struct {
		ID   int32
		Home address
	}
	store := memstore.Store{"mem://b/1": write(t, []struct{ ID int32 }{{1}}), "mem://b/2": write(t, []wide{{2, address{"Oslo"}}})}
	read := func(format inputformat.Format[string]) string {
		rows, err := sample.All(&inputformat.Input[string]{Store: store, Format: format, Paths: []string{"mem://b/"}})
		return fmt.Sprint(rows, err)
	}
	type tagged struct {
		ID   int
		Soon int `parquet:",allowmissing"`
	}
	for want, got := range map[string]string{
		"[{1 {}} {2 {Oslo}}] <nil>":                   read(shown(parquet.Structs[wide]{AllowMissing: true})),
		"[{1 0} {2 0}] <nil>":                         read(shown(parquet.Structs[tagged]{})),
		`[] no object of the input has "Other"`:       read(shown(parquet.Structs[struct{ ID, Other int }]{AllowMissing: true})),
		`[] no object of the input has "Home.Street"`: read(shown(parquet.Structs[struct{ Home struct{ City, Street string } }]{AllowMissing: true})),
	} {
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func shown[T any](f inputformat.Format[T]) inputformat.Format[string] {
	return inputformat.Map(f, func(from *T, to *string) error {
		*to = fmt.Sprint(*from)
		return nil
	})
}

func TestPartitionsAreColumns(t *testing.T) {
	const name = "dt=2026-03-01/hour=07/id=9/ok=true/zone=__HIVE_DEFAULT_PARTITION__/a"
	data := write(t, []struct{ ID, N int32 }{{1, 2}})
	rows, err := sample.Read(parquet.Rows{Partitions: true, Columns: []string{"HOUR", "id"}}, name, data)
	if fmt.Sprint(rows) != "[{[HOUR id dt ok zone] [07 1 2026-03-01 true <nil>]}]" {
		t.Errorf("got %v, %v", rows, err)
	}
	type row struct {
		ID, Hour int
		DT       time.Time
		OK       bool
		Zone     *string
	}
	got, err := sample.Read(parquet.Structs[row]{}, name, data)
	if len(got) != 1 || got[0] != (row{1, 7, time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), true, nil}) {
		t.Errorf("got %v, %v", got, err)
	}
	type nullable struct {
		None *int
		Hour sql.NullInt64
	}
	if got, err := sample.Read(parquet.Structs[nullable]{}, "none=NULL/"+name, data); len(got) != 1 || got[0] != (nullable{nil, sql.NullInt64{Int64: 7, Valid: true}}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := sample.Read(parquet.Structs[struct{ DT int }]{}, name, data); !strings.Contains(fmt.Sprint(err), "int cannot hold") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkMap shows what a Map that only copies adds to a read of one column, where it shows most.
func BenchmarkMap(b *testing.B) {
	type narrow struct{ ID int64 }
	data, plain := events(b, 200_000), parquet.Structs[narrow]{}
	mapped := inputformat.Map(plain, func(from, to *narrow) error {
		*to = *from
		return nil
	})
	b.Run("plain", func(b *testing.B) { sample.Benchmark(b, plain, "a", data) })
	b.Run("mapped", func(b *testing.B) { sample.Benchmark(b, mapped, "a", data) })
}
