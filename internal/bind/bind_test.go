package bind_test

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
)

var header = bind.Header{
	Columns:    []string{"id", "ID", " Note "},
	Partitions: []inputformat.Partition{{Key: "day", Value: "7"}, {Key: "id", Value: "9"}, {Key: "day", Value: "8"}},
}

// show writes a column as name#index, a partition as name=value, and neither as name?.
func show(bound ...bind.Binding) string {
	var all []string
	for _, b := range bound {
		switch {
		case b.IsMissing():
			all = append(all, b.Name+"?")
		case b.Partition != nil:
			all = append(all, b.Name+"="+b.Partition.Value)
		default:
			all = append(all, fmt.Sprint(b.Name, "#", b.Column))
		}
	}
	return strings.Join(all, ",")
}

func TestAChoiceBinds(t *testing.T) {
	for want, choice := range map[string]bind.Choice{
		"id#0,ID#1, Note #2":             {},
		"id#0,ID#1, Note #2,day=7":       {Partitions: true},
		"id#0,ID#1, Note #2,soon?,DAY=7": {Optional: []string{"note", "soon", "DAY"}, Partitions: true},
		"NOTE#2,ID#1,Id#0,Day=7":         {Columns: []string{"NOTE", "ID", "Id", "Day", "ID"}},
		"soon?,id#0":                     {Columns: []string{"soon", "id"}, Optional: []string{"SOON", "other"}},
		"note#2,day=7,id=9":              {Columns: []string{"note"}, Partitions: true},
	} {
		if bound, err := choice.Bind(header); show(bound...) != want || err != nil {
			t.Errorf("%+v: got %s, %v; want %s", choice, show(bound...), err, want)
		}
	}
}

func TestAChoiceExcusesOnlyWhatIsOptional(t *testing.T) {
	_, err := bind.Choice{Columns: []string{"soon", "typo"}, Optional: []string{"soon"}}.Bind(header)
	const says = `no column "typo", only ["id" "ID" " Note " "day" "id" "day"]; if some objects may lack it, set Optional to typo`
	if !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v", err)
	}
}

func TestABinderExcusesFields(t *testing.T) {
	type Embedded struct{ Day int }
	type node struct {
		Zip  string `db:"zip"`
		Next *node
	}
	type row struct {
		Text string `db:"note"`
		Soon string `db:",allowmissing"`
		Left string `db:"-"`
		Embedded
		Homes []node
	}
	fields := bind.Fields(reflect.TypeFor[row](), "db")
	bindAll := func(b *bind.Binder) (bound []bind.Binding, err error) {
		for _, field := range fields {
			binding, err := b.Bind(header, "top.", field)
			if err != nil {
				return bound, err
			}
			bound = append(bound, binding)
		}
		return bound, nil
	}

	bound, err := bindAll(&bind.Binder{})
	if show(bound...) != "note#2,Soon?,Day=7" || !errors.Is(err, inputformat.ErrUnsupported) || inputformat.Remedies(err)[0].Field != "AllowMissing" {
		t.Errorf("got %s, %v", show(bound...), err)
	}
	for key, want := range map[string]string{"": "[top.Homes]", "db": "[top.Homes top.Homes.Next top.Homes.zip]"} {
		binder := bind.Binder{AllowMissing: true, Key: key}
		bound, err := bindAll(&binder)
		lacks := fmt.Sprint(slices.Sorted(maps.Keys(binder.Lacks)))
		if show(bound...) != "note#2,Soon?,Day=7,Homes?" || lacks != want || err != nil {
			t.Errorf("key %q: got %s, which lacks %s; %v", key, show(bound...), lacks, err)
		}
	}
}
