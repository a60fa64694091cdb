package roottest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/runner"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/text"
)

type identified struct{ ID int64 }

func parquetOf[T any](t testing.TB, rows []T, options ...parquetgo.WriterOption) []byte {
	var file bytes.Buffer
	if err := parquetgo.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func idsFrom(first, n int64) (rows []identified) {
	for id := range n {
		rows = append(rows, identified{first + id})
	}
	return rows
}

func TestAKeyIsAPartitionOrAColumn(t *testing.T) {
	type dated struct{ ID, Day int64 }
	one, two, csv := parquetOf(t, idsFrom(10, 3)), parquetOf(t, idsFrom(20, 3)), []byte("ID\n11\n")
	json := []byte(`{"id":1}`)
	partitioned := memstore.Store{"mem://b/day=1/a.parquet": one, "mem://b/day=2/000000_0": two}
	with := func(url string, data []byte) memstore.Store {
		store := maps.Clone(partitioned)
		store["mem://b/"+url] = data
		return store
	}
	where, anyOf, not := inputformat.Where, inputformat.Any, inputformat.Not
	for _, c := range []struct {
		name   string
		store  memstore.Store
		filter inputformat.Filter
		want   string
	}{
		{"both", partitioned, inputformat.All(where("day=2"), where("id!=21")), "[{20} {22}]"},
		{"either", partitioned, anyOf(where("day=2"), where("id=11")), "[{11} {20} {21} {22}]"},
		{"neither", partitioned, not(anyOf(where("day=2"), where("id=11"))), "[{10} {12}]"},
		{"a column or a name", partitioned, anyOf(inputformat.Include("*.parquet"), where("id>21")), "[{10} {11} {12} {22}]"},
		{"no object is left to ask", partitioned, inputformat.All(inputformat.Include("none"), where("id=1")), "[]"},
		{"a stray with no such column", with("a.parquet", one), where("day=2"), "[{20} {21} {22}]"},
		{"a stray that is no Parquet", with("a.parquet", csv), where("day=2"), "[{20} {21} {22}]"},
		{"the opposite, for a stray", with("a.csv", csv), not(where("day>1")), "[{10} {11} {12}]"},
		{"a stray with the column", with("a.parquet", parquetOf(t, []dated{{1, 1}, {2, 2}})), where("day=2"), "[{2} {20} {21} {22}]"},
		{"an empty object", with("a.parquet", nil), where("id=11"), "[{11}]"},
		{"a stray that cannot be looked into", with("a.parquet", one[:50]), where("day=2"), "a.parquet: corrupt"},
		{"a typo, beside another filter", memstore.Store{"mem://b/a.parquet": one}, inputformat.All(inputformat.Include("*"), where("di=1")), `called "di"`},
		{"a typo", partitioned, where("di=11"), `no path has a partition called "di", and no object such a column`},
		{"a typo within", partitioned, not(anyOf(where("di=11"), where("id=11"))), `called "di"`},
		{"CSV", with("a.csv", csv), where("id=11"), "[{11} {11}]"},
		{"text first", with("a", csv), where("id=11"), "a: unsupported data: this format takes conditions only on partitions"},
		{"a stray of JSON", with("a.json", json), where("day=2"), "[{20} {21} {22}]"},
		{"a stray of JSON, and no such partition", with("a.json", json), where("day=3"), "[]"},
		{"a stray of JSON with the field", with("a.json", []byte(`{"id":1} {"id":2,"day":2}`)), where("day=2"), "[{2} {20} {21} {22}]"},
		{"IS NULL, for a stray of JSON", with("a.json", json), where("day is null or day=2"), "[{20} {21} {22}]"},
		{"text that a partition rules out", with("README", []byte("x")), where("day=1 and id=11"), "[{11}]"},
		{"empty gzip", with("a", sample.Compress(codec.Gzip, nil)), where("id=11"), "[{11}]"},
		{"a late field", with("a.json", append(bytes.Repeat(json, 500), `{"id":2,"n":1}`...)), anyOf(where("n=1"), where("day>0")), "[{2} {10} {11} {12} {20} {21} {22}]"},
		{"JSON without a field that others have", with("a.json", []byte(`{"n":1}`)), where("id=11 or id is null"), "[{0} {11}]"},
		{"bytes that no split can hold", partitioned, where("id=\xff"), "must be UTF-8"},
	} {
		in := &inputformat.Input[identified]{Store: c.store, Format: auto.Structs[identified](), Paths: []string{"mem://b/"}, Filters: []inputformat.Filter{c.filter}}
		got, err := sample.All(in)
		if err == nil && fmt.Sprint(got) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, %v", c.name, got, err)
		}
	}
}

