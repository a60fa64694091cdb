package sidefile_test

import (
	"path"
	"slices"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/text"
)

const query = "0a1b2c3d-1111-4222-8333-444455556666"

// These imitate the services' documentation.
var sideFiles = map[string]string{
	query + ".csv.metadata": "\n\x0220", "a.txt.metadata": "\n", query + ".metadata": "\n", query + "-manifest.csv": "s3://b/x\n",
	"manifest": "{\n  \"entries\": [\n    {\"url\":\"s3://b/0000_part_00\"}]}", "venue_manifest": `{"entries":[]}`,
	"manifest-summary.json": `{"version":"2020-06-30","exportArn":"arn:aws:dynamodb:us-east-1:1:table/t/export/1"}`,
	"manifest-files.json":   `{"itemCount":8,"md5Checksum":"sQMSpEILNgoQmarvDFonGQ==","etag":"a-1","dataFileS3Key":"data/a.json.gz"}`,
	"manifest-files.md5":    "sQMSpEILNgoQmarvDFonGQ==", "manifest-summary.checksum": "b10312a4420b360a1099aaef0c5a2719",
	"hive/dt=2026-03-01-01-00/symlink.txt": "s3://b/data/a.csv.gz\n",
	"manifest.json":                        `{"sourceBucket":"photos"}`, "manifest.checksum": "b10312a4420b360a1099aaef0c5a2719\n",
}

var data = map[string]string{
	"cargo/manifest": "id|weight\n", "cargo/manifest.json": `{"entries":[{"id":1}]}`, "cargo/manifest-files.json": "{}", "ship-manifest.csv": "id\n", "photo.metadata": "{}",
}

func listed[T any](t *testing.T, format inputformat.Format[T], paths ...string) (names []string, _ inputformat.Stats) {
	store := memstore.Store{}
	for _, files := range []map[string]string{sideFiles, data} {
		for name, text := range files {
			store["mem://b/"+name] = []byte(text)
		}
	}
	in := &inputformat.Input[T]{Store: store, Format: format, Paths: paths}
	for o, err := range in.ListStatus(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, o.URL[len("mem://b/"):])
	}
	return names, in.Stats()
}

func expectData[T any](t *testing.T, format inputformat.Format[T]) {
	t.Helper()
	names, stats := listed(t, format, "mem://b/")
	isSide := func(name string) bool { return data[name] == "" }
	if len(names) != len(data) || slices.ContainsFunc(names, isSide) || stats.LeftOut != int64(len(sideFiles)) {
		t.Errorf("%T: got %q, and %d left out", format, names, stats.LeftOut)
	}
}

func TestSideFilesAreLeftOutAndCounted(t *testing.T) {
	expectData(t, csv.Rows{})
	expectData(t, jsonl.Views{})
}

func TestTheyAreReadAsTextOrByName(t *testing.T) {
	if names, _ := listed(t, text.Lines{}, "mem://b/"); len(names) != len(data)+len(sideFiles) {
		t.Errorf("got %q", names)
	}
	if names, _ := listed(t, jsonl.Views{}, "mem://b/", "mem://b/manifest"); len(names) != len(data)+1 {
		t.Errorf("got %q", names)
	}
	if names, _ := listed(t, jsonl.Views{}, "mem://b/manifest-files.json"); len(names) != 1 || path.Ext(names[0]) != ".json" {
		t.Errorf("got %q", names)
	}
}
