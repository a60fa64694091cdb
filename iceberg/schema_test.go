package iceberg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/sample"
)

func TestDefaults(t *testing.T) {
	type place struct {
		City string `parquet:"city,id(4)" avro:"city"`
	}
	type stored struct {
		ID    int64  `parquet:"id,id(1)" avro:"id"`
		Place *place `parquet:"place,id(3)" avro:"place"`
	}
	with := func(value string) string { return `"initial-default":` + value }
	schema := structOf(field(1, "id", "long"), field(3, "place", structOf(field(4, "city", "string"), field(5, "zip", "int", with("7")))),
		field(6, "big", "long", with("9007199254740993")), field(7, "raw", "binary", with(`"00FF"`)), field(8, "ok", "boolean", with("false")),
		field(9, "list", `{"type":"list","element-id":10,"element":"date","element-required":false}`, with(`["2026-03-01"]`)),
		field(11, "map", `{"type":"map","key-id":12,"key":"int","value-id":13,"value":"decimal(9, 2)","value-required":false}`, with(`{"keys":[1],"values":["1.50"]}`)),
		field(14, "new", structOf(field(15, "x", "timestamptz_ns", with(`"2026-03-01T00:00:00.000000001+00:00"`))), with("{}")), field(16, "u", "unknown"))
	rows := []stored{{1, &place{"Oslo"}}, {2, nil}}
	for name, data := range map[string][]byte{
		"a.parquet": parquetOf(rows...),
		"a.avro": avroOf(`{"name":"id","type":"long","field-id":1},{"name":"place","field-id":3,`+
			`"type":["null",{"type":"record","name":"p","fields":[{"name":"city","type":"string","field-id":4}]}]}`, rows...),
	} {
		l := newLake(t, schema).add(file{name: name, data: data})
		l.expect("", `{"id":1,"place":{"city":"Oslo","zip":7},"big":9007199254740993,"raw":"\u0000\\xff","ok":false,"list":["2026-03-01"],`+
			`"map":{"1":1.50},"new":{"x":"2026-03-01T00:00:00.000000001Z"},"u":null}`, "place.zip=7", "ok=false")
		l.expect("place.zip", `{"place.zip":7} {"place.zip":null}`)
		l.expect("new.x", `{"new.x":"2026-03-01T00:00:00.000000001Z"}`, "new.x>2026-03-01", "id=2")
		l.expect("id", "", "big=9007199254740992")

		type got struct {
			Place struct{ Zip int }
			Raw   []byte
			Map   map[int]float64
		}
		structs := must(sample.All(inputOf(l.Store, iceberg.Structs[got]{}, current)))
		structs[0].Raw[0] = 9
		if text := fmt.Sprint(structs); text != "[{{7} [9 255] map[1:1.5]} {{0} [0 255] map[1:1.5]}]" {
			t.Errorf("%s: got %s", name, text)
		}
	}
	newLake(t, structOf(field(1, "id", "long", with(`"x"`)))).save().expectRefusal(`the column "id"`)
}

func TestAvroDataUnderAnEvolvedSchema(t *testing.T) {
	data := avroOf(`{"name":"n","type":"int","field-id":1},{"name":"f","type":["null","float"],"field-id":3},{"name":"dropped","type":"string","field-id":9},`+
		`{"name":"d","type":{"type":"int","logicalType":"date"},"field-id":4},{"name":"m","field-id":5,"type":{"type":"array","logicalType":"map",`+
		`"items":{"type":"record","name":"kv","fields":[{"name":"key","type":"int","field-id":6},{"name":"value","type":"float","field-id":7}]}}}`,
		map[string]any{"n": 1, "f": float32(0.5), "dropped": "x", "d": 1, "m": []any{map[string]any{"key": 2, "value": float32(1.1)}}})
	schema := structOf(field(1, "id", "long"), field(2, "kind", "string"), field(3, "ratio", "double"), field(4, "at", "timestamp"), field(8, "dropped", "string"),
		field(5, "m", `{"type":"map","key-id":6,"key":"long","value-id":7,"value":"double","value-required":true}`))
	l := newLake(t, schema).add(file{name: "a.avro", data: data, kind: "from its partition"})
	l.expect("", `{"id":1,"kind":"from its partition","ratio":0.5,"at":"1970-01-02T00:00:00","dropped":null,"m":{"2":1.100000023841858}}`, "ratio<1", "kind>f")
	l.expect("", "", "at>1970-01-02")
	type got struct {
		Key   int32 `parquet:"id"`
		Ratio *float64
		Kind  string
	}
	if rows := sample.Printed(must(sample.All(inputOf(l.Store, iceberg.Structs[got]{}, current)))); rows != `{"Key":1,"Ratio":0.5,"Kind":"from its partition"}`+"\n" {
		t.Errorf("got %s", rows)
	}
}

func TestAWideSchemaTravelsByReference(t *testing.T) {
	fields := []string{field(1, "id", "long")}
	for id := 3; id < 700; id++ {
		fields = append(fields, field(id, fmt.Sprint(strings.Repeat("long name ", 10), id), "string"))
	}
	newLake(t, structOf(fields...)).add(numbered("a.avro", 1, 0, 1)).expectIDs(0)
}

