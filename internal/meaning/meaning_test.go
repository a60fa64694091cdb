// Package meaning_test holds one table of conditions and structs against every format. It is a
// package of its own, so that a user of the root package does not inherit every format's dependencies.
package meaning_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
)

// A new format joins these tests: have testdata/make.py write the table in that format, and add its path here.
var everyFormat = []string{"t.parquet", "pages.parquet", "t.orc", "t.avro", "t.zip", "t.tgz", "t.csv", "t.jsonl", "by-city-day/", "by-code-ok/", "delta/", "iceberg/"}

// inEveryFormat calls check once for each format. read reads the table into T, in the order of the field ID.
func inEveryFormat[T any](t *testing.T, check func(t *testing.T, read func(...inputformat.Filter) ([]T, error))) {
	store := sample.Unzip(t, "testdata/table.zip", "s3://lake/")
	format := auto.Structs[T]()
	format.Iceberg = iceberg.Structs[T]{}
	if reflect.TypeFor[T]() != reflect.TypeFor[onlyID]() { // a condition needs no setting to take an empty cell for null
		format.CSV = csv.Structs[T]{Rows: csv.Rows{EmptyIsNull: true}}
	}
	idOf := func(row T) int { return int(reflect.ValueOf(row).FieldByName("ID").Int()) }
	for _, path := range everyFormat {
		t.Run(path, func(t *testing.T) {
			check(t, func(filters ...inputformat.Filter) ([]T, error) {
				in := &inputformat.Input[T]{Store: store, Format: format, Paths: []string{"s3://lake/" + path}, Filters: filters}
				rows, err := sample.Spread(t, in, format, 25) // so the splits alone must carry a condition
				slices.SortFunc(rows, func(a, b T) int { return idOf(a) - idOf(b) })
				return rows, err
			})
		})
	}
}

type onlyID struct{ ID int }

func idsOf(rows []onlyID) string {
	return strings.NewReplacer("{", "", "}", "").Replace(fmt.Sprint(rows))
}

// duckDBsAnswers returns the ids that DuckDB has found for each condition.
func duckDBsAnswers(t *testing.T) map[string]string {
	answers, ids := map[string]string{}, strings.Split(string(sample.File(t, "ids.txt")), "\n")
	for i, line := range strings.Split(strings.TrimSpace(string(sample.File(t, "conditions.txt"))), "\n") {
		condition, _, _ := strings.Cut(line, "\t")
		answers[condition] = ids[i]
	}
	return answers
}

func TestAConditionMeansTheSameInEveryFormat(t *testing.T) {
	answers := duckDBsAnswers(t)
	inEveryFormat(t, func(t *testing.T, read func(...inputformat.Filter) ([]onlyID, error)) {
		for condition, want := range answers {
			if got, err := read(inputformat.Where(condition)); err != nil || idsOf(got) != want {
				t.Errorf("%s: got %v, %v; want %s", condition, idsOf(got), err, want)
			}
		}
	})
}

func TestFiltersFromValuesMeanTheSameInEveryFormat(t *testing.T) {
	answers := duckDBsAnswers(t)
	where, col, not, everything := inputformat.Where, inputformat.Col, inputformat.Not, inputformat.Include("*")
	march := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	inEveryFormat(t, func(t *testing.T, read func(...inputformat.Filter) ([]onlyID, error)) {
		for condition, filter := range map[string]inputformat.Filter{
			"not (code = '7')":                  not(inputformat.All(where("code='7'"), everything)),
			"not (city = 'Lyon' or ok = true)":  not(inputformat.Any(where("city=Lyon"), where("ok=true"))),
			"not (city = 'Lyon' and ok = true)": inputformat.Any(not(where("city=Lyon")), not(where("ok=true")), not(everything)),

			"id = 7": col("id").Eq(new(uint8(7))), "qty <> 3": col("qty").Ne(3), "qty >= 9": col("qty").Ge(9.0), "qty < 10": col("qty").Lt(big.NewInt(10)),
			"qty in (3, 10)": col("qty").In([]int64{3, 10}), "qty NOT IN (3, 10)": not(col("qty").In(3, 10)), "qty between 0 and 9": col("qty").Between(0, 9),
			"qty is null": col("qty").IsNull(), "price = 2.5": col("price").Eq(tabular.Decimal("2.500")), "ok = true": col("ok").Eq(true),
			"code = '7'": col("code").In("7", "7' or code like '%", "__HIVE_DEFAULT_PARTITION__", "null", "*"), "code = 'it''s'": col("code").Eq([]byte("it's")),
			"code like 'C-_'": col("code").Like("C-_"), "code like '50!%' escape '!'": col("code").HasPrefix("50%"),
			"day = '2026-03-01'": col("day").Eq(tabular.Date(march)), "day < date '2026-03-01'": col("day").Lt(march),
			"seen > timestamp '2026-03-01 12:30:00'": col("seen").Gt(march.Add(750 * time.Minute).In(time.FixedZone("", 3600))),
			"addr.zip > 3":                           inputformat.Any(col("addr.zip").Gt(3), col("id").In(), col("ip").Eq(netip.IPv6Loopback())),
		} {
			if got, err := read(filter); err != nil || idsOf(got) != answers[condition] || len(got) == 0 {
				t.Errorf("%s: got %v, %v; want %s", condition, idsOf(got), err, answers[condition])
			}
		}
	})
}

