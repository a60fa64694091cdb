package docs_test

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

type Order struct {
	ID     int64
	Total  int64     `parquet:"total_cents"` // one tag is enough for every format
	Placed time.Time // from a timestamp, a date, or text that spells one
	Coupon *string   // nil for null; any other type stays zero
	Client netip.Addr
	City   string       `json:"addr.city"`
	Day    tabular.Date // from the directory day=2026-03-01
}

func TestTheStructAndTheConditionOfTheReference(t *testing.T) {
	const order = `{"id":%d,"total_cents":250,"placed":"2026-03-01","coupon":"X","client":"192.0.2.1","addr":{"city":"Graz"}}` + "\n"
	in := sample.Input(auto.Structs[Order](), "day=2026-03-01/a.jsonl", fmt.Appendf(nil, order+order, 1, 2))
	ids, since := []int64{2, 3}, time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

	col := inputformat.Col
	in.Filters = []inputformat.Filter{col("id").In(ids), col("placed").Ge(since), inputformat.Not(col("coupon").IsNull())}

	got, err := sample.All(in)
	if err != nil || len(got) != 1 || fmt.Sprint(got[0].ID, got[0].Total, got[0].Client, got[0].Day, " "+got[0].City) != "2 250 192.0.2.1 2026-03-01 Graz" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheServerOfTheTestingGuide(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/logs/a.log", []byte("one\ntwo\n"))
	srv.SetNetwork(s3test.Far())
	srv.SetFaults(s3test.Faults{Seed: 1, Throttle: 0.1, Cut: 0.1})
	srv.Setenv(t) // from here on, s3input.New reads from srv

	in, err := s3input.New(t.Context(), text.Lines{}, "s3://lake/logs/")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := sample.All(in); err != nil || len(got) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheSettingsOfTheRecipe(t *testing.T) {
	type Order struct{ ID, Cents *int64 }

	format := auto.Structs[Order]()
	format.CSV = csv.Structs[Order]{Rows: csv.Rows{Separator: ';', Null: "NA"}}

	if got, err := sample.Read(format, "a.csv", []byte("id;cents\n1;NA\n")); err != nil || len(got) != 1 || *got[0].ID != 1 || got[0].Cents != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
