package minio_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3test/miniotest"
	"github.com/inputformat/inputformat/tabular"
)

// A table's writer puts fresh ones on MinIO, and says what it reads back from each snapshot.
func TestFreshTablesAreAsTheirWritersReadThem(t *testing.T) {
	for _, kind := range []string{"delta", "iceberg"} {
		t.Run(kind, func(t *testing.T) {
			variable := strings.ToUpper(kind) + "_PYTHON"
			if os.Getenv(variable) == "" {
				t.Skipf("set %s to a Python that has the writer", variable)
			}
			srv, truth := miniotest.Start(t), t.TempDir()
			srv.Put("s3://lake", nil)
			writer := exec.CommandContext(t.Context(), os.Getenv(variable), "-B", "../../"+kind+"/testdata/make.py", "s3://lake/"+kind, truth)
			writer.Env = append(os.Environ(), srv.Env()...)
			if out, err := writer.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			files, _ := filepath.Glob(truth + "/*.jsonl")
			if len(files) < 9 {
				t.Fatalf("only %q", files)
			}
			for _, file := range files {
				want, err := os.ReadFile(file)
				must(t, err)
				in := snapshotOf(t, kind, file)
				in.Store, in.SplitSize = srv.Store(), 1000
				if rows, err := sample.Spread(t, in, in.Format, 5); err != nil || sample.Printed(rows) != string(want) {
					t.Errorf("%s: %v, got\n%s", filepath.Base(file), err, sample.Printed(rows))
				}
			}
		})
	}
}

func TestChangesAreThoseOfDeltaRssOwnFeed(t *testing.T) {
	if os.Getenv("DELTA_PYTHON") == "" {
		t.Skip("set DELTA_PYTHON to a Python that has delta-rs")
	}
	srv, truth := miniotest.Start(t), filepath.Join(t.TempDir(), "feed.jsonl")
	srv.Put("s3://lake", nil)
	writer := exec.CommandContext(t.Context(), os.Getenv("DELTA_PYTHON"), "-B", "../../delta/testdata/changes.py", "s3://lake", truth)
	writer.Env = append(os.Environ(), srv.Env()...)
	if out, err := writer.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	want, err := os.ReadFile(truth)
	must(t, err)
	choice := tabular.Choice{Columns: []string{"id", "cents", "region", tabular.KindColumn, tabular.CommitColumn}}
	in := &inputformat.Input[tabular.Row]{Store: srv.Store(), Format: tabular.Rows(delta.ChangeFiles{After: new(int64(-1))}, choice), Paths: []string{"s3://lake/feed"}}
	if got, err := sample.All(in); err != nil || sample.Printed(got) != string(want) || !strings.Contains(string(want), "update_preimage") {
		t.Errorf("%v, got\n%swant\n%s", err, sample.Printed(got), want)
	}
	for _, path := range []string{"s3://lake/feed", "s3://lake/plain"} {
		sample.History{
			Store: srv.Store(), Path: path, Snapshots: []int64{0, 1, 2, 3, 4, 5, 6, 7, 8},
			Rows: func(at int64) tabular.Files { return delta.Files{At: delta.At{Version: &at}} },
			Changes: func(after *int64, at int64) tabular.Files {
				return delta.ChangeFiles{After: after, At: delta.At{Version: &at}}
			},
		}.Check(t)
	}
}

// snapshotOf returns the input for a file named TABLE.SNAPSHOT.jsonl.
func snapshotOf(t *testing.T, kind, file string) *inputformat.Input[tabular.Row] {
	parts := strings.Split(filepath.Base(file), ".")
	var snapshot *int64
	if n, err := strconv.ParseInt(parts[1], 10, 64); err == nil {
		snapshot = &n
	}
	if kind == "delta" {
		return &inputformat.Input[tabular.Row]{Format: delta.Rows{At: delta.At{Version: snapshot}}, Paths: []string{"s3://lake/delta/" + parts[0]}}
	}
	path, err := os.ReadFile(filepath.Join(filepath.Dir(file), parts[0]+".path"))
	must(t, err)
	return &inputformat.Input[tabular.Row]{Format: iceberg.Rows{At: iceberg.At{Snapshot: snapshot}}, Paths: []string{string(path)}}
}
