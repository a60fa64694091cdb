package jsonl_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
)

type lenient struct {
	ID     int                      `json:"id,omitempty"`
	Total  int                      `parquet:"total_cents,omitempty"`
	At     *time.Time               `json:"at"`
	Times  []time.Time              `json:"times,omitempty"`
	N      sql.NullInt64            `csv:"n,allowmissing"`
	City   string                   `json:"addr.city,omitempty"`
	Addr   *struct{ Zip *int }      `json:"addr"`
	Names  []string                 `json:"items.name,omitempty"`
	ByID   map[int]struct{ N *int } `json:"by_id,omitempty"`
	Pair   [2]int                   `json:"pair,omitempty"`
	Raw    json.RawMessage          `json:"raw,omitempty"`
	Any    any                      `json:"any,omitempty"`
	Bytes  []byte                   `json:"bytes,omitempty"`
	Lower  int                      `json:"t,omitempty"`
	Upper  int                      `json:"T,omitempty"`
	Doc    document                 `csv:"doc,allowmissing"`
	Quoted string                   `json:"quoted,string,omitempty"`
}

// A document can come from a database's column of JSON too.
type document struct{ Title *string }

func (d *document) Scan(value any) error {
	text, isBytes := value.([]byte)
	if !isBytes {
		return errors.New("no bytes")
	}
	return json.Unmarshal(text, d)
}

func TestStructsBindAndConvertAsOtherFormatsDo(t *testing.T) {
	for record, want := range map[string]lenient{
		`"total_cents":7.0`: {Total: 7}, `"total_cents":1,"TOTAL":2`: {Total: 2}, `"total":"2","total_cents":1`: {Total: 2},
		`"at":"2026-03-01"`: {At: &march}, `"at":null,"n":null`: {}, `"times":["2026-03-01 00:00:00 UTC"]`: {Times: []time.Time{march}},
		`"n":7`: {N: sql.NullInt64{Int64: 7, Valid: true}}, `"n":"7"`: {N: sql.NullInt64{Int64: 7, Valid: true}},
		`"addr":{"CITY":"Lyon","zip":"69"}`: {City: "Lyon", Addr: &struct{ Zip *int }{new(69)}}, `"addr.city":7,"addr":null`: {City: "7"},
		`"items":[{"name":"a"},{}]`: {Names: []string{"a", ""}}, `"by_id":{"7":{"n":1.0}}`: {ByID: map[int]struct{ N *int }{7: {new(1)}}},
		`"pair":[1]`: {Pair: [2]int{1}}, `"raw":[1, 2],"any":1.50,"bytes":"aGk="`: {Raw: json.RawMessage("[1, 2]"), Any: json.Number("1.50"), Bytes: []byte("hi")},
		`"doc":{"title":"a"}`: {Doc: document{new("a")}}, `"doc":"{\"title\":\"a\"}"`: {Doc: document{new("a")}},
		`"total_cents":1e+16,"n":{"Int64":7,"Valid":true}`: {Total: 1e16, N: sql.NullInt64{Int64: 7, Valid: true}},
		`"T":1`: {Upper: 1}, `"t":1`: {Lower: 1}, `"quoted":"\"a\""`: {Quoted: "a"},
	} {
		// With two keys for the id, the record takes the slow way.
		for _, start := range []string{`{"id":5,`, `{"id":5,"ID":6,`} {
			want.ID = 5
			got, err := sample.Read(jsonl.Structs[lenient]{}, "a.jsonl", []byte(start+record+"}"))
			if err != nil || !reflect.DeepEqual(got, []lenient{want}) {
				t.Errorf("%s%s}: got %+v, %v", start, record, got, err)
			}
		}
	}
}

