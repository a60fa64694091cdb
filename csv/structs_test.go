package csv_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
)

// grown is a table that gained the column note after some files.
func grown[T any](format inputformat.Format[T], oldFiles int) *inputformat.Input[T] {
	store := memstore.Store{"mem://b/0": nil, "mem://b/00": []byte("\n"), "mem://b/new": []byte("id,note\n2,x\n")}
	for i := range oldFiles {
		store[fmt.Sprint("mem://b/1", i)] = []byte("id\n1\n")
	}
	return &inputformat.Input[T]{Store: store, Format: format, Paths: []string{"mem://b/"}}
}

func TestAllowMissingNeedsSomeObjectWithTheColumn(t *testing.T) {
	type right struct {
		ID   int
		Note string
	}
	type mistyped struct {
		ID   int
		Note string `csv:"ntoe"`
	}
	const says = `no object of the input has "ntoe"`
	for _, oldFiles := range []int{0, 3, 300} {
		got, err := sample.All(grown(csv.Structs[right]{AllowMissing: true}, oldFiles))
		if err != nil || len(got) != oldFiles+1 || got[oldFiles] != (right{2, "x"}) {
			t.Errorf("%d old files: %d rows, %v", oldFiles, len(got), err)
		}
		in := grown(csv.Structs[mistyped]{AllowMissing: true}, oldFiles)
		zeros, err := sample.All(in)
		if !strings.Contains(fmt.Sprint(err), says) || oldFiles < 100 && len(zeros) > 0 {
			t.Errorf("%d old files: %d rows, %v", oldFiles, len(zeros), err)
		}
		if err := inputformat.WriteSplits(new(strings.Builder), in.Splits(t.Context())); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%d old files: the plan ends with %v", oldFiles, err)
		}
	}
}

func TestTheSurveyEndsWithTheFirstObjectThatHasAll(t *testing.T) {
	in := grown(csv.Structs[struct{ ID int }]{AllowMissing: true}, 300)
	if err := sample.Drain(in); err != nil || in.Stats().Gets-in.Stats().Hedges > 310 {
		t.Errorf("%+v, %v", in.Stats(), err)
	}
}

func TestATagLetsAColumnBeMissingEverywhere(t *testing.T) {
	type Inner struct {
		Zip string `csv:",allowmissing"`
	}
	type row struct {
		ID   int
		Soon string `csv:"soon,allowmissing"`
		Home Inner  `csv:"home_,inline"`
		Inner
	}
	for _, allow := range []bool{false, true} {
		if got, err := sample.All(grown(csv.Structs[row]{AllowMissing: allow}, 1)); err != nil || len(got) != 2 || got[1] != (row{ID: 2}) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestPartitionsAreColumns(t *testing.T) {
	const name, data = "day=7/ID=9/zone=__HIVE_DEFAULT_PARTITION__/a.csv", "id,note\n1,x\n"
	for want, columns := range map[string][]string{
		"[{[id note day zone] [1 x 7 ] [false false false true]}]": nil,
		"[{[DAY note ID zone] [7 x 9 ] [false false false true]}]": {"DAY", "note"},
	} {
		if got, err := sample.Read(csv.Rows{Partitions: true, Columns: columns}, name, []byte(data)); fmt.Sprint(got) != want {
			t.Errorf("got %v, %v", got, err)
		}
	}
	type row struct {
		ID, Day int
		Zone    *string
	}
	if got, err := sample.Read(csv.Structs[row]{Rows: csv.Rows{Partitions: true}}, name, []byte(data)); len(got) != 1 || got[0] != (row{1, 7, nil}) {
		t.Errorf("got %v, %v", got, err)
	}
}
