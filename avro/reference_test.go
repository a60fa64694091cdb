package avro_test

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	library "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/tabular"
)

// A drawn type has a schema, and draws values as the library takes them.
type drawn struct {
	schema string
	value  func(r *rapid.T) any
}

func drawnOf[V any](schema string, values *rapid.Generator[V]) drawn {
	return drawn{schema, func(r *rapid.T) any { return values.Draw(r, "value") }}
}

func drawType(r *rapid.T, depth int, names *int) drawn {
	*names++
	switch rapid.IntRange(0, 5+5*min(depth, 1)).Draw(r, "type") {
	case 0:
		return drawnOf(`"long"`, rapid.Int64())
	case 1:
		return drawnOf(`"string"`, rapid.SampledFrom([]string{"", "a", strings.Repeat("long ", 3000)}))
	case 2:
		return drawnOf(`"boolean"`, rapid.Bool())
	case 3:
		return drawnOf(`"double"`, rapid.Float64Range(-9, 9))
	case 4:
		return drawnOf(fmt.Sprintf(`{"type":"enum","name":"e%d","symbols":["A","B"]}`, *names), rapid.SampledFrom([]string{"A", "B"}))
	case 5:
		return drawnOf(`"null"`, rapid.Just[any](nil))
	case 6:
		item := drawField(r, depth-1, names)
		return drawnOf(`{"type":"array","items":`+item.schema+`}`, rapid.SliceOfN(generatorOf(item), 0, 3))
	case 7:
		item := drawField(r, depth-1, names)
		return drawnOf(`{"type":"map","values":`+item.schema+`}`, rapid.MapOfN(rapid.SampledFrom([]string{"x", "y"}), generatorOf(item), 0, 2))
	}
	return drawRecord(r, depth-1, names)
}

func generatorOf(d drawn) *rapid.Generator[any] {
	return rapid.Custom(func(r *rapid.T) any {
		rapid.Bool().Draw(r, "some data") // which every generator must use
		return d.value(r)
	})
}

// drawField may put a type in a union: with null, on either side, and perhaps with a float.
func drawField(r *rapid.T, depth int, names *int) drawn {
	inner := drawType(r, depth, names)
	form := rapid.SampledFrom([]string{"%s", `["null",%s]`, `[%s,"null"]`, `["null","float",%s]`}).Draw(r, "union")
	if form == "%s" || inner.schema == `"null"` || inner.schema == `"double"` || inner.schema == `"long"` && strings.Contains(form, "float") {
		return inner
	}
	return drawn{fmt.Sprintf(form, inner.schema), func(r *rapid.T) any {
		switch branch := rapid.IntRange(0, 2).Draw(r, "branch"); {
		case branch == 0:
			return nil
		case branch == 1 && strings.Contains(form, "float"):
			return float32(1.5)
		}
		return inner.value(r)
	}}
}

func drawRecord(r *rapid.T, depth int, names *int) drawn {
	name, a, b := fmt.Sprint("r", *names), drawField(r, depth, names), drawField(r, depth, names)
	schema := fmt.Sprintf(`{"type":"record","name":%q,"fields":[{"name":"a","type":%s},{"name":"b","type":%s}]}`, name, a.schema, b.schema)
	return drawn{schema, func(r *rapid.T) any { return map[string]any{"a": a.value(r), "b": b.value(r)} }}
}

// asMaps returns a value of a row as the library decodes it.
func asMaps(value any) any {
	switch v := value.(type) {
	case tabular.Row:
		return map[string]any{"a": asMaps(v.Get("a")), "b": asMaps(v.Get("b"))}
	case []any:
		for i := range v {
			v[i] = asMaps(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = asMaps(v[key])
		}
	}
	return value
}

// The long strings take blocks past the decoder's window, so records are also cut short and decoded again.
func TestAnySchemaReadsAsTheLibraryReadsIt(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		root := drawRecord(r, 3, new(0))
		schema := library.MustParse(root.schema)
		var file bytes.Buffer
		w, err := ocf.NewWriter(&file, schema, ocf.WithCodec(ocf.DeflateCodec(1)), ocf.WithBlockCount(rapid.SampledFrom([]int{1, 7, 1000}).Draw(r, "block")), ocf.WithBlockBytes(1<<30))
		var want []any
		for range rapid.SampledFrom([]int{1, 20, 120}).Draw(r, "records") {
			var decoded any
			value := root.value(r)
			encoded, encodeErr := schema.Encode(value)
			_, decodeErr := schema.Decode(encoded, &decoded)
			want, err = append(want, decoded), cmp.Or(err, encodeErr, decodeErr, w.Encode(value))
		}
		if err := cmp.Or(err, w.Close()); err != nil {
			r.Fatal(err)
		}
		for _, columns := range [][]string{nil, {"b"}} {
			rows, err := sample.Read(avro.Rows{Columns: columns}, "a", file.Bytes())
			isSame := func(row tabular.Row, want any) bool {
				return reflect.DeepEqual(asMaps(row.Get("b")), want.(map[string]any)["b"]) && (columns != nil || reflect.DeepEqual(asMaps(row.Get("a")), want.(map[string]any)["a"]))
			}
			if err != nil || !slices.EqualFunc(rows, want, isSame) {
				r.Fatalf("%s, %q: %v\n got %.2000s\nwant %.2000s", root.schema, columns, err, sample.Printed(rows), sample.Printed(want))
			}
		}
	})
}

