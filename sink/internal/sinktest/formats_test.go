package sinktest_test

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/tocsv"
	"github.com/inputformat/inputformat/sink/tojsonl"
	"github.com/inputformat/inputformat/sink/toparquet"
	"github.com/inputformat/inputformat/sink/totext"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

type cents struct{ n int64 }

func (c cents) Value() (driver.Value, error) { return c.n, nil }

func (c *cents) Scan(value any) error {
	_, err := fmt.Sscan(fmt.Sprint(value), &c.n)
	return err
}

type Inner struct{ Deep *int16 }

// flat has a field of each type that every format can hold.
type flat struct {
	ID      int
	Total   int64 `json:"total_cents"`
	Small   int8
	Large   uint64
	Ratio   float32
	Score   *float64
	Is      bool
	Name    string `csv:"the \"name\"" parquet:"the name"`
	Note    *string
	Blob    []byte
	At      time.Time `parquet:"at,timestamp(nanosecond)"`
	Day     tabular.Date
	Wall    tabular.LocalTime
	Clock   tabular.TimeOfDay
	Took    time.Duration
	Price   tabular.Decimal `parquet:"price,decimal(9,2)"`
	Sum     tabular.Decimal `parquet:"sum,decimal(4:38)"`
	Client  netip.Addr
	Count   sql.NullInt32
	Paid    cents
	Ignored string `json:"-" csv:"-" parquet:"-"`
	Inner
}

func utc(text string) time.Time {
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		panic(err)
	}
	return t.UTC()
}

var flats = []flat{
	{ID: 0, Blob: []byte{}, At: utc("1970-01-01T00:00:00Z")},
	{
		ID: 1, Total: math.MinInt64, Small: -128, Large: math.MaxUint64, Ratio: 0.1, Score: new(-1e300), Is: true, Name: "a,\"b\"\r\n é<", Note: new(" x "), Blob: []byte{0, 255},
		At: utc("1969-12-31T23:59:59.999999999Z"), Day: tabular.Date(utc("1969-12-31T00:00:00Z")), Wall: tabular.LocalTime(utc("2026-03-01T12:30:00.000001Z")),
		Clock: tabular.TimeOfDay(90 * time.Minute), Took: 26*time.Hour + time.Nanosecond, Price: "-12.30", Sum: "-1234567890123456789012345678901234.5678",
		Client: netip.MustParseAddr("::1"), Count: sql.NullInt32{Int32: 0, Valid: true}, Paid: cents{7}, Inner: Inner{new(int16(-2))},
	},
	{ID: 2, Blob: []byte("x"), Ratio: 3, Score: new(math.Inf(-1)), Name: "#=1+1", At: utc("2200-01-01T00:00:00Z"), Day: tabular.Date(utc("9999-12-31T00:00:00Z")), Price: "9999999.99", Sum: "0.0001"},
}

type item struct {
	SKU  string
	Tags []string
}

type nested struct {
	ID     int
	Items  []item
	Matrix [][]*int
	Labels map[string]*item
	ByID   map[int][]bool
	Home   *struct{ City, Zip string }
	Raw    json.RawMessage
	*Inner
}

var nesteds = []nested{
	{ID: 0, Raw: json.RawMessage(`0`), Inner: &Inner{new(int16(1))}},
	{ID: 1, Items: []item{}, Matrix: [][]*int{{}, nil, {nil, new(1)}}, Labels: map[string]*item{}, Raw: json.RawMessage(`[]`), Inner: &Inner{new(int16(2))}},
	{
		ID: 2, Items: []item{{"a", []string{"x", ""}}, {"b", nil}, {"c", []string{}}}, Labels: map[string]*item{"k": {SKU: "d"}, "": nil},
		ByID: map[int][]bool{-1: {true, false}, 2: nil}, Home: &struct{ City, Zip string }{"Graz", "8010"}, Raw: json.RawMessage(`{"a":"<"}`), Inner: &Inner{new(int16(3))},
	},
}

