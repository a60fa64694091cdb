package jsonl_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/tabular"
)

func TestRowsKeepTheOrderOfKeysAndTheDigitsOfNumbers(t *testing.T) {
	rows, err := sample.Read(jsonl.Rows{}, "a.jsonl", []byte(`{"z": 1, "a": [ 1.50, 123456789012345678901, {"k\u00e9y": null} , [] ], "z": true, "s": "x\n"}`+"\n7\n"))
	inner := tabular.Row{Names: []string{"kéy"}, Values: []any{nil}}
	want := []tabular.Row{
		{Names: []string{"z", "a", "s"}, Values: []any{true, []any{tabular.Decimal("1.50"), tabular.Decimal("123456789012345678901"), inner, []any{}}, "x\n"}},
		{Names: []string{"value"}, Values: []any{int64(7)}},
	}
	if !reflect.DeepEqual(rows, want) {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestRowsHaveTheChosenColumns(t *testing.T) {
	data := []byte(`{"id":1,"addr":{"city":"Graz"},"items":[]}` + "\n" + `{"ID":2,"day":8,"items":[{"sku":"a"},{}]}` + "\n")
	for want, format := range map[string]jsonl.Rows{
		`{"id":1,"addr.city":"Graz","items.sku":[],"day":"7"} {"id":2,"addr.city":null,"items.sku":["a",null],"day":8}`: {Columns: []string{"id", "addr.city", "items.sku", "day"}},
		`{"id":1,"gone":null,"day":"7"} {"id":2,"gone":null,"day":"7"}`:                                                 {Columns: []string{"id", "gone"}, Views: jsonl.Views{Optional: []string{"gone"}, Partitions: true}},
	} {
		rows, err := sample.Read(format, "day=7/a.jsonl", data)
		if got := strings.Join(strings.Fields(sample.Printed(rows)), " "); got != want {
			t.Errorf("got %s, %v", got, err)
		}
	}
	rows, err := sample.Read(jsonl.Rows{Columns: []string{"id", "addr.cty"}}, "a.jsonl", data)
	if remedies := inputformat.Remedies(err); len(rows) > 0 || !errors.Is(err, inputformat.ErrUnseen) || remedies[0].Value != "addr.cty" {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestRowsAreTheCallersToKeep(t *testing.T) {
	var data []byte
	for i := range 4000 {
		data = fmt.Appendf(data, `{"id":%d,"k%d":{"n%d":"text %[1]d"}}`+"\n", i, i%3, i%2)
	}
	if err := formattest.Check(jsonl.Rows{}, "a.jsonl", data[:2000][:strings.LastIndexByte(string(data[:2000]), '\n')]); err != nil {
		t.Error(err)
	}
	in := sample.Input(jsonl.Rows{}, "a.jsonl", data)
	in.Workers = 4
	if rows, err := sample.All(in); sample.Printed(rows) != strings.Join(slices.Sorted(strings.Lines(string(data))), "") {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
	for _, bad := range []string{`{"a":}`, "{\"a\":\"\xff\"}"} {
		if rows, err := sample.Read(jsonl.Rows{}, "a.jsonl", []byte("{}\n"+bad+"\n")); len(rows) != 1 || !errors.Is(err, inputformat.ErrCorrupt) {
			t.Errorf("%s: got %v, %v", bad, rows, err)
		}
	}
}

func TestAConditionSeesTheValueOfARecordThatIsNoObject(t *testing.T) {
	for condition, want := range map[string]string{"value = 7": `{"value":7}`, "value is null": `{"value":null}`} {
		in := sample.Input(jsonl.Rows{}, "a.jsonl", []byte("7\n8\nnull\n"))
		in.Filters = []inputformat.Filter{inputformat.Where(condition)}
		if rows, err := sample.All(in); sample.Printed(rows) != want+"\n" {
			t.Errorf("%s: got %v, %v", condition, rows, err)
		}
	}
}

func TestRowsAllowOnlyTheSpaceOfJSONAroundARecord(t *testing.T) {
	for _, line := range []string{"{\"a\":2}\f", "\u00a0{\"a\":2}"} {
		for _, columns := range [][]string{nil, {"a"}} {
			if rows, err := sample.Read(jsonl.Rows{Columns: columns}, "a.jsonl", []byte("{\"a\":1}\n"+line+"\n")); len(rows) != 1 || !errors.Is(err, inputformat.ErrCorrupt) {
				t.Errorf("%q gives %v, %v", line, rows, err)
			}
		}
	}
}
