package parquet_test

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

// truth is SQL's: false, unknown or true, so that AND is min and OR is max.
type truth int

func truthOf(b bool) truth { return map[bool]truth{false: -1, true: 1}[b] }

// A predicate is a filter, and what it should make of a row that was read without it.
type predicate struct {
	text   string
	filter inputformat.Filter
	holds  func(parquet.Row) truth
}

func isNaN(value any) bool {
	x, isFloat := value.(float64)
	return isFloat && math.IsNaN(x)
}

func order(a, b any) int {
	switch a := a.(type) {
	case string:
		return cmp.Compare(a, b.(string))
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		return cmp.Compare(a, b.(float64))
	case time.Time:
		return a.Compare(b.(time.Time))
	case parquet.Date:
		return time.Time(a).Compare(time.Time(b.(parquet.Date)))
	}
	x, _ := new(big.Rat).SetString(tabular.Text(a))
	y, _ := new(big.Rat).SetString(tabular.Text(b))
	return x.Cmp(y)
}

// nearby returns a value that the column may well not have.
func nearby(value any) any {
	switch v := value.(type) {
	case string:
		return string([]rune(v)[:2])
	case float64:
		return v + 0.125
	case time.Time:
		return v.Add(time.Nanosecond)
	case parquet.Date:
		return parquet.Date(time.Time(v).AddDate(0, 0, -1))
	case int64:
		return v + 1
	case parquet.Decimal:
		return v + "5"
	}
	return parquet.Decimal(tabular.Text(value) + ".5")
}

func drawComparison(r *rapid.T, rows []parquet.Row, columns []string) predicate {
	column := rapid.SampledFrom(columns).Draw(r, "column")
	op := rapid.SampledFrom([]string{"=", "!=", "<", "<=", ">", ">="}).Draw(r, "operator")
	isEquality := op == "=" || op == "!="
	var values []any
	var texts []string
	for n := 1 + rapid.IntRange(0, 6).Draw(r, "more")*int(max(0, truthOf(isEquality))); len(values) < n; {
		// Often at the end of a page, where the statistics are taken.
		row := rapid.IntRange(0, 19).Draw(r, "page")*100 + rapid.SampledFrom([]int{0, 99, 1, 37, 50}).Draw(r, "row")
		value := rows[row].Get(column)
		switch {
		case value == nil && isEquality:
			values, texts = append(values, nil), append(texts, "__HIVE_DEFAULT_PARTITION__")
			continue
		case value == nil, isNaN(value) && !isEquality:
			value = rows[1].Get(column)
		case rapid.Bool().Draw(r, "nearby"):
			value = nearby(value)
		}
		values, texts = append(values, value), append(texts, "'"+tabular.Text(value)+"'")
	}
	text := column + op + strings.Join(texts, ",")
	return predicate{text, inputformat.Where(text), func(row parquet.Row) truth {
		have := row.Get(column)
		isListed := slices.ContainsFunc(values, func(v any) bool { return v == nil && have == nil || v != nil && have != nil && order(have, v) == 0 })
		switch {
		case have == nil && !isListed:
			return 0
		case isEquality:
			return truthOf(isListed == (op == "="))
		case isNaN(have):
			return truthOf(false)
		}
		sign := order(have, values[0])
		return truthOf(sign < 0 && op[0] == '<' || sign > 0 && op[0] == '>' || sign == 0 && len(op) == 2)
	}}
}

func drawPredicate(r *rapid.T, rows []parquet.Row, columns []string, depth int) predicate {
	kind := rapid.IntRange(0, 3*min(depth, 1)).Draw(r, "kind")
	if kind == 0 {
		return drawComparison(r, rows, columns)
	}
	a := drawPredicate(r, rows, columns, depth-1)
	if kind == 1 {
		return predicate{"not(" + a.text + ")", inputformat.Not(a.filter), func(row parquet.Row) truth { return -a.holds(row) }}
	}
	b := drawPredicate(r, rows, columns, depth-1)
	if kind == 2 {
		return predicate{"all(" + a.text + " " + b.text + ")", inputformat.All(a.filter, b.filter), func(row parquet.Row) truth { return min(a.holds(row), b.holds(row)) }}
	}
	return predicate{"any(" + a.text + " " + b.text + ")", inputformat.Any(a.filter, b.filter), func(row parquet.Row) truth { return max(a.holds(row), b.holds(row)) }}
}

