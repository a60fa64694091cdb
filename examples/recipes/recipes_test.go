package recipes

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
)

const orders = "s3://lake/orders/"

// lake has orders of 1, 20, 300 and 4000 cents, in three formats.
func lake(t *testing.T) (*s3test.Server, map[string][]byte) {
	var columns bytes.Buffer
	if err := parquet.Write(&columns, []struct{ ID, Cents int64 }{{4, 4000}}); err != nil {
		t.Fatal(err)
	}
	objects := map[string][]byte{
		"orders/day=2026-03-01/a.csv":     []byte("id,cents\n1,1\n"),
		"orders/day=2026-03-02/b.jsonl":   []byte(`{"id":2,"cents":20}` + "\n" + `{"id":3,"cents":300}` + "\n"),
		"orders/day=2026-03-03/c.parquet": columns.Bytes(),
		"other/orders/d.txt":              []byte("no order"),
	}
	srv := s3test.NewServer()
	t.Cleanup(srv.Close)
	srv.Setenv(t)
	for key, data := range objects {
		srv.Put("s3://lake/"+key, data)
	}
	return srv, objects
}

func input(t *testing.T, paths ...string) *inputformat.Input[Order] {
	in, err := s3input.New(t.Context(), auto.Structs[Order](), paths...)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestTotal(t *testing.T) {
	lake(t)
	if got, err := Total(t.Context(), orders, time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)); got != 4320 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestDenied(t *testing.T) {
	srv, _ := lake(t)
	const line = `o lake [01/Mar/2026:10:00:00 +0000] 192.0.2.3 - 3E57 REST.GET.OBJECT a "GET /a HTTP/1.1" %d - 1 1 1 1 "-" "curl" -` + "\n"
	for day := 1; day <= 3; day++ {
		srv.Put(fmt.Sprintf("s3://logs/111122223333/eu-west-1/lake/2026/03/%02d/log", day), fmt.Appendf(nil, line+line, 200, 403))
	}
	if got, err := Denied(t.Context(), "s3://logs/", "2026-03-02", "2026-03-07"); fmt.Sprint(got) != "map[192.0.2.3:2]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTraces(t *testing.T) {
	srv, _ := lake(t)
	srv.Put("s3://lake/app.log", []byte("2026-03-01 up\n2026-03-01 failed\n\tat main\n2026-03-01 down\n"))
	var out strings.Builder
	if err := Traces(t.Context(), "s3://lake/app.log", &out); out.String() != `"s3://lake/app.log" at 14: "2026-03-01 failed\n\tat main"`+"\n" || err != nil {
		t.Errorf("got %s, %v", &out, err)
	}
}

func TestSift(t *testing.T) {
	srv, _ := lake(t)
	srv.Put("s3://lake/a.jsonl", []byte(`{"id":1}`+"\n"+`{"id":"two"}`+"\n"+`{"id":3}`))
	var rejects strings.Builder
	if got, err := Sift(t.Context(), "s3://lake/a.jsonl", &rejects); got != 2 || err != nil || !strings.Contains(rejects.String(), `two\"}": s3://lake/a.jsonl at offset 9`) {
		t.Errorf("got %d, %v, %s", got, err, &rejects)
	}
}

func TestHourly(t *testing.T) {
	srv, _ := lake(t)
	for _, want := range []int64{4321, 54321, 54321} {
		if got, err := Hourly(t.Context(), orders, "s3://lake/_state/total"); got != want || err != nil {
			t.Errorf("got %d, %v; want %d", got, err, want)
		}
		srv.Put(orders+"day=2026-02-01/late.csv", []byte("id,cents\n5,50000\n"))
	}
}

func TestPlanAndWork(t *testing.T) {
	srv, objects := lake(t)
	var list []byte
	for key, data := range objects {
		list = fmt.Appendf(list, `"lake",%q,"%d","%x"`+"\n", key, len(data), md5.Sum(data))
	}
	srv.Put("s3://reports/list.csv", list)
	srv.Put("s3://reports/manifest.json", []byte(`{"sourceBucket":"lake","destinationBucket":"arn:aws:s3:::reports",`+
		`"fileFormat":"CSV","fileSchema":"Bucket, Key, Size, ETag","files":[{"key":"list.csv"}]}`))
	var total int64
	err := Plan(t.Context(), "s3://reports/manifest.json", func(message []byte) error {
		cents, err := Work(t.Context(), input(t), message)
		total += cents
		return err
	})
	if total != 4321 || err != nil {
		t.Errorf("got %d, %v", total, err)
	}
}

func TestUntilStopped(t *testing.T) {
	lake(t)
	rest := filepath.Join(t.TempDir(), "rest.jsonl")
	var total atomic.Int64
	runs := 0
	for err := context.Canceled; err != nil; runs++ {
		ctx, stop := context.WithCancel(t.Context())
		err = UntilStopped(ctx, input(t, orders), rest, func(_ context.Context, r *inputformat.RecordReader[Order]) error {
			if r.Next() {
				total.Add(r.Record().Cents)
				stop()
			}
			return nil
		})
		stop()
		if err != nil && !errors.Is(err, context.Canceled) || runs > 10 {
			t.Fatal(err)
		}
	}
	if total.Load() != 4321 || runs < 4 {
		t.Errorf("got %d in %d runs", total.Load(), runs)
	}
}
