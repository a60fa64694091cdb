package schema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inputformat/inputformat/tabular"
)

func linesOf(t *Type) string {
	var all []string
	for _, line := range t.Lines() {
		all = append(all, line.Name+": "+line.Type)
	}
	return strings.Join(all, "; ")
}

func TestAGuessNeverChangesAValue(t *testing.T) {
	for cells, want := range map[string]string{
		"7|-12|0":                          "int64",
		"7||8":                             "int64 or null",
		"9223372036854775807":              "int64",
		"1.1|1.10":                         "string",
		"1.20|1.9":                         "string",
		"1.0|1.25":                         "float64",
		"7|12.50|0.25|1.5e3|1e-05|NaN":     "float64",
		"0.10000000000000001":              "float64",
		"1234567890123456789|0.5":          "string",
		"0.5|1234567890123456789":          "string",
		"true|FALSE":                       "bool",
		"2026-03-01":                       "date",
		"2026-03-01|2026-03-01 12:30":      "local timestamp",
		"2026-03-01T12:30:00.25+01:00":     "timestamp",
		"7|007":                            "string",
		"00.5":                             "string",
		"-0":                               "string",
		"+49301234":                        "string",
		"2310009E13":                       "string",
		"12345678901234567890":             "string",
		"10000000000000000000":             "string",
		"0.12345678901234567890123":        "string",
		"1.0e999":                          "string",
		"1.0e-999":                         "string",
		"01/02/2026":                       "string",
		"2026-02-30":                       "string",
		"2026-03-01 12:30:00.123456789123": "string",
		"1,5":                              "string",
		" 7":                               "string",
		"t|f":                              "string",
		"7|NULL":                           "string",
		"7|true":                           "string",
		"7|2026-03-01":                     "string",
	} {
		var rows Type
		for cell := range strings.SplitSeq(cells, "|") {
			rows.AddText([]string{"a"}, [][]byte{[]byte(cell)})
		}
		if got := linesOf(&rows); got != "a: "+want {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
}

func TestJSONIsMergedAlikeWithinAnObjectAndBetweenObjects(t *testing.T) {
	var manyKeys []string
	for i := range maxNestedFields + 1 {
		manyKeys = append(manyKeys, fmt.Sprintf(`"k%d":{"n":1}`, i))
	}
	asMap := `{"a":{` + strings.Join(manyKeys, ",") + `}}`
	for records, want := range map[string]string{
		`{"a":"7"}`:                              "a: string",
		`{"a":12345678901234567890}`:             "a: string",
		`{"a":1,"a":2} {"b":null}`:               "a: int64, optional; b: null, optional",
		`{"id":1} {"ID":"x"} {"id":3,"ID":4}`:    "id: string or null; ID: string, optional",
		`{"İ":1} {"i":2}`:                        "İ: int64, optional; i: int64, optional",
		`{"id":1} {"ID":2.5}`:                    "id: float64",
		`{"id":1} {"ID":"x","id":2}`:             "id: int64; ID: string, optional",
		`{"a":1} {"a":[1]} {"a":{"b":1}}`:        "a: any",
		`{"a":[]} {"a":[{"b":1},null,{}]}`:       "a: list<struct or null>; a.b: int64, optional",
		`{"a":{"b":1}} {"a":null} {"a":{"b":2}}`: "a: struct or null; a.b: int64",
		asMap + ` {"a":{"x":{"n":1.5}}}`:         "a: map<string, struct>; a.*.n: float64",
		`{"a":{"x":{"n":1.5}}} ` + asMap:         "a: map<string, struct>; a.*.n: float64",
	} {
		var added, merged Type
		for record := range strings.FieldsSeq(records) {
			var alone Type
			alone.AddJSON([]byte(record))
			merged.Merge(&alone)
			added.AddJSON([]byte(record))
		}
		if linesOf(&added) != want || linesOf(&merged) != want {
			t.Errorf("%.80s: got %.200s and %.200s, want %s", records, linesOf(&added), linesOf(&merged), want)
		}
	}
}

func TestTheTypesOfFilesAreWidened(t *testing.T) {
	signed := func(bits int) tabular.Type { return tabular.Type{Kind: tabular.KindInt, Bits: bits} }
	unsigned := func(bits int) tabular.Type { return tabular.Type{Kind: tabular.KindUint, Bits: bits} }
	of := func(kind tabular.Kind) tabular.Type { return tabular.Type{Kind: kind} }
	for _, c := range []struct {
		a, b tabular.Type
		want string
	}{
		{signed(32), signed(64), "int64"},
		{signed(16), signed(0), "int16"},
		{signed(32), of(tabular.KindFloat32), "float64"},
		{signed(64), of(tabular.KindFloat64), "float64"},
		{of(tabular.KindDecimal), of(tabular.KindFloat64), "string"},
		{signed(8), unsigned(64), "decimal"},
		{of(tabular.KindDate), of(tabular.KindTimestamp), "timestamp"},
		{signed(32), of(tabular.KindString), "string"},
		{signed(32), of(tabular.KindNull), "int32 or null"},
		{signed(32), of(tabular.KindVariant), "any"},
	} {
		for _, pair := range [][2]tabular.Type{{c.a, c.b}, {c.b, c.a}} {
			rows := Of(tabular.Schema{{Name: "a", Type: pair[0]}})
			rows.Merge(Of(tabular.Schema{{Name: "A", Type: pair[1]}}))
			if got := linesOf(rows); got != "a: "+c.want {
				t.Errorf("%v: got %s, want %s", pair, got, c.want)
			}
		}
	}
}

func TestColumnsThatNoReaderTakesAreLeftOut(t *testing.T) {
	shape := tabular.Column{Name: "shape", Type: tabular.Type{Kind: "geometry"}}
	readable, leftOut := Readable(tabular.Schema{
		shape, {Name: "either", Type: tabular.Type{Kind: "union"}}, {Name: "either", Type: tabular.Type{Kind: tabular.KindBool}},
		{Name: "area", Type: tabular.Type{Kind: tabular.KindStruct, Fields: []tabular.Column{shape}}},
	})
	if len(readable) != 1 || fmt.Sprint(leftOut) != "[shape either area]" {
		t.Errorf("got %v and %v", readable, leftOut)
	}
}

func TestLongIntegersAreNotRoundedToFloats(t *testing.T) {
	rows := Of(tabular.Schema{{Name: "a", Type: tabular.Type{Kind: tabular.KindInt}}})
	rows.AddValue(tabular.Row{Names: []string{"a"}, Values: []any{int64(1<<53 + 1)}})
	rows.Merge(Of(tabular.Schema{{Name: "a", Type: tabular.Type{Kind: tabular.KindFloat64}}}))
	if got := linesOf(rows); got != "a: string" {
		t.Errorf("got %s", got)
	}
}