func writeAll[T any](l *lake, out *sink.Output[T], records ...T) error {
	_, err := write(l, out, inputformat.Tuning{}, len(records), func(i int) T { return records[i] })
	return err
}

func expectRoundTrip[T any](t *testing.T, out *sink.Output[T], want []T) {
	t.Helper()
	l := newLake(t, 1)
	must(t, writeAll(l, out, want...))
	got := readAll(l, auto.Structs[T](), outDir)
	idOf := func(record T) int64 { return reflect.ValueOf(record).FieldByName("ID").Int() }
	slices.SortFunc(got, func(a, b T) int { return int(idOf(a) - idOf(b)) })
	if len(got) != len(want) {
		t.Fatalf("%T gives %d records", out.Format, len(got))
	}
	for i := range want {
		for f, field := range reflect.ValueOf(got[i]).Fields() {
			if wanted := reflect.ValueOf(want[i]).FieldByIndex(f.Index); !reflect.DeepEqual(field.Interface(), wanted.Interface()) {
				t.Errorf("%T, %q, by %q: %s of record %d is %#v, and not %#v", out.Format, out.Compression, out.PartitionBy, f.Name, i, field, wanted)
			}
		}
	}
}

func TestTheStructThatWritesAFileReadsItBack(t *testing.T) {
	for _, format := range []sink.Format[flat]{toparquet.Format[flat]{}, tojsonl.Format[flat]{}, tocsv.Format[flat]{}} {
		for _, compression := range []sink.Compression{"", sink.None, sink.Gzip, sink.Zstd} {
			expectRoundTrip(t, &sink.Output[flat]{Path: outDir, Format: format, Compression: compression}, flats)
		}
		expectRoundTrip(t, sink.New(outDir, format, "day", "AT", "wall", "clock", "took", "price", "note", "count", "is", "ratio", "small", "large", "client", "total_cents", "deep"), flats)
	}
	expectRoundTrip(t, sink.New(outDir, toparquet.Format[nested]{}), nesteds)
	expectRoundTrip(t, sink.New(outDir, tojsonl.Format[nested]{}), nesteds)
}

func written[T any](t *testing.T, format sink.Format[T], records ...T) string {
	t.Helper()
	l := newLake(t, 1)
	must(t, writeAll(l, sink.New(outDir, format), records...))
	return string(l.objects[l.urls(outDir + "part-")[0]])
}

func TestText(t *testing.T) {
	type tagged struct {
		ID    int64     `json:"id,string"`
		Tags  []string  `json:"tags,omitempty"`
		At    time.Time `json:"at,omitzero"`
		Any   any
		Ratio float64
		Price tabular.Decimal
		Day   tabular.Date
	}
	type cells struct {
		A *string
		B struct{ C int } `csv:"b_,inline"`
	}
	east := time.Date(2026, 3, 1, 1, 0, 0, 0, time.FixedZone("", 2*3600))
	for got, want := range map[string]string{
		written(t, tojsonl.Format[tagged]{}, tagged{ID: 1, Ratio: math.NaN(), Price: ".5"}):                                       `{"id":"1","Any":null,"Ratio":"NaN","Price":".5","Day":"0001-01-01"}`,
		written(t, tojsonl.Format[*tagged]{}, &tagged{At: east, Any: []int{1}, Ratio: 2, Price: "1.50", Day: tabular.Date(east)}): `{"id":"0","at":"2026-02-28T23:00:00Z","Any":[1],"Ratio":2.0,"Price":1.50,"Day":"2026-03-01"}`,
		written(t, tojsonl.Format[json.RawMessage]{}, json.RawMessage("{\"a\":\n [1, 2]}")):                                       `{"a":[1,2]}`,
		written(t, tojsonl.Format[tabular.Row]{}, tabular.Row{Names: []string{"a"}, Values: []any{int64(1)}}):                     `{"a":1}`,
		written(t, tojsonl.Format[map[string]any]{}, map[string]any{"b": json.Number("1e400"), "a": nil}):                         `{"a":null,"b":1e400}`,
		written(t, tocsv.Format[cells]{}, cells{}, cells{A: new("")}):                                                             "A,b_C\n,0\n\"\",0",
		written(t, tocsv.Format[struct{ A *int }]{}, struct{ A *int }{}):                                                          "A\n\"\"",
		written(t, totext.Format[string]{}, "a", "", "b"):                                                                         "a\n\nb",
	} {
		if got != want+"\n" {
			t.Errorf("%s is not\n%s", got, want)
		}
	}
}

