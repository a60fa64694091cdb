package parquet_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

// The scripts in testdata/variants say how Spark and DuckDB wrote the lines of values.jsonl.
func TestVariantsAreWhatTheirWritersWereGiven(t *testing.T) {
	want := string(sample.File(t, "variants/values.jsonl"))
	for _, name := range []string{"duckdb", "spark.shredded", "spark.plain", "spark.unmarked"} {
		data := sample.File(t, "variants/"+name+".parquet")
		rows, err := sample.Read(parquet.Rows{}, name, data)
		raw, rawErr := sample.Read(parquet.Structs[struct{ V json.RawMessage }]{}, name, data)
		if err != nil || rawErr != nil {
			t.Fatal(name, err, rawErr)
		}
		var got []string
		for i, row := range rows {
			value := string(raw[i].V)
			whole := fmt.Sprintf(`{"v":%s,"list":[%[1]s,null],"within":{"v":%[1]s}}`, value)
			if got = append(got, value); !strings.HasPrefix(whole, strings.TrimSuffix(string(row.AppendJSON(nil)), "}")) {
				t.Errorf("%s: got %s, want %s", name, row.AppendJSON(nil), whole)
			}
		}
		if strings.Join(got, "\n")+"\n" != want {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestAVariantFillsAnyAndAStruct(t *testing.T) {
	moment := time.Date(2026, 3, 1, 12, 30, 0, 123456000, time.UTC)
	want := map[string]any{
		"day": tabular.Date(time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)), "clock": tabular.TimeOfDay(45000500 * time.Millisecond),
		"wall": tabular.LocalTime(moment), "nanos": tabular.LocalTime(moment.Add(789)), "moment": moment.Truncate(time.Second).Add(-time.Hour),
		"id": "00112233-4455-6677-8899-aabbccddeeff", "raw": []byte("\xffa"), "single": float32(0.5),
		"small": tabular.Decimal("-1.25"), "large": tabular.Decimal("-123456789012345678901234.5678"), "tiny": int64(-3),
	}
	type typed struct {
		Day     time.Time
		Price   *float64 `json:"small"`
		Tiny    int8
		ID      json.RawMessage
		Missing *string
	}
	for _, name := range []string{"types.plain", "types.shredded"} {
		data := sample.File(t, "variants/"+name+".parquet")
		if got, err := sample.Read(parquet.Structs[struct{ V any }]{}, name, data); err != nil || !reflect.DeepEqual(got[0].V, want) {
			t.Errorf("%s: got %#v, %v", name, got, err)
		}
		got, err := sample.Read(parquet.Structs[struct{ V *typed }]{}, name, data)
		if err != nil || sample.Printed(got) != `{"V":{"Day":"1969-12-31T00:00:00Z","small":-1.25,"Tiny":-3,"ID":"00112233-4455-6677-8899-aabbccddeeff","Missing":null}}`+"\n" {
			t.Errorf("%s: got %s, %v", name, sample.Printed(got), err)
		}
	}
	got, err := sample.Read(parquet.Structs[struct{ V struct{ A int64 } }]{}, "a", sample.File(t, "variants/duckdb.parquet"))
	if len(got) != 1 || !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), `field "A": int64 cannot hold "text"`) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAVariantsOwnNullIsJSONsNull(t *testing.T) {
	type stored struct {
		V any `parquet:"v,variant"`
	}
	data := write(t, []stored{{nil}, {1}})
	if got, err := sample.Read(parquet.Structs[struct{ V json.RawMessage }]{}, "a", data); err != nil || string(got[0].V) != "null" {
		t.Errorf("got %s, %v", got, err)
	}
	in := sample.Input(parquet.Count{}, "a", data)
	in.Filters = []inputformat.Filter{inputformat.Where("v = 1")}
	if _, err := sample.All(in); err == nil || !strings.Contains(err.Error(), `"v" is variant`) {
		t.Errorf("got %v", err)
	}
}

func TestNoNameLeadsIntoAVariant(t *testing.T) {
	data := sample.File(t, "variants/spark.shredded.parquet")
	_, ofRows := sample.Read(parquet.Rows{Columns: []string{"within.v.a"}, Optional: []string{"within.v.a"}}, "a", data)
	_, ofStructs := sample.Read(parquet.Structs[struct {
		A *int64 `parquet:"v.a,allowmissing"`
	}]{}, "a", data)
	in := sample.Input(parquet.Count{Optional: []string{"v.a"}}, "a", data)
	in.Filters = []inputformat.Filter{inputformat.Where("v.a = 1")}
	for _, err := range []error{ofRows, ofStructs, sample.Drain(in)} {
		if err == nil || !strings.Contains(err.Error(), "only read whole") {
			t.Errorf("got %v", err)
		}
	}
}
