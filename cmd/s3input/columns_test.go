package main

import (
	"bytes"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"
)

func parquetOf[T any](t *testing.T, rows ...T) []byte {
	var file bytes.Buffer
	if err := parquetgo.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestTablesThatChange(t *testing.T) {
	type newer struct {
		ID   int64
		Note string
	}
	srv := lake(t)
	srv.Put("s3://lake/p/day=1/a", parquetOf(t, struct{ ID int32 }{1}))
	srv.Put("s3://lake/p/day=2/a", parquetOf(t, newer{2, "x"}, newer{3, "y"}))
	srv.Put("s3://lake/p/day=3/a", parquetOf(t, newer{4, "x"}))
	srv.Put("s3://lake/c/day=1/a.csv", []byte("id\n1\n"))
	srv.Put("s3://lake/c/day=2/a.csv", []byte("id,note\n2,x\n"))
	for command, want := range map[string]string{
		"cat s3://lake/p --columns day,note --where day<3": `{"day":"1","note":null} {"day":"2","note":"x"} {"day":"2","note":"y"}`,
		"cat s3://lake/c --columns day,note":               `{"day":"1","note":null} {"day":"2","note":"x"}`,
		"cat s3://lake/p --columns id --where note=x":      `{"id":2} {"id":4}`,
		"count s3://lake/p --where note=x":                 "2",
		"count s3://lake/p --columns note":                 "4",
		"ls --urls s3://lake/p --where note=x":             "s3://lake/p/day=1/a s3://lake/p/day=2/a s3://lake/p/day=3/a",
	} {
		const advice = "--allow-missing note"
		if got := invoke(t, "", words(command)...); got.status != exitFailed || !strings.Contains(got.stderr, "use "+advice) {
			t.Errorf("%s: got %+v", command, got)
		}
		if got := invoke(t, "", words(command+" "+advice)...); got.status != 0 || strings.Join(strings.Fields(got.stdout), " ") != want {
			t.Errorf("%s %s: got %+v", command, advice, got)
		}
	}

	plan := invoke(t, "", "splits", "s3://lake/p", "--where", "id>=3").stdout
	if got := invoke(t, plan, "count", "--splits", "-"); got.stdout != "2\n" {
		t.Errorf("%s gives %+v", plan, got)
	}

	for command, want := range map[string]string{
		"inspect s3://lake/p --where id>3": "        ID    int64\n        Note  string\n",
		"inspect s3://lake/p":              "the same columns\n\nThe columns of these 3 objects differ:\n    ID: int32 in 1, int64 in 2\n    Note: string in 2, missing in 1\n",
		"inspect s3://lake/c":              "objects differ:\n    note: string in 1, missing in 1\n",
		"inspect s3://lake/p/day=[23]":     "the same columns\n\npartition day\nobjects",
	} {
		if got := invoke(t, "", words(command)...); !strings.Contains(got.stdout, want) {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}