func isSameRow(a, b parquet.Row) bool {
	return slices.EqualFunc(a.Values, b.Values, func(a, b any) bool { return isNaN(a) && isNaN(b) || reflect.DeepEqual(a, b) })
}

func TestPrunedReadsGiveTheRowsOfUnprunedOnes(t *testing.T) {
	for _, writer := range []string{"arrow", "spark", "duckdb", "polars", "parquet-go", "arrow-go", "xitongsys"} {
		t.Run(writer, func(t *testing.T) {
			columns := strings.Fields("id scattered word price amount day at sparse addr.city addr.zip big")
			if writer == "spark" {
				columns = columns[:len(columns)-1]
			}
			chosen, data := parquet.Rows{Columns: append([]string{"tags"}, columns...)}, sample.File(t, "writers/indexed-"+writer+".parquet")
			all, err := sample.Read(chosen, "a", data)
			if err != nil {
				t.Fatal(err)
			}
			seeded.Check(t, func(r *rapid.T) {
				p := drawPredicate(r, all, columns, 2)
				in := sample.Input(chosen, "a", data)
				in.Filters, in.SplitSize = []inputformat.Filter{p.filter}, rapid.SampledFrom([]int64{0, 9000}).Draw(r, "split size")
				got, err := sample.All(in)
				want := slices.DeleteFunc(slices.Clone(all), func(row parquet.Row) bool { return p.holds(row) <= 0 })
				if err != nil || !slices.EqualFunc(got, want, isSameRow) {
					r.Fatalf("%.300s: got %d rows, want %d; %v", p.text, len(got), len(want), err)
				}
			})
		})
	}
}

// selected returns the ids of the rows that meet some conditions, and the bytes that took.
func selected(data []byte, conditions ...string) (ids []int64, fetched int64, err error) {
	in := sample.Input(parquet.Structs[struct{ ID int64 }]{}, "a", data)
	for _, c := range conditions {
		in.Filters = append(in.Filters, inputformat.Where(c))
	}
	rows, err := sample.All(in)
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return ids, in.Stats().Bytes, err
}

func TestValuesTakeTheTypeOfTheColumn(t *testing.T) {
	data := sample.File(t, "types.parquet") // whose second row is all nulls
	for condition, isMet := range map[string]bool{
		"yes=TRUE": true, "yes=0": false, "TINY=-5.0": true, "tiny>-5.5": true, "tiny<-4.5": true, "tiny=-4.5": false, "tiny!=-4.5": true,
		"tiny<1e50": true, "wide<-1e50": false, "single<1e39": true, "single<-1e39": false, "huge>9223372036854775807": true, "huge>-1": true, "huge=-1": false, "single=0.1": true, "single>0.1": false,
		"nan>0": false, "nan<=inf": false, "nan!=0": true, "nan=NaN": true, "nan!=NaN": false, "single!=nan": true, "single=nan": false,
		"city>Zz": true, "city=zürich": false, `blob=\xFFa`: true, `blob<\x7f`: false, "uuid=00112233-4455-6677-8899-AABBCCDDEEFF": true,
		"day=19691231": true, "day<1970-01": true, "day>=1969-12-31T00:00:01": false, "clock>23:59:58": true, "clock=23:59:58.5": true,
		"local=1960-03-01 12:00:00.123456": true, "instant=2026-03-01T12:00:00+01:00": true, "instant=2026-03-01T07:30-0330": true,
		"instant=2026-03-01T11:00:00Z": true, "instant>2026-03-01": true, "nanos>2026-03-01": true, "nanos=2026-03-01": false,
		"price=-0.050": true, "price<-0.049": true, "price>-0.05": false, "wide=-12345678901234567890.123": true, "wide<-12345678901234567890.1231": false,
	} {
		if ids, _, err := selected(data, condition); err != nil || isMet != slices.Equal(ids, []int64{1}) || !isMet && len(ids) > 0 {
			t.Errorf("%s: got %v, %v", condition, ids, err)
		}
	}
	for condition, says := range map[string]string{
		"id=one": "which is int", "yes=maybe": "neither", "day=1969-02-30": "not a date", "day=1969-12": "whole month", "local>1960-03-01T00:00Z": "time zone",
		"clock=25:00": "time of day", "uuid=7": "UUID", "lists=1": "single values", "items.n=2": "single values", "single>nan": "not a number",
		"prise>1": `no path has a partition called "prise", and no object such a column`,
	} {
		if ids, _, err := selected(data, condition); len(ids) > 0 || !strings.Contains(fmt.Sprint(err), says) || errors.Is(err, inputformat.ErrCorrupt) {
			t.Errorf("%s: got %v, %v", condition, ids, err)
		}
	}
}