func TestARecordThatDoesNotFitIsNoDamage(t *testing.T) {
	for record, says := range map[string]string{
		`{"id":1.5}`: `field "id": int cannot hold 1.5; a field of type float64`, `{"id":[]}`: "slice", `{"pair":[1,2,3]}`: "slice",
		`{"at":1772366405}`: "unit", `{"addr":{"zip":"x"}}`: `field "addr": field "Zip"`, `7`: "int64",
	} {
		in := sample.Input(jsonl.Structs[lenient]{}, "a.jsonl", []byte("{}\n"+record))
		in.Skip.Corrupt = true
		if got, err := sample.All(in); len(got) != 1 || !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, %v", record, got, err)
		}
	}
	_, err := sample.Read(jsonl.Values[lenient]{}, "a.jsonl", []byte(`{"id":"7"}`))
	if errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(fmt.Sprint(err), "a field of type string would take it") {
		t.Errorf("Values: got %v", err)
	}
	if _, err := sample.Read(jsonl.Structs[lenient]{}, "a.jsonl", []byte(`{"id":"7",}`)); !errors.Is(err, jsonl.ErrNotJSON) {
		t.Errorf("broken: got %v", err)
	}
}

func TestAFieldThatNoRecordHasIsAnError(t *testing.T) {
	type order struct {
		ID    int
		Day   int
		Items []struct{ SKU string }
		Gift  *struct{ Note string }
	}
	many := strings.Repeat(`{"id":1,"items":[]}`+"\n", 20_000)
	for _, c := range []struct{ first, second, lacks string }{
		{many, "", ""},
		{`{"id":1}`, `{"items":null}`, ""},
		{`{"items":[{"sku":"a"}]}` + "\n" + strings.Repeat("{}\n", 50_000) + `{"ID":null}`, "", ""},
		{"\n", "", ""},
		{`{"id":1}`, "\n", "Items"},
		{`{"id":1,"items":[{"skew":1}]}`, "", "Items.SKU"},
		{`{"id":1,"items":[]}` + "\n" + `{"gift":{}}`, "", "Gift.Note"},
	} {
		store := memstore.Store{"mem://b/day=1/a.jsonl": []byte(c.first), "mem://b/day=1/b.jsonl": []byte(c.second)}
		read := func(f jsonl.Structs[order]) ([]order, error) {
			return sample.All(&inputformat.Input[order]{Store: store, Format: f, Paths: []string{"mem://b/"}})
		}
		got, err := read(jsonl.Structs[order]{})
		if c.lacks == "" && err != nil || c.lacks != "" && (len(got) > 0 || !strings.Contains(fmt.Sprint(err), `no record has the field "`+c.lacks)) {
			t.Errorf("%.50q: got %d records, %v", c.first, len(got), err)
		}
		if got, err := read(jsonl.Structs[order]{Optional: []string{c.lacks}}); err != nil || len(got) > 0 && got[0].Day != 1 {
			t.Errorf("%.50q, as optional: %v", c.first, err)
		}
	}
}

func TestTheSurveyReadsLittleOfAUsualObject(t *testing.T) {
	data := strings.Repeat(`{"id":1}`+"\n", 1<<20)
	in := sample.Input(jsonl.Structs[struct {
		ID   int
		Gift *struct{ Note string }
	}]{}, "a.jsonl", []byte(data))
	if err := inputformat.WriteSplits(new(strings.Builder), in.Splits(t.Context())); err != nil || in.Stats().Bytes > 1<<20 {
		t.Errorf("%d bytes, %v", in.Stats().Bytes, err)
	}
}

func TestAnAliasCountsForPartitionsToo(t *testing.T) {
	type event struct {
		Hour int `csv:"hh"`
	}
	got, err := sample.Read(jsonl.Structs[event]{}, "hh=07/a.jsonl", []byte("{}\n{\"hh\":0}\n{\"hh\":1,\"hour\":0}"))
	if fmt.Sprint(got) != "[{7} {0} {0}]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAPathIntoANullIsNoMistake(t *testing.T) {
	type order struct {
		City string   `json:"addr.city"`
		SKUs []string `json:"items.sku"`
	}
	for data, isMistake := range map[string]bool{`{"addr":null,"items":[]}`: false, `{"addr":{},"items":[]}`: true, `{"addr":null}`: true} {
		if _, err := sample.Read(jsonl.Structs[order]{}, "a.jsonl", []byte(data)); errors.Is(err, inputformat.ErrUnseen) != isMistake {
			t.Errorf("%s: got %v", data, err)
		}
	}
}
