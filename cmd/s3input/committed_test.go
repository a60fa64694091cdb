package main

import (
	"strings"
	"testing"
)

func TestDirectoriesWithUncommittedFiles(t *testing.T) {
	srv := lake(t)
	for key, data := range map[string]string{
		"delta/_delta_log/0.json": "{}", "delta/1": "deleted", "delta/2": "live",
		"delta/_symlink_format_manifest/manifest": "s3://lake/delta/2", "delta/manifest.txt": "s3://lake/delta/2",
		"hive/base_0000001/000000_0": "old", "hive/base_0000002/000000_0": "new",
		"sink/_spark_metadata/0": "v1\n" + `{"path":"s3a://lake/sink/good","action":"add"}`, "sink/good": "good", "sink/failed": "failed",
	} {
		srv.Put("s3://lake/db/"+key, []byte(strings.ReplaceAll(data, "lake/", "lake/db/")))
	}
	for args, want := range map[string]result{
		"cat s3://lake/db/d*":           {1, "", "with any deleted, repeated or uncommitted rows, use --raw"},
		"count s3://lake/db/hive":       {1, "", "transaction"},
		"splits s3://lake/db":           {1, "", "_delta_log"},
		"cat s3://lake/db/sink":         {0, "good\n", "those are left out"},
		"ls s3://lake/db/sink/f*":       {0, "", "no other matches"},
		"cat s3://lake/db/sink/f*":      {1, "", "no other matches"},
		"cat --raw s3://lake/db/[hs]*":  {0, "old\nnew\nfailed\ngood\n", ""},
		"cat --raw s3://lake/db/d*/[1]": {0, "deleted\n", ""},

		"cat --manifest s3://lake/db/delta/*.txt":                           {1, "", "s3://lake/db/delta/: unsupported data: this is a Delta table"},
		"cat --raw --manifest s3://lake/db/delta/_symlink_format_manifest/": {0, "live\n", ""},
		"cat --raw --manifest s3://lake/db/delta/*.txt":                     {0, "live\n", ""},
	} {
		got := invoke(t, "", strings.Fields(args)...)
		if got.status != want.status || got.stdout != want.stdout || !strings.Contains(got.stderr, want.stderr) || want.stderr == "" && got.stderr != "" {
			t.Errorf("%s: got %+v, want %+v", args, got, want)
		}
	}
	for _, verb := range []string{"ls", "inspect"} {
		got := invoke(t, "", verb, "s3://lake/db")
		if got.status != 0 || strings.Count(got.stdout, "s3://") != 6 || strings.Contains(got.stdout, "failed") || strings.Count(got.stderr, "\n") != 3 {
			t.Errorf("%s: got %+v, want 6 objects and 3 warnings", verb, got)
		}
		for _, marker := range []string{"_delta_log", "base_0000001", "_spark_metadata"} {
			if !strings.Contains(got.stderr, marker) {
				t.Errorf("%s does not name %s: %s", verb, marker, got.stderr)
			}
		}
	}
}