func TestACorruptObjectDoesNotHideAColumn(t *testing.T) {
	good := parquetOf(t, idsFrom(10, 3))
	in := &inputformat.Input[identified]{
		Store:  memstore.Store{"mem://b/1": good[:50], "mem://b/2": good},
		Format: parquet.Structs[identified]{}, Paths: []string{"mem://b/"}, Filters: []inputformat.Filter{inputformat.Where("id=11")},
	}
	if _, err := sample.All(in); !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
	in.Paths = []string{"mem://b/1"}
	if _, err := sample.All(in); !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("alone: %v", err)
	}
	in = &inputformat.Input[identified]{Store: in.Store, Format: in.Format, Paths: []string{"mem://b/"}, Filters: in.Filters, Skip: inputformat.Skip{Corrupt: true}}
	if got, err := sample.All(in); fmt.Sprint(got) != "[{11}]" || err != nil || in.Stats().Skipped != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSplitsAndRestsCarryTheirConditions(t *testing.T) {
	data := parquetOf(t, idsFrom(0, 100), parquetgo.MaxRowsPerRowGroup(20))
	input := func() *inputformat.Input[string] { return sample.Input(shown(parquet.Rows{}), "a", data) }
	in := input()
	in.Filters, in.SplitSize = []inputformat.Filter{inputformat.Not(inputformat.Where("id<35")), inputformat.Where("id!=38")}, 500
	all := mustCollect(t, in.Records(t.Context()))
	if len(all) != 64 {
		t.Fatalf("got %v", all)
	}
	for _, n := range []int{0, 4, 30} {
		rest := restAfter(t, in, n)
		left, err := resume(t, input(), rest) // which has no filter
		if err != nil {
			t.Fatal(err)
		}
		equal(t, left, all[n:])
	}
	first := restAfter(t, in, 1)[0]
	ended := restOfBatch(t, input(), first, func(b *s3lambda.Batch[string]) error {
		for range b.Records() {
			break
		}
		return b.EndAt(b.End())
	})
	if left, err := resume(t, input(), []inputformat.Split{ended}); err != nil || len(left) == 0 || left[0] != all[2] {
		t.Errorf("after a batch: %v, %v", left, err)
	}
	if _, err := resume(t, sample.Input(printed(words("")), "a", data), []inputformat.Split{first}); !errors.Is(err, inputformat.ErrUntestable) {
		t.Errorf("a format that would ignore it: %v", err)
	}
}

