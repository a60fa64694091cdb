package csv_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/sample"
)

// idsWhere returns the first cells of the rows that meet a condition.
func idsWhere(format csv.Rows, data, condition string) (string, error) {
	in := sample.Input(format, "a.csv", []byte(data))
	in.Filters = []inputformat.Filter{inputformat.Where(condition)}
	rows, err := sample.All(in)
	var ids []string
	for _, row := range rows {
		ids = append(ids, row.Cells[0])
	}
	return strings.Join(ids, " "), err
}

func TestTheConditionsValueGivesACellItsType(t *testing.T) {
	const data = "id,v\n1,7\n2,007\n3, 7.0\n4,10\n5,\n6,NULL\n"
	for condition, want := range map[string]string{
		"v=7": "1 2 3", "v='7'": "1", "v>9": "4", "v>'9'": "6", "v!=7": "4", "not v=7": "4", "v=''": "5", "v!='7'": "2 3 4 6", "v in (10, '007')": "2 4",
		"v is null and (v!='NULL' or id=5)": "5", "v is null or v='NULL'": "5 6",
	} {
		if got, err := idsWhere(csv.Rows{}, data, condition); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", condition, got, err, want)
		}
	}
}

func TestACellThatCannotBeComparedNamesItsRowAndAWayOn(t *testing.T) {
	const data = "id;v\n1;7\n2;12,5\n3;NA\n"
	_, err := idsWhere(csv.Rows{}, data, "v>5")
	if !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), `line 3: the condition "v>5" cannot be applied to "12,5"`) {
		t.Errorf("got %v", err)
	}
	_, err = idsWhere(csv.Rows{}, data, "v>5 and v!='12,5'")
	if want := []inputformat.Remedy{{When: "if that is a null", Field: "Null", Value: "NA"}}; !reflect.DeepEqual(inputformat.Remedies(err), want) {
		t.Errorf("got %v", err)
	}
	if got, err := idsWhere(csv.Rows{Null: "NA"}, data, "v>5 and v!='12,5'"); got != "1" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestIsNullAsksWhatAWordMeans(t *testing.T) {
	const data = "id,v\n1,\n2,NULL\n3,\"\"\n"
	if _, err := idsWhere(csv.Rows{}, data, "v is null"); len(inputformat.Remedies(err)) != 2 {
		t.Errorf("got %v", err)
	}
	for want, format := range map[string]csv.Rows{"2": {Null: "NULL"}, "1": {EmptyIsNull: true}} {
		if got, err := idsWhere(format, data, "v is null"); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestAConditionsColumnNeedNotBeReadAndMayBeOptional(t *testing.T) {
	if got, err := idsWhere(csv.Rows{Columns: []string{"id"}, Optional: []string{"w"}}, "id,v\n1,7\n2,8\n", "v=8 and w is null"); got != "2" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	in := sample.Input(csv.Structs[struct{ ID int }]{Rows: csv.Rows{Optional: []string{"w"}}}, "a.csv", []byte("id,v\n1,7\n"))
	in.Filters = []inputformat.Filter{inputformat.Where("w is null")}
	if got, err := sample.All(in); len(got) != 1 {
		t.Errorf("into a struct: got %v, %v", got, err)
	}
	if _, err := idsWhere(csv.Rows{}, "1,7\n2,8\n", "v=8"); !strings.Contains(fmt.Sprint(err), "NoHeader") {
		t.Errorf("without a header: %v", err)
	}
}

func TestSelectedRowsAreSplitIndexedAndResumed(t *testing.T) {
	var data strings.Builder
	data.WriteString("id,v\n")
	for i := range 60_000 {
		fmt.Fprintf(&data, "%d,%d\n", i, i%1000)
	}
	type row struct{ ID int }
	var want []row
	for id := 30_007; id < 60_000; id += 1000 {
		want = append(want, row{id})
	}
	for _, format := range []csv.Structs[row]{{}, {Rows: csv.Rows{SingleLine: true}}} {
		in := sample.Input(format, "a.csv", []byte(data.String()))
		in.Filters, in.SplitSize, in.Workers = []inputformat.Filter{inputformat.Where("v=7 and id>30000")}, 100_000, 4
		spread, errOfSpread := sample.Spread(t, in, format, 4)
		index, errOfIndex := sample.Index(in)
		indexed, err := sample.ReadSplits(in, index...)
		if err := errors.Join(err, errOfSpread, errOfIndex); err != nil || len(index) < 3 || !reflect.DeepEqual(spread, want) || !reflect.DeepEqual(indexed, want) {
			t.Errorf("got %v, and from %d splits %v; %v", spread, len(index), indexed, err)
		}
	}
}

func TestASpaceAfterEverySeparatorIsNoPartOfACell(t *testing.T) {
	const plain = "id,\"full, name\",note\n1,\"Lee, Ann\",\n2, padded,\"two\nlines\"\n"
	const spaced = "id, \"full, name\", note\n1, \"Lee, Ann\", \n2,  padded, \"two\nlines\"\n"
	for _, separator := range []string{",", ";"} {
		cut := func(text string) []byte {
			return []byte(strings.NewReplacer("l, n", "l, n", "e, A", "e, A", ",", separator).Replace(text))
		}
		for _, format := range []csv.Rows{{}, {EmptyIsNull: true}} {
			want, _ := sample.Read(format, "a.csv", cut(plain))
			if got, err := sample.Read(format, "a.csv", cut(spaced)); err != nil || len(got) != 2 || !reflect.DeepEqual(got, want) {
				t.Errorf("got %q, %v; want %q", fmt.Sprint(got), err, fmt.Sprint(want))
			}
		}
	}
	if got, err := sample.Read(csv.Rows{}, "a.csv", []byte("id, name,note\n1, Ann, x\n")); err != nil || got[0].Cells[1] != " Ann" {
		t.Errorf("with a space after only some: got %v, %v", got, err)
	}
}

func TestAnEmptyCellIsNullUnlessItIsQuoted(t *testing.T) {
	for condition, want := range map[string]string{"v is null": "1", "v!='x'": "2", "v like '%'": "2 3", "v=''": "1 2", "v=__HIVE_DEFAULT_PARTITION__": "1"} {
		if got, err := idsWhere(csv.Rows{}, "id,v\n\"1\",\n2,\"\"\n3,x\n", condition); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", condition, got, err, want)
		}
	}
}