func TestAColumnOfNoTypeTakesAnyCondition(t *testing.T) {
	data := sample.File(t, "writers/null-type.parquet")
	for condition, want := range map[string]int{"name=bob": 0, "name!=bob": 0, "name=__HIVE_DEFAULT_PARTITION__": 1} {
		if ids, _, err := selected(data, condition); len(ids) != want || err != nil {
			t.Errorf("%s: got %v, %v", condition, ids, err)
		}
	}
}

func TestConditionsMeanTheDaysOfTheLegacyCalendar(t *testing.T) {
	for _, name := range []string{"int96", "micros", "millis"} {
		for _, condition := range []string{"d=1500-02-28", "ts>=1582-10-04"} {
			in := sample.Input(parquet.Rows{}, "a", sample.File(t, "writers/spark-legacy."+name+".parquet"))
			all, _ := sample.All(in)
			want := slices.DeleteFunc(all, func(row parquet.Row) bool {
				if condition[0] == 'd' {
					return tabular.Text(row.Get("d")) != "1500-02-28"
				}
				return row.Get("ts") == nil || tabular.Text(row.Get("ts")) < "1582-10-04"
			})
			in.Filters = []inputformat.Filter{inputformat.Where(condition)}
			if got, err := sample.All(in); len(want) == 0 || !slices.EqualFunc(got, want, isSameRow) {
				t.Errorf("%s, %s: got %v, %v", name, condition, got, err)
			}
		}
	}
}

type indexed struct{ ID, Scattered, Padding int64 }

func indexedRows(n int) []indexed {
	rows := make([]indexed, n)
	for i := range rows {
		rows[i] = indexed{ID: int64(i), Scattered: int64(i) * 7919 % int64(n) * 2}
	}
	return rows
}

func TestEachIndexSavesBytes(t *testing.T) {
	rows := indexedRows(200_000)
	groups, onePage := parquetgo.MaxRowsPerRowGroup(10_000), parquetgo.PageBufferSize(1<<20)
	bloom := func(bits uint) parquetgo.WriterOption {
		return parquetgo.BloomFilters(parquetgo.SplitBlockFilter(bits, "Scattered"))
	}
	for _, c := range []struct {
		by         string
		options    []parquetgo.WriterOption
		conditions []string
		want       []int64
		percent    int64
	}{
		{"statistics", []parquetgo.WriterOption{groups, onePage}, []string{"id>=123456", "id<123458"}, []int64{123456, 123457}, 5},
		{"pages", []parquetgo.WriterOption{parquetgo.PageBufferSize(16 << 10)}, []string{"id=5,123456", "scattered>=0"}, []int64{5, 123456}, 5},
		{"a few blocks of bloom filters", []parquetgo.WriterOption{groups, onePage, bloom(20)}, []string{"scattered=15838,200001"}, []int64{1}, 5},
		{"small bloom filters", []parquetgo.WriterOption{parquetgo.MaxRowsPerRowGroup(4000), onePage, bloom(4)}, []string{"scattered=200001"}, nil, 30},
		{"whole bloom filters", []parquetgo.WriterOption{groups, onePage, bloom(16)}, []string{"scattered=15838,200001,200003,200005,200007"}, []int64{1}, 20},
	} {
		data := write(t, rows, c.options...)
		if ids, fetched, err := selected(data, c.conditions...); err != nil || !slices.Equal(ids, c.want) || fetched > int64(len(data))*c.percent/100 {
			t.Errorf("by %s: got %v, %v, for %d of %d bytes", c.by, ids, err, fetched, len(data))
		}
	}
}