func TestANullPartitionOutranksADefault(t *testing.T) {
	l := newLake(t, structOf(field(1, "id", "long"), field(2, "kind", "string", `"initial-default":"d"`)))
	l.add(file{name: "a.avro", data: avroOf(`{"name":"id","type":"long","field-id":1}`, map[string]any{"id": 1}), kind: null}).expect("kind", `{"kind":null}`)
}

func (l *lake) mapping(names ...string) *lake {
	var fields []string
	for i, name := range names {
		fields = append(fields, fmt.Sprintf(`{"field-id":%d,"names":[%q]}`, i+1, name))
	}
	return l.edit(`"location"`, fmt.Sprintf(`"properties":{"schema.name-mapping.default":%q},"location"`, "["+strings.Join(fields, ",")+"]"))
}

type imported struct {
	ID   int64  `parquet:"id" avro:"id"`
	Kind string `parquet:"kind" avro:"kind"`
}

// importedFile has no field ids.
func importedFile(ending, partition string) file {
	data := parquetOf(imported{1, "stored"})
	if ending == ".avro" {
		data = avroOf(`{"name":"id","type":"long"},{"name":"kind","type":"string"}`, imported{1, "stored"})
	}
	return file{name: "a" + ending, data: data, kind: partition}
}

func TestAnIdentityPartitionOutranksTheNameMapping(t *testing.T) {
	forBothFormats(t, func(t *testing.T, ending string) {
		newLake(t, idAndKind).add(importedFile(ending, "x")).mapping("id", "kind").expect("", `{"id":1,"kind":"x"}`, "kind=x")
		newLake(t, idAndKind).add(importedFile(ending, null)).mapping("id", "kind").expect("", `{"id":1,"kind":null}`)
		newLake(t, idAndKind).add(importedFile(ending, "")).mapping("id", "kind").expect("", `{"id":1,"kind":"stored"}`)
	})
}

func TestMappedNamesMatchExactly(t *testing.T) {
	forBothFormats(t, func(t *testing.T, ending string) {
		schema := structOf(field(1, "id", "long"), field(2, "Kind", "string"), field(3, "kind ", "string"))
		newLake(t, schema).add(importedFile(ending, "")).mapping("id", "Kind", "kind ").expect("", `{"id":1,"Kind":null,"kind ":null}`)
	})
}

// The blocks have three rows each, so the struct has values in some blocks and is all null in others.
func TestAConditionOnAvroWithAStructThatIsOftenNull(t *testing.T) {
	type inner struct {
		X int64 `avro:"x"`
	}
	type outer struct {
		ID int64  `avro:"id"`
		S  *inner `avro:"s"`
	}
	rows := make([]outer, 12)
	for i := range rows {
		rows[i].ID = int64(i)
	}
	rows[0].S, rows[7].S, rows[10].S = &inner{7}, &inner{8}, &inner{7}
	data := avroOf(`{"name":"id","type":"long","field-id":1},
		{"name":"s","field-id":3,"type":["null",{"type":"record","name":"s","fields":[{"name":"x","type":"long","field-id":4}]}]}`, rows...)
	l := newLake(t, structOf(field(1, "id", "long"), field(2, "kind", "string"), field(3, "s", structOf(field(4, "x", "long")))))
	l.add(file{name: "a.avro", data: data, sequence: 1, rows: 12})
	for condition, want := range map[string]string{
		"id in (0, 3, 5)": `{"id":0,"s":{"x":7}} {"id":3,"s":null} {"id":5,"s":null}`,
		"s.x = 7":         `{"id":0,"s":{"x":7}} {"id":10,"s":{"x":7}}`,
	} {
		if got, err := read(t, l.Store, iceberg.Rows{Columns: []string{"id", "s"}}, current, condition); strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("%s: got %s, %v", condition, got, err)
		}
	}
}

func TestVariants(t *testing.T) {
	type stored struct {
		V any `parquet:"a,id(1),variant"`
	}
	l := newLake(t, structOf(field(1, "v", "variant")))
	l.add(file{name: "a.parquet", data: parquetOf(stored{map[string]any{"a": []any{1, "x"}}}, stored{2.5}), rows: 2})
	l.expect("", `{"v":2.5} {"v":{"a":[1,"x"]}}`)

	type packed struct {
		Metadata []byte `avro:"metadata"`
		Value    []byte `avro:"value"`
	}
	const record = `{"type":"record","name":"v","fields":[{"name":"metadata","type":"bytes"},{"name":"value","type":"bytes"}]}`
	data := avroOf(`{"name":"a","field-id":1,"type":["null",`+record+`]}`, map[string]any{"a": packed{[]byte{1, 0, 0}, []byte{0x0c, 42}}}, map[string]any{"a": nil})
	l.add(file{name: "b.avro", data: data, rows: 2}).expect("", `{"v":2.5} {"v":42} {"v":null} {"v":{"a":[1,"x"]}}`)
}