func refusal[T any](t *testing.T, format sink.Format[T], record T, partitionBy ...string) error {
	return writeAll(newLake(t, 1), sink.New(outDir, format, partitionBy...), record)
}

func parquetRefusal[T any](t *testing.T, record T, partitionBy ...string) error {
	return refusal(t, toparquet.Format[T]{}, record, partitionBy...)
}

type tree struct{ Children []tree }

// document is stored as JSON by a database, and has no valid zero value.
type document struct{ text *string }

func (d document) Value() (driver.Value, error) { return []byte(*d.text), nil }

func (d *document) Scan(value any) error {
	d.text = new(fmt.Sprintf("%s", value))
	return nil
}

type tags []string

func (t tags) Value() (driver.Value, error) { return json.Marshal(t) }
func (t *tags) Scan(value any) error        { return json.Unmarshal(fmt.Appendf(nil, "%s", value), t) }

type level int

func (l *level) UnmarshalText([]byte) error { return nil }

func TestOtherLibrariesTypesAndTags(t *testing.T) {
	type row struct {
		ID    int
		Doc   document
		Tags  tags
		Level slog.Level
	}
	for _, format := range []sink.Format[row]{toparquet.Format[row]{}, tojsonl.Format[row]{}, tocsv.Format[row]{}} {
		expectRoundTrip(t, sink.New(outDir, format, "level"), []row{{1, document{new("{}")}, tags{"a"}, slog.LevelWarn}})
	}
	type nested struct {
		ID   int
		Tree tree
	}
	expectRoundTrip(t, sink.New(outDir, tojsonl.Format[nested]{}), []nested{{1, tree{[]tree{{[]tree{{}}}}}}})

	type tagged struct {
		Millis int64     `parquet:"millis,timestamp(millisecond:utc)"`
		Wall   time.Time `parquet:"wall,timestamp(microsecond:local)"`
		Days   int32     `parquet:"days,date"`
		Day    time.Time `parquet:"day,date"`
		Price  float64   `parquet:"price,decimal(2:9)"`
	}
	l, noon := newLake(t, 1), utc("2026-03-01T12:00:00Z")
	must(t, writeAll(l, sink.New(outDir, toparquet.Format[tagged]{}), tagged{1500, noon, 1, noon, 0.1 + 0.2}))
	const want = `{"millis":"1970-01-01T00:00:01.5Z","wall":"2026-03-01T12:00:00","days":"1970-01-02","day":"2026-03-01","price":0.30}`
	if got := readAll(l, parquet.Rows{}, outDir)[0].AppendJSON(nil); string(got) != want {
		t.Errorf("%s", got)
	}
}

