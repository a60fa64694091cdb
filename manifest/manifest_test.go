package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/manifest"
	"github.com/inputformat/inputformat/text"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func input(file string) *inputformat.Input[text.Line] {
	store := memstore.Store{"s3://m/t/symlink.txt": []byte(file), "s3://b/day=1/_a* %20": []byte("a"), "s3://b/day=2/b": []byte("b"), "s3://b/day=1/_ab %20": []byte("no")}
	return &inputformat.Input[text.Line]{Store: store, Format: text.Lines{}, Manifest: manifest.Files("s3://m/t/")}
}

func TestKinds(t *testing.T) {
	const lines = "s3://b/day=2/b\ns3://b/day=1/_a* %20\n"
	for _, file := range []string{
		lines, "\ufeff\r\ns3a://b/day=2/b\r\n \r\nS3://b/day=1/_a* %20\r\ns3://b/day=2/b", string(sample.Compress(codec.Gzip, []byte(lines))),
		`{"entries": [{"url": "s3://b/day=2/b", "mandatory": true, "meta": {"content_length": 1}},` + "\n" + `{"url": "s3://b/day=1/_a* %20"}], "meta": {}}`,
	} {
		if got, err := sample.All(input(file)); fmt.Sprint(got) != "[{0 b} {0 a}]" || err != nil {
			t.Errorf("%q: got %v, %v", file, got, err)
		}
	}
}

func TestErrors(t *testing.T) {
	for file, says := range map[string]string{
		"s3://b/day=2/b\ns3://b/gone":          "s3://b/gone: not found",
		"s3://b/day=2/":                        "not found",
		"url\ns3://b/day=2/b":                  `"url" is not a URL`,
		"file:///etc/hostname":                 "not a URL",
		"/etc/hostname":                        "not a URL",
		`{"entries":[{"mandatory":true}]}`:     "not a URL",
		`{"files":[{"key":"inventory.csv"}]}`:  "must be Redshift's",
		`{"entries":[{"url":"s3://b/day=2/b"}`: "truncated",
	} {
		if _, err := sample.All(input(file)); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%q: got %v, want %q", file, err, says)
		}
	}
}

func TestFiltersAndSkipsApplyToEntries(t *testing.T) {
	var file strings.Builder
	for i := range 2500 {
		fmt.Fprintf(&file, "s3://b/day=%d/gone%d\n", 2+i%2, i)
	}
	in := input(file.String() + "s3://b/day=1/_a* %20\ns3://b/day=2/b")
	in.Filters, in.Skip.Missing = []inputformat.Filter{inputformat.Where("day=2")}, true
	got, err := sample.All(in)
	if s := in.Stats(); fmt.Sprint(got) != "[{0 b}]" || err != nil || s.Skipped != 1250 || s.Heads != 1251 || s.LeftOut != 1251 {
		t.Errorf("got %v, %v, %+v", got, err, s)
	}
}

func TestLocalManifest(t *testing.T) {
	dir := t.TempDir()
	for name, data := range map[string]string{"a": "a", "b": "b", "list": "b\nfile:" + filepath.ToSlash(dir) + "/a"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	in := &inputformat.Input[text.Line]{Store: local.Store{}, Format: text.Lines{}, Manifest: manifest.Files(filepath.Join(dir, "list"))}
	if got, err := sample.All(in); fmt.Sprint(got) != "[{0 b} {0 a}]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