func TestABatchHasRowsOfOneBlock(t *testing.T) {
	type ids struct{ ID []int }
	data := container(idSchema, "null", nil, blockOf(long(1), long(2), long(3)), blockOf(), blockOf(long(4)))
	got, err := sample.Read(inputformat.Map(avro.Batches[ids]{Size: 2}, func(batch *ids, to *[]int) error {
		*to = slices.Clone(batch.ID)
		return nil
	}), "a", data)
	if fmt.Sprint(got) != "[[1 2] [3] [4]]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAPathLeadsIntoARecordThatHoldsItself(t *testing.T) {
	data := container(record(`{"name":"id","type":"long"},{"name":"next","type":["null","r"]}`), "null", nil,
		blockOf(long(1)+long(1)+long(2)+long(1)+long(3)+long(0), long(4)+long(0)))
	in := sample.Input(avro.Rows{Columns: []string{"next.next.id"}}, "a", data)
	in.Filters = []inputformat.Filter{inputformat.Where("next.id = 2")}
	if rows, err := sample.All(in); lines(rows) != `{"next.next.id":3}`+"\n" || err != nil {
		t.Errorf("got %s, %v", lines(rows), err)
	}
}

func TestALegacyTimestampFailsOnlyAReadThatWantsIt(t *testing.T) {
	schema := record(`{"name":"id","type":"long"},{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}}`)
	spark := []string{"org.apache.spark.version", "2.4.8", "org.apache.spark.timeZone", "Europe/Paris"}
	data := container(schema, "null", spark, blockOf(long(1)+long(0), long(2)+long(-1e13), long(3)+long(0)))
	if rows, err := sample.Read(avro.Rows{}, "a", data); len(rows) != 1 || !strings.Contains(fmt.Sprint(err), "before 1900") {
		t.Errorf("got %s, %v", lines(rows), err)
	}
	in := sample.Input(avro.Rows{}, "a", data)
	in.Filters = []inputformat.Filter{inputformat.Where("id != 2")}
	if rows, err := sample.All(in); len(rows) != 2 || err != nil {
		t.Errorf("got %s, %v", lines(rows), err)
	}
}

// Each of the 4,000 events sets one of 60 records, so nearly all of their fields are null.
func TestOptionalRecordsWeighWhatTheyHold(t *testing.T) {
	var fields, kinds []string
	for i := range 20 {
		fields = append(fields, fmt.Sprintf(`{"name":"f%d","type":"long"}`, i))
	}
	for i := range 60 {
		kinds = append(kinds, fmt.Sprintf(`{"name":"k%d","type":["null",{"type":"record","name":"k%[1]d","fields":[%s]}]}`, i, strings.Join(fields, ",")))
	}
	var events strings.Builder
	for i := range 4000 {
		events.WriteString(strings.Repeat(long(0), i%60) + long(1) + strings.Repeat(long(i), 20) + strings.Repeat(long(0), 59-i%60))
	}
	schema := record(`{"name":"events","type":{"type":"array","items":{"type":"record","name":"e","fields":[` + strings.Join(kinds, ",") + `]}}}`)
	rows, err := sample.Read(avro.Rows{}, "a", container(schema, "null", nil, blockOf(long(4000)+events.String()+long(0))))
	if err != nil {
		t.Fatal(err)
	}
	last := rows[0].Get("events").([]any)[3999].(tabular.Row)
	if last.Get("k38") != nil || last.Get("k39").(tabular.Row).Get("f19") != int64(3999) {
		t.Errorf("got %v", last)
	}
}

func TestATreeWeighsWhatItHolds(t *testing.T) {
	tree := long(1) + long(0) + long(0)
	for range 16 {
		tree = long(1) + long(1) + tree + long(1) + tree
	}
	type node struct {
		V    int
		L, R *node
	}
	var sum func(*node) int
	sum = func(n *node) int {
		if n == nil {
			return 0
		}
		return n.V + sum(n.L) + sum(n.R)
	}
	schema := record(`{"name":"v","type":"long"},{"name":"l","type":["null","r"]},{"name":"r","type":["null","r"]}`)
	if got, err := sample.Read(avro.Structs[node]{}, "a", container(schema, "null", nil, blockOf(tree))); err != nil || sum(&got[0]) != 1<<17-1 {
		t.Errorf("got %d trees, %v", len(got), err)
	}
}