func TestABloomFilterIsAskedForBothZeros(t *testing.T) {
	rows := make([]struct{ ID, V float64 }, 2000)
	for i := range rows {
		rows[i].ID, rows[i].V = float64(i), -float64(i) // the first is -0
	}
	data := write(t, rows, parquetgo.BloomFilters(parquetgo.SplitBlockFilter(20, "V")))
	if ids, _, err := selected(data, "v=0"); !slices.Equal(ids, []int64{0}) {
		t.Errorf("got %v, %v", ids, err)
	}
}

func TestWhatStatisticsRuleOutIsNotFetchedAhead(t *testing.T) {
	data := edited(t, write(t, indexedRows(100_000), parquetgo.MaxRowsPerRowGroup(10_000)), func(f *format.FileMetaData) {
		for _, g := range f.RowGroups {
			g.Columns[0].ColumnIndexOffset = 0
		}
	})
	var groups int
	in := sample.Input(foreseen{parquet.Rows{}, &groups}, "a", data)
	for condition, want := range map[string]int{"id>=85000": 2, "scattered=2": 0} { // whose page index may rule out more
		in.Filters = []inputformat.Filter{inputformat.Where(condition)}
		if err := sample.Drain(in); err != nil || groups != want {
			t.Errorf("%s: %d row groups, %v", condition, groups, err)
		}
	}
}

// foreseen notes how many row groups of a range would be fetched before its turn.
type foreseen struct {
	parquet.Rows
	groups *int
}

func (f foreseen) Open(src *inputformat.Source) (inputformat.Decoder[parquet.Row], error) {
	spans, err := f.Layout(src.Object, src.Head()).Foresee(src)
	if err != nil {
		return nil, err
	}
	*f.groups = len(spans)
	return f.Rows.Open(src)
}

func TestCountReadsTheFooterAlone(t *testing.T) {
	data := write(t, indexedRows(100_000), parquetgo.MaxRowsPerRowGroup(10_000))
	in := sample.Input(parquet.Count{}, "a", data)
	in.SplitSize = 100_000
	// The head, and the tail once for all ranges.
	if rows, err := sample.All(in); len(rows) != 100_000 || err != nil || in.Stats().Gets != 2 {
		t.Errorf("%d rows, %v, after %d requests", len(rows), err, in.Stats().Gets)
	}
	in.Filters = []inputformat.Filter{inputformat.Where("scattered<20")}
	if rows, err := sample.All(in); len(rows) != 10 || err != nil {
		t.Errorf("%d rows, %v", len(rows), err)
	}
	refuses(t, parquet.Count{Columns: []string{"x"}}, data, `no column "x"`)
	refuses(t, parquet.Count{}, sample.File(t, "writers/encrypted-columns.parquet"), "encrypted")
}

// restricted applies a condition however it is opened.
type restricted[T any] struct {
	inputformat.Format[T]
	where inputformat.Selection
}

