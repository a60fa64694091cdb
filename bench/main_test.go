//go:build unix

package main

import (
	"encoding/xml"
	"os"
	"strings"
	"testing"

	"github.com/inputformat/inputformat/s3test"
)

func TestMain(m *testing.M) {
	if os.Getenv(roleVariable) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// A race fails if either side's answer is wrong.
func TestRacesOnLittleData(t *testing.T) {
	var out strings.Builder
	names := []string{"text-far", "owned-near", "small-objects", "bzip2", "csv-sdk", "list-tree"}
	results, err := settings{scale: 0.001, runs: 1}.runAll(&out, names)
	if err != nil || len(results) != len(names) || xml.Unmarshal(chart(results), new(any)) != nil {
		t.Errorf("%v\n%s", err, &out)
	}
}

func TestTypedRacesRunOnlyWithDuckDB(t *testing.T) {
	var out strings.Builder
	names := []string{
		"json-narrow", "json-wide", "json-ordered", "json-gzip-many", "json-gzip-one", "json-sdk", "json-far", "csv-structs",
		"parquet-narrow", "parquet-batches", "parquet-wide", "parquet-far",
	}
	want := len(names)
	if duckDB.program.missing() != "" {
		want = 0
	}
	results, err := settings{scale: 0.001, runs: 1}.runAll(&out, names)
	if err != nil || len(results) != want {
		t.Errorf("%v\n%s", err, &out)
	}
}

func TestNamedTarget(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	srv.Put("s3://mine", nil)
	var out strings.Builder
	if _, err := (settings{target: "s3://mine/tmp", scale: 0.001, runs: 1}).runAll(&out, []string{"gzip-many"}); err != nil || srv.Stats().Gets < 32 {
		t.Errorf("%v, %+v\n%s", err, srv.Stats(), &out)
	}
}

func TestSerialSharesOnLittleData(t *testing.T) {
	var out strings.Builder
	err := settings{scale: 0.001, runs: 2}.printSerial(&out, []string{"csv-sdk"})
	if err != nil || !strings.Contains(out.String(), "| csv-sdk | 0% | ") {
		t.Errorf("%v\n%s", err, &out)
	}
}
