package delta_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/internal/sample"
)

func TestColumnMapping(t *testing.T) {
	type inner struct {
		X string `parquet:"p3,id(3)"`
	}
	type stored struct {
		A       int64   `parquet:"p1,id(1)"`
		Dropped string  `parquet:"note,id(9)"`
		S       *inner  `parquet:"p2,id(2)"`
		List    []inner `parquet:"p6,id(6),list"`
	}
	for mode, prefix := range map[string]string{"name": "p", "id": "other"} {
		mapped := func(name, dataType string, id int) string {
			return column(name, dataType, fmt.Sprintf(`"delta.columnMapping.id":%d,"delta.columnMapping.physicalName":"%s%d"`, id, prefix, id))
		}
		within := structOf(mapped("city", "string", 3), mapped("zip", "string", 4))
		schema := structOf(mapped("day", "date", 7), mapped("key", "long", 1), mapped("note", "string", 5), mapped("place", within, 2),
			mapped("stops", `{"type":"array","elementType":`+within+`}`, 6))
		l := newLake(t)
		l.commit(protocol("columnMapping"), metaData(schema, `"delta.columnMapping.mode":"`+mode+`"`, "day"),
			l.add("a", parquetOf(t, []stored{{1, "old", &inner{"Oslo"}, []inner{{"Rome"}}}, {A: 2}}), `"partitionValues":{"`+prefix+`7":"2026-03-01"}`),
			`{"add":{"path":"gone","size":1,"partitionValues":{},"stats":"{\"minValues\":{\"`+prefix+`1\":5}}"}}`)
		first := `{"day":"2026-03-01","key":1,"note":null,"place":{"city":"Oslo","zip":null},"stops":[{"city":"Rome","zip":null}]}`
		l.expect(delta.Rows{}, first+` {"day":"2026-03-01","key":2,"note":null,"place":null,"stops":[]}`, "key<5")
		l.expect(delta.Rows{}, first, "place.city=Oslo", "day=2026-03-01", "note=__HIVE_DEFAULT_PARTITION__")

		type row struct{ Place *struct{ Zip *string } }
		rows, err := sample.All(inputOf(l.Store, delta.Structs[row]{}, root, "key<5"))
		if got := sample.Printed(rows); got != `{"Place":null}`+"\n"+`{"Place":{"Zip":null}}`+"\n" {
			t.Errorf("a struct of only new fields: got %s, %v", got, err)
		}
		if mode == "id" {
			l.commit(remove("gone"), remove("a"), l.add("b", parquetOf(t, ids(1, 2)), `"partitionValues":{}`)).expectRefusal(delta.At{}, "field ids")
		}
	}
}

