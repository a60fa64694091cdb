package avro_test

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
)

func lines(rows []avro.Row) string {
	var text strings.Builder
	for _, row := range rows {
		fmt.Fprintln(&text, tabular.Text(row))
	}
	return text.String()
}

func TestFilesOfRealWriters(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.avro")
	if len(paths) < 10 {
		t.Fatalf("only %q", paths)
	}
	for _, path := range paths {
		name := filepath.Base(path)
		stem, _, _ := strings.Cut(name, ".")
		data, want := sample.File(t, name), string(sample.File(t, stem+".jsonl"))
		if rows, err := sample.Read(avro.Rows{}, name, data); err != nil || lines(rows) != want {
			t.Errorf("%s: %v, got\n%s", name, err, lines(rows))
		}
		if counted, err := sample.Read(avro.Count{}, name, data); err != nil || len(counted) != strings.Count(want, "\n") {
			t.Errorf("%s: counted %d, %v", name, len(counted), err)
		}
	}
}

func TestAnyCutAndAnyResume(t *testing.T) {
	for _, name := range []string{"types.null.avro", "types.snappy.avro", "tree.avro"} {
		if err := formattest.Check(avro.Rows{}, name, sample.File(t, name)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := formattest.Check(avro.Structs[event]{}, "region=eu/a", sample.File(t, "types.deflate.avro")); err != nil {
		t.Error(err)
	}
	// The header holds the mark, and some blocks no record.
	data := container(idSchema, "null", []string{"note", sync}, blockOf(), blockOf(long(1), long(2)), blockOf(), blockOf(long(3)))
	if rows, err := sample.Read(avro.Rows{}, "a", data); len(rows) != 3 || err != nil {
		t.Errorf("got %v, %v", rows, err)
	}
	if err := formattest.Check(avro.Rows{}, "a", data); err != nil {
		t.Error(err)
	}
}

func TestARowHoldsParquetsTypes(t *testing.T) {
	rows, err := sample.Read(avro.Rows{}, "a", sample.File(t, "types.null.avro"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]any{
		"small": int64(0), "ratio": float32(0), "raw": []byte{}, "code": []byte{}, "suit": "", "tags": []any{}, "counts": map[string]any{},
		"place": tabular.Row{}, "either": int64(0), "wide": tabular.Decimal(""), "day": tabular.Date{}, "clock": tabular.TimeOfDay(0),
		"at": time.Time{}, "wall": tabular.LocalTime{}, "nothing": nil,
	} {
		if got := rows[1].Get(name); reflect.TypeOf(got) != reflect.TypeOf(want) {
			t.Errorf("%s is a %T", name, got)
		}
	}
}

type (
	place struct{ City string }
	item  struct {
		Name  string
		Price float64
	}
	Stamps struct {
		At  time.Time
		Day tabular.Date
	}
	event struct {
		ID     int
		Small  int16
		Ratio  float64
		Note   *string
		Late   int64
		Maybe  sql.NullInt64 `avro:"late"`
		Raw    []byte
		Code   [2]byte
		Tags   []string
		Counts map[string]int32
		Place  *place
		City   string   `avro:"place.city"`
		Names  []string `avro:"items.name"`
		Items  []item
		Either any
		Wide   tabular.Decimal
		Clock  time.Duration
		*Stamps
		Region  string
		Absent  string `avro:",allowmissing"`
		Ignored string `avro:"-"`
	}
)

func TestStructs(t *testing.T) {
	events, err := sample.Read(avro.Structs[event]{}, "region=eu/a", sample.File(t, "types.null.avro"))
	if err != nil {
		t.Fatal(err)
	}
	day := time.Date(1969, 12, 26, 0, 0, 0, 0, time.UTC)
	want := event{
		ID: 1 - 1<<62, Small: -1, Ratio: 1.5, Note: new(""), Raw: []byte{0xff, 0}, Code: [2]byte{'D', 'E'}, Tags: []string{},
		Counts: map[string]int32{"x": 1, "y": 1}, Place: &place{"Tromsø"}, City: "Tromsø", Names: []string{"cup"}, Items: []item{{"cup", -4.75}},
		Either: int64(1), Wide: "-0.0007", Clock: 1001 * time.Millisecond, Region: "eu",
		Stamps: &Stamps{day.Add(1001 * time.Millisecond), tabular.Date(day)},
	}
	if !reflect.DeepEqual(events[1], want) {
		t.Errorf("got  %+v\nwant %+v", events[1], want)
	}
	if e := events[0]; e.Note != nil || e.Place != nil || e.Tags != nil || e.Either != nil || e.Late != 7 || e.Maybe != (sql.NullInt64{Int64: 7, Valid: true}) {
		t.Errorf("got %+v", e)
	}
}

// plain is all filled by the library, and indirect by none of it.
func TestTheFastWayAgreesWithTheSlow(t *testing.T) {
	type plain struct {
		ID, Small, Late int64
		Ok              *bool
		Note            string
		Raw             []byte
		Tags            []string
		Counts          map[string]int
		Place           struct{ Suit string }
		Items           []*struct{ Name *string }
		At, Day, Wall   time.Time
	}
	data := sample.File(t, "types.null.avro")
	fast, err := sample.Read(avro.Structs[plain]{}, "a", data)
	indirect := inputformat.Map(avro.Rows{}, func(row *avro.Row, to *plain) error {
		return tabular.StructOptions{}.Assign(reflect.ValueOf(to).Elem(), *row)
	})
	slow, slowErr := sample.Read(indirect, "a", data)
	if err != nil || slowErr != nil || len(fast) != 40 || !reflect.DeepEqual(fast, slow) {
		t.Errorf("%v, %v:\n%s\n%s", err, slowErr, sample.Printed(fast), sample.Printed(slow))
	}
}

func TestARecursiveStruct(t *testing.T) {
	type tree struct {
		ID       int8
		Children []tree
		Next     *tree
	}
	leaf := tree{3, []tree{}, nil}
	want := []tree{{1, []tree{leaf, {2, []tree{leaf}, &leaf}}, nil}, leaf}
	if got, err := sample.Read(avro.Structs[tree]{}, "a", sample.File(t, "tree.avro")); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhatAStructCannotTake(t *testing.T) {
	data := sample.File(t, "types.null.avro")
	small, unfit := sample.Read(avro.Structs[struct{ ID int8 }]{}, "a", data)
	_, missing := sample.Read(avro.Structs[struct{ Place struct{ Town string } }]{}, "a", data)
	_, mistyped := sample.Read(avro.Structs[struct{ Typo string }]{AllowMissing: true}, "a", data)
	for words, err := range map[string]error{`column "ID": int8 cannot hold`: unfit, `no column "Town"`: missing, `no object of the input has "Typo"`: mistyped} {
		if !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %s", err, words)
		}
	}
	if len(small) != 1 {
		t.Errorf("got %v before the error", small)
	}
}

func TestFilesWhoseSchemasDiffer(t *testing.T) {
	store := memstore.Store{
		"mem://b/day=1/a": container(record(`{"name":"id","type":"int"}`), "null", nil, blockOf(long(1))),
		"mem://b/day=2/a": container(record(`{"name":"Note","type":"string"},{"name":"ID","type":"long"}`), "null", nil, blockOf(text("x")+long(2))),
	}
	in := &inputformat.Input[avro.Row]{Store: store, Paths: []string{"mem://b/"}, Format: avro.Rows{Columns: []string{"id", "note"}, Optional: []string{"note"}, Partitions: true}}
	if rows, err := sample.All(in); lines(rows) != `{"id":1,"note":null,"day":"1"}`+"\n"+`{"id":2,"note":"x","day":"2"}`+"\n" {
		t.Errorf("got %s, %v", lines(rows), err)
	}
	in = &inputformat.Input[avro.Row]{Store: store, Paths: in.Paths, Format: avro.Rows{Columns: []string{"note"}}}
	if _, err := sample.All(in); err == nil || inputformat.Remedies(err)[0].Field != "Optional" {
		t.Errorf("got %v", err)
	}
}

func TestConditions(t *testing.T) {
	where, not := inputformat.Where, inputformat.Not
	for want, filter := range map[string]inputformat.Filter{
		"-38 -39":     where("small<-37.5"),
		"-1 -2":       inputformat.Any(where("day=1969-12-26"), where("wide=-0.0049")),
		"-1 -3":       inputformat.All(where("place.city=Tromsø"), where("at<1969-12-29")),
		"0 -3":        inputformat.All(where("note=__HIVE_DEFAULT_PARTITION__"), where("ratio<=3.5")),
		"-2":          inputformat.All(not(where("note=''")), where("score<3")),
		"0 -1 -2 -39": inputformat.Any(where("clock<00:00:03"), where("small=-39,5")),
	} {
		in := sample.Input(avro.Rows{Columns: []string{"small"}}, "a", sample.File(t, "types.deflate.avro"))
		in.Filters, in.SplitSize = []inputformat.Filter{filter}, 700
		rows, err := sample.Spread(t, in, in.Format, 1)
		var got []string
		for _, row := range rows {
			got = append(got, fmt.Sprint(row.Values[0]))
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("got %v, %v, want %s", got, err, want)
		}
	}
	for _, condition := range []string{"either=1", "items.name=cup", "small=x", "typo=1"} {
		in := sample.Input(avro.Rows{}, "a", sample.File(t, "types.null.avro"))
		in.Filters = []inputformat.Filter{where(condition)}
		if rows, err := sample.All(in); err == nil || rows != nil {
			t.Errorf("%s: got %v", condition, err)
		}
	}
}

func TestSchemas(t *testing.T) {
	field := func(avroType string) string { return record(`{"name":"v","type":` + avroType + `}`) }
	doubling := `"int"`
	for i := range 40 {
		doubling = fmt.Sprintf(`{"type":"record","name":"r%d","fields":[{"name":"a","type":["null",%s]},{"name":"b","type":["null",%q]}]}`,
			i, doubling, strings.Replace(fmt.Sprint("r", i-1), "r-1", "int", 1))
	}
	for _, c := range []struct{ schema, data, want string }{
		{`"string"`, text("x"), `{"value":"x"}`},
		{`["null",` + idSchema + `]`, long(1) + long(5), `{"value":{"id":5}}`},
		{record(`{"name":"a,\"b é","type":["null","int"],"default":"wrong","aliases":["1"]}`), long(0), `{"a,\"b é":null}`},
		{field(`{"type":"long","logicalType":"timestamp-nanos"}`), long(1), `{"v":"1970-01-01T00:00:00.000000001Z"}`},
		{field(`{"type":"long","logicalType":"timestamp-micros","adjust-to-utc":false}`), long(0), `{"v":"1970-01-01T00:00:00"}`},
		{field(`{"type":"string","logicalType":"date"}`), text("x"), `{"v":"x"}`},
		{field(`{"type":"bytes","logicalType":"decimal","precision":2,"scale":3}`), text("x"), `{"v":"x"}`},
		{field(`{"type":"bytes","logicalType":"big-decimal"}`), text(text("\xfe") + long(3)), `{"v":-0.002}`},
		{field(`{"type":"bytes","logicalType":"big-decimal"}`), text(text("\x02") + long(-2)), `{"v":200}`},
		{field(`{"type":"fixed","name":"u","size":16,"logicalType":"uuid"}`), sync, `{"v":"30313233-3435-3637-3839-616263646566"}`},
		{field(`{"type":"fixed","name":"d","size":12,"logicalType":"duration"}`), "\x01\x00\x00\x00\x02\x00\x00\x00\xac\x0d\x00\x00", `{"v":"P1M2DT3.5S"}`},
		{field(`[{"type":"enum","name":"e","namespace":"n","symbols":["A"]},{"type":"map","values":["null","n.e"]}]`), long(1) + long(1) + text("k") + long(1) + long(0) + long(0), `{"v":{"k":"A"}}`},
		{field(`{"type":"bytes","size":16,"logicalType":"uuid"}`), text("x"), `{"v":"x"}`},
		{`{"type":"record","name":"r","namespace":null,"fields":[{"name":"NaN","type":"int","default":NaN}]}`, long(1), `{"NaN":1}`},
		{doubling, long(0) + long(1) + long(0) + long(0), `{"a":null,"b":{"a":null,"b":null}}`},
	} {
		if rows, err := sample.Read(avro.Rows{}, "a", container(c.schema, "null", nil, blockOf(c.data))); lines(rows) != c.want+"\n" || err != nil {
			t.Errorf("%.200s: got %s, %v", c.schema, lines(rows), err)
		}
	}
}

func TestRecordsThatAreDecodedTogetherAreAsThoseAlone(t *testing.T) {
	data := sample.File(t, "types.null.avro")
	mark := string(data[len(data)-len(sync):])
	parts := strings.Split(string(data), mark)
	var records []byte
	for _, block := range parts[1 : len(parts)-1] {
		_, n := binary.Varint([]byte(block))
		_, m := binary.Varint([]byte(block[n:]))
		records = append(records, block[n+m:]...)
	}
	const times = 20
	large := []byte(parts[0] + mark + long(40*times) + text(strings.Repeat(string(records), times)) + mark)
	alone, _ := sample.Read(avro.Structs[event]{}, "region=eu/a", data)
	together, err := sample.Read(avro.Structs[event]{}, "region=eu/a", large)
	if err != nil || len(alone) != 40 || !reflect.DeepEqual(together, slices.Repeat(alone, times)) {
		t.Errorf("got %d structs, %v", len(together), err)
	}
	if rows, err := sample.Read(avro.Rows{}, "a", large); lines(rows) != strings.Repeat(string(sample.File(t, "types.jsonl")), times) {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}

func TestSparksLegacyCalendarIsConverted(t *testing.T) {
	const firstJulianDay = -719_164 // 0001-01-01 there, and 0000-12-30 in ours
	schema := record(`{"name":"d","type":{"type":"int","logicalType":"date"}},{"name":"ts","type":["null",{"type":"long","logicalType":"timestamp-millis"}]}`)
	block := blockOf(long(firstJulianDay) + long(1) + long((firstJulianDay*24+23)*3_600_000))
	type typed struct {
		D  time.Time  `json:"d"`
		TS *time.Time `json:"ts"`
	}
	store := memstore.Store{}
	for keys, want := range map[string]string{
		"version=3.5.1": "0000-12-30",
		"version=3.5.1 legacyDateTime= timeZone=UTC":    "0001-01-01",
		"version=3.5.1 legacyDateTime= timeZone=+02:00": "0001-01-01",
		"version=2.4.8": "",
	} {
		var entries []string
		for pair := range strings.FieldsSeq(keys) {
			key, value, _ := strings.Cut(pair, "=")
			entries = append(entries, "org.apache.spark."+key, value)
		}
		data := container(schema, "null", entries, block)
		rows, err := sample.Read(avro.Rows{}, "a", data)
		if want == "" {
			if !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), `"ts" has a timestamp before 1900`) {
				t.Errorf("%s: got %v, %v", keys, rows, err)
			}
			if rows, err := sample.Read(avro.Rows{Columns: []string{"d"}}, "a", data); lines(rows) != `{"d":"0001-01-01"}`+"\n" {
				t.Errorf("%s: got %v, %v", keys, rows, err)
			}
			continue
		}
		if lines(rows) != fmt.Sprintf(`{"d":"%s","ts":"%[1]sT23:00:00Z"}`+"\n", want) {
			t.Errorf("%s: got %v, %v", keys, rows, err)
		}
		if got, err := sample.Read(avro.Structs[typed]{}, "a", data); sample.Printed(got) != fmt.Sprintf(`{"d":"%sT00:00:00Z","ts":"%[1]sT23:00:00Z"}`+"\n", want) {
			t.Errorf("%s: got %v, %v", keys, got, err)
		}
		store["mem://b/"+keys] = data
	}
	// The files share a schema, and not a calendar.
	in := &inputformat.Input[avro.Row]{Store: store, Format: avro.Rows{}, Paths: []string{"mem://b/"}, Filters: []inputformat.Filter{inputformat.Where("d=0001-01-01")}}
	if rows, err := sample.All(in); len(rows) != 2 || err != nil {
		t.Errorf("got %v, %v", rows, err)
	}
}
