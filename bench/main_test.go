//go:build unix

package main

import (
	"encoding/xml"
	"os"
	"slices"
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

// A contest fails unless we and each peer give the answer that was taken from the rows as they were made.
func TestContestsOnLittleData(t *testing.T) {
	var names []string
	contests := slices.Concat(contests, conversions)
	for _, r := range contests {
		if r.missing() == "" {
			names = append(names, r.name)
		}
	}
	if len(names) < len(contests) && os.Getenv(pythonVariable) != "" {
		t.Fatalf("only %q can run", names)
	} else if len(names) < len(contests) {
		t.Skip("it needs duckdb with httpfs, and " + pythonVariable)
	}
	var out strings.Builder
	if results, err := (settings{scale: 0.001, runs: 1}).runAll(&out, names); err != nil || len(results) != len(names) {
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