func TestTypeWidening(t *testing.T) {
	type narrow struct {
		A int32           `parquet:"a"`
		B int32           `parquet:"b"`
		C int32           `parquet:"c"`
		D float32         `parquet:"d"`
		E int64           `parquet:"e,decimal(2:10)"`
		F int32           `parquet:"f,date"`
		G map[int32]int32 `parquet:"g"`
	}
	widened := func(name, from, to string) string {
		return column(name, to, fmt.Sprintf(`"delta.typeChanges":[{"fromType":%q,"toType":%q}]`, from, to))
	}
	schema := structOf(widened("a", "integer", "long"), widened("b", "integer", "double"), widened("c", "integer", "decimal(12,2)"),
		widened("d", "float", "double"), widened("e", "decimal(10,2)", "decimal(12,4)"), widened("f", "date", "timestamp_ntz"),
		column("g", `{"type":"map","keyType":"long","valueType":"decimal(11,1)"}`, ""))
	l := newLake(t)
	l.commit(protocol("typeWidening", "timestampNtz"), metaData(schema, ""),
		l.add("a", parquetOf(t, []narrow{{1, 2, -3, 1.1, 1234, 1, map[int32]int32{1: 2}}}), `"stats":"{\"minValues\":{\"d\":1.1},\"maxValues\":{\"d\":1.1,\"f\":\"1970-01-02\"}}"`))
	const want = `{"a":1,"b":2,"c":-3.00,"d":1.100000023841858,"e":12.3400,"f":"1970-01-02T00:00:00","g":{"1":2.0}}`
	l.expect(delta.Rows{}, want, "d>1.1", "b<2.5", "c=-3", "e>12.3399", "f<1970-01-02T00:00:01")
	l.expect(delta.Rows{}, "", "d=1.1")
	type wide struct {
		B, D float64
		E    string
	}
	if rows, err := sample.All(inputOf(l.Store, delta.Structs[wide]{}, root)); len(rows) != 1 || rows[0] != (wide{2, float64(float32(1.1)), "12.3400"}) {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestPartitionValues(t *testing.T) {
	for _, c := range []struct{ dataType, text, want string }{
		{"string", "", "null"}, {"string", "null", `"null"`}, {"double", "1.0E10", "10000000000"}, {"float", "NaN", `"NaN"`},
		{"decimal(9, 2)", "-1.5", "-1.50"}, {"date", "+10000-01-01", `"10000-01-01"`},
		{"binary", `\u0001\u00FF`, `"\u0001\\xff"`}, {"binary", `a\x41`, `"a\\x41"`},
		{"timestamp", "2026-03-01 12:00:00.5", `"2026-03-01T12:00:00.5Z"`}, {"timestamp", "2026-03-01T12:00:00+01:00", `"2026-03-01T11:00:00Z"`},
		{"integer", "1.5", ""}, {"date", "2026-03", ""}, {"decimal(9,1)", "0.25", ""},
	} {
		l := newLake(t)
		l.commit(protocol(), metaData(structOf(column("id", "long", ""), column("p", c.dataType, "")), "", "P"),
			l.add("a", parquetOf(t, ids(1, 2)), `"partitionValues":{"P":`+jsonOf(c.text)+`}`))
		if c.want == "" {
			l.expectRefusal(delta.At{}, `the partition "p"`)
		} else {
			l.expect(delta.Rows{Columns: []string{"p"}}, `{"p":`+c.want+`}`)
		}
	}
}

// Writers cut strings and times short, and round decimals.
func TestStatisticsAreTakenLoosely(t *testing.T) {
	type row struct {
		S string `parquet:"s"`
		T int64  `parquet:"t,timestamp(microsecond)"`
		D int64  `parquet:"d,decimal(0:18)"`
	}
	l := newLake(t)
	l.commit(protocol(), metaData(structOf(column("s", "string", ""), column("t", "timestamp", ""), column("d", "decimal(18,0)", "")), ""),
		l.add("a", parquetOf(t, []row{{"ab😀", 1999, 123456789012345678}}),
			`"stats":`+jsonOf(`{"minValues":{"d":1.2345678901234568e17},"maxValues":{"s":"ab\ufffd","t":"1970-01-01T00:00:00.001Z"}}`)))
	for _, where := range []string{"s=ab😀", "t>1970-01-01T00:00:00.0015", "d=123456789012345678"} {
		l.expect(delta.Rows{Columns: []string{"d"}}, `{"d":123456789012345678}`, where)
	}

	type wide struct {
		D [9]byte `parquet:"d,decimal(0:20)"`
	}
	l = newLake(t)
	l.commit(protocol(), metaData(structOf(column("d", "decimal(20,0)", "")), ""),
		l.add("a", parquetOf(t, []wide{{[9]byte{1}}}), `"stats":`+jsonOf(`{"maxValues":{"d":9223372036854775807}}`)))
	l.expect(delta.Rows{}, `{"d":18446744073709551616}`, "d>1e19")
}

func TestAWideSchemaTravelsByReference(t *testing.T) {
	columns := []string{column("id", "long", "")}
	for i := range 2000 {
		columns = append(columns, column(fmt.Sprint(strings.Repeat("long name ", 3), i), "string", ""))
	}
	l := newLake(t)
	l.commit(protocol(), metaData(structOf(columns...), ""), l.addID(1)).commit(metaData(structOf(column("other", "long", "")), ""))
	l.expect(delta.Rows{At: version(0), Columns: []string{"id"}}, `{"id":1}`)
}

func TestAColumnThatCannotBeReadCanBeLeftOut(t *testing.T) {
	for feature, dataType := range map[string]string{"geospatial": "geometry(OGC:CRS84)", "timestampNanos": "timestamp_nanos"} {
		l := newLake(t)
		l.commit(protocol(feature), metaData(structOf(column("id", "long", ""), column("v", dataType, "")), ""), l.addID(1))
		l.expectRefusal(delta.At{}, `the column "v" has the type `+dataType+" of Delta; to read the others, set Columns")
		l.expect(delta.Rows{Columns: []string{"id"}}, `{"id":1}`)
	}
}

func TestVariants(t *testing.T) {
	type unmarked struct { // as delta-kernel writes a variant
		V *struct {
			Metadata []byte `parquet:"metadata"`
			Value    []byte `parquet:"value"`
		} `parquet:"v"`
	}
	rows := make([]unmarked, 2)
	if err := json.Unmarshal([]byte(`{"V":{"Metadata":"AQAA","Value":"DCo="}}`), &rows[0]); err != nil { // no keys, and the byte 42
		t.Fatal(err)
	}
	shredded, err := os.ReadFile("../parquet/testdata/variants/spark.shredded.parquet")
	if err != nil {
		t.Fatal(err)
	}
	l := newLake(t)
	l.commit(protocol("variantType", "variantShredding"), metaData(structOf(column("v", "variant", "")), ""), l.add("a", parquetOf(t, rows)), l.addID(1))
	l.expect(delta.Rows{}, `{"v":42} {"v":null} {"v":null}`)
	l.expect(delta.Rows{}, `{"v":42}`, "v is not null")
	l.commit(l.add("b", shredded))
	if got, err := read(t, l.Store, delta.Rows{}, root); err != nil || !strings.Contains(got, `{"v":{"a":1,"b":"x","c":[1,2,{"d":null}]}}`) {
		t.Errorf("got %s, %v", got, err)
	}
	rows[0].V.Value = []byte{0x18}
	l.commit(l.add("c", parquetOf(t, rows)))
	if _, err := read(t, l.Store, delta.Rows{}, root); !errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(err.Error(), `"v" has an invalid variant`) {
		t.Errorf("got %v", err)
	}
}

func TestAPathIntoAColumnThatWasAddedLater(t *testing.T) {
	within := structOf(column("city", "string", ""))
	l := newLake(t)
	l.commit(protocol(), l.addID(1), metaData(structOf(column("id", "long", ""), column("addr", within, ""), column("stops", `{"type":"array","elementType":`+within+`}`, "")), ""))
	l.expect(delta.Rows{Columns: []string{"addr.city", "stops.city"}}, `{"addr.city":null,"stops.city":null}`, "addr.city=__HIVE_DEFAULT_PARTITION__")
	l.expect(delta.Rows{}, "", "addr.city=Oslo")
}

func TestColumnsAreCheckedEvenIfThereIsNoFile(t *testing.T) {
	l := newLake(t).commit(protocol(), metaData(idSchema, ""))
	l.expect(delta.Rows{Columns: []string{"ID", "later"}, Optional: []string{"later"}}, "")
	_, ofRows := sample.All(inputOf(l.Store, delta.Rows{Columns: []string{"typo"}}, root))
	_, ofStructs := sample.All(inputOf(l.Store, delta.Structs[struct{ Typo int }]{}, root))
	if !errors.Is(ofRows, inputformat.ErrUnsupported) || !errors.Is(ofStructs, inputformat.ErrUnsupported) {
		t.Errorf("got %v and %v", ofRows, ofStructs)
	}
}

func TestBoundsWhoseZoneHasLostItsSeconds(t *testing.T) {
	type row struct {
		T int64 `parquet:"t,timestamp(microsecond)"`
	}
	// Amsterdam was 19 minutes and 32 seconds ahead of UTC, and Monrovia 44 and 30 behind.
	for moment, bound := range map[string]string{"1930-01-01T12:00:00Z": "1930-01-01T12:19:32.000+00:19", "1972-01-01T12:00:00Z": "1972-01-01T11:15:30.000-00:44"} {
		at, _ := time.Parse(time.RFC3339, moment)
		l := newLake(t)
		l.commit(protocol(), metaData(structOf(column("t", "timestamp", "")), ""),
			l.add("a", parquetOf(t, []row{{at.UnixMicro()}}), `"stats":`+jsonOf(fmt.Sprintf(`{"minValues":{"t":%q},"maxValues":{"t":%[1]q}}`, bound))))
		l.expect(delta.Rows{}, `{"t":"`+moment+`"}`, "t="+moment)
	}
}

func TestACountOfNullsThatTheBoundsContradict(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(idSchema, ""),
		l.add("a", parquetOf(t, ids(1, 2)), `"stats":`+jsonOf(`{"numRecords":1,"nullCount":{"id":1},"minValues":{"id":1},"maxValues":{"id":1}}`)))
	l.expect(delta.Rows{}, `{"id":1}`, "id=1")
}

func TestStoredNamesMatchExactly(t *testing.T) {
	with := func(names ...string) *lake {
		var columns []string
		for _, name := range names {
			columns = append(columns, column(name, "long", ""))
		}
		l := newLake(t)
		return l.commit(protocol(), metaData(structOf(columns...), ""), l.addID(1))
	}
	with("id", "id ").expect(delta.Rows{}, `{"id":1,"id ":null}`)
	with("ID", "id").expect(delta.Rows{}, `{"ID":null,"id":1}`)
	with("id ").expect(delta.Rows{}, `{"id ":null}`)
	with("ID").expect(delta.Rows{}, `{"ID":1}`) // as Spark has it
}

func TestAPartitionThatCannotBeReadCanBeLeftOut(t *testing.T) {
	l := newLake(t)
	l.commit(protocol(), metaData(structOf(column("id", "long", ""), column("span", "interval day to second", "")), "", "span"),
		l.add("a", parquetOf(t, ids(1, 2)), `"partitionValues":{"span":"INTERVAL '1 02:00:00' DAY TO SECOND"}`))
	l.expectRefusal(delta.At{}, "set Columns")
	l.expect(delta.Rows{Columns: []string{"id"}}, `{"id":1}`)
}

func TestASchemaMayNest100Deep(t *testing.T) {
	nested := func(depth int) *lake {
		deep := strings.Repeat(`{"type":"struct","fields":[{"name":"a","type":`, depth-1) + `"long"` + strings.Repeat(`,"metadata":{}}]}`, depth-1)
		l := newLake(t)
		return l.commit(protocol(), metaData(structOf(column("id", "long", ""), column("deep", deep, "")), ""), l.addID(1))
	}
	nested(100).expect(delta.Rows{}, `{"id":1,"deep":null}`)
	nested(3000).expectRefusal(delta.At{}, "more than 100 levels")
}