func TestASplitWithAConditionHasVersion2(t *testing.T) {
	const stored = `{"version":2,"ranges":[{"url":"s3://lake/a","size":900,"etag":"9b2c","start":0,"end":450,` +
		`"where":{"op":"not","of":[{"op":"\u003c","column":"id","values":["5"]}]}}]}`
	var split, respelled inputformat.Split
	other := strings.NewReplacer(`\u003c`, "<", `"op":"not","of":`, ` "of" : `, "}]}}", `}],"op":"not"}}`).Replace(stored)
	if err := errors.Join(json.Unmarshal([]byte(stored), &split), json.Unmarshal([]byte(other), &respelled)); err != nil {
		t.Fatal(err)
	}
	if text, _ := json.Marshal(respelled); string(text) != stored || split.ID() != "923529b1b7b9ecf0c870bc08b1f105cc" || respelled.ID() != split.ID() {
		t.Errorf("got %s, with the IDs %s and %s", text, split.ID(), respelled.ID())
	}
	plain := inputformat.Split{Ranges: slices.Clone(split.Ranges)}
	plain.Ranges[0].Where = ""
	if text, _ := json.Marshal(plain); !strings.HasPrefix(string(text), `{"version":1,`) || plain.ID() == split.ID() {
		t.Errorf("got %s", text)
	}
	for _, bad := range [][2]string{{`"not"`, `"xor"`}, {`["5"]`, `["5","6"]`}, {`"column":"id",`, ""}, {`"of":`, `"off":`}} {
		if err := json.Unmarshal([]byte(strings.Replace(stored, bad[0], bad[1], 1)), &split); !errors.Is(err, inputformat.ErrBadSplit) {
			t.Errorf("with %s: %v", bad[1], err)
		}
	}
}

func TestALongListFitsAScanAndInPartsFitsSplits(t *testing.T) {
	ids := make([]int64, 10_000)
	for i := range ids {
		ids[i] = 1_000_000 + 2*int64(i)
	}
	data := parquetOf(t, idsFrom(819_990, 200_000), parquetgo.MaxRowsPerRowGroup(10_000))
	input := func(ids []int64) *inputformat.Input[identified] {
		in := sample.Input(parquet.Structs[identified]{}, "a", data)
		in.Filters = []inputformat.Filter{inputformat.Col("id").In(ids)}
		return in
	}
	in := input(ids)
	all := mustCollect(t, in.Records(t.Context()))
	if len(all) != 9995 || in.Stats().Bytes > int64(len(data))/5 {
		t.Errorf("got %d rows, for %d of %d bytes", len(all), in.Stats().Bytes, len(data))
	}
	if _, err := collect(in.Splits(t.Context())); !errors.Is(err, inputformat.ErrTooLarge) || !strings.Contains(err.Error(), "into parts") {
		t.Errorf("got %v", err)
	}
	var inParts []identified
	for part := range slices.Chunk(ids, 5000) {
		rows, err := sample.Spread(t, input(part), in.Format, len(all))
		if err != nil {
			t.Fatal(err)
		}
		inParts = append(inParts, rows...)
	}
	equal(t, inParts, all)
}

func TestASplitHasVersion3OnlyForWhatAnOlderReaderWouldMisread(t *testing.T) {
	store := memstore.Store{"mem://b/a.parquet": parquetOf(t, idsFrom(0, 3)), "mem://b/a.csv": []byte("id,n\n1,1\n")}
	for _, c := range []struct{ name, condition, want string }{
		{"a.parquet", "id between 1 and 2 or not id in (7, 8)", `{"version":2,`},
		{"a.parquet", "id='1'", `{"version":2,"ranges":[{"url":"mem://b/a.parquet"`},
		{"a.csv", "id=1 or id='one'", `{"version":2,`},
		{"a.csv", "id='1'", `{"version":3,`},
		{"a.parquet", "id is not null", `{"version":3,`},
		{"a.parquet", "id like '1%'", `{"version":3,`},
	} {
		in := &inputformat.Input[identified]{Store: store, Format: auto.Structs[identified](), Paths: []string{"mem://b/" + c.name}}
		in.Filters = []inputformat.Filter{inputformat.Where(c.condition)}
		if text, err := json.Marshal(mustCollect(t, in.Splits(t.Context()))[0]); !strings.HasPrefix(string(text), c.want) {
			t.Errorf("%s: got %s, %v", c.condition, text, err)
		}
	}
}

