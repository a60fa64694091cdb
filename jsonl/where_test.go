package jsonl_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
)

type identified struct{ ID int }

func inputWhere(format jsonl.Values[identified], data []byte, condition string) *inputformat.Input[identified] {
	in := sample.Input(format, "a.json", data)
	in.Filters = []inputformat.Filter{inputformat.Where(condition)}
	return in
}

func TestConditionsOnRecords(t *testing.T) {
	const data = `{"id":1,"v":9,"a":{"b":"x"}}
{"id":2,"v":"10","a.b":"\u0078","l":[{"n":1}]}{"id":3,"V":1e1,"a":7}
{"id":4,"v":null,"V":9,"a":null}
{"id":5,"ok":true}
`
	for condition, want := range map[string]string{
		"v>9": "[{2} {3}]", "v<'10'": "[{1}]", "v is null": "[{4} {5}]", "v!=9": "[{2} {3}]", "v like '1%'": "[{2} {3}]",
		"a.b=x": "[{1} {2}]", "a is not null": "[{1} {3}]", "ok='TRUE'": "[{5}]", "l.n is not null": "[{2}]",
		"l.n=1": `at offset 29: unsupported data: the condition "l.n=1" cannot be applied to "[1]"`, "a.b>5": `cannot be applied to "x"`,
		"w is null": `no record has the field "w"; the first has ["id" "v" "a"]; if all records may lack it, set Optional to w`,
	} {
		got, err := sample.All(inputWhere(jsonl.Values[identified]{}, []byte(data), condition))
		if err == nil && fmt.Sprint(got) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, %v", condition, got, err)
		}
	}
	if got, err := sample.All(inputWhere(jsonl.Values[identified]{Optional: []string{"w"}}, []byte(data), "w is null")); len(got) != 5 {
		t.Errorf("as optional: got %v, %v", got, err)
	}
}

func TestAConditionHidesNoDamageAndRejectsOnce(t *testing.T) {
	data := []byte("{\"v\":1,\"id\":\"unfit, but unwanted\"}\n{\"v\":1,}\n{\"v\":\"x\"}\n{\"v\":2,\"w\":1,\"id\":7}\n")
	if _, err := sample.All(inputWhere(jsonl.Values[identified]{}, data, "v>1")); !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
	rejected := 0
	format := jsonl.Values[identified]{Reject: func([]byte, *inputformat.Error) error {
		rejected++
		return nil
	}}
	if got, err := sample.All(inputWhere(format, data, "v>1 or w=5")); fmt.Sprint(got) != "[{7}]" || rejected != 2 {
		t.Errorf("got %v, %v, and %d rejected", got, err, rejected)
	}
}

func TestSelectedRecordsAreSplitIndexedAndResumed(t *testing.T) {
	var parts [][]byte
	var want []identified
	for i := range 60_000 {
		if i%500 == 0 {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = fmt.Appendf(parts[len(parts)-1], `{"id":%d,"v":%d}`+"\n", i, i%1000)
		if i > 30_000 && i%1000 == 7 {
			want = append(want, identified{i})
		}
	}
	for _, data := range [][]byte{slices.Concat(parts...), sample.Compress(codec.Gzip, parts...)} {
		in := inputWhere(jsonl.Values[identified]{}, data, "v=7 and id>30000")
		in.SplitSize, in.Workers = int64(len(data)/10), 4
		spread, errOfSpread := sample.Spread(t, in, in.Format, 4)
		index, errOfIndex := sample.Index(in)
		indexed, err := sample.ReadSplits(in, index...)
		if err := errors.Join(err, errOfSpread, errOfIndex); err != nil || len(index) < 3 || !reflect.DeepEqual(spread, want) || !reflect.DeepEqual(indexed, want) {
			t.Errorf("got %v, and from %d splits %v; %v", spread, len(index), indexed, err)
		}
	}
}
