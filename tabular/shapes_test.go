package tabular_test

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/textio"
)

var (
	integer, text = scalar(tabular.KindInt), scalar(tabular.KindString)
	kinds         = slices.Sorted(maps.Keys(scalarsOf))
)

func drawType(r *rapid.T, depth int) tabular.Type {
	switch rapid.IntRange(0, 5*min(depth, 1)).Draw(r, "shape") {
	case 3:
		return structOf(drawType(r, depth-1), drawType(r, depth-1))
	case 4:
		return listOf(drawType(r, depth-1))
	case 5:
		return mapOf(drawType(r, depth-1))
	}
	return scalar(rapid.SampledFrom(kinds).Draw(r, "kind"))
}

func all[T any](t interface{ Fatal(...any) }, format inputformat.Format[T], conditions ...string) []T {
	records, err := sample.All(inputOf(format, conditions...))
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func printedViews(files tabular.Files, choice tabular.Choice) inputformat.Format[string] {
	newPrinter := func() textio.Printer[tabular.View] {
		return func(b []byte, v tabular.View) []byte { return v.AppendJSON(b) }
	}
	return inputformat.Map(tabular.Print(files, choice, newPrinter), func(printed *textio.Printed[tabular.View], line *string) error {
		var streamed bytes.Buffer
		printed.Record.WriteJSON(&streamed)
		if asRow := printed.Record.Row().AppendJSON(nil); string(printed.Text) != streamed.String() || string(asRow) != streamed.String() {
			return fmt.Errorf("printed as %s, streamed as %s, and as a row %s", printed.Text, &streamed, asRow)
		}
		*line = streamed.String() + "\n"
		return nil
	})
}

func jsonLines(rows []tabular.Row) (lines string) {
	for _, row := range rows {
		lines += tabular.Text(row) + "\n"
	}
	return lines
}

func TestRowsViewsAndCountGiveTheRowsOfAnyVectors(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		m, want := drawModel(r, structOf(drawType(r, 3), drawType(r, 2), integer))
		var conditions []string
		if rapid.Bool().Draw(r, "condition") {
			conditions, want = []string{"c = 2 and a is not null"}, slices.DeleteFunc(want, func(row tabular.Row) bool { return row.Get("c") != int64(2) || row.Get("a") == nil })
		}
		if got := all(r, tabular.Rows(m, tabular.Choice{}), conditions...); len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
			r.Fatalf("got\n%swant\n%s", jsonLines(got), jsonLines(want))
		}
		if got := strings.Join(all(r, printedViews(m, tabular.Choice{}), conditions...), ""); got != jsonLines(want) {
			r.Fatalf("printed\n%swant\n%s", got, jsonLines(want))
		}
		m.outputs = nil
		if got := all(r, tabular.Count(m, tabular.Choice{}), conditions...); len(got) != len(want) || len(m.outputs) > 0 {
			r.Fatalf("counted %d of %d, in %d reads of the output", len(got), len(want), len(m.outputs))
		}
	})
}

func TestAPathLeadsIntoStructsAndThroughLists(t *testing.T) {
	choice := tabular.Choice{Columns: []string{"A.b.a", "b.b", "day", "gone"}, Optional: []string{"gone"}}
	seeded.Check(t, func(r *rapid.T) {
		m, live := drawModel(r, structOf(structOf(text, listOf(structOf(integer, text))), structOf(text, integer)))
		var want []tabular.Row
		for _, row := range live {
			want = append(want, tabular.Row{Names: choice.Columns, Values: []any{row.Get("a.b.a"), row.Get("b.b"), "7", nil}})
		}
		if got := jsonLines(all(r, tabular.Rows(m, choice))); got != jsonLines(want) {
			r.Fatalf("got\n%swant\n%s", got, jsonLines(want))
		}
		if got := fmt.Sprint(m.requests[0].Output); got != "map[0:map[1:map[0:map[0:map[]]]] 1:map[1:map[]]]" {
			r.Fatalf("asked for %s", got)
		}
	})
}