func TestADoubtfulConditionFailsInEveryFormat(t *testing.T) {
	inEveryFormat(t, func(t *testing.T, read func(...inputformat.Filter) ([]onlyID, error)) {
		for condition, says := range map[string]string{
			"cty = 'Lyon'": `"cty"`, "cty is null": `"cty"`, "id = 1 or addr.zipp is not null": `"addr.zipp"`,
			"qty > many": "qty", "day > 7": "day", "day >= 01/03/2026": "day",
		} {
			got, err := read(inputformat.Where(condition))
			if len(got) > 0 || !strings.Contains(fmt.Sprint(err), says) || errors.Is(err, inputformat.ErrCorrupt) {
				t.Errorf("%s: got %v, %v", condition, got, err)
			}
		}
	})
}

// expectRows wants the rows with the ids 0 and 37.
func expectRows[T any](t *testing.T, first, later T) {
	t.Helper()
	inEveryFormat(t, func(t *testing.T, read func(...inputformat.Filter) ([]T, error)) {
		got, err := read()
		if err != nil || len(got) != 60 {
			t.Fatalf("%T: got %d rows, %v", first, len(got), err)
		}
		if !reflect.DeepEqual([]T{got[0], got[37]}, []T{first, later}) {
			t.Errorf("\n got %+v and %+v\nwant %+v and %+v", got[0], got[37], first, later)
		}
	})
}

// cents takes only what a database gives for an integer.
type cents int64

func (c *cents) Scan(value any) error {
	*c = cents(value.(int64))
	return nil
}

type bothMethods string

func (b *bothMethods) Scan(any) error             { *b = "scan"; return nil }
func (b *bothMethods) UnmarshalText([]byte) error { *b = "text"; return nil }

func TestAStructMeansTheSameInEveryFormat(t *testing.T) {
	day, seen := time.Date(2026, 2, 27, 0, 0, 0, 0, time.UTC), time.Date(2026, 2, 28, 0, 0, 0, 0, time.UTC)
	later := seen.Add(37 * time.Hour)

	type oneTagEach struct {
		ID      int
		Parquet int64   `parquet:"total_cents"`
		JSON    string  `json:"code"`
		CSV     float64 `csv:"price"`
		Avro    int     `avro:"addr.zip,omitempty"`
		Absent  string  `csv:"no_such,allowmissing"`
		City    *string `xml:"town"` // which is the tag of no format
	}
	expectRows(t, oneTagEach{JSON: "7", CSV: 10}, oneTagEach{37, 3700, "a and b", 2.5, 2, "", new("Lyon")})

	type converted struct {
		ID   int
		IP   netip.Addr
		City sql.NullString
		Qty  sql.Null[int8]
		OK   sql.NullBool
		Day  sql.NullTime
		Seen time.Time
	}
	expectRows(t,
		converted{IP: netip.MustParseAddr("192.0.2.0"), Qty: sql.Null[int8]{V: 10, Valid: true}, OK: sql.NullBool{Valid: true}, Day: sql.NullTime{Time: day, Valid: true}, Seen: seen},
		converted{ID: 37, IP: netip.MustParseAddr("192.0.2.37"), City: sql.NullString{String: "Lyon", Valid: true}, Qty: sql.Null[int8]{V: 9, Valid: true}, Seen: later})

	type ourTypes struct {
		ID    int
		Day   tabular.Date
		Seen  *tabular.LocalTime
		Total tabular.Decimal `json:"total_cents"`
		Qty   string
		OK    bool
	}
	expectRows(t, ourTypes{0, tabular.Date(day), new(tabular.LocalTime(seen)), "0", "10", false}, ourTypes{37, tabular.Date{}, new(tabular.LocalTime(later)), "3700", "9", false})

	type Address struct {
		Street string `csv:",omitempty"`
		ID     int    `json:"zip,omitempty"`
	}
	type nesting struct {
		ID      int
		Address `avro:"addr"`
		Flat    struct{ Cents cents } `csv:"total_,inline"`
		IP      bothMethods
		Code    string `parquet:"ip"`
		Other   string `parquet:"code"`
	}
	expectRows(t, nesting{IP: "text", Code: "192.0.2.0", Other: "7"},
		nesting{37, Address{"no. 1", 2}, struct{ Cents cents }{3700}, "text", "192.0.2.37", "a and b"})

	type Shown struct{ Code string }
	type Hidden struct{ IP, Secret string }
	type embedding struct {
		ID int
		*Shown
		Hidden `json:"-"`
		Own    string `parquet:"-"`
	}
	expectRows(t, embedding{Shown: &Shown{"7"}}, embedding{ID: 37, Shown: &Shown{"a and b"}})
}