func (f restricted[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	src.Object.Where = f.where
	return f.Format.Open(src)
}

func TestSelectedRowsAreOwnedAndResumedLikeOthers(t *testing.T) {
	data := events(t, 60, parquetgo.MaxRowsPerRowGroup(14), parquetgo.PageBufferSize(64))
	const where = `{"op":"or","of":[{"op":">","column":"id","values":["40"]},{"op":"=","column":"id","values":["3","9","10"]}]}`
	type columns struct{ Tags [][]string }
	err := errors.Join(
		formattest.Check(restricted[event]{parquet.Structs[event]{}, where}, "a", data),
		formattest.Check(restricted[columns]{parquet.Batches[columns]{Size: 2}, where}, "a", data))
	if err != nil {
		t.Error(err)
	}
}

func TestAFileMayLackTheColumnOfAConditionOnlyIfThatIsAllowed(t *testing.T) {
	type noted struct {
		ID   int32
		Note string `parquet:"note,allowmissing"`
	}
	without, with := write(t, []struct{ ID int32 }{{1}}), write(t, []struct {
		ID   int32
		Note string
	}{{2, "x"}, {3, "y"}})
	for _, store := range []memstore.Store{{"mem://b/1": without, "mem://b/2": with}, {"mem://b/1": with, "mem://b/2": without}} {
		read := func(format inputformat.Format[string], condition string) (string, error) {
			in := &inputformat.Input[string]{Store: store, Format: format, Paths: []string{"mem://b/"}, Filters: []inputformat.Filter{inputformat.Where(condition)}}
			rows, err := sample.All(in)
			return fmt.Sprint(rows), err
		}
		for _, format := range []inputformat.Format[string]{shown(parquet.Rows{}), shown(parquet.Structs[struct{ ID int }]{})} {
			if _, err := read(format, "note=x"); !errors.Is(err, inputformat.ErrUnsupported) || len(inputformat.Remedies(err)) != 1 {
				t.Errorf("got %v", err)
			}
		}
		if got, err := read(shown(parquet.Structs[noted]{}), "note!=y"); got != "[{2 x}]" || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
		if got, err := read(shown(parquet.Rows{Optional: []string{"NOTE"}}), "note=__HIVE_DEFAULT_PARTITION__"); got != "[{[ID NOTE] [1 <nil>]}]" || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

func TestAPrefixAndANullTestSaveBytes(t *testing.T) {
	type named struct {
		ID   int64
		Name *string
	}
	rows := make([]named, 100_000)
	for i := range rows {
		rows[i] = named{int64(i), new(fmt.Sprintf("n%06d", i))}
	}
	rows[7].Name = nil
	data := edited(t, write(t, rows, parquetgo.MaxRowsPerRowGroup(5000)), func(f *format.FileMetaData) { f.CreatedBy = "parquet-mr version 1.15.0" })
	for condition, want := range map[string][]int64{"name like 'n04999_' and name like '%9'": {49999}, "name like 'n099999%'": {99999}, "name is null": {7}} {
		if ids, fetched, err := selected(data, condition); err != nil || !slices.Equal(ids, want) || fetched > int64(len(data))/8 {
			t.Errorf("%s: got %v, %v, for %d of %d bytes", condition, ids, err, fetched, len(data))
		}
	}
}

func TestADamagedArrowSchemaGivesNoUnit(t *testing.T) {
	data := sample.File(t, "../../internal/meaning/testdata/units/pandas-duration.parquet")
	for i := range 900 {
		damaged := edited(t, data, func(f *format.FileMetaData) {
			pair := &f.KeyValueMetadata[slices.IndexFunc(f.KeyValueMetadata, func(kv format.KeyValue) bool { return kv.Key == "ARROW:schema" })]
			schema, _ := base64.StdEncoding.DecodeString(pair.Value)
			schema[i%len(schema)] ^= 0x88
			pair.Value = base64.StdEncoding.EncodeToString(schema)
		})
		if got, err := sample.Read(parquet.Structs[struct{ V int64 }]{}, "a", damaged); err != nil || got[0].V != 8_160_000_000 {
			t.Fatalf("byte %d: got %v, %v", i, got, err)
		}
	}
}