// The values of scalarsOf are in order, so their places are an oracle that needs no comparison.
func TestAConditionOnVectorsGoesByTheOrderOfValues(t *testing.T) {
	// Each of these lies after so many of its kind's values, and equals none.
	between := map[tabular.Kind]map[string]int{
		tabular.KindInt:       {"-1e30": 0, "-0.5": 2, "2.5": 4, "1e30": 6},
		tabular.KindUint:      {"-1": 0, "9223372036854775807.5": 2, "18446744073709551616": 4},
		tabular.KindFloat64:   {"-1e999": 0, "1e999": 5},
		tabular.KindDecimal:   {"-1e60": 0, "-2.565": 2, "-0.001": 4, "1.285": 6, "1e60": 8},
		tabular.KindDate:      {"1969-12-31T12:00:00": 2},
		tabular.KindTimestamp: {"1969-12-31T23:59:59.9995Z": 2},
		tabular.KindTimeOfDay: {"01:00:00.0005": 1},
	}
	operators := map[string][]int{"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}, "in": {0}, "not in": {-1, 1}}
	for _, kind := range kinds {
		m, values := &model{columns: structOf(scalar(kind)).Fields, groups: [][]tabular.Row{nil}, choose: chooser(1)}, scalarsOf[kind]
		literals := map[string]float64{}
		for literal, after := range between[kind] {
			literals[literal] = float64(after) - 0.5
		}
		for i, value := range append(slices.Repeat(values, 3), nil) {
			m.groups[0] = append(m.groups[0], tabular.Row{Names: []string{"a"}, Values: []any{value}})
			if i < len(values) {
				literals[tabular.Text(value)] = float64(i)
			}
		}
		for literal, place := range literals {
			for operator, orders := range operators {
				condition := fmt.Sprintf("a %s '%s'", operator, literal)
				if strings.HasSuffix(operator, "in") {
					condition = fmt.Sprintf("a %s ('%s', '%[2]s')", operator, literal)
				}
				var want []tabular.Row
				for i, row := range m.groups[0][:3*len(values)] {
					if slices.Contains(orders, cmp.Compare(float64(i%len(values)), place)) {
						want = append(want, row)
					}
				}
				if got := jsonLines(all(t, tabular.Rows(m, tabular.Choice{}), condition)); got != jsonLines(want) {
					t.Errorf("%s, %s: got\n%swant\n%s", kind, condition, got, jsonLines(want))
				}
			}
		}
	}
}

func column(t tabular.Type, values ...any) *model {
	m := &model{columns: structOf(t).Fields, groups: [][]tabular.Row{nil}, choose: plainly}
	for _, value := range values {
		m.groups[0] = append(m.groups[0], tabular.Row{Names: []string{"a"}, Values: []any{value}})
	}
	return m
}

func TestNaNIsUnequalToEveryNumber(t *testing.T) {
	m := column(scalar(tabular.KindFloat64), math.NaN(), math.Copysign(0, -1), 1.0)
	for condition, want := range map[string]int{"a > 0": 1, "a = 0": 1, "a != 1": 2, "a = NaN": 1, "a is not null": 3, "a like '1%'": 1} {
		if got := all(t, tabular.Count(m, tabular.Choice{}), condition); len(got) != want {
			t.Errorf("%s: got %d rows", condition, len(got))
		}
	}
}

type filled struct {
	A *struct {
		A sql.NullInt64
		B []*struct {
			A *float64
			B []byte
		}
	}
	B map[string][]string
	C sql.Null[[]time.Time]
	D tabular.Decimal
	E any
	F *uint64
	G string
	H time.Duration
	I *bool
}

var filledType = structOf(
	structOf(integer, listOf(structOf(scalar(tabular.KindDecimal), scalar(tabular.KindBytes), text))),
	mapOf(listOf(text)), listOf(scalar(tabular.KindTimestamp)), scalar(tabular.KindDecimal), listOf(integer),
	scalar(tabular.KindUint), scalar(tabular.KindUUID), scalar(tabular.KindTimeOfDay), scalar(tabular.KindBool),
)

func TestStructsAreWhatAssignMakesOfTheRows(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		m, live := drawModel(r, filledType)
		got := all(r, tabular.Structs[filled](m, tabular.StructOptions{}))
		for i, row := range live {
			var want filled
			if err := (tabular.StructOptions{}).Assign(reflect.ValueOf(&want).Elem(), row); err != nil || i >= len(got) || !reflect.DeepEqual(got[i], want) {
				r.Fatalf("row %d of %d, %s: %v\n got %s", i, len(got), tabular.Text(row), err, sample.Printed(got[i:][:1]))
			}
		}
		if within := m.requests[0].Output[0][1][0]; len(got) != len(live) || len(within) != 2 {
			r.Fatalf("got %d of %d rows, and asked for %v", len(got), len(live), within)
		}
	})
}