func TestWhatAFormatCannotHoldIsRefused(t *testing.T) {
	fine := utc("2026-03-01T12:00:00.123456789Z")
	type dated struct {
		tabular.Date
		ID int
	}
	for words, err := range map[string]error{
		`column "A": no column has the type interface {}`: parquetRefusal(t, struct{ A any }{}),
		"give that field a name":                          refusal(t, tojsonl.Format[dated]{}, dated{}),
		"give it a MarshalText":                           refusal(t, tocsv.Format[struct{ L level }]{}, struct{ L level }{}),
		"holds itself":                                    parquetRefusal(t, tree{}),
		"not a plain struct":                              parquetRefusal(t, 1),
		"has no exported field":                           parquetRefusal(t, struct{ a int }{1}),
		"in another letter case":                          parquetRefusal(t, struct{ Ab, AB int }{}),
		"the record is nil":                               parquetRefusal(t, (*event)(nil)),
		"add the option timestamp(micros":                 parquetRefusal(t, struct{ At time.Time }{fine}),
		"too far from 1970":                               parquetRefusal(t, flat{}),
		"does not fit decimal(9,2)":                       parquetRefusal(t, flat{At: fine, Price: "0.001"}),
		"10000000 does not fit":                           parquetRefusal(t, flat{At: fine, Price: "10000000"}),
		"1e30 does not fit decimal(38,18":                 parquetRefusal(t, struct{ D tabular.Decimal }{"1e30"}),
		"is not a number":                                 parquetRefusal(t, struct{ D tabular.Decimal }{"NaN"}),
		"is no time of day":                               parquetRefusal(t, flat{At: fine, Clock: -1}),
		`no column "dya" to partition by`:                 parquetRefusal(t, flat{}, "dya"),
		"so its files would have none":                    parquetRefusal(t, struct{ A int }{}, "a"),
		"holds no value of kind list":                     parquetRefusal(t, nested{}, "items"),
		"starts with a dot or an underscore": parquetRefusal(t, struct {
			C int `parquet:"_c"`
			D int
		}{}, "_c"),
		"a cell of CSV holds no list":   refusal(t, tocsv.Format[nested]{}, nested{}),
		"outside the years 0 to 9999":   refusal(t, tocsv.Format[flat]{}, flat{At: fine.AddDate(9000, 0, 0)}),
		"unexpected end of JSON":        refusal(t, tojsonl.Format[json.RawMessage]{}, json.RawMessage("{")),
		"has a line break":              refusal(t, totext.Format[string]{}, "a\nb"),
		"has no columns to partition":   refusal(t, totext.Format[string]{}, "a", "day"),
		`there is no compression "lz4"`: writeAll(newLake(t, 1), &sink.Output[string]{Path: outDir, Format: totext.Format[string]{}, Compression: "lz4"}, ""),
	} {
		expectError(t, err, words)
	}

	type advised struct { // as the errors advise
		Cut  time.Time       `parquet:",timestamp(microsecond)"`
		Kept time.Time       `parquet:",timestamp(nanosecond)"`
		D    tabular.Decimal `parquet:",decimal(31,0)"`
	}
	l := newLake(t, 1)
	must(t, writeAll(l, sink.New(outDir, toparquet.Format[advised]{}), advised{fine, fine, "1e30"}))
	if got := readAll(l, parquet.Structs[advised]{}, outDir)[0]; got != (advised{fine.Truncate(time.Microsecond), fine, tabular.Decimal("1" + strings.Repeat("0", 30))}) {
		t.Error(got)
	}
}

func TestLentRecordsAreCopied(t *testing.T) {
	l := newLake(t, 1)
	var data []byte
	for i := range 200_000 {
		data = fmt.Appendf(data, "%d\n", i)
	}
	l.set(inDir+"a.txt", data)
	in := &inputformat.Input[text.View]{Store: l.process(0), Format: text.Views{}, Paths: []string{inDir}, Tuning: inputformat.Tuning{ChunkSize: 64 << 10, Memory: 8 << 20}}
	_, err := sink.Mirror(t.Context(), in, sink.New(outDir, totext.Format[[]byte]{}), "", func(line text.View, emit func([]byte) error) error { return emit(line.Bytes) })
	must(t, err)
	if got := readAll(l, jsonl.Values[int]{}, outDir); len(slices.Compact(slices.Sorted(slices.Values(got)))) != 200_000 {
		t.Errorf("%d lines came back", len(got))
	}
}
