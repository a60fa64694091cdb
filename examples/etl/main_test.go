package main

import (
	"slices"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/sink"
)

func TestEventsGoToTheirDayAndBadLinesAside(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	for _, o := range [][2]string{
		{"b.jsonl", `{"id":1,"time":"2026-03-01T12:00:00Z","cents":3}` + "\n" + `{"id": broken` + "\n"},
		{"a.jsonl", `{"id":2,"time":"2026-03-02T00:30:00.123456789+01:00","cents":4}` + "\n" + `{"id":3,"time":"2026-03-02T00:00:00Z"}` + "\n{}\n"},
	} {
		srv.Put("s3://lake/in/"+o[0], []byte(o[1]))
		if err := etl(t.Context(), "s3://lake/in/", "s3://lake/out/", "s3://lake/state"); err != nil {
			t.Fatal(err)
		}
	}
	rows, err := sample.All(&inputformat.Input[Row]{Store: srv.Store(), Format: parquet.Structs[Row]{}, Paths: []string{"s3://lake/out/day=2026-03-01/*.parquet"}})
	want := []Event{{1, time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), 3}, {2, time.Date(2026, 3, 1, 23, 30, 0, 123456000, time.UTC), 4}}
	if err != nil || !slices.EqualFunc(rows, want, func(r Row, e Event) bool { return r.Event == e }) {
		t.Errorf("%v, %v", rows, err)
	}
	letters, err := sample.All(&inputformat.Input[sink.DeadLetter]{Store: srv.Store(), Format: jsonl.Values[sink.DeadLetter]{}, Paths: []string{"s3://lake/out/_rejects/*.jsonl"}})
	if err != nil || len(letters) != 2 || letters[0].Record != `{"id": broken` || letters[1].Reason != "bad record: it has no time" {
		t.Errorf("%+v, %v", letters, err)
	}
}