func TestABatchIsFullUnlessItEndsItsGroup(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		m, _ := drawModel(r, structOf(integer, text))
		size := rapid.IntRange(1, 12).Draw(r, "size")
		var want []string
		n := int64(0)
		for _, group := range m.groups {
			var wanted []int64
			for _, row := range group {
				if row.Get("b") != nil && row.Get("b") != "a" && !m.deleted[n] {
					a, _ := row.Get("a").(int64)
					wanted = append(wanted, a)
				}
				n++
			}
			for batch := range slices.Chunk(wanted, size) {
				want = append(want, fmt.Sprint(batch))
			}
		}
		type batch struct{ A []int64 }
		printed := inputformat.Map(tabular.Batches[batch](m, tabular.StructOptions{}, size), func(b *batch, text *string) error {
			*text = fmt.Sprint(b.A)
			return nil
		})
		if got := all(r, printed, "b != a"); !slices.Equal(got, want) {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestOnlyAWantedRowCanFailToFit(t *testing.T) {
	format := func(form uint64) inputformat.Format[struct{ A int8 }] {
		m := column(integer, int64(1), nil, int64(2), int64(300), int64(3))
		m.choose = chooser(form)
		return tabular.Structs[struct{ A int8 }](m, tabular.StructOptions{})
	}
	for form := range uint64(20) {
		if got, err := sample.All(inputOf(format(form))); fmt.Sprint(got) != "[{1} {0} {2}]" || !errors.Is(err, inputformat.ErrUnsupported) {
			t.Errorf("got %v, %v", got, err)
		}
		if got := all(t, format(form), "a < 100"); fmt.Sprint(got) != "[{1} {2} {3}]" {
			t.Errorf("got %v", got)
		}
	}
}

func TestTheOutputIsNotReadWhereNoRowIsWanted(t *testing.T) {
	values := slices.Repeat([]any{int64(0)}, 5000)
	values[3333] = int64(2)
	m := column(integer, values...)
	if got := all(t, tabular.Rows(m, tabular.Choice{}), "a = 2"); len(got) != 1 || !slices.Equal(m.outputs, []int64{3333}) {
		t.Errorf("got %v, from the rows %v", got, m.outputs)
	}
}

// A caller that keeps the few must not keep the memory of the many with them.
func TestFewSurvivingStringsAreCloned(t *testing.T) {
	page := strings.Repeat("no ", 99) + "yes"
	var values []any
	for i := 0; i < len(page); i += 3 {
		values = append(values, page[i:i+3])
	}
	isInPage := func(s string) bool {
		return uintptr(unsafe.Pointer(unsafe.StringData(s)))-uintptr(unsafe.Pointer(unsafe.StringData(page))) < uintptr(len(page))
	}
	flat, dictionary := column(text, values...), column(text, values...)
	dictionary.choose = func(n int) int { return map[bool]int{true: 1}[n == 2] }
	for _, m := range []*model{flat, dictionary} {
		format := tabular.Structs[struct{ A string }](m, tabular.StructOptions{})
		if few, many := all(t, format, "a = yes"), all(t, format, "a != yes"); len(few) != 1 || isInPage(few[0].A) || !isInPage(many[0].A) {
			t.Errorf("got %v; in the page: %t, and of the many %t", few, isInPage(few[0].A), isInPage(many[0].A))
		}
	}
}