func TestVersion3RefusesAnUnknownNeed(t *testing.T) {
	const stored = `{"version":3,"ranges":[{"url":"s3://lake/a","size":900,"etag":"9b2c","start":0,"end":450,"where":{"op":"and","of":[` +
		`{"op":"null","column":"a"},{"op":"like","column":"b","values":["5\\%%"]},{"op":"=","column":"c","values":["7"],"quoted":true}]},"hint":{"end":9}}]}`
	var split inputformat.Split
	err := json.Unmarshal([]byte(stored), &split)
	if text, _ := json.Marshal(split); string(text) != stored || split.ID() != "fec5198ba02ee8581298f963194c23d5" {
		t.Errorf("got %s, with the ID %s; %v", text, split.ID(), err)
	}
	for before, isRefused := range map[string]bool{`"url"`: true, `"op":"null"`: true, `"end":9`: false, `"version"`: false} {
		err := json.Unmarshal([]byte(strings.Replace(stored, before, `"later":1,`+before, 1)), &split)
		if errors.Is(err, inputformat.ErrBadSplit) != isRefused {
			t.Errorf("with a field before %s: %v", before, err)
		}
	}
}

func TestJSONOutsideThePartitionsIsNotReadThrough(t *testing.T) {
	large := bytes.Repeat([]byte(`{"id":1}`+"\n"), 1<<20)
	store := memstore.Store{"mem://b/a/1.json": large, "mem://b/day=1/a.json": []byte(`{"id":2}`), "mem://b/z.json": large}
	in := &inputformat.Input[identified]{Store: store, Format: auto.Structs[identified](), Paths: []string{"mem://b/"}, Filters: []inputformat.Filter{inputformat.Where("day=1")}}
	if got, err := sample.All(in); fmt.Sprint(got) != "[{2}]" || err != nil || in.Stats().Bytes > 1<<20 {
		t.Errorf("got %v, %v, for %d bytes", got, err, in.Stats().Bytes)
	}
}

func TestAnEventsJSONIsCheckedByItself(t *testing.T) {
	store := memstore.Store{"mem://b/a.json": []byte(`{"id":1}`), "mem://b/b.json": []byte(`{"di":1}`), "mem://b/day=1/c.json": []byte(`{"id":1}`)}
	for _, c := range []struct{ name, condition, want string }{
		{"a.json", "id=2", "true <nil>"}, {"b.json", "day=1", "false <nil>"}, {"a.json", "n is null", `no record has the field "n"`}, {"b.json", "di=1", `no record has the field "ID"`},
	} {
		in := &inputformat.Input[identified]{Store: store, Format: auto.Structs[identified](), Filters: []inputformat.Filter{inputformat.Where(c.condition)}}
		o, _ := store.Stat(t.Context(), "mem://b/"+c.name)
		_, isWanted, err := runner.Input(in).Admit(t.Context(), o)
		if got := fmt.Sprint(isWanted, err); !strings.Contains(got, c.want) {
			t.Errorf("%s, %s: got %s", c.name, c.condition, got)
		}
	}
}

// withSchema is a format that ignores conditions, whatever its schema says.
type withSchema struct {
	inputformat.Format[string]
	schema inputformat.Schema
}

func (f withSchema) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Format.Layout(o, head)
	layout.Schema = f.schema
	return layout
}

func TestOnlyAFormatThatAppliesConditionsIsGivenOne(t *testing.T) {
	hasAll := func(*inputformat.Source, []string) (map[string]error, error) { return nil, nil }
	for _, schema := range []inputformat.Schema{{Lacks: hasAll, HasOptional: true}, {AppliesWhere: true, HasOptional: true, IsCompared: true}} {
		in := sample.Input(withSchema{stringsOf(text.Views{}, viewText), schema}, "a", []byte("one\ntwo"))
		if got, err := sample.All(in); len(got) != 2 {
			t.Errorf("got %q, %v", got, err)
		}
		in = sample.Input(in.Format, "a", []byte("one\ntwo"))
		in.Filters = []inputformat.Filter{inputformat.Where("id = 1")}
		if got, err := sample.All(in); len(got) > 0 || !strings.Contains(fmt.Sprint(err), "no columns") {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