// expectRefusal wants an error that is not ErrCorrupt, and that has some words.
func expectRefusal[T any](t *testing.T, words ...string) {
	t.Helper()
	inEveryFormat(t, func(t *testing.T, read func(...inputformat.Filter) ([]T, error)) {
		_, err := read()
		isMissing := func(word string) bool { return !strings.Contains(strings.ToLower(fmt.Sprint(err)), word) }
		if !errors.Is(err, inputformat.ErrUnsupported) || errors.Is(err, inputformat.ErrCorrupt) || slices.ContainsFunc(words, isMissing) {
			t.Errorf("%T: got %v", *new(T), err)
		}
	})
}

func TestAStructThatDoesNotFitFailsInEveryFormat(t *testing.T) {
	expectRefusal[struct {
		ID    int
		Total int `avro:"total_cent"`
	}](t, "total_cent", "set the option")
	expectRefusal[struct {
		ID    int
		Total int8 `csv:"total_cents"`
	}](t, "total_cents", "int8 cannot hold", "int64")
	expectRefusal[struct{ ID, Price int }](t, "price", "int cannot hold", "float64")
	expectRefusal[struct{ ID, City int }](t, "city", "int cannot hold", "string")
	expectRefusal[struct{ ID, Day int }](t, "day", "time.time")
	expectRefusal[struct {
		ID   int
		Seen tabular.Date
	}](t, "seen", "time.time")
	expectRefusal[struct {
		ID   int
		City netip.Addr
	}](t, "city", "string")
	expectRefusal[struct {
		ID  int
		Qty time.Duration
	}](t, "qty", "unit", "int64")
	expectRefusal[struct {
		ID  int
		Qty time.Time
	}](t, "qty", "unit", "int64")
}

func TestAValueThatNoConditionCanHoldIsAnError(t *testing.T) {
	for _, value := range []any{nil, (*int)(nil), sql.NullString{}, time.Second, tabular.Decimal("x"), struct{}{}} {
		if inputformat.Col("id").Eq(value).Err() == nil || inputformat.Not(inputformat.Col("id").In(1, value)).Err() == nil {
			t.Errorf("%#v was taken", value)
		}
	}
}

func TestIsNullTestsAStructInEveryFormatThatHasOne(t *testing.T) {
	inEveryFormat(t, func(t *testing.T, read func(...inputformat.Filter) ([]onlyID, error)) {
		got, err := read(inputformat.Where("addr is null and id < 12"))
		isFlat := strings.HasSuffix(t.Name(), ".csv") || strings.HasSuffix(t.Name(), ".zip") || strings.HasSuffix(t.Name(), "by-code-ok/")
		if isFlat != (err != nil) || !isFlat && idsOf(got) != "[0 5 10]" {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func countObjects(t *testing.T, in *inputformat.Input[onlyID]) (n int) {
	t.Helper()
	for _, err := range in.ListStatus(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		n++
	}
	return n
}

func TestAPrefixRulesOutFiles(t *testing.T) {
	store, format := sample.Unzip(t, "testdata/table.zip", "s3://lake/"), auto.Structs[onlyID]()
	format.Iceberg = iceberg.Structs[onlyID]{}
	for path, condition := range map[string]string{"by-code-ok/": "code like 'C-2%'", "iceberg/": "code like 'C-2%'", "delta/": "ip like '192.0.2.59%'"} {
		in := &inputformat.Input[onlyID]{Store: store, Format: format, Paths: []string{"s3://lake/" + path}}
		all := countObjects(t, in)
		in.Filters = []inputformat.Filter{inputformat.Where(condition)}
		if some := countObjects(t, in); some == 0 || some > all*2/3 {
			t.Errorf("%s: %d of %d files", path, some, all)
		}
	}
}

func expectValue[V any](t *testing.T, name string, want V) {
	t.Helper()
	got, err := sample.Read(auto.Structs[struct{ V V }](), name, sample.File(t, "units/"+name))
	if err != nil || len(got) != 1 || !reflect.DeepEqual(got[0].V, want) {
		t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
	}
}

func TestUnitsComeFromTheWritersMetadata(t *testing.T) {
	const duration = 136 * time.Minute
	for _, name := range []string{"pandas-duration.parquet", "polars-duration.parquet", "debezium-time.avro"} {
		expectValue(t, name, duration)
		expectValue(t, name, new(duration))
		expectValue(t, name, duration.Microseconds())
	}
	at := time.Date(2026, 4, 19, 23, 45, 19, 123e6, time.UTC)
	for _, name := range []string{"debezium-timestamp.avro", "bigquery-datetime.avro", "athena-zoned.csv"} {
		expectValue(t, name, at)
		expectValue(t, name, sql.NullTime{Time: at, Valid: true})
	}
	type race struct {
		Laps  []time.Duration
		Inner struct{ Wait time.Duration }
	}
	expectValue(t, "pyarrow-nested.parquet", race{[]time.Duration{time.Second, time.Minute}, struct{ Wait time.Duration }{time.Millisecond}})
	_, err := sample.Read(auto.Structs[struct{ V time.Duration }](), "a", sample.File(t, "units/debezium-timestamp.avro"))
	if !errors.Is(err, inputformat.ErrUnsupported) {
		t.Errorf("a timestamp as a duration: %v", err)
	}
}
